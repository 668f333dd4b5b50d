"""install and uninstall."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from contextlib import suppress

import click

from memjog.api import Memjog, install
from memjog.api.install import Wiring
from memjog.errors import MemjogError, NotFoundError
from memjog.fronts.cli.options import json_option, open_memjog
from memjog.fronts.cli.output import print_diff, print_json, say, warn
from memjog.hosts import HOSTS, in_shell

_hosts_argument = click.argument("names", metavar="[HOST...]", nargs=-1, type=click.Choice(HOSTS, case_sensitive=False))
_dry_run_option = click.option("--dry-run", is_flag=True, help="Show the changes, and make none.")
_VERBS = {"created": "create", "updated": "update", "removed": "remove"}


@click.command("install", epilog=f"The hosts are {', '.join(HOSTS)}.")
@_hosts_argument
@_dry_run_option
@json_option
def install_command(names: tuple[str, ...], dry_run: bool, as_json: bool) -> None:
    """Plug memjog into your coding agents.

    With no HOST, into all that are on this machine. Each gets hooks, the MCP server and the
    /memjog command; the rest of its settings stays as it is.
    """
    memjog = open_memjog()
    if not (chosen := names or install.present_hosts()):
        raise NotFoundError(f"No coding agent was found here. Name one: memjog install {'|'.join(HOSTS)}")
    wirings = [install.install(memjog.home, host, dry_run=dry_run) for host in dict.fromkeys(chosen)]
    _report(wirings, "already set up", dry_run, as_json)
    if not (dry_run or as_json) and (wired := [wiring.host for wiring in wirings if wiring.changed]):
        _offer_extras(memjog, wired)
    _exit(wirings)


@click.command("uninstall", epilog=f"The hosts are {', '.join(HOSTS)}.")
@_hosts_argument
@_dry_run_option
@json_option
def uninstall_command(names: tuple[str, ...], dry_run: bool, as_json: bool) -> None:
    """Take memjog out of your coding agents; memories stay.

    With no HOST, out of all.
    """
    home = open_memjog().home
    wirings = [install.uninstall(home, host, dry_run=dry_run) for host in dict.fromkeys(names or HOSTS)]
    wirings = [wiring for wiring in wirings if names or wiring.changed or wiring.error]
    _report(wirings, "was not set up", dry_run, as_json)
    if not as_json and not dry_run:
        say(f"Your memories are still in {home}." if wirings else "memjog was not set up in any agent.")
    _exit(wirings)


def _report(wirings: Sequence[Wiring], if_unchanged: str, dry_run: bool, as_json: bool) -> None:
    for wiring in wirings:
        if wiring.error:
            warn(f"{wiring.title}: {wiring.error}")
        elif not as_json:
            _print(wiring, if_unchanged, dry_run)
    if as_json:
        print_json(wirings)
    elif dry_run:
        say("Nothing was changed: this is a dry run.")


def _print(wiring: Wiring, if_unchanged: str, dry_run: bool) -> None:
    say(wiring.title if wiring.changed else f"{wiring.title}: {if_unchanged}", bold=True)
    for change in (change for change in wiring.changes if change.action != "unchanged"):
        say(f"  {'would ' + _VERBS[change.action] if dry_run else change.action} {change.path} ({change.purpose})")
        if dry_run:
            print_diff(change.diff, indent="    ")
    for step in () if dry_run else wiring.todo:
        say(f"  To do: {step}", fg="yellow")


def _offer_extras(memjog: Memjog, wired: Sequence[str]) -> None:
    if "claude" in wired:
        _offer(
            "Let your other agents read what Claude Code notes in its own memory",
            "memjog link claude",
            lambda: memjog.sources.link("claude"),
        )
    settings = memjog.settings()
    if settings.get("extract") is not False and not settings.get("extract_model"):
        _offer(
            "Have your agent's own model read finished conversations and propose memories, which spends its tokens",
            "memjog config extract_model host",
            lambda: memjog.configure("extract_model", "host"),
        )


def _offer(what: str, command: str, accept: Callable[[], object]) -> None:
    """Ask a person at a terminal; tell anyone else the command."""
    if in_shell() or not (sys.stdin.isatty() and sys.stdout.isatty()):
        return say(f"Optional: {what[0].lower()}{what[1:]}: `{command}`")
    with suppress(click.Abort):
        if click.confirm(f"{what} (`{command}`)?"):
            try:
                accept()
            except MemjogError as error:
                return warn(str(error))
            say("Done.")
    return None


def _exit(wirings: Sequence[Wiring]) -> None:
    if any(wiring.error for wiring in wirings):
        sys.exit(1)
