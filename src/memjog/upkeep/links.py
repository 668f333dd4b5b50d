"""The ways in which one memory points at another, and finding those that are broken."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from urllib.parse import quote, unquote

from memjog.citations.project_files import ProjectFiles
from memjog.index.cards import Card
from memjog.index.catalog import Catalog
from memjog.memory import names
from memjog.search import lookup
from memjog.store.files import is_inside
from memjog.upkeep.findings import CheckedMemory, Fault

_LONGEST_RING = 8
_MOST_ALIKE = 20
_CODE = r"(?s:```.*?(?:```|\Z))|`[^`\n]*`"
_INLINE_LINK = re.compile(_CODE + r"|\[([^\[\]\n]{1,300})\]\(([^\s()<>:#]{1,300}\.md)(#[^\s()]{0,100})?\)")
_MARKDOWN_LINK = re.compile(
    _CODE
    + r"|(?P<lead>\]\(|^ {0,3}\[[^\]\n]{1,200}\]: +)(?P<file><[^<>:\n]{1,300}\.md>|[^\s()<>:#]{1,300}\.md(?=[\s)#]|$))",
    re.MULTILINE,
)
_TYPE_PREFIX = re.compile(r"^(?:user|feedback|project|reference)-")


def markdown_links(text: str) -> list[str]:
    """The relative paths of the Markdown files that are linked outside code."""
    if ".md" not in text:
        return []
    files = (unquote(found["file"].strip("<>")) for found in _MARKDOWN_LINK.finditer(text) if found["file"])
    return [file.replace("\\", "/") for file in files if not file.startswith(("/", "\\", "~"))]


def with_markdown_links(text: str, target_for: Callable[[str], str | None]) -> str:
    def relinked(found: re.Match[str]) -> str:
        file = unquote((found["file"] or "/").strip("<>"))
        target = None if file.startswith(("/", "~")) else target_for(file)
        if not target or target == posixpath.normpath(file):
            return found[0]
        return found["lead"] + re.sub(r"[ ()#%]", lambda sign: quote(sign[0]), target)

    return _MARKDOWN_LINK.sub(relinked, text)


def as_wiki_links(text: str, name_for: Callable[[str], str | None]) -> str:
    """The text with each `[label](file)` for which `name_for` gives a name turned into `[[name|label]]`."""

    def turned(found: re.Match[str]) -> str:
        name = found[2] and name_for(unquote(found[2]))
        return f"[[{name}{found[3] or ''}|{found[1]}]]" if name else found[0]

    return _INLINE_LINK.sub(turned, text)


def broken(
    subjects: Sequence[CheckedMemory],
    alike: Callable[[str], Sequence[str]],
    catalog: Catalog,
    tree: ProjectFiles | None,
) -> Iterator[Fault]:
    """`alike` gives the names that a broken link may have meant."""
    missing: list[tuple[CheckedMemory, str]] = []
    meant: dict[str, list[Card]] = {}
    for subject in subjects:
        successor = subject.memory.superseded_by
        body = "" if subject.memory.restates else subject.memory.body  # those links are the instruction file's
        for link in dict.fromkeys([*names.links(body), *filter(None, [successor])]):
            if link not in meant:
                meant[link] = lookup.candidates(catalog, link)
            if link == successor or _could_be_a_name(link):
                yield from _link_faults(subject, link, meant[link], () if meant[link] else alike(link), catalog)
        for file in dict.fromkeys(markdown_links(body)):
            path = os.path.normpath(os.path.join(_folder(subject), file))
            scope = subject.card.scope
            is_near = is_inside(path, scope.repository or scope.folder)
            if is_near and not scope.reaches(path) and not (tree and tree.exists(file)):
                missing.append((subject, file))
    # A file that git ignores is missing from a fresh clone, and there in its author's.
    from_root = {file for _, file in missing if "/" in file and ".." not in file}
    ignored = tree.ignored(from_root) if tree and from_root else ()
    for subject, file in missing:
        if file not in ignored:
            yield from _file_faults(subject, file, alike(file))


def _could_be_a_name(link: str) -> bool:
    """Not a shell's `[[ -f x ]]` or a list of lists."""
    return link[:1].isalnum() and not re.search(r"""[$"=<>,]""", link)


