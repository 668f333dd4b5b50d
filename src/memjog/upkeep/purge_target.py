"""All that is known of a memory that is to be purged, by which it is recognised in other files."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass
from functools import cached_property

from memjog.approvals import proposals
from memjog.conversations.privacy import WORD
from memjog.errors import AmbiguousError, DeniedError, InvalidError, NotFoundError
from memjog.index.cards import Card
from memjog.memory.parsing import parse
from memjog.memory.text import decode, fold, one_line, shorten
from memjog.store.history import History
from memjog.store.lineage import Lineage
from memjog.store.purges import purge_mark
from memjog.store.reading import MAX_LISTING_BYTES, read_file
from memjog.store.scope import Scope
from memjog.store.writer import Batch

_TELLING_WORDS = 4
_TELLING_LENGTH = 12
"""A shorter text may turn up anywhere by chance."""
_LAYOUT = re.compile(r"(?:```|~~~)\S*|#+(?: \S+){1,3}|(?:\S+ ){0,2}\S+:[*_]*")
"""A code fence, or a short heading or label, which many texts have."""
_SENTENCE_END = re.compile(r"[.!?][*_)\"”]*\s|[。！？]")
_CLAUSE_END = re.compile(r"[:;][*_]*\s|[：；]")


@dataclass(frozen=True)
class PurgeTarget:
    """`places` are the scopes and names that it has had, the latest last; no other memory is at the `vacant` ones.

    `rows` are its changes in history, and `versions` the files that it has been.
    """

    places: list[tuple[Scope, str]]
    vacant: list[tuple[Scope, str]]
    rows: list[int]
    versions: set[bytes]

    @cached_property
    def fingerprints(self) -> set[str]:
        """For history to refuse, so that neither extraction nor an import brings the text back."""
        texts = {proposals.text_fingerprint(data, "memory") for data in self.versions}
        return texts | set(map(purge_mark, texts))

    @cached_property
    def wordings(self) -> set[str]:
        """The fingerprints of its texts."""
        return set(map(proposals.wording, self._bodies))

    @cached_property
    def _bodies(self) -> set[str]:
        return {one_line(_body(data)) for data in self.versions} - {""}

    @cached_property
    def _lines(self) -> set[str]:
        lines = {one_line(line) for data in self.versions for line in _body(data).split("\n")}
        return {line for line in lines if len(line) >= _TELLING_LENGTH and not _LAYOUT.fullmatch(line)}

    @property
    def telling_texts(self) -> set[str]:
        """Its lines, sentences and clauses that are unlikely to turn up elsewhere by chance."""
        texts = self._lines | self._bodies | set(map(_own_description, self.versions))
        sentences = {sentence for text in texts for sentence in _SENTENCE_END.split(text)}
        clauses = {clause for sentence in sentences for clause in _CLAUSE_END.split(sentence)}
        numbers = {body for body in self._bodies if len(body.split()) > 1 and re.search(r"\d", body)}
        return self._lines | numbers | set(filter(_is_telling, sentences | clauses))

    @cached_property
    def _phrases(self) -> set[tuple[str, ...]]:
        return {phrase for body in self._bodies for phrase in _phrases(body)}

    @cached_property
    def _names(self) -> re.Pattern[str]:
        forms = {form for _, name in self.vacant for form in (name, json.dumps(name)[1:-1])}
        return re.compile(rf"(?<![\w/-])(?:{'|'.join(map(re.escape, forms))})(?![\w/-])")

    def is_at(self, address: str, name: str) -> bool:
        return any((scope.address, fold(own)) == (address, fold(name)) for scope, own in self.vacant)

    def is_named_in(self, text: object) -> bool:
        return bool(self._names.search(str(text)))

    def is_traced_in(self, text: object) -> bool:
        """By its name or a few of its words, for a record that may have cut it short and is no great loss."""
        return self.is_named_in(text) or not self._phrases.isdisjoint(_phrases(str(text)))

    def is_whole_in(self, data: bytes | None) -> bool:
        """Whether a file holds the whole text of one of the versions."""
        text = _text(data or b"")
        held = (body for body in self._bodies if body in text)
        return any(len(body) >= _TELLING_LENGTH or body == one_line(_body(data or b"")) for body in held)

    def shows(self, data: bytes) -> bool:
        """Whether it holds so much as a line of one."""
        text = _text(data)
        return any(line in text for line in self._lines) or self.is_whole_in(data)

    def shows_in(self, path: str) -> bool:
        return self.shows(_content(path))

    def quoted_in(self, path: str) -> bool:
        return self.is_whole_in(_content(path))


def find_target(batch: Batch, live: list[Card], name: str, scope: str | None) -> PurgeTarget:
    """Of the `live` memory that the name means, else of the forgotten one that had it, else of a proposed one."""
    workspace, history = batch.workspace, batch.history
    assert history
    project, address = workspace.project.id if workspace.project else "", scope and workspace.scope(scope).address
    known = [found for found in history.lineages(project, name) if address in (None, found.places[-1][0])]
    # A forgotten memory of this very name comes before a live one that has it as its title or last part.
    # So does the forgotten copy of a linked one.
    is_exact = live and live[0].key == fold(name) and not live[0].scope.source
    is_meant = live and (is_exact or not any(fold(k.places[-1][1]) == fold(name) for k in known))
    proposed = [file for kept in proposals.waiting(workspace) for file in kept.files]
    if is_meant:
        card = live[0]
        _the_one(name, [(other.scope.address, other.name) for other in live if other.key != card.key or other is card])
        if not card.scope.writable or not card.listed:
            raise DeniedError(f"{card.name} is not a file of memjog's own. Remove it where it is: {card.scope.folder}.")
        place, known = (card.scope.address, card.name), history.lineages(project, card.name)
    else:
        asked = [(w.scope, w.name) for w in proposed if fold(w.name) == fold(name) and address in (None, w.scope)]
        place = _forgotten(batch, name, [found.places[-1] for found in known] or asked)
    own = [found for found in known if (found.places[-1][0], fold(found.places[-1][1])) == (place[0], fold(place[1]))]
    return _gathered(batch, history, place, own, proposed)


def _the_one(name: str, places: list[tuple[str, str]]) -> tuple[str, str]:
    listed = ", ".join(sorted({f"{own} ({address})" for address, own in places})[:20])
    if not places:
        raise NotFoundError(f"There is no memory named `{shorten(name, 80)}` here, nor any trace of one in history.")
    if len(set(places)) > 1:
        raise AmbiguousError(f"`{shorten(name, 80)}` could mean {listed}. Give the full name and its scope.")
    return places[0]


def _forgotten(batch: Batch, name: str, places: list[tuple[str, str]]) -> tuple[str, str]:
    address, own = _the_one(name, [place for place in places if fold(place[1]) == fold(name)] or places)
    if fold(own) != fold(name) and batch.read(batch.workspace.scope(address), own) is not None:
        raise NotFoundError(f"`{shorten(name, 80)}` was moved to {own}. To purge that memory, give that name.")
    return address, own


def _gathered(
    batch: Batch, history: History, place: tuple[str, str], own: list[Lineage], proposed: list[proposals.ProposedFile]
) -> PurgeTarget:
    own = _with_former_selves(batch, history, place, own)
    earlier = dict.fromkeys(former for lineage in own for former in lineage.places if former != place)
    places = [(batch.workspace.scope(address), name) for address, name in [*earlier, place]]
    batch.workspace.check_writable(places[-1][0])
    vacant = [*(former for former in places[:-1] if batch.read(*former) is None), places[-1]]
    rows = [row for lineage in own for row in lineage.rows]
    versions = {data for version in history.versions(rows) for data in (version.before, version.after)}
    versions |= {batch.read(*places[-1]), *(file.data for file in proposed if (file.scope, file.name) == place)}
    return PurgeTarget(places, vacant, rows, {data for data in versions if data})


def _with_former_selves(batch: Batch, history: History, place: tuple[str, str], own: list[Lineage]) -> list[Lineage]:
    """A move by hand or on another machine breaks a lineage. The file was the same to the byte on both sides of it."""
    workspace = batch.workspace
    project, found = workspace.project.id if workspace.project else "", list(own)
    scopes = None if workspace.storage.is_local else [place[0]]
    last_changes = {(change.scope, change.folder, change.name): change for change in history.versions(scopes=scopes)}
    while True:
        rows = {row for lineage in found for row in lineage.rows}
        versions = {data for change in history.versions(list(rows)) for data in (change.before, change.after)}
        versions.add(batch.read(workspace.scope(place[0]), place[1]))
        ends = [
            end for end in last_changes.values() if end.row not in rows and (end.after or end.before or b"") in versions
        ]
        former = [
            lineage
            for end in ends
            for lineage in history.lineages(project, end.name)
            if lineage.rows[-1] == end.row and batch.read(workspace.scope(end.scope), end.name) is None
        ]
        if not former:
            return found
        found = former + found


def _is_telling(text: str) -> bool:
    words = WORD.findall(text)
    return len(words) >= _TELLING_WORDS and sum(map(len, words)) >= 2 * _TELLING_WORDS


def _phrases(text: str) -> set[tuple[str, ...]]:
    words = WORD.findall(fold(text))
    return {tuple(words[start : start + _TELLING_WORDS]) for start in range(len(words) - _TELLING_WORDS + 1)}


def _own_description(data: bytes) -> str:
    """Empty if it was cut from the text."""
    try:
        description = parse(data, "memory").description
    except InvalidError:
        return ""
    return "" if description.endswith("…") else description


def _body(data: bytes) -> str:
    try:
        memory = parse(data, "memory")
    except InvalidError:
        return ""
    return memory.body or memory.description


def _text(data: bytes) -> str:
    try:
        return one_line(decode(data)[0])
    except InvalidError:
        return ""


def _content(path: str) -> bytes:
    try:
        return read_file(path, MAX_LISTING_BYTES)
    except (OSError, InvalidError):
        return b""
