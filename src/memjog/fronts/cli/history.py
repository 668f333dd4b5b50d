"""history and undo."""

from __future__ import annotations

import click

from memjog.api import Memjog
from memjog.fronts.cli.options import complete_name, json_option, pass_memjog, scope_option
from memjog.fronts.cli.output import print_diff, print_json, print_outcome, print_table, say
from memjog.memory.text import listed
from memjog.store.history import Step

_NAMED = 3


@click.command("history")
@click.argument("name", required=False, shell_complete=complete_name)
@click.option("--limit", type=click.IntRange(1), default=20, show_default=True)
@click.option("--restore", metavar="VERSION", help="Bring the memory back as of this step, or at this revision.")
@scope_option
@json_option
@pass_memjog
def history_command(
    memjog: Memjog, name: str | None, limit: int, restore: str | None, scope: str | None, as_json: bool
) -> None:
    """Show who changed what, and when; for one memory, with diffs."""
    if restore is not None:
        return _restore(memjog, name, restore, scope, as_json)
    steps = memjog.history(name, scope=scope, limit=limit)
    if as_json:
        print_json(steps)
    elif not steps:
        say("No changes on record.")
    elif name:
        for step in steps:
            print_table([_row(step)])
            if not _only_moves(step):
                for change in step.changes:
                    print_diff(change.diff, indent="    ")
    else:
        print_table(map(_row, steps))
    return None


def _only_moves(step: Step) -> bool:
    return len(step.changes) == 2 and len({change.before + change.after for change in step.changes}) == 1


def _restore(memjog: Memjog, name: str | None, version: str, scope: str | None, as_json: bool) -> None:
    if not name:
        raise click.UsageError("Name the memory to restore. `memjog undo STEP` takes back a whole step.")
    outcome = memjog.upkeep.restore(name, version, scope=scope)
    if as_json or outcome.status not in ("created", "updated"):
        print_outcome(outcome, as_json)
    else:
        say(f"Restored {outcome.name} in {outcome.scope}. `memjog undo` takes that back.")


@click.command("undo")
@click.argument("step", type=click.IntRange(1), required=False)
@click.option("--force", is_flag=True, help="Also go over later changes; history keeps those.")
@json_option
@pass_memjog
def undo_command(memjog: Memjog, step: int | None, force: bool, as_json: bool) -> None:
    """Take back the latest change, or a step from `history`."""
    taken = memjog.undo(step, force=force)
    if as_json:
        print_json(taken)
    elif taken.note:
        say(taken.note)
    elif taken.undone:
        say(f"Undid step {taken.id}: {taken.action} {_names(taken)}.")
    else:
        say(f"Nothing has changed: undoing step {taken.id} needs the person's approval, in `memjog review`.")


def _row(step: Step) -> tuple[object, ...]:
    action = f"{step.action} (undone)" if step.undone else step.action
    return step.id, step.at, step.by, action, _names(step)


def _names(step: Step) -> str:
    if _only_moves(step):
        old, new = sorted(step.changes, key=lambda change: change.after)
        return f"{old.name} in {old.scope} to {new.name} in {new.scope}"
    return listed([f"{change.name} in {change.scope}" for change in step.changes], _NAMED)
