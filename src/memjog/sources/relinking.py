"""Keeping a text's Markdown links working when it is copied away from the file that they start from."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Callable
from urllib.parse import quote, unquote

from memjog.formats.entry import SourceFile
from memjog.formats.grammars.rules import package_of
from memjog.formats.source import Source
from memjog.store.files import is_inside

_LINK = re.compile(
    r"(?s:```.*?(?:```|\Z))|`[^`\n]*`"
    r"|(?P<lead>\]\(|^ {0,3}\[[^\]\n]{1,200}\]: +)"
    r"(?P<target><[^<>:\n]{1,300}>|(?:mdc:)?[^\s()<>:#]{1,300}+(?=[\s)#]|$))",
    re.MULTILINE,
)


def relinked(text: str, file: SourceFile, name: str, name_of: Callable[[SourceFile], str]) -> str:
    """The text as the memory `name` must have it. `name_of` gives the memory that a file becomes, if it becomes one.

    A link to such a file leads to its memory. One to any other file starts at the project's root or at `~`.
    """
    if "](" not in text and "]: " not in text:
        return text

    def replaced(found: re.Match[str]) -> str:
        written = unquote((found["target"] or "/").strip("<>"))
        path = _followed(written, file)
        if not path:
            return found[0]
        inside = os.path.relpath(path, file.source.folder).replace(os.sep, "/")
        other = name_of(file.other(inside)) if _is_of_the_source(inside, file.source) else ""
        if other:
            target = posixpath.relpath(f"/{other}.md", posixpath.dirname(f"/{name}"))
        else:
            target = _from_afar(path, file.source.bound)
        if target == posixpath.normpath(written):
            return found[0]
        return found["lead"] + re.sub(r"[ ()#%]", lambda sign: quote(sign[0]), target)

    return _LINK.sub(replaced, text)


def without_targets(text: str) -> str:
    """The text less all that `relinked` could change."""
    return _LINK.sub(lambda found: found["lead"] or found[0], text)


def _is_of_the_source(name: str, source: Source) -> bool:
    """A source that is one file or subfolder has none of the others in its folder."""
    is_wanted = not source.only or f"{name}/".startswith(f"{source.only}/")
    return is_wanted and not name.startswith("../") and name.lower().endswith(source.suffixes)


def _followed(target: str, file: SourceFile) -> str:
    """The file that a relative link leads to, if it does. Cursor's `mdc:` links start at the workspace's root."""
    if target.startswith("mdc:") and file.source.bound:
        starts = [os.path.join(file.source.bound, package_of(file)), file.source.bound]
    else:
        starts = [] if target.startswith(("/", "~")) else [os.path.dirname(file.path)]
    paths = (os.path.normpath(os.path.join(start, target.removeprefix("mdc:"))) for start in starts)
    return next(filter(os.path.exists, paths), "")


def _from_afar(path: str, root: str) -> str:
    for folder, mark in ((root, ""), (os.path.expanduser("~"), "~/")):
        if folder and is_inside(path, folder):
            return mark + os.path.relpath(path, folder).replace(os.sep, "/")
    return path
