"""The project's memories as a marked block in AGENTS.md, for teammates and agents that have no memjog."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable

from memjog.delivery.preloaded import EXPORTED
from memjog.errors import DeniedError, InvalidError
from memjog.formats.grammars.blocks import fenced, heading_of
from memjog.formats.writing import Export, ExportFiles, current
from memjog.memory import rules
from memjog.memory.parsing import fingerprint
from memjog.memory.record import Memory
from memjog.memory.text import decode, encode, line_end, one_line, with_lf
from memjog.store import files
from memjog.store.reading import MAX_LISTING_BYTES, read_file

FORMAT, FILE = "agents", "AGENTS.md"
_BEGIN = "<!-- memjog:begin"
_END = "<!-- memjog:end -->"
_HEAD = (
    f"{_BEGIN} (`memjog export agents` writes this from .memjog/memory/. Edit the files there.) -->\n## Project memory"
)
_BLOCK = rf"(?ms)^{_BEGIN}\b.*?^{_END}[ \t]*"
_IN_FULL, _IN_ALL = 16_000, 24_000
"""How many bytes of the block may be texts, and how many one-line entries too. Codex loads 32 KiB of instructions."""
_MOMENTS = {
    "read": "reading",
    "write": "changing",
    "pre-command": "running",
    "command": "running",
    "error": "an error says",
    "prompt": "asked about",
}


def without_block(text: str) -> str:
    """The file's own text, with LF line ends."""
    return re.sub(_BLOCK, "", text) if _BEGIN in text else text


def has_block(path: str) -> bool:
    try:
        return bool(re.search(rf"(?m)^{_BEGIN}\b", with_lf(_read(path)[0]).lstrip("\ufeff")))
    except (OSError, InvalidError):
        return False


def is_current(memories: Iterable[Memory], path: str, root: str) -> bool:
    text = _read(path)[0]
    return _with_block(text, _block(memories, path, root, ExportFiles()), path) == text


def write(memories: Iterable[Memory], path: str, root: str) -> Export:
    """Put the block in the file, in place of an earlier one or at its end. All else in the file stays as it is."""
    if os.path.islink(path) and not files.is_inside(os.path.realpath(path), root):
        raise DeniedError(f"{path} is a link that leads outside the project. Name another file with --to.")
    (text, encoding), output = _read(path), ExportFiles()
    new = _with_block(text, _block(memories, path, root, output), path)
    if new != text:
        files.write(os.path.realpath(path), encode(new, encoding), private=False)
    return Export(FORMAT, path, output.count, tuple(output.losses))


def _read(path: str) -> tuple[str, str]:
    try:
        text, encoding = decode(read_file(path, MAX_LISTING_BYTES) if os.path.exists(path) else b"")
        if not encoding:
            raise InvalidError("it holds bytes that are not valid text")
    except InvalidError as error:
        raise InvalidError(f"{path} is left as it is, because {error}.") from None
    return text, encoding


def _with_block(text: str, block: str, path: str) -> str:
    newline = line_end(text)
    marks = list(re.finditer(rf"(?:(?<=\A\ufeff)|(?<![^\r\n]))(?:{_BEGIN}\b|{_END})", text))
    if not marks:
        gap = ""
        if text.strip() and not text.endswith(newline * 2):
            gap = newline if text.endswith(newline) else newline * 2
        return text + gap + (block + "\n").replace("\n", newline)
    if [mark[0] for mark in marks] != [_BEGIN, _END]:
        raise InvalidError(
            f"{path} must have one `{_BEGIN}` line and then one `{_END}`. Mend that, or delete the block."
        )
    return text[: marks[0].start()] + block.replace("\n", newline) + text[marks[1].end() :]


def _block(memories: Iterable[Memory], path: str, root: str, output: ExportFiles) -> str:
    """The same on every machine and branch, so that CI can compare it."""
    texts, lines, size, unlisted = [], [], 0, 0
    file = os.path.relpath(path, root).replace(os.sep, "/")
    for memory in current(sorted(memories, key=_claim), output):
        if why := _why_left_out(memory, file):
            output.leave_out(memory, why)
            continue
        text = _entry(memory)
        if (memory.ambient or memory.surfaces or memory.rules) and size + len(text.encode()) <= _IN_FULL:
            texts.append(text)
        else:
            text = _harmless(f"- `.memjog/memory/{memory.name}.md`: {one_line(memory.preview)}")
            if size + len(text.encode()) > _IN_ALL:
                unlisted += 1
                output.leave_out(memory, "The block is full")
                continue
            lines.append(text)
            output.note(memory, "Only its description and its path are in the block")
        size += len(text.encode()) + 2
        output.add(memory)
    if unlisted:
        lines.append(f"- And {unlisted:,} more in `.memjog/memory/`.")
    rest = ["### To read when they apply", "\n".join(lines)] if lines else []
    return "\n\n".join([_HEAD, *texts, *rest, _END])


def _why_left_out(memory: Memory, file: str) -> str:
    if memory.gate is not None:
        return "It has a gate, which the file cannot test"
    if memory.restates:  # its copy in the block would keep it in force for ever
        return f"It is in {memory.restates} already"
    return "It came from that file" if memory.origin.get("file") == file else ""


def _claim(memory: Memory) -> tuple[bool, bool, bool, str]:
    is_guard = bool(memory.rules) or any(surface.holds for surface in memory.surfaces)
    return not memory.pinned, not is_guard, memory.kind != "preference", memory.name


def _entry(memory: Memory) -> str:
    moments = [
        f"{'Never go ahead' if surface.block else 'This applies'} when {_MOMENTS[surface.on]} "
        + ", ".join(f"`{pattern}`" for pattern in surface.match)
        + "."
        for surface in memory.surfaces
        if surface.on in _MOMENTS
    ]
    said = [f"Rule: {sentence}" for sentence in rules.described(memory.rules)]
    summary = "" if one_line(memory.body).startswith(memory.preview.rstrip("…")) else memory.preview
    notes = "\n".join(f"- {one_line(note)}" for note in dict.fromkeys([*moments, *said]))
    parts = [f"### {one_line(memory.name)}", *map(_contained, [summary, memory.body]), notes]
    return _harmless("\n\n".join(filter(None, parts))) + "\n" + EXPORTED.format(fingerprint(memory.body))


def _contained(text: str) -> str:
    """The text with its headings below the entry's, and no code fence left open."""
    lines = text.split("\n")
    code = fenced(lines)
    for number, line in enumerate(lines):
        if number in code:
            continue
        if heading := heading_of(line):
            lines[number] = f"{'#' * min(6, heading[0] + 3)} {heading[1]}"
        elif line.lstrip().startswith(("```", "~~~")) and number + 1 not in code:
            lines[number] = f"\\{line.lstrip()}"
    return "\n".join(lines)


def _harmless(text: str) -> str:
    """With no comment that could pass for a mark of memjog's, or that is never closed."""
    return re.sub(r"<!--(?=\s*memjog|(?![^\n]*-->))", "&lt;!--", text)
