"""What a stage is, and what it works from."""

from __future__ import annotations

import json
from collections.abc import Container, Iterator
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from memjog.index.catalog import Catalog
from memjog.memory.parsing import revision_of
from memjog.memory.record import Memory
from memjog.memory.text import shorten

_TEXT_LENGTH = 700


@dataclass(frozen=True)
class Material:
    """`had` holds the keys of the portions that an agent has been given before."""

    catalog: Catalog
    had: Container[str]


class Portion(NamedTuple):
    """The least that a page can hold. Its `heading` is shown where that differs from the one before.

    One with no text only records progress, and one with no key may be given again.
    """

    key: str
    heading: str = ""
    text: str = ""


class SuggestStage(Protocol):
    AIM: str
    """What it is for, in words for the person that follow "the agent will"."""
    STEPS: str
    """What the agent is to do with the portions."""

    def portions(self, material: Material) -> Iterator[Portion]:
        """Those that are yet to be given. It is left as soon as a page is full, so it does its work as it goes."""


def key_for(stage: str, *parts: object) -> str:
    return f"{stage}:{revision_of(json.dumps(parts).encode())}"


def as_json_line(memory: Memory) -> str:
    entry = {"name": memory.name, "scope": memory.scope, "text": shorten(memory.body, _TEXT_LENGTH)}
    if not entry["text"].startswith(memory.preview.removesuffix("…")):
        entry["preview"] = shorten(memory.preview, _TEXT_LENGTH // 2)
    return json.dumps(entry, ensure_ascii=False)
