"""Memories that restate a passage of an instruction file, and are in force only while it stands there."""

from __future__ import annotations

import os

from memjog.errors import InvalidError
from memjog.host_names import INSTRUCTION_FILES, ROOT_INSTRUCTION_FILES
from memjog.memory.passages import Passages
from memjog.memory.text import decode, shorten
from memjog.store.files import is_inside

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memjog.store.workspace import Workspace

_MOST_BYTES = 1 << 20


class RestatedFiles:
    """A workspace's instruction files, as `restates` names them. Each is read once."""

    def __init__(self, workspace: Workspace) -> None:
        self._root = workspace.project.root if workspace.project else ""
        self._read: dict[str, Passages] = {}

    def why_lapsed(self, file: str, passage: str) -> str:
        """A clause that says why the passage does not stand in the file; empty if it does."""
        try:
            if file not in self._read:
                self._read[file] = Passages(self._text(file))
        except InvalidError as error:
            return f"the file that it restates, {file}, cannot be used: {error}"
        except OSError as error:
            return f"the file that it restates, {file}, cannot be read: {(error.strerror or 'no access').lower()}"
        return "" if passage in self._read[file] else f"its text is no longer in {file}"

    def _text(self, file: str) -> str:
        path = os.path.join(self._root, os.path.expanduser(file))
        if not _is_instruction_file(file):
            raise InvalidError("it is no instruction file")
        # The person's own files may be links into their dotfiles, but a repository's must stay inside it.
        if not file.startswith("~/") and not (self._root and is_inside(os.path.realpath(path), self._root)):
            raise InvalidError("it is not in this project")
        if os.stat(path).st_size > _MOST_BYTES or not os.path.isfile(path):
            raise InvalidError("it is not a regular file of at most 1 MiB")
        with open(path, "rb") as opened:
            return decode(opened.read())[0]


def checked_file(workspace: Workspace, scope: str, given: str, passage: str) -> str:
    """The file as a memory's `restates` names it: from the project's root. It may be given from the working folder."""
    if scope not in ("local", "project") or not workspace.project:
        raise InvalidError("A memory that restates an instruction file goes in the `local` or `project` scope.")
    root = workspace.project.root
    found = []
    for start in (root, workspace.folder or root):
        folder, name = os.path.split(os.path.join(start, os.path.expanduser(given)))
        path = os.path.join(os.path.realpath(folder), name)
        file = path[len(root) + 1 :].replace(os.sep, "/")
        if is_inside(path, root) and _is_instruction_file(file) and os.path.isfile(path):
            found.append(file)
    if not found:
        raise InvalidError(
            f"`{shorten(given, 80)}` is not one of this project's instruction files. `memjog instructions` lists them."
        )
    files = RestatedFiles(workspace)
    for file in found:
        if not files.why_lapsed(file, passage):
            return file
    raise not_a_passage(found[0])


def not_a_passage(file: str) -> InvalidError:
    return InvalidError(
        f"The text is not a passage of {file}. Copy whole sentences or list items from it, word for word."
        " For a memory in other words, leave `restates` empty."
    )


def _is_instruction_file(file: str) -> bool:
    name = file.rpartition("/")[2]
    is_copilots_own = file.startswith("~/") and name == "copilot-instructions.md"
    return name in INSTRUCTION_FILES or file in ROOT_INSTRUCTION_FILES or is_copilots_own
