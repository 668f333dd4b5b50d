"""From a model's answer to checked candidates. Whatever else the answer asks for has no way to happen."""

from __future__ import annotations

import json
import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from memjog.errors import InvalidError
from memjog.extraction.prompt import CATEGORIES, EVENTS, MOST_CANDIDATES, MOST_CUES, MOST_RULES
from memjog.extraction.questions import Answer, ModelError, excerpt
from memjog.memory.cues import checked_cues
from memjog.memory.parsing import TITLE_LENGTH
from memjog.memory.record import TYPES, Surface
from memjog.memory.surfaces import checked_surfaces
from memjog.memory.text import one_line, printable, shorten
from memjog.redaction import redact
from memjog.rules import examples
from memjog.store.draft import Draft

_MOST_CHARACTERS = 1_500
_LEAST_QUOTE_BYTES = 7
"""Of letters and digits: `use pnpm` is a quote, and `yes` is not."""
_CONTEXT_CHARACTERS = 200
_SENTENCE_END = re.compile(r"[.!?](?=\s|$)|[。！？\n]")
_ANSWER_START = re.compile(
    r"""
      (?: \[ \s* )? \{ \s* "                              # an object, or a bare list of them
    | (?: \A | ```\w* ) \s* \[ \s* \] \s* (?: ``` | \Z )  # an empty list, alone or in a fence
    """,
    re.VERBOSE,
)
_MOST_STARTS = 10


@dataclass(frozen=True)
class Candidate:
    """`quote` is taken from the transcript, not from the model. It is the person's, or for a pitfall an error's."""

    text: str
    quote: str
    title: str = ""
    category: str = "facts"
    type: str = ""
    revises: str = ""
    surfaces: tuple[Surface, ...] = ()
    cues: tuple[str, ...] = ()
    rules: tuple[dict[str, Any], ...] = ()
    is_pitfall: bool = False


@dataclass(frozen=True)
class Dropped:
    """Something that the model suggested and memjog did not take."""

    text: str
    reason: str

    def to_json(self) -> dict[str, str]:
        return {"text": self.text, "reason": self.reason}


def read(answer: Answer, said: Sequence[str], errors: Sequence[str] = ()) -> tuple[list[Candidate], list[Dropped]]:
    """`said` is the person's turns, and `errors` those of the pitfalls that the model was shown.

    An answer that is not a whole list is an error, never an empty list.
    """
    candidates: list[Candidate] = []
    dropped: list[Dropped] = []
    for entry in _entries(answer):
        try:
            if len(candidates) == MOST_CANDIDATES:
                raise InvalidError(f"a stretch gives at most {MOST_CANDIDATES} memories")
            candidate = _candidate(entry if isinstance(entry, dict) else {}, said, errors)
            rules, unfit = ([], []) if candidate.is_pitfall else _rules(entry.get("rules"))
            candidates.append(replace(candidate, rules=tuple(rules)))
            dropped += unfit
        except InvalidError as error:
            text = isinstance(entry, dict) and _text(entry, "text", "content")
            dropped.append(Dropped(excerpt(text or entry), str(error)))
    return candidates, dropped


def _entries(answer: Answer) -> list[Any]:
    """Models put their thinking, a sentence or a code fence around the JSON, and may cite the empty answer there."""
    text = answer.text.partition("</think>")[2] if answer.text.lstrip().startswith("<think>") else answer.text
    lists = list(_lists(text))
    if entries := next(filter(None, lists), None):
        return entries
    if lists and None not in lists:
        return []
    advice = "Try again later, or set another `extract_model`."
    raise ModelError(f"The model gave no list of memories. It said: {excerpt(answer.text)} {advice}", answer.tokens)


def _lists(text: str) -> Iterator[list[Any] | None]:
    """The answers in the text, and None for JSON that is cut off or broken. No bare list counts after that."""
    decoder, end, is_broken = json.JSONDecoder(strict=False), 0, False
    for _ in range(_MOST_STARTS):
        found = _ANSWER_START.search(text, end)
        if not found:
            return
        try:
            value, end = decoder.raw_decode(text, text.index("[" if "[" in found[0] else "{", found.start()))
        except (ValueError, RecursionError):
            end, is_broken = found.end(), True
            yield None
            continue
        if isinstance(value, dict) and isinstance(value.get("memories"), list):
            yield value["memories"]
        elif (
            isinstance(value, list) and not is_broken and (not value or value[0].keys() & {"quote", "text", "content"})
        ):
            yield value


