"""What each `on` means in terms of events. A new kind of surface is an entry here and a name in `memory.record`."""

from __future__ import annotations

import re

from memjog.memory.actions import CallTool, ChangeFiles, FileChange, ReadFiles, RunCommand
from memjog.memory.frozen import Frozen
from memjog.memory.text import as_typed
from memjog.runs.events import AfterCall, BeforeCall, Prompt, Start, Stop

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence
    from typing import Any

    from memjog.rules.calls import Call
    from memjog.runs.events import Event, Origin

READ_MEMORY = ("memjog/read_memory", "memjog/ReadMemory")  # the second under `mcp --tools fulcrum`
_TEXT_END = 30_000
"""Of a longer prompt or output, this many characters at each end are matched."""


class Given(Frozen):
    """What a program says of an event: its prompt, path, command, tool or answer, and what goes with that."""

    text: str = ""
    output: str = ""
    content: str | None = None
    arguments: Mapping[str, Any] | None = None
    failed: bool = False


class Occasion(Frozen):
    """`event` makes an event that sets it off.

    `texts` gives, for any event, texts in which the needle of a matching pattern must lie: none if the event cannot set
    it off. `matched` is asked with some patterns and one of those texts, and says what they match, if anything.
    """

    event: Callable[[Origin, Given], Event]
    texts: Callable[[Event, Call], Sequence[str]] = lambda event, call: ()
    matched: Callable[[Sequence[str], Call, str], str] = lambda patterns, call, text: ""


def _readable(text: str) -> str:
    """The text as a person would read it: without colour codes, and with each letter in one spelling."""
    text = text if len(text) <= 2 * _TEXT_END else f"{text[:_TEXT_END]}\n{text[-_TEXT_END:]}"
    return as_typed(re.sub(r"\x1b\[[\d;]{0,40}m", "", text) if "\x1b" in text else text)


def _read(patterns: Sequence[str], call: Call, text: str) -> str:
    from memjog.memory import globs

    spellings = map(call.files.names, call.read_paths)
    return next((_shown(names[0]) for names in spellings if globs.first_match(patterns, names, globs.match_path)), "")


def _written(patterns: Sequence[str], call: Call, text: str) -> str:
    from memjog.rules.kinds.writes import touches

    spellings = ((change, call.files.names(change.path)) for change in call.changes)
    return next((_shown(names[0]) for change, names in spellings if touches(change, call.files, patterns, names)), "")


def _shown(path: str) -> str:
    from memjog.rules.explaining import excerpt

    return excerpt(path)


def _command(patterns: Sequence[str], call: Call, text: str) -> str:
    from memjog.memory import globs

    is_run = any(globs.first_match(patterns, command.forms, globs.match_command) for command in call.commands)
    return "the command" if is_run else ""


def _prompt(patterns: Sequence[str], call: Call, text: str) -> str:
    from memjog.memory import globs

    return "the prompt" if globs.first_match([*map(as_typed, patterns)], [text], globs.match_words) else ""


def _output(patterns: Sequence[str], call: Call, text: str) -> str:
    from memjog.memory import globs

    return "the output" if globs.first_match([*map(as_typed, patterns)], [text], globs.match_text) else ""


def _name(patterns: Sequence[str], call: Call, name: str) -> str:
    from memjog.memory import globs

    return name if globs.first_match(patterns, [name], globs.match_name) else ""


def _change(given: Given) -> ChangeFiles:
    return ChangeFiles((FileChange(given.text, "put", given.content),))


def _failure(origin: Origin, given: Given) -> Event:
    """With no `output`, the text is the error, of no command."""
    command, output = (given.text, given.output) if given.output else ("", given.text)
    return AfterCall(origin, RunCommand(command), failed=True, output=output)


OCCASIONS = {
    "boot": Occasion(lambda origin, given: Start(origin)),
    "workspace-open": Occasion(lambda origin, given: Start(origin, resumed=True)),
    "prompt": Occasion(
        lambda origin, given: Prompt(origin, given.text),
        lambda event, call: [_readable(event.text)] if isinstance(event, Prompt) else [],
        _prompt,
    ),
    "read": Occasion(
        lambda origin, given: AfterCall(origin, ReadFiles((given.text,))),
        lambda event, call: [call.path_text] if _is_done(event) and (call.named_reads or call.line) else [],
        _read,
    ),
    "write": Occasion(
        lambda origin, given: BeforeCall(origin, _change(given), can_ask=True, can_tell=True),
        lambda event, call: [call.path_text] if not _is_done(event) and (call.named_writes or call.line) else [],
        _written,
    ),
    "pre-command": Occasion(
        lambda origin, given: BeforeCall(origin, RunCommand(given.text), can_ask=True, can_tell=True),
        lambda event, call: [call.command_text] if not _is_done(event) and call.line else [],
        _command,
    ),
    "command": Occasion(
        lambda origin, given: AfterCall(origin, RunCommand(given.text), failed=given.failed, output=given.output),
        lambda event, call: [call.command_text] if _is_done(event) and call.line else [],
        _command,
    ),
    "error": Occasion(
        _failure,
        lambda event, call: (
            [_readable(event.output)] if _may_have_failed(event) and isinstance(event, AfterCall) else []
        ),
        _output,
    ),
    # Its texts are the memories' full names, which only the index knows: see `surfaces.memories_read`.
    "memory-read": Occasion(
        lambda origin, given: AfterCall(origin, CallTool(READ_MEMORY[0], {"name": given.text})), matched=_name
    ),
    # The rest have no surfaces. Rules judge the first three, and take the last two as steps.
    "pre-read": Occasion(
        lambda origin, given: BeforeCall(origin, ReadFiles((given.text,)), can_ask=True, can_tell=True)
    ),
    "tool": Occasion(
        lambda origin, given: BeforeCall(
            origin, CallTool(given.text, given.arguments or {}), can_ask=True, can_tell=True
        )
    ),
    "stop": Occasion(lambda origin, given: Stop(origin, given.text)),
    "wrote": Occasion(lambda origin, given: AfterCall(origin, _change(given), failed=given.failed)),
    "called": Occasion(
        lambda origin, given: AfterCall(origin, CallTool(given.text, given.arguments or {}), failed=given.failed)
    ),
}


def _is_done(event: Event) -> bool:
    return not isinstance(event, BeforeCall)


def _may_have_failed(event: Event) -> bool:
    return isinstance(event, AfterCall) and event.failed is not False
