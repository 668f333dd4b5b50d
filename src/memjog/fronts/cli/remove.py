"""move, forget and clear."""

from __future__ import annotations

import click

from memjog.api import Memjog
from memjog.fronts.cli.options import confirm, json_option, name_argument, pass_memjog, scope_option, yes_option
from memjog.fronts.cli.output import print_json, print_outcome, say
from memjog.memory.record import CATEGORIES
from memjog.memory.text import counted


@click.command("move")
@name_argument
@click.argument("new_name", required=False)
@click.option("--category", help="The category to move it to.")
@click.option("--scope", "to_scope", metavar="SCOPE", help="The scope to move it to.")
@click.option("--from", "scope", metavar="SCOPE", help="The scope that it is in, if the name is in several.")
@json_option
@pass_memjog
def move_command(
    memjog: Memjog,
    name: str,
    new_name: str | None,
    category: str | None,
    to_scope: str | None,
    scope: str | None,
    as_json: bool,
) -> None:
    """Rename a memory, or move it to another category or scope."""
    if not (new_name or category or to_scope):
        raise click.UsageError("Say where to: a new name, --category or --scope.")
    if new_name in CATEGORIES and not category:
        new_name, category = None, new_name
    to = f"{category.strip('/')}/{new_name or ''}" if category else new_name
    print_outcome(memjog.move(name, to, to_scope=to_scope, scope=scope), as_json)


@click.command("forget")
@name_argument
@click.option("--purge", is_flag=True, help="Also erase it from history and all other records, for good.")
@scope_option
@yes_option
@json_option
@pass_memjog
def forget_command(memjog: Memjog, name: str, purge: bool, scope: str | None, yes: bool, as_json: bool) -> None:
    """Delete a memory; `undo` brings it back."""
    if purge:
        meant = memjog.upkeep.purge(name, scope=scope, dry_run=True)
        confirm(f"Erase {meant.name} in {meant.scope} and all its history? There is no undoing it.", yes)
        purged = memjog.upkeep.purge(name, scope=scope)
        return print_json(purged) if as_json else say(purged.message)
    memory = memjog.read(name, scope=scope)
    confirm(f"Forget {memory.name} in {memory.scope}?", yes)
    return print_outcome(memjog.delete(memory.name, scope=memory.scope, revision=memory.revision), as_json)


@click.command("clear")
@click.argument("category", required=False)
@click.option("--scope", metavar="SCOPE", help="By default local, or user outside a project.")
@yes_option
@json_option
@pass_memjog
def clear_command(memjog: Memjog, category: str | None, scope: str | None, yes: bool, as_json: bool) -> None:
    """Delete one scope's memories, or one category of them."""
    scope = scope or memjog.default_scope()
    where = f"{category} in {scope}" if category else scope
    if doomed := memjog.clear(category, scope=scope, dry_run=True):
        confirm(f"Forget {counted(len(doomed), 'memory')} of {where}?", yes)
    outcomes = memjog.clear(category, scope=scope) if doomed else []
    if as_json:
        print_json([outcome.to_json() for outcome in outcomes])
    elif not outcomes:
        say(f"There is nothing to clear of {where}.")
    elif outcomes[0].status == "deleted":
        say(f"Cleared {counted(len(outcomes), 'memory')} of {where}. `memjog undo` takes that back.")
    else:
        say(f"Nothing was cleared: clearing {where} needs the person's approval, in `memjog review`.")
