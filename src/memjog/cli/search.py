"""search and reload."""

from __future__ import annotations

import click

from memjog.api import Memjog
from memjog.cli.options import json_option, pass_memjog, scope_option
from memjog.cli.output import print_json, print_table, say, warn
from memjog.memory.text import counted


@click.command("search")
@click.argument("words", metavar="QUERY", nargs=-1, required=True)
@click.option("--limit", type=click.IntRange(1), default=10, show_default=True)
@scope_option
@json_option
@pass_memjog
def search_command(memjog: Memjog, words: tuple[str, ...], limit: int, scope: str | None, as_json: bool) -> None:
    """Find memories by a question, a word or an identifier."""
    hits = memjog.search(" ".join(words), limit=limit, scope=scope)
    if as_json:
        print_json([hit.to_json(body=False) for hit in hits])
    else:
        print_table((hit.name, hit.scope, hit.snippet) for hit in hits)


@click.command("reload")
@json_option
@pass_memjog
def reload_command(memjog: Memjog, as_json: bool) -> None:
    """Read every file afresh."""
    reloaded = memjog.reload()
    if as_json:
        print_json(reloaded)
    else:
        say(f"Indexed {counted(reloaded.memories, 'memory')}.")
    for problem in reloaded.problems:
        warn(problem)
