"""add and edit."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Callable
from difflib import get_close_matches
from typing import Any

import click

from memjog.api import Memjog
from memjog.api.categories import category_named
from memjog.errors import InvalidError, MemjogError
from memjog.fronts.cli.options import (
    database_url,
    json_option,
    kind_option,
    name_argument,
    pass_memjog,
    scope_option,
    type_option,
)
from memjog.fronts.cli.output import print_outcome, say, warn
from memjog.memory import values
from memjog.memory.parsing import MAX_FILE_BYTES
from memjog.memory.record import CATEGORIES, HOLDING_EVENTS, RUNGS
from memjog.memory.rules import as_written
from memjog.memory.text import BOM, decode
from memjog.store import files
from memjog.store.reading import read_file

_DASHED_TEXT = r"-[^\s=]*\s|-[\d>]"
_SHIELD = "\0"  # no real argument can hold it
_FIELD_OPTIONS = (
    click.option("--title"),
    click.option("--description", help="One line; by default the text's first."),
    type_option,
    kind_option,
    click.option("--when", help="When and why to read it; shown in place of the description."),
    click.option(
        "--on", "events", metavar="EVENT[:MATCH]", multiple=True, help="Deliver it at this moment; repeatable."
    ),
    click.option("--at", type=click.Choice(RUNGS), help="How much of it --on delivers."),
    click.option("--block", is_flag=True, help="Refuse a matching write or command every time."),
    click.option("--rule", "rules", metavar="YAML", multiple=True, help="Add a rule; repeatable."),
    click.option(
        "--cue", "cues", metavar="TEXT", multiple=True, help="A phrase, path or command to find it by; repeatable."
    ),
    click.option("--pinned/--no-pinned", default=None, help="Put it first in the briefing."),
    click.option("--ambient/--no-ambient", default=None, help="Whether it may come when no --on asks for it."),
    click.option("--expires", metavar="DATE", help="The last day on which it is delivered."),
    click.option("--superseded-by", metavar="NAME", help="The memory that replaces it."),
    click.option("--restates", metavar="FILE", help="The instruction file of which the text is a passage."),
    click.option("--replaces", metavar="NAME", help="The memory that it replaces, which is then superseded."),
    click.option("--revision", help="Fail if the memory is no longer at this revision."),
)


def _field_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_FIELD_OPTIONS):
        command = option(command)
    return command


class _TakingText(click.Command):
    """Text may start with a dash, as in "- a list", "--force is banned" or -5; a mistyped option is still refused."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            rest = super().parse_args(ctx, [_SHIELD + arg if re.match(_DASHED_TEXT, arg) else arg for arg in args])
        except click.NoSuchOption as error:
            hint = "If it is part of the text, put the whole text in quotes."
            raise click.UsageError(f"{error.format_message()} {hint}", ctx) from None
        ctx.params = {key: _unshielded(value) for key, value in ctx.params.items()}
        return rest


def _unshielded(value: object) -> object:
    if isinstance(value, tuple):
        return tuple(map(_unshielded, value))
    return value.removeprefix(_SHIELD) if isinstance(value, str) else value


@click.command("add", cls=_TakingText)
@click.argument("words", metavar="[CATEGORY] TEXT", nargs=-1, required=True)
@click.option("--name", help="Its path in the scope; an existing one is updated.")
@click.option("--category", help="Its folder; makes a new one if need be.")
@_field_options
@click.option("--scope", metavar="SCOPE", help="Where it goes.")
@json_option
@pass_memjog
def add_command(memjog: Memjog, words: tuple[str, ...], category: str | None, as_json: bool, **fields: Any) -> None:
    """Save a memory.

    The first word is a category only if it is preferences, decisions, architecture, facts or an
    existing folder. TEXT needs no quotes; - reads it from stdin.
    """
    if not category:
        category, words = _category_first(memjog, words, fields["scope"])
    print_outcome(memjog.save(_text(words), category=category, **_with_surfaces(fields)), as_json)


def _category_first(memjog: Memjog, words: tuple[str, ...], scope: str | None) -> tuple[str | None, tuple[str, ...]]:
    """The category that the first word names, if it does, and the words of the text."""
    if category := category_named(memjog, words[0], scope):
        if len(words) == 1:
            raise click.UsageError(f"There is no text to save in {category}.")
        return category, words[1:]
    close = get_close_matches(words[0], CATEGORIES, 1, 0.9)
    if close and len(words) > 1:
        warn(f"`{words[0]}` is taken as part of the text. If you meant the category `{close[0]}`, run `memjog undo`.")
    return None, words


