"""search and reload."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from memjog.api import Memjog
from memjog.fronts.cli.options import filter_options, json_option, pass_memjog, scope_option
from memjog.fronts.cli.output import date_of, highlighted, print_json, progress_bars, say, summary, warn
from memjog.memory.text import counted, printable

if TYPE_CHECKING:
    from memjog.search.finder import Hit


@click.command("search")
@click.argument("words", metavar="QUERY", nargs=-1, required=True)
@click.option("--limit", type=click.IntRange(1), default=10, show_default=True, help="At most this many results.")
@filter_options
@click.option("--grep", is_flag=True, help="Take the query as a regular expression.")
@click.option("--explain", is_flag=True, help="Show what makes up each score.")
@scope_option
@json_option
@pass_memjog
def search_command(memjog: Memjog, words: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Find memories by a question, a word or an identifier.

    A query in double quotes must match as a phrase. Put `--` before one that starts with a dash.
    """
    hits = memjog.search(" ".join(words), **options)
    if as_json:
        print_json([hit.to_json(body=False) for hit in hits])
        return
    for hit in hits:
        _print_hit(hit)
    if not hits:
        click.echo("No memory matches.", err=True)


def _print_hit(hit: Hit) -> None:
    standing = summary(hit).removesuffix(hit.preview).rstrip()
    place = click.style(printable(f"{hit.scope}  {date_of(hit)} {standing}".rstrip()), dim=True)
    click.echo(f"{click.style(printable(hit.name), bold=True)}  {place}")
    click.echo(f"  {highlighted(hit.snippet, hit.highlights)}")
    if hit.explanation:
        parts = ", ".join(f"{label} {part:.2f}" for label, part in hit.explanation.items())
        say(f"  score {hit.score:.2f}: {parts}", dim=True)


@click.command("reload")
@json_option
@pass_memjog
def reload_command(memjog: Memjog, as_json: bool) -> None:
    """Read every memory file afresh.

    With the setting `semantic`, also download its model and run it on every memory.
    """
    with progress_bars() as progress:
        reloaded = memjog.reload(progress=progress)
    if as_json:
        print_json(reloaded)
    else:
        embedded = f", embedded with {reloaded.model}" if reloaded.model else ""
        say(f"Indexed {counted(reloaded.memories, 'memory')}{embedded}.")
    for problem in reloaded.problems:
        warn(problem)
