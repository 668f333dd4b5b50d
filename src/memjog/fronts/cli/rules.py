"""allow, replay and stats."""

from __future__ import annotations

import click

from memjog.api import Memjog
from memjog.fronts.cli.options import json_option, name_argument, pass_memjog, scope_option
from memjog.fronts.cli.output import print_json, print_table, say
from memjog.memory.text import counted, listed
from memjog.rules.replay import Replay

_COUNTS = ("briefed", "delivered", "jogged", "read", "broken", "kept", "allowed", "tokens")
_MOST_ROWS = 30


@click.command("allow")
@name_argument
@scope_option
@json_option
@pass_memjog
def allow_command(memjog: Memjog, name: str, scope: str | None, as_json: bool) -> None:
    """Let an agent break a memory's rules, once.

    That holds in the conversation here that it last refused, or else anywhere in this project.
    """
    name = memjog.rules.allow(name, scope=scope)
    if as_json:
        return print_json({"name": name})
    return say(f"The next breach of {name} will be let through, once, if it comes within a day.")


@click.command("replay")
@click.argument("name", required=False)
@click.option("--all", "every", is_flag=True, help="Try every rule in force, in one pass.")
@scope_option
@json_option
@pass_memjog
def replay_command(memjog: Memjog, name: str | None, every: bool, scope: str | None, as_json: bool) -> None:
    """Try a memory's rules on this project's past conversations.

    NAME is the memory's, or the id of a proposal.
    """
    if every == bool(name) or (every and scope):
        raise click.UsageError("Give a memory's name, or --all alone.")
    if name:
        replay = memjog.rules.replay(name, scope=scope)
        return print_json(replay) if as_json else print_replay(replay, 10)
    replays = memjog.rules.replay_all()
    return print_json(replays) if as_json else _print_replays(replays)


def _print_replays(replays: list[Replay]) -> None:
    if not replays:
        return say("No rule is in force here.")
    rows = [
        (each.name, f"{len(each.broken):,}", f"{each.spoke_in:,}", "likely too broad" if each.too_broad else "")
        for each in sorted(replays, key=lambda each: -len(each.broken))
    ]
    say(f"In {counted(replays[0].conversations, 'past conversation')}:")
    print_table([("memory", "times", "conversations", ""), *rows])
    return say("`memjog replay NAME` shows what one would have caught.", dim=True)


def print_replay(replay: Replay, samples: int) -> None:
    say(replay.summary)
    print_table(((past.at[:10], past.ref, past.cause) for past in replay.broken[:samples]), "  ")
    if len(replay.broken) > samples:
        say(f"  and {len(replay.broken) - samples:,} more; `--json` has them all.", dim=True)


@click.command("stats")
@click.option("--since", metavar="WHEN", help="From then on: 2026-03-14, 7d, yesterday...")
@json_option
@pass_memjog
def stats_command(memjog: Memjog, since: str | None, as_json: bool) -> None:
    """Show what each memory did in this project, and what it cost.

    `delivered` is by a surface. `broken` counts the breaches that were caught, `kept` those that the agent then put
    right, and `allowed` those that you let through.
    """
    stats = memjog.why.stats(since=since)
    if as_json:
        return print_json(stats)
    if not stats.runs:
        return say(f"No agent's run is on record here{' for that time' if since else ''}.")
    say(f"{counted(stats.runs, 'run')}, in which memory took about {counted(stats.tokens, 'token')}.")
    rows = [
        (row.name, *(f"{getattr(row, key):,}" for key in _COUNTS))
        for row in stats.memories
        if row.tokens or row.read or row.allowed
    ]
    if rows:
        print_table([("memory", *_COUNTS), *rows[:_MOST_ROWS]])
    if len(rows) > _MOST_ROWS:
        say(f"And {len(rows) - _MOST_ROWS:,} more; `--json` has them all.", dim=True)
    if stats.never_fired:
        say(f"Surfaces and rules that never fired: {listed(stats.never_fired, _MOST_ROWS)}.")
    return None