@click.command("edit", cls=_TakingText)
@name_argument
@click.argument("words", metavar="[TEXT]", nargs=-1)
@_field_options
@click.option("--no-surfaces", is_flag=True, help="Remove the surfaces that it has.")
@click.option("--no-rules", is_flag=True, help="Remove the rules that it has.")
@click.option("--no-cues", is_flag=True, help="Remove the cues that it has.")
@scope_option
@json_option
@pass_memjog
def edit_command(
    memjog: Memjog,
    name: str,
    words: tuple[str, ...],
    no_surfaces: bool,
    no_rules: bool,
    no_cues: bool,
    scope: str | None,
    as_json: bool,
    **fields: Any,
) -> None:
    """Change a memory's text or fields, or open it in $EDITOR."""
    fields = _with_surfaces(fields)
    for key, anew in (("surfaces", no_surfaces), ("rules", no_rules), ("cues", no_cues)):
        if anew:
            fields[key] = fields[key] or []
        elif fields[key]:
            fields[key] = [*getattr(memjog.read(name, scope=scope), key), *fields[key]]
    if words or any(value is not None for key, value in fields.items() if key != "revision"):
        print_outcome(memjog.edit(name, _text(words) if words else None, scope=scope, **fields), as_json)
    else:
        _edit_in_editor(memjog, name, scope, as_json)


def _edit_in_editor(memjog: Memjog, name: str, scope: str | None, as_json: bool) -> None:
    if not (sys.stdin.isatty() or os.environ.get("VISUAL") or os.environ.get("EDITOR")):
        raise click.UsageError("There is no terminal for an editor. Give the new text, or an option.")
    memory = memjog.read(name, scope=scope)
    # A linked memory may be one line of another tool's file, and one in a database is no file.
    only_text = bool(memory.source or database_url())
    old = memory.body if only_text else decode(read_file(memory.path))[0]
    edited = click.edit(old.encode(), extension=".md", require_save=False)
    new = decode(edited or b"")[0]
    if new == old:
        return say("Nothing changed.", err=as_json)
    try:
        if only_text:
            outcome = memjog.edit(memory.name, new, scope=memory.scope, revision=memory.revision)
        else:
            outcome = memjog.rewrite(memory.name, new, scope=memory.scope, revision=memory.revision)
    except MemjogError as error:
        from memjog.redaction import redact

        kept = os.path.join(memjog.home, "unsaved-edit.md")
        files.write(kept, redact(new)[0].encode())
        raise type(error)(f"{error} Your text is in {kept}.") from None
    return print_outcome(outcome, as_json)


def _text(words: tuple[str, ...]) -> str:
    return read_text() if words == ("-",) else " ".join(words)


def read_text() -> str:
    """From stdin."""
    data = sys.stdin.buffer.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        raise InvalidError("The text is past the limit of 1 MiB for a memory. Split it into several.")
    try:
        text, encoding = decode(data)
    except InvalidError:
        encoding = None
    if not encoding:
        raise InvalidError("What came on stdin is not valid text. Save it as UTF-8.")
    return text.removeprefix(BOM)


def _with_surfaces(options: dict[str, Any]) -> dict[str, Any]:
    """The options with --on, --at and --block turned into `surfaces`. A list that was not given is None."""
    events, at, block = options.pop("events"), options.pop("at"), options.pop("block")
    pairs = [event.partition(":")[::2] for event in events]
    if at and not events:
        raise click.UsageError("--at goes with --on.")
    if block and not any(on in HOLDING_EVENTS for on, _ in pairs):
        raise click.UsageError("--block goes with --on write:GLOB or --on pre-command:GLOB.")
    surfaces = [{"on": on, "match": match, "at": at, "block": block and on in HOLDING_EVENTS} for on, match in pairs]
    rules = [rule for text in options["rules"] for rule in _rules_in(text)]
    return options | {"surfaces": surfaces or None, "rules": rules or None, "cues": options["cues"] or None}


def _rules_in(text: str) -> tuple[Any, ...]:
    """One rule or a list of them. On one line, the braces can be left out."""
    failures = []
    for form in (text, f"{{{text}}}"):
        try:
            return as_written(values.load(form, unique=True)) or (None,)
        except ValueError as error:
            failures.append(error)
    raise InvalidError(
        f"--rule is not valid YAML ({failures[0]}). Write it like {{on: write, match: '*.ts', content: '\\bany\\b'}},"
        " with regular expressions in single quotes."
    )
