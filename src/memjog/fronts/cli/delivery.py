"""context, why and instructions."""

from __future__ import annotations

import os

import click

from memjog.api import Memjog
from memjog.delivery.reports import Receipt
from memjog.fronts.cli.options import complete_name, json_option, pass_memjog, scope_option
from memjog.fronts.cli.output import print_json, print_table, say, warn
from memjog.hosts import HOSTS
from memjog.memory.text import counted

_NO_RECORD = "Nothing is on record yet. If an agent has worked here since `memjog install`, run `memjog doctor`."


@click.command("context")
@click.option("--host", type=click.Choice(HOSTS), help="As this host would get it.")
@click.option("--subagent", is_flag=True, help="As a subagent would get it.")
@click.option("--prompt", metavar="TEXT", default="", help="As it would be chosen for this first prompt.")
@json_option
@pass_memjog
def context_command(memjog: Memjog, host: str | None, subagent: bool, prompt: str, as_json: bool) -> None:
    """Print the summary that an agent starts with, and its cost."""
    briefing = memjog.context(host=host, subagent=subagent, prompt=prompt)
    if as_json:
        print_json(briefing)
    else:
        say(briefing.text)
        say(
            f"About {briefing.tokens:,} tokens ({len(briefing.text):,} of {briefing.budget:,} characters)."
            f" {counted(len(briefing.entries), 'memory')} given, {briefing.left_out:,} left out.",
            dim=True,
        )
    for warning in briefing.warnings:
        warn(warning)


@click.command("why")
@click.argument("name", required=False, shell_complete=complete_name)
@click.option("--run", metavar="ID", help="This run, in place of the latest.")
@click.option("--runs", is_flag=True, help="List the runs that are on record.")
@click.option("--all", "in_full", is_flag=True, help="List the briefing's memories too.")
@click.option("--command", help="Try a shell command.")
@click.option("--file", metavar="PATH", type=os.path.expanduser, help="Try reading and writing a file.")
@click.option("--content", metavar="TEXT", help="With --file, the text that is written.")
@click.option("--answer", metavar="TEXT", help="Try ending a turn with this answer.")
@click.option("--prompt", metavar="TEXT", help="Try a first prompt, with the briefing that it would get.")
@click.option("--error", metavar="TEXT", help="Try a failed command's output.")
@click.option("--host", type=click.Choice(HOSTS), help="Try gates as in this host.")
@scope_option
@json_option
@pass_memjog
def why_command(
    memjog: Memjog,
    name: str | None,
    run: str | None,
    runs: bool,
    in_full: bool,
    host: str | None,
    scope: str | None,
    as_json: bool,
    **tried: str | None,
) -> None:
    """Show what an agent was told or refused, and why.

    With NAME, say how that memory can reach an agent. The options that try something show what an
    agent would meet, and run nothing.
    """
    if tried["content"] is not None and not tried["file"]:
        raise click.UsageError("--content goes with --file.")
    if runs:
        known = memjog.why.runs()
        return print_json(known) if as_json else print_table((r.session, r.at, r.host, r.project) for r in known)
    name, account = memjog.why.account(name, scope=scope, host=host) if name else (None, [])
    if any(tried.values()):
        found = None
        receipts = memjog.why.rehearse(host=host, **tried)
        heading, nothing = (
            "For an agent that has just started (nothing was run):",
            "Nothing would be refused, and no memory would be delivered.",
        )
        if tried["file"] and not tried["content"]:
            nothing += " Give --content to try a rule on the file's text."
    else:
        found, receipts = memjog.why.receipts(run)
        heading = f"Run {found.session} ({found.host or 'no host'}), last active {found.at}:" if found else ""
        nothing = "Nothing called for it in this run." if found and name else _NO_RECORD
    receipts = [receipt for receipt in receipts if name in (None, receipt.name)]
    if as_json:
        return print_json({"run": found, "receipts": receipts, "name": name, "account": account})
    if name:
        say(f"{name}:")
    for line in account:
        say(f"  {line}")
    if heading:
        say(heading)
    shown = receipts
    if not (in_full or name):  # of a briefing's memories, only those that were chosen for a prompt being tried
        shown = [r for r in receipts if r.event != "briefing" or not r.name or (r.reason and tried["prompt"])]
    return print_table(map(_row, shown), indent="  ") if shown else say(nothing)


@click.command("instructions")
@click.argument("path", required=False, type=os.path.expanduser)
@json_option
@pass_memjog
def instructions_command(memjog: Memjog, path: str | None, as_json: bool) -> None:
    """List the AGENTS.md files and their kin that apply here.

    They run from the global to the narrowest. They are not memory.
    """
    found = memjog.instructions(path)
    if as_json:
        print_json(found)
    elif found:
        print_table((file.level, file.path, "" if file.trusted else "not loaded: untrusted") for file in found)
    else:
        say("No instruction files apply here.")


def _row(receipt: Receipt) -> tuple[str, ...]:
    what = f"{receipt.name} ({receipt.rung})" if receipt.rung else receipt.name
    reason = f"in subagent {receipt.context}: {receipt.reason}" if receipt.context else receipt.reason
    return receipt.event, receipt.outcome, what, counted(receipt.tokens, "token") if receipt.tokens else "", reason
