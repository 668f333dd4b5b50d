"""install and uninstall."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress

import click

from memjog.api import Memjog, install, one_store
from memjog.api.install import Installation
from memjog.errors import DeniedError, MemjogError, NotFoundError
from memjog.fronts.cli.first_look import print_first_look
from memjog.fronts.cli.options import json_option, open_memjog
from memjog.fronts.cli.output import print_diff, print_json, say, warn
from memjog.host_names import HOSTS
from memjog.hosts.callers import in_shell

_OTHER = "other"
_JUST_WORK = "start your agent in a project. `/memjog suggest` there turns what you have told agents into memories."
_dry_run_option = click.option("--dry-run", is_flag=True, help="Show the changes, and make none.")
_VERBS = {"created": "create", "updated": "update", "removed": "remove"}


def _hosts_argument(*more: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    choice = click.Choice([*HOSTS, *more], case_sensitive=False)
    return click.argument("names", metavar="[HOST...]", nargs=-1, type=choice)


@click.command("install", epilog=f"The hosts are {', '.join(HOSTS)}.")
@_hosts_argument(_OTHER)
@click.option("--link/--no-link", default=None, help="Let every agent, and its model, read what each notes by itself.")
@click.option("--take-over", is_flag=True, help="Import what Claude Code has noted, and turn its own memory off.")
@click.option(
    "--unattended", is_flag=True, help="For CI or a cloud agent: also trust this checkout, and approve the hooks."
)
@_dry_run_option
@json_option
def install_command(
    names: tuple[str, ...], link: bool | None, take_over: bool, unattended: bool, dry_run: bool, as_json: bool
) -> None:
    """Plug memjog into your coding agents.

    With no HOST, into all that are on this machine. Each gets hooks, the MCP server and the
    /memjog command; the rest of its settings stays as it is.

    For any other agent, `memjog install other` prints the entry to paste into its MCP settings.
    """
    if link and take_over:
        raise click.UsageError("Give --link or --take-over, not both.")
    memjog = open_memjog()
    if _OTHER in names:
        _print_mcp_entry(memjog.home, names)
        return
    chosen = names or install.present_hosts()
    if not chosen:
        raise NotFoundError(f"No coding agent was found here. Name one: memjog install {'|'.join(HOSTS)}|{_OTHER}")
    if unattended and not dry_run:
        memjog.trust()
    results = [
        install.install(memjog.home, host, dry_run=dry_run, by_agent=_is_agent()) for host in dict.fromkeys(chosen)
    ]
    if unattended:
        results = [install.approve(memjog.home, result, dry_run=dry_run) for result in results]
    if link or take_over:
        join = one_store.take_over if take_over else one_store.link
        results = [join(memjog, result, dry_run=dry_run) for result in results]
    _report(results, "already set up", dry_run, as_json)
    if not (dry_run or as_json or unattended):
        _welcome(memjog, results, offers_link=link is None and not take_over)
    _exit(results)


@click.command("uninstall", epilog=f"The hosts are {', '.join(HOSTS)}.")
@_hosts_argument()
@_dry_run_option
@json_option
def uninstall_command(names: tuple[str, ...], dry_run: bool, as_json: bool) -> None:
    """Take memjog out of your coding agents; memories stay.

    With no HOST, out of all.
    """
    if _is_agent() and not dry_run:
        raise DeniedError("Only the person can take memjog out. Ask them to do it in their own terminal.")
    home = open_memjog().home
    results = [install.uninstall(home, host, dry_run=dry_run) for host in dict.fromkeys(names or HOSTS)]
    results = [result for result in results if names or result.changed or result.error]
    _report(results, "was not set up", dry_run, as_json)
    if not as_json and not dry_run:
        say(f"Your memories are still in {home}." if results else "memjog was not set up in any agent.")
    _exit(results)


def _welcome(memjog: Memjog, results: Sequence[Installation], *, offers_link: bool) -> None:
    installed = [result for result in results if not result.error]
    if offers_link:
        _offer_link(memjog, [result for result in installed if one_store.is_apart(memjog, result.host)])
    if any(result.changed for result in installed):
        _offer_extras(memjog)
    if installed:
        print_first_look(memjog, if_nothing=_JUST_WORK)


def _is_agent() -> bool:
    return bool(in_shell() or os.environ.get("MEMJOG_AGENT"))


def _print_mcp_entry(home: str, names: Sequence[str]) -> None:
    if set(names) != {_OTHER}:
        raise click.UsageError(f"`{_OTHER}` only prints an entry, so give it alone.")
    click.echo(json.dumps(install.mcp_entry(home), indent=2))
    advice = "Paste this into your agent's MCP settings. It brings the tools and the briefing, but no rules."
    click.echo(advice, err=True)


def _report(results: Sequence[Installation], if_unchanged: str, dry_run: bool, as_json: bool) -> None:
    for result in results:
        if result.error:
            warn(f"{result.title}: {result.error}")
        elif not as_json:
            _print(result, if_unchanged, dry_run)
    if as_json:
        print_json(results)
    elif dry_run:
        say("Nothing was changed: this is a dry run.")


def _print(result: Installation, if_unchanged: str, dry_run: bool) -> None:
    say(result.title if result.changed else f"{result.title}: {if_unchanged}", bold=True)
    for change in (change for change in result.changes if change.action != "unchanged"):
        say(f"  {'would ' + _VERBS[change.action] if dry_run else change.action} {change.path} ({change.purpose})")
        if dry_run:
            print_diff(change.diff, indent="    ")
    if result.memory:
        say(f"  {result.memory}")
    if not dry_run:
        for step in result.todo:
            say(f"  To do: {step}", fg="yellow")


def _offer_link(memjog: Memjog, apart: Sequence[Installation]) -> None:
    def link() -> None:
        linked = [one_store.link(memjog, Installation(result.host)) for result in apart]
        for result in linked:
            if result.error:
                raise MemjogError(result.error)
            say(" ".join([f"{result.title}: {result.memory}.", *result.todo]))

    if apart:
        titles = " and ".join(result.title for result in apart)
        what = f"Share the notes of {titles} with your other agents, whose models will then see them"
        _offer(what, "memjog install --link", link, default=True)


def _offer_extras(memjog: Memjog) -> None:
    settings = memjog.settings()
    if settings.get("recall") and settings.get("recall_archive") is None:
        _offer(
            "Keep the redacted text of all your conversations, to search them after an agent deletes them",
            "memjog config recall_archive true",
            lambda: memjog.configure("recall_archive", True),
        )
    if settings.get("extract") is not False and not settings.get("extract_model"):
        _offer(
            "Have your agent's own model read finished conversations and propose memories, which spends its tokens",
            "memjog config extract_model host",
            lambda: memjog.configure("extract_model", "host"),
        )


def _offer(what: str, command: str, accept: Callable[[], object], *, default: bool = False) -> None:
    """Ask a person at a terminal; tell anyone else the command."""
    if in_shell() or not (sys.stdin.isatty() and sys.stdout.isatty()):
        return say(f"Optional: {what[0].lower()}{what[1:]}: `{command}`")
    with suppress(click.Abort):
        if click.confirm(f"{what} (`{command}`)?", default=default):
            try:
                accept()
            except MemjogError as error:
                return warn(str(error))
            say("Done.")
    return None


def _exit(results: Sequence[Installation]) -> None:
    if any(result.error for result in results):
        sys.exit(1)
