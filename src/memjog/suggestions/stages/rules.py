"""The stage that makes rules of instruction files, and of memories that order or forbid."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress

from memjog.delivery import instructions
from memjog.errors import InvalidError
from memjog.formats.agents_block import without_block
from memjog.host_names import INSTRUCTION_FILES
from memjog.index.terms import STOP_WORDS
from memjog.memory.text import decode, with_lf
from memjog.redaction import redact
from memjog.store import git
from memjog.store.files import is_inside
from memjog.store.reading import read_file
from memjog.store.workspace import Workspace
from memjog.suggestions import candidates
from memjog.suggestions.stages.stage import Material, Portion, as_json_line, key_for

AIM = "propose rules for your instructions"
STEPS = """\
Make rules of the instructions below, so that memjog checks them on every action. First call read_memory with the name \
`memjog-rules`. A rule is for a passage that orders or forbids something which shows in a command, a file or the end \
of a turn. Pass over descriptions, advice on design, and what the project's own linter or git hooks already enforce. \
Even a long file seldom has more than ten such passages.
- For a passage, call save_memory once. `content` is the passage word for word, in whole sentences or list items, and \
`restates` is its file. Give a short `name`, a `description` that says what to do even without the passage's heading, \
and all of its `rules`. Give no cues.
- For a memory, call save_memory with its `name`, its `scope` and `rules`, and no `content`.
The reply says what the rule would have done in past conversations. If it shows the rule to be too broad, make the \
same call again with a narrower one, or with `do: remind`."""

_LONGEST_BLOCK = 1_500
_ORDER = r"(?i)\b(?:never|always|must|should|avoid|only|before|instead|prefer|use|run|not|no)\b|n[’']t\b"
_WORDS_TO_TELL = 10
_LIST_MARK = r"\s*(?:[-*+]|\d+[.)])\s"
_FENCE = r"\s*(?:```|~~~)"


def portions(material: Material) -> Iterator[Portion]:
    yield from _of_files(material)
    for memory in candidates.unchanged(material.catalog):
        gives_orders = memory.kind == "preference" or _may_order(f"{memory.preview} {memory.body}")
        is_guarded = memory.rules or any(surface.holds for surface in memory.surfaces)
        key = key_for("rules", memory.scope, memory.name, memory.body)
        if gives_orders and not is_guarded and key not in material.had:
            yield Portion(key, "Memories, one to a line", as_json_line(memory))


def _may_order(text: str) -> bool:
    """The signs of an order are English, so a text that may be in another language is left for the model to judge."""
    words = text.lower().split()
    is_foreign = any(letter.isalpha() and not letter.isascii() for letter in text) or (
        len(words) >= _WORDS_TO_TELL and sum(word in STOP_WORDS for word in words) < len(words) / 10
    )
    return is_foreign or bool(re.search(_ORDER, text))


def _of_files(material: Material) -> Iterator[Portion]:
    """A text that two files share is given with the first. One that a file repeats is given each time."""
    in_earlier_files: set[str] = set()
    for heading, text in _files(material.catalog.workspace):
        occurrences: dict[str, int] = {}
        headings = ""  # the headings that stand above the block, if the one that they came with was not given
        for block in _blocks(text):
            own, words = _headings(block), _words(block)
            occurrences[words] = occurrences.get(words, 0) + 1
            key = key_for("rules", words, occurrences[words])
            if words not in in_earlier_files and key not in material.had:
                yield Portion(key, heading, block if own else headings + block)
                headings = ""
            elif own:
                headings = own
        in_earlier_files.update(occurrences)


def _files(workspace: Workspace) -> Iterator[tuple[str, str]]:
    """Each file's heading and text. The project's come first, since only those can be restated."""
    if workspace.caller.scopes is not None:
        return
    root = workspace.project.root if workspace.project else ""
    applying = instructions.applying(workspace, workspace.folder)
    own = [file.path for file in applying if file.level in ("project", "nested")]
    for path in dict.fromkeys([*own, *_nested(root)]):
        if is_inside(os.path.realpath(path), root):
            name = os.path.relpath(path, root).replace(os.sep, "/")
            yield f"The file {name}", _text(path)
    for file in applying:
        if file.trusted and file.path not in own:
            heading = f"The file {file.path}, the person's own: leave `restates` out, and give the scope `user`"
            yield heading, _text(file.path)


def _nested(root: str) -> list[str]:
    if not root:
        return []
    patterns = [f":(glob)*/**/{name}" for name in INSTRUCTION_FILES]
    try:
        listed = git.run(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", *patterns)
    except git.GitError:
        return []
    return [os.path.normpath(os.path.join(root, os.fsdecode(file))) for file in listed.split(b"\0") if file]


def _text(path: str) -> str:
    """Without what `memjog export` has put there."""
    with suppress(FileNotFoundError):  # git still lists it
        try:
            return redact(without_block(with_lf(decode(read_file(path))[0]).removeprefix("\ufeff")))[0]
        except (InvalidError, PermissionError) as error:
            return f"(It is left out, because it cannot be read: {error})"
    return ""


def _blocks(text: str) -> Iterator[str]:
    """Paragraphs, list items and code blocks, each with the headings above it. Together they are the whole text."""
    block, has_body, in_code, after_blank = "", False, False, False
    for line in re.findall(rf"[^\n]{{1,{_LONGEST_BLOCK}}}\n?|\n", text):
        is_heading = not in_code and line.startswith("#")
        starts_anew = not in_code and line.strip() and (after_blank or is_heading or re.match(_LIST_MARK, line))
        if (has_body and starts_anew) or len(block) + len(line) > _LONGEST_BLOCK + 1:
            yield block.removesuffix("\n")
            block, has_body = "", False
        block += line
        has_body = has_body or bool(line.strip() and not is_heading)
        after_blank = not line.strip()
        if re.match(_FENCE, line):
            in_code = not in_code
    if block.strip():
        yield block.removesuffix("\n")


def _headings(block: str) -> str:
    """The lines with which it starts, up to its text."""
    found = re.match(r"(?:#.*\n|\s*\n)+", block)
    return found[0] if found else ""


def _words(block: str) -> str:
    """Equal for two blocks that differ only in their headings, list marks and spacing."""
    body = block.removeprefix(_headings(block))
    return " ".join(re.sub(rf"\A{_LIST_MARK}", "", body).split())