def alike_among(known: Callable[[], Sequence[str]]) -> Callable[[str], Sequence[str]]:
    """The `alike` for `broken`. The names that are `known` are asked for only once a link is broken."""

    @cache
    def by_stem() -> dict[str, tuple[str, ...]]:
        found: dict[str, tuple[str, ...]] = {}
        for name in known():
            stem = _stem(name)
            alike = found.get(stem, ())
            if name not in alike:
                found[stem] = (*alike[:_MOST_ALIKE], name)
        return found

    return lambda link: by_stem().get(_stem(link), ())


def _stem(name: str) -> str:
    """What stays of a name when its file is moved by hand, or gains a prefix such as `feedback_`."""
    leaf = names.loose(name.rpartition("/")[2])
    return _TYPE_PREFIX.sub("", leaf)


def _folder(subject: CheckedMemory) -> str:
    return os.path.dirname(subject.memory.path)


def _link_faults(
    subject: CheckedMemory, link: str, cards: list[Card], alike: Sequence[str], catalog: Catalog
) -> Iterator[Fault]:
    is_successor = link == subject.memory.superseded_by
    what = f"Its `superseded_by` names {link}" if is_successor else f"It links to [[{link}]]"
    cards = [card for card in cards if card.scope is subject.card.scope] or cards
    found = sorted({card.name for card in cards})
    if len(found) > 1:
        detail = f"{what}, which could mean {' or '.join(found[:5])}."
        yield subject.fault("broken-link", "warning", detail, "Give the full name.")
    elif is_successor and cards and _leads_back(subject.card, cards[0], catalog):
        detail = f"{what}, and following that leads back to it: no memory is delivered in its place."
        yield subject.fault("broken-link", "error", detail, "Remove `superseded_by` from the one that holds.")
    elif not cards and len(alike) == 1 and not is_successor and alike[0] != subject.card.name:
        name = alike[0]
        repair = partial(names.relink, target_for={link: name}.get)
        yield subject.fault("broken-link", "error", f"{what}, which is no memory.", f"Link to [[{name}]].", repair)
    elif not cards:
        yield subject.fault("broken-link", "error", f"{what}, which is no memory.", "Correct the name, or remove it.")


def _leads_back(card: Card, successor: Card, catalog: Catalog) -> bool:
    if any(other.id != card.id for other in lookup.candidates(catalog, card.superseded) if other.key == card.key):
        return False  # its namesake in another scope takes its place
    for _ in range(_LONGEST_RING):
        following = lookup.candidates(catalog, successor.superseded) if successor.superseded else []
        if successor.id == card.id or not following:
            break
        successor = following[0]
    return successor.id == card.id


def _file_faults(subject: CheckedMemory, file: str, alike: Sequence[str]) -> Iterator[Fault]:
    scope, detail = subject.card.scope, f"It links to {file}, which does not exist."
    paths = [scope.path(f"{name}.md") for name in alike]
    here = [path for path in paths if scope.reaches(path)]
    if len(here) == 1:
        target = relative(here[0], _folder(subject))
        repair = partial(with_markdown_links, target_for={file: target}.get)
        yield subject.fault("broken-link", "error", detail, f"Link to {target}.", repair)
    elif scope.project or "/" not in file:  # else it may lie in some other project
        yield subject.fault("broken-link", "error", detail, "Correct the path, or remove the link.")


def relative(path: str, folder: str) -> str:
    """On Windows, only a whole path leads to another drive."""
    is_on_its_drive = os.path.splitdrive(path)[0].lower() == os.path.splitdrive(folder)[0].lower()
    return (os.path.relpath(path, folder) if is_on_its_drive else path).replace(os.sep, "/")
