"""Printing. Whatever a memory says is shown as text, never obeyed by the terminal; piped output is plain."""

from __future__ import annotations

import json
import os
import shlex
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import TYPE_CHECKING, Any

import click

from memjog.memory.periods import as_written, local_date, timestamp
from memjog.memory.record import Memory
from memjog.memory.text import one_line, printable, shorten
from memjog.runs import frame
from memjog.store.trial import TRIAL

if TYPE_CHECKING:
    from memjog.store.outcome import Outcome


def say(text: str = "", **style: Any) -> None:
    click.secho(printable(text), **style)


def warn(text: str) -> None:
    click.secho(f"memjog: {printable(text)}", fg="yellow", err=True)


def print_json(data: object) -> None:
    """Anything in it that has a `to_json` is printed as that."""
    click.echo(json.dumps(data, indent=2, ensure_ascii=False, default=lambda item: item.to_json()))


def date_of(memory: Memory) -> str:
    """The day of its last change: as its file says, or else by the file's own time."""
    at = timestamp(memory.updated) or timestamp(memory.created)
    with suppress(OSError):
        at = at or os.path.getmtime(memory.path)
    return local_date(as_written(at)) if at else ""


def print_table(rows: Iterable[Sequence[object]], indent: str = "") -> None:
    """Aligned columns, the first in bold. On a terminal the last is shortened to fit."""
    import shutil  # which loads three compression libraries

    cells = [[printable(one_line(str(cell))) for cell in row] for row in rows]
    widths = [min(60, max(map(len, column))) for column in zip(*cells, strict=True)]
    for *leading, last in cells:
        padded = [cell.ljust(width) for cell, width in zip(leading, widths, strict=False)]
        room = max(30, shutil.get_terminal_size().columns - len(indent + "  ".join(padded)) - 3)
        shown = shorten(last, room) if sys.stdout.isatty() else last
        styled = [click.style(cell, bold=number == 0, dim=number > 0) for number, cell in enumerate(padded)]
        click.echo((indent + "  ".join([*styled, shown])).rstrip())


def highlighted(text: str, spans: Iterable[tuple[int, int]]) -> str:
    line, end = "", 0
    for start, stop in spans:
        line += printable(text[end:start]) + click.style(printable(text[start:stop]), "yellow", bold=True)
        end = stop
    return line + printable(text[end:])


@contextmanager
def progress_bars() -> Iterator[Callable[[str, int, int], None] | None]:
    """On a terminal, a function that is given a task, how much is done and the total. One step needs no bar."""
    with ExitStack() as stack:
        bars: dict[str, Any] = {}

        def progress(task: str, done: int, total: int) -> None:
            if task not in bars:
                bar = click.progressbar(length=total, label=task, file=sys.stderr, hidden=total < 2)
                bars[task] = stack.enter_context(bar)
            bars[task].update(done - bars[task].pos)

        yield progress if sys.stderr.isatty() else None


def print_diff(diff: str, indent: str = "") -> None:
    for line in diff.splitlines():
        say(indent + line, fg={"+": "green", "-": "red", "@": "cyan"}.get(line[:1]))


def summary(memory: Memory) -> str:
    """The preview, after whatever keeps the memory from being an ordinary, delivered one."""
    marks = {
        "an agent's proposal, not yet approved": memory.scope == TRIAL,
        "shadowed": memory.shadowed,
        "untrusted": not memory.trusted,
        f"linked from {memory.source}": memory.source and not memory.restates,
        f"superseded by {memory.superseded_by}": memory.superseded_by,
        f"restates {memory.restates}": memory.restates and not memory.passage_gone,
        f"not in force: no longer in {memory.restates}": memory.passage_gone,
        f"expires {memory.expires}": memory.expires,
        "pinned": memory.pinned,
    }
    return "".join(f"[{mark}] " for mark, applies in marks.items() if applies) + memory.preview


def print_outcome(outcome: Outcome, as_json: bool) -> None:
    if as_json:
        print_json(outcome)
    else:
        say(outcome.message)
        for text in outcome.evidence(f"run `memjog edit {shlex.quote(outcome.name)} --replaces NAME`"):
            say(frame.line(text), dim=True)