def _candidate(entry: dict[str, Any], said: Sequence[str], errors: Sequence[str]) -> Candidate:
    if _text(entry, "action", "op", "operation").lower() in ("delete", "remove", "forget", "clear"):
        raise InvalidError("extraction cannot delete")
    text = _text(entry, "text", "content")
    if not any(character.isalnum() for character in text):
        raise InvalidError("it has no text")
    if len(text) > _MOST_CHARACTERS:
        raise InvalidError(f"it is longer than {_MOST_CHARACTERS:,} characters")
    title, cues, words = shorten(_text(entry, "title"), TITLE_LENGTH), _cues(entry.get("cues")), _text(entry, "quote")
    quote = quoted(words, said)
    if not quote:
        error = quoted(words, errors)
        if not error:
            raise InvalidError("it does not quote the person")
        # A program's output may say anything, so what is drawn from it changes no memory and holds no action.
        surfaces = tuple(surface for surface in _surfaces(entry.get("surfaces")) if surface.on == "error")
        surfaces = surfaces or _surfaces([{"on": "error", "match": " ".join(words.split()[:8])}])
        return Candidate(text, error, title, surfaces=surfaces, cues=cues, is_pitfall=True)
    category, type = _text(entry, "category").lower(), _text(entry, "type").lower()
    return Candidate(
        text,
        quote,
        title=title,
        category=category if category in CATEGORIES else "facts",
        type=type if type in TYPES else "",
        revises=_text(entry, "revises", "name"),
        surfaces=_surfaces(entry.get("surfaces")),
        cues=cues,
    )


def _first(entries: object, count: int) -> list[Any]:
    """Of what should be a list."""
    return entries[:count] if isinstance(entries, list) else []


def _cues(entries: object) -> tuple[str, ...]:
    cues: list[str] = []
    for entry in _first(entries, MOST_CUES):
        with suppress(InvalidError):
            cues += checked_cues(printable(entry)) if isinstance(entry, str) else []
    return tuple(dict.fromkeys(cues))


def _rules(entries: object) -> tuple[list[dict[str, Any]], list[Dropped]]:
    """Those that a save would take, and the others with its reasons."""
    rules, dropped = [], []
    for number, entry in enumerate(entries if isinstance(entries, list) else [entries] if entries else []):
        try:
            if number >= MOST_RULES:
                raise InvalidError(f"A suggestion has at most {MOST_RULES} rules.")
            given: Any = json.loads(entry) if isinstance(entry, str) else entry
            [rule] = Draft(rules=[given]).cleaned()[0].rules or ()
            if failures := examples.failures([rule]):
                raise InvalidError(failures[0])
            rules.append(dict(rule))
        except (InvalidError, ValueError, RecursionError) as error:
            reason = str(error) if isinstance(error, InvalidError) else "It is not JSON."
            written = entry if isinstance(entry, str) else json.dumps(entry, ensure_ascii=False)
            dropped.append(
                Dropped(excerpt(written), f"this rule is not valid, though its memory stays ({excerpt(reason)})")
            )
    return rules, dropped


def _text(entry: dict[str, Any], *keys: str) -> str:
    text = next((value for value in map(entry.get, keys) if isinstance(value, str) and value.strip()), "")
    return redact(printable(text))[0].strip()


def quoted(quote: str, said: Sequence[str]) -> str:
    """The whole sentences in which the person said these words, in this order; empty if they did not.

    Case and punctuation may differ. Whole sentences, since `use tabs` is also a part of `never use tabs`.
    """
    words = re.findall(r"\w+", unicodedata.normalize("NFC", quote.removeprefix("PERSON:")))
    if len("".join(words).encode()) < _LEAST_QUOTE_BYTES or len(quote) > _MOST_CHARACTERS:
        return ""
    pattern = re.compile(r"\W*".join(map(re.escape, words)), re.IGNORECASE)
    for turn in said:
        text = unicodedata.normalize("NFC", turn)
        if found := pattern.search(text):
            before = _SENTENCE_END.split(text[max(0, found.start() - _CONTEXT_CHARACTERS) : found.start()])[-1]
            after = text[found.end() : found.end() + _CONTEXT_CHARACTERS]
            stop = _SENTENCE_END.search(after)
            return one_line(before + found[0] + after[: stop.end() if stop else None])
    return ""


def _surfaces(entries: object) -> tuple[Surface, ...]:
    """The usable ones. None blocks, and none matches everything, which would hold every action."""
    surfaces: list[Surface] = []
    for entry in _first(entries, 3):
        if isinstance(entry, dict) and entry.get("on") in EVENTS:
            with suppress(InvalidError):
                surfaces += checked_surfaces([{"on": entry["on"], "match": entry.get("match"), "at": "content"}])
    return tuple(s for s in dict.fromkeys(surfaces) if all(_is_narrow(pattern) for pattern in s.match))


def _is_narrow(pattern: str) -> bool:
    return len(pattern) <= 200 and pattern.isprintable() and any(character.isalnum() for character in pattern)
