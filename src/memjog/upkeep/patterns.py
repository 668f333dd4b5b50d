"""Surfaces that are well formed, and whose patterns cannot match or match nothing."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

from memjog.citations.project_files import ProjectFiles
from memjog.memory import globs
from memjog.memory.record import Surface
from memjog.upkeep.findings import CheckedMemory, Fault, Level

_COMMANDS, _PATHS = ("pre-command", "command"), ("read", "write")
_IN_QUOTES = (
    "could match only quoted text, which a command's glob does not see",
    "Match the command itself, and look at its text with a rule's `content`.",
)
_MISTAKES = [
    (
        (*_COMMANDS, *_PATHS, "prompt", "error", "memory-read"),
        r"^[“”‘’„«].*[“”‘’»]$|^[“„«]",
        "has curly quotes, which count as part of it",
        "Use straight quotes.",
    ),
    (_COMMANDS, r"(?:^| )[–—]-?\w", "has a dash where an option has hyphens", "Type `-` or `--`."),
    (
        _COMMANDS,
        r"mcp__|^(?:Bash|Edit|MultiEdit|Write|Read|WebFetch|WebSearch|Task)(?:\(.*|\*)?$",
        "names a tool, and is tried only on shell commands",
        "Give the command alone, such as `git push*`; for any other tool, use a rule with `on: tool`.",
    ),
    (
        _COMMANDS,
        r"^(?:git|gh|docker|kubectl|terraform)(?: [\w-]+)*:\*$|^(?:rm|curl|sudo):\*$|^\$ ",
        "is not written as the command is",
        "Write it like `git push*`.",
    ),
    (
        _COMMANDS,
        r" (?:&&|\|\|?|>>?) |[^\\]; |\*\| ?\*?\w",
        "never matches: a glob is tried on one simple command at a time",
        "Use a glob for one command, such as `git push*`.",
    ),
    (
        (*_COMMANDS, *_PATHS),
        r"^\^|\\[sb][+*]|\\\.\w+\$$|\w\$$|\(\w[\w -]*(?:\|[\w -]+)+\)|^\.\*\\\.",
        "is a regular expression, and is read as a glob",
        "Use `*` for any text and `{a,b}` for a choice.",
    ),
    (_COMMANDS, r"""["'][^"']*\w[^"']*["']|(?:commit|tag).* (?:-\w?m|--message)[ =*]+\w""", *_IN_QUOTES),
    (
        _COMMANDS,
        r"(?i)\b(?:drop[ *]+(?:table|database|schema)|delete[ *]+from|truncate[ *]+table|alter[ *]+table)",
        *_IN_QUOTES,
    ),
    (_COMMANDS, r"^\*?git commit ?\*+(?:(?i:co-authored|signed-off|wip|fixup!)|[A-Z][a-z]+ )", *_IN_QUOTES),
    (_PATHS, r"^(?=[^{]*$)(?=.*\*).*[\w*], ?[\w*.]", "is several patterns in one text", 'List them: ["a/**", "b/**"].'),
    (_PATHS, r"\w\\(?:\w|\*\*)", "has backslashes between its folders", "Use `/` on every system."),
]
"""The events on which a pattern of some shape does not do what its author meant, what is wrong, and the way out."""
_SERVER_AND_TOOL = r"(?!(?:bin|scripts?|tools|\*+)/)[\w-]+/(?:[\w-]+_[\w*-]*|\*)"
"""As a rule names an MCP tool. A script in a folder can look the same."""


class _Names:
    """Only the names that hold a pattern's needle are tried against it."""

    def __init__(self, names: Sequence[str], matches: Callable[[str, str], bool]) -> None:
        self._matches = matches
        self._by_part: dict[str, list[str]] = {}
        for name in names:
            for part in set(name.casefold().split("/")):
                self._by_part.setdefault(part, []).append(name)
        self._text = "\n".join(self._by_part)
        self._known: dict[str, bool] = {}

    def any_match(self, pattern: str) -> bool:
        if pattern not in self._known:
            self._known[pattern] = any(
                self._matches(form, name)
                for form in globs.expand(pattern)
                for name in self._holding(globs.needle(form))
            )
        return self._known[pattern]

    def _holding(self, needle: str) -> Iterator[str]:
        yield from self._by_part.get(needle, ())
        if needle in self._text:
            yield from (name for part, names in self._by_part.items() if needle in part for name in names)


