"""What an agent does with a tool, free of any host's names for it. Paths are absolute, or relative to its folder."""

from __future__ import annotations

from memjog.memory.frozen import Frozen

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any, Literal

    Shell = Literal["posix", "powershell", "cmd"]


class Replacement(Frozen):
    """`new` takes the place of the first `old`, or with `everywhere` of each. With no `old` it goes at the end."""

    old: str
    new: str
    everywhere: bool = False


class FileChange(Frozen):
    """What is done to one file.

    `put` makes `text` the whole file and `append` adds it at the end. `edit` changes a file that is there, by
    `replacements`. Either is None where it cannot be known beforehand, as with `sed -i`. A file that is moved or copied
    is `put` with its `source`. With `folder`, the path may be a folder, and all that is in it is changed or removed.
    An edit that `restores` puts the file back as git has it.
    """

    path: str
    how: Literal["put", "append", "edit", "remove"]
    text: str | None = None
    replacements: tuple[Replacement, ...] | None = None
    source: str = ""
    folder: bool = False
    restores: bool = False


class TextSearch(Frozen):
    """A search that prints lines from the files under some folders.

    `include` and `exclude` are globs as in a .gitignore, and with no `include` any file will do. If `include_wins`, a
    file that it names is searched even though it is hidden or ignored, as ripgrep has it.
    """

    folders: tuple[str, ...]
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    skips_hidden: bool = False
    skips_ignored: bool = False
    skips_untracked: bool = False
    include_wins: bool = False


class RunCommand(Frozen):
    """`folder` is set if the call names a folder of its own to run in. `shell` is the language of the line."""

    line: str
    folder: str = ""
    background: bool = False
    shell: Shell = "posix"


class ReadFiles(Frozen):
    paths: tuple[str, ...]


class ChangeFiles(Frozen):
    changes: tuple[FileChange, ...]


class CallTool(Frozen):
    """Any other tool. An MCP tool is named `SERVER/TOOL`, on every host.

    Where the host leaves it open how its name is split, `aliases` are the other readings. `reads` are the files
    whose text it shows, and `searches` are what it looks through to show more.
    """

    name: str
    arguments: Mapping[str, Any]
    aliases: tuple[str, ...] = ()
    reads: tuple[str, ...] = ()
    searches: tuple[TextSearch, ...] = ()


Action = RunCommand | ReadFiles | ChangeFiles | CallTool
