"""What passes between memjog and any model."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from memjog.errors import MemjogError
from memjog.memory.text import printable, shorten, tokens
from memjog.redaction import redact


@dataclass(frozen=True)
class Question:
    """`schema` is the JSON Schema of the answer, for the servers that can hold a model to one."""

    instructions: str
    text: str
    schema: Mapping[str, Any] | None = None

    @property
    def tokens(self) -> int:
        return tokens(self.instructions) + tokens(self.text)


@dataclass(frozen=True)
class Answer:
    """`tokens` is what the whole call cost; None if the model's server does not say."""

    text: str
    tokens: int | None = None


class ModelError(MemjogError):
    """The model gave no usable answer. `tokens` is what that cost; None if it is not known."""

    def __init__(self, message: str, tokens: int | None = None) -> None:
        super().__init__(message)
        self.tokens = tokens


class QuotaError(ModelError):
    """The account's quota or credit is used up, so another try would not help."""


def excerpt(said: object) -> str:
    """Something that a model or its server said, fit for a message or a log."""
    return shorten(printable(redact(str(said))[0]), 200) or "nothing"


def timed_out(who: str, seconds: float) -> ModelError:
    return ModelError(f"{who} gave no answer in {seconds:g} seconds. Try again, or raise `extract_timeout_seconds`.")
