"""show, list, read and scopes."""

from __future__ import annotations

from itertools import groupby
from typing import Any

import click

from memjog.api import Memjog
from memjog.errors import NotFoundError
from memjog.fronts.cli.options import (
    database_url,
    filter_options,
    json_option,
    name_argument,
    pass_memjog,
    scope_option,
)
from memjog.fronts.cli.output import date_of, print_json, print_table, say, summary, warn
from memjog.memory.record import CATEGORIES, Memory
from memjog.memory.rules import described
from memjog.memory.text import counted

_EMPTY = "No memories yet. Try: memjog add preferences Use two spaces"


@click.command("show")
@click.argument("which", metavar="[SCOPE]", required=False)
@scope_option
@json_option
@pass_memjog
def show_command(memjog: Memjog, which: str | None, scope: str | None, as_json: bool) -> None:
    """Show the memories here, grouped by scope and category."""
    memories = _listed(memjog, which or scope)
    if as_json:
        return _print_json(memories)
    for number, (name, group) in enumerate(groupby(memories, lambda memory: memory.scope)):
        in_scope = sorted(group, key=_category_order)
        if number:
            say("")
        say(f"{name} ({counted(len(in_scope), 'memory')})", fg="cyan", bold=True)
        for category, rows in groupby(in_scope, lambda memory: memory.category):
            say(f"  {category or '(no category)'}", fg="cyan")
            print_table(((memory.name.rpartition("/")[2], summary(memory)) for memory in rows), indent="    ")
    if not memories:
        _say_empty(memjog, is_narrowed=bool(which or scope))
    return None


def _say_empty(memjog: Memjog, *, is_narrowed: bool) -> None:
    from memjog.fronts.cli.first_look import print_first_look

    if is_narrowed or database_url():
        say(_EMPTY)
    else:
        say("No memories yet.")
        print_first_look(memjog, if_nothing="save one, as with `memjog add preferences Use two spaces`.")


@click.command("list")
@scope_option
@filter_options
@json_option
@pass_memjog
def list_command(memjog: Memjog, scope: str | None, as_json: bool, **filters: str | None) -> None:
    """List the memories here, a line each."""
    memories = _listed(memjog, scope, **filters)
    if not memories and not as_json:
        say("No memories match." if scope or any(filters.values()) else _EMPTY, err=True)
    _print_list(memories, as_json)


@click.command("read")
@name_argument
@scope_option
@json_option
@pass_memjog
def read_command(memjog: Memjog, name: str, scope: str | None, as_json: bool) -> None:
    """Print a memory, or list a category.

    NAME is its name, its title or the last part of its name.
    """
    try:
        memory = memjog.read(name, scope=scope)
    except NotFoundError:
        memories = memjog.list(category=name, scope=scope) if name.strip("/") else []
        if not memories:
            raise
        return _print_list(memories, as_json)
    if as_json:
        return print_json(memory)
    say(f"{memory.name} ({memory.scope}, {memory.type})", bold=True)
    if memory.preview.removesuffix("…") not in " ".join(memory.body.split()):
        say(memory.preview, dim=True)
    if memory.index_line:
        say(memory.index_line, dim=True)
    for surface in memory.surfaces:
        say(f"on {' '.join([surface.on, *surface.match])}: {'block' if surface.block else surface.at}", dim=True)
    for sentence in described(memory.rules):
        say(f"rule: {sentence}", dim=True)
    say(f"\n{memory.body}")
    for warning in memory.warnings:
        warn(warning)
    return None


@click.command("scopes")
@json_option
@pass_memjog
def scopes_command(memjog: Memjog, as_json: bool) -> None:
    """List the scopes, narrowest first, with their folders."""
    scopes = memjog.scopes()
    if as_json:
        return print_json(scopes)
    print_table(
        (
            scope.name,
            counted(scope.count, "memory"),
            f"linked from {scope.source}" if scope.source else "untrusted" if scope.count and not scope.trusted else "",
            scope.path,
        )
        for scope in scopes
    )
    for problem in (problem for scope in scopes for problem in scope.problems):
        warn(problem)
    return None


def _listed(memjog: Memjog, scope: str | None, **filters: Any) -> list[Memory]:
    for problem in memjog.problems(scope=scope):
        warn(problem)
    return memjog.list(scope=scope, **filters)


def _print_list(memories: list[Memory], as_json: bool) -> None:
    if as_json:
        _print_json(memories)
    else:
        print_table((memory.name, memory.scope, date_of(memory), summary(memory)) for memory in memories)


def _print_json(memories: list[Memory]) -> None:
    print_json([memory.to_json(body=False) for memory in memories])


def _category_order(memory: Memory) -> tuple[int, str]:
    return CATEGORIES.index(memory.category) if memory.category in CATEGORIES else len(CATEGORIES), memory.category