class PatternChecks:
    """`memories` gives the names of all that could be read here."""

    def __init__(self, memories: Callable[[], Sequence[str]], tree: ProjectFiles | None) -> None:
        self._all_memories, self._tree = memories, tree

    def faults(self, subjects: Sequence[CheckedMemory]) -> Iterator[Fault]:
        idle: dict[tuple[int, str], tuple[CheckedMemory, str]] = {}
        for subject in subjects:
            for surface in subject.memory.surfaces:
                mistakes = {pattern: _mistake(subject, surface, pattern) for pattern in surface.match}
                yield from filter(None, mistakes.values())
                wanted = [pattern for pattern in surface.match if not mistakes[pattern] and pattern[0] != "!"]
                if surface.on == "memory-read":
                    yield from self._of_no_memory(subject, wanted)
                elif surface.on in _PATHS and subject.card.scope.project:  # any other may be for another project
                    for pattern in self._idle(surface.on, wanted):
                        idle.setdefault((subject.card.id, pattern), (subject, surface.on))
        ignored = self._tree.ignored({_example(pattern) for _, pattern in idle}) if self._tree and idle else ()
        for (_, pattern), (subject, on) in idle.items():
            if _example(pattern) not in ignored:
                detail = f"Its `{on}` pattern `{pattern}` matches no file in the project."
                yield subject.fault(
                    "surface", "warning", detail, "Correct the pattern; it starts at the project's root."
                )

    def _of_no_memory(self, subject: CheckedMemory, patterns: list[str]) -> Iterator[Fault]:
        for pattern in patterns:
            if not self._memories.any_match(pattern):
                detail = f"Its `memory-read` pattern `{pattern}` matches no memory."
                yield subject.fault("surface", "warning", detail, "Correct the pattern.")

    def _idle(self, on: str, patterns: list[str]) -> Iterator[str]:
        """Those that match no file, less those that wait for one: on a write, or beside a pattern that does match."""
        unmatched = [
            p for p in patterns if self._tree and not p.startswith(("/", "~", "..")) and not self._files.any_match(p)
        ]
        for pattern in unmatched:
            top, slash, _ = _example(pattern).partition("/")
            could_come = not slash or pattern.startswith("*") or bool(self._tree and self._tree.exists(top))
            if not (could_come and (on == "write" or len(unmatched) < len(patterns))):
                yield pattern

    @cached_property
    def _memories(self) -> _Names:
        return _Names(self._all_memories(), globs.match_name)

    @cached_property
    def _files(self) -> _Names:
        return _Names(self._tree.files if self._tree else (), globs.match_path)


def _mistake(subject: CheckedMemory, surface: Surface, pattern: str) -> Fault | None:
    """It is an error if it leaves a block off."""
    start, level = f"Its `{surface.on}` pattern `{pattern}`", _level(surface)
    for events, shape, wrong, fix in _MISTAKES:
        if surface.on in events and re.search(shape, pattern.removeprefix("!")):
            return subject.fault("surface", level, f"{start} {wrong}.", fix)
    if surface.on == "pre-command" and re.fullmatch(_SERVER_AND_TOOL, pattern):
        detail = f"{start} looks like an MCP tool, and is tried only on shell commands."
        return subject.fault("surface", "warning", detail, "For a tool, use a rule with `on: tool`.")
    return None


def _level(surface: Surface) -> Level:
    return "error" if surface.block else "warning"


def _example(pattern: str) -> str:
    """A path that the pattern would match."""
    first = next(iter(globs.expand(pattern)), pattern)
    return re.sub(r"\*+|\?", "x", first).removeprefix("./").strip("/:") or "x"
