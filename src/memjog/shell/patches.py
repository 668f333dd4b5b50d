"""What a patch does to each file."""

from __future__ import annotations

import re

from memjog.memory.actions import FileChange, Replacement

_ENVELOPE_HEADERS = ("*** Update File:", "*** Add File:", "*** Delete File:", "*** Move to:")
_HUNK_HEADER = r"@@ -\d+(?:,(\d{1,9}))? \+\d+(?:,(\d{1,9}))? @@"
_NO_FILE = "/dev/null"


class _Section:
    """One file's part of a patch. `old` or `new` is _NO_FILE for a file that is created or removed."""

    def __init__(self, old: str, new: str) -> None:
        self.old, self.new = old, new
        self.is_copy = self.is_binary = False
        self.hunks: list[list[str]] = [[]]

    def changes(self) -> list[FileChange]:
        if self.new == _NO_FILE:
            return [FileChange(self.old, "remove")]
        hunks = [_replacement(hunk) for hunk in self.hunks if any(line.startswith(("+", "-")) for line in hunk)]
        if self.old == _NO_FILE:
            return [FileChange(self.new, "put", None if self.is_binary else "".join(hunk.new for hunk in hunks))]
        replacements = None if self.is_binary else tuple(hunks)
        if self.old == self.new:
            return [FileChange(self.new, "edit", replacements=replacements)]
        put = FileChange(self.new, "put", replacements=replacements or None, source=self.old)
        return [put] if self.is_copy else [put, FileChange(self.old, "remove")]


def file_changes(patch: str) -> list[FileChange]:
    """The changes of a Codex-style patch or a unified diff, in order.

    A file that moves is `put` from its `source`, with any replacements, and the source is then removed.
    """
    lines = patch.replace("\r\n", "\n").removesuffix("\n").split("\n")
    is_diff = next((line for line in lines if line.startswith(("*** ", "--- ", "diff "))), "*")[0] != "*"
    sections = _diff_sections(lines) if is_diff else _envelope_sections(lines) or _diff_sections(lines)
    return [change for section in sections for change in section.changes() if change.path not in ("", _NO_FILE)]


def _replacement(hunk: list[str]) -> Replacement:
    while not hunk[-1]:
        hunk = hunk[:-1]
    old = "".join(f"{line[1:]}\n" for line in hunk if not line.startswith("+"))
    new = "".join(f"{line[1:]}\n" for line in hunk if not line.startswith("-"))
    # The file's last line may have no end.
    return Replacement(old[:-1], new[:-1]) if old.strip("\n") and new else Replacement(old, new)


def _envelope_sections(lines: list[str]) -> list[_Section]:
    # Codex takes a header however far it is indented, except among a file's changes, where that is a line of the file.
    indent = next((line.index("*") for line in lines if line.strip() == "*** Begin Patch"), 0)
    sections: list[_Section] = []
    is_updating = False
    for line in lines:
        header = line.lstrip()
        if header.startswith(_ENVELOPE_HEADERS) and (not is_updating or len(line) - len(header) <= indent):
            verb, path = header.split()[1], header.partition(":")[2].strip()
            is_updating = verb in ("Update", "Move")
            if verb == "Move" and sections:
                sections[-1].new = path
            else:
                sections.append(_Section(_NO_FILE if verb == "Add" else path, _NO_FILE if verb == "Delete" else path))
        elif header.startswith("*** End of File"):
            is_updating = False
        elif sections:
            body = line.removeprefix(" " * indent)
            if body.startswith("@@"):
                sections[-1].hunks.append([])
            elif body[:1] in " +-":
                sections[-1].hunks[-1].append(body)
    return sections


def _diff_sections(lines: list[str]) -> list[_Section]:
    sections = [_Section("", "")]
    removed = added = 0  # the lines still due in this hunk, which may look like headers
    after_git_header = False
    for line, following, third in zip(lines, [*lines[1:], ""], [*lines[2:], "", ""], strict=False):
        section = sections[-1]
        is_pair = line.startswith("--- ") and following.startswith("+++ ")
        # Models miscount their hunks, so a pair that a hunk follows is a header whatever is due.
        if is_pair and (max(removed, added) <= 0 or third.startswith("@@")):
            old, new = _without_prefixes(_header_path(line[4:]), _header_path(following[4:]))
            if after_git_header:
                section.old, section.new = old, new
            else:  # without git's word for it, two names are a file and its backup
                sections.append(_Section(old if _NO_FILE in (old, new) else new, new))
            removed, added, after_git_header = 0, 0, False
        elif line.startswith("@@"):
            counts = re.match(_HUNK_HEADER, line)
            removed, added = (int(counts[1] or 1), int(counts[2] or 1)) if counts else (0, 0)
            section.hunks.append([])
        elif line.startswith("diff --git "):
            sections.append(_Section(*_git_header_paths(line.removeprefix("diff --git "))))
            removed, added, after_git_header = 0, 0, True
        elif len(section.hunks) == 1:
            _read_git_note(section, line)
        elif line[:1] in " +-" and (line != "-- " or removed > 0):  # `-- ` opens a mailed patch's signature
            removed -= not line.startswith("+")
            added -= not line.startswith("-")
            section.hunks[-1].append(line)
    return sections


def _read_git_note(section: _Section, line: str) -> None:
    if line.startswith(("rename from ", "copy from ")):
        section.old, section.is_copy = _header_path(line.split(" ", 2)[2]), line.startswith("copy")
    elif line.startswith(("rename to ", "copy to ")):
        section.new = _header_path(line.split(" ", 2)[2])
    elif line.startswith("new file mode"):
        section.old = _NO_FILE
    elif line.startswith("deleted file mode"):
        section.new = _NO_FILE
    elif line.startswith(("Binary files ", "GIT binary patch")):
        section.is_binary = True


def _git_header_paths(names: str) -> tuple[str, str]:
    """The file of `a/NAME b/NAME`, which is all that a binary or empty file's diff gives."""
    middle = len(names) // 2
    old, new = _without_prefixes(_header_path(names[:middle]), _header_path(names[middle + 1 :]))
    return (old, new) if old == new else ("", "")


def _without_prefixes(old: str, new: str) -> tuple[str, str]:
    if old.startswith(("a/", _NO_FILE)) and new.startswith(("b/", _NO_FILE)):
        return old.removeprefix("a/"), new.removeprefix("b/")
    return old, new


def _header_path(field: str) -> str:
    """The path without a time stamp, and without git's quotes and octal escapes."""
    path = field.partition("\t")[0].strip()
    if len(path) < 2 or not path.startswith('"') or not path.endswith('"'):
        return path
    escaped = path[1:-1].encode("utf-8", "replace")
    raw = re.sub(rb'\\([0-3][0-7]{2})|\\(["\\])', lambda m: m[2] or bytes([int(m[1], 8)]), escaped)
    return raw.decode("utf-8", "replace")
