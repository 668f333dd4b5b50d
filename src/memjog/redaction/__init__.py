"""Finding secrets in text, and replacing them with a marker."""

from __future__ import annotations

import re

from memjog.redaction import assignments, columns, prose, secret_patterns, vendors
from memjog.redaction.secret_patterns import SecretRule
from memjog.redaction.values import MARKER

__all__ = ["MARKER", "find_secrets", "redact"]

_MAX_PASSES = 8
_RULES = secret_patterns.RULES + prose.RULES
# Most text has no trigger, and one search for a stem rules out all the triggers that hold it.
_STEMS = (
    "pass",
    "key",
    "secret",
    "token",
    "log",
    "cred",
    "sig",
    "code",
    "hook",
    "sql",
    "auth",
    "pin",
    "value",
    "private",
    "pw",
    "@",
    "=",
    "(",
    " / ",
)
_FOREIGN_LETTER = "[^\0-\xbf\u2000-\u2bff\ufe0f\U0001f000-\U0001faff]"  # not a dash, an arrow or an emoji
_BY_STEM: dict[str, list[tuple[str, SecretRule]]] = {}
for _rule in _RULES:
    for _trigger in _rule.triggers:
        _BY_STEM.setdefault(next(filter(_trigger.__contains__, _STEMS), _trigger), []).append((_trigger, _rule))
_ASCII_STEMS = tuple(filter(str.isascii, _BY_STEM))


def redact(text: str) -> tuple[str, int]:
    """The text with each secret replaced by the marker, and how many were. Quotes around one stay."""
    if not text:
        return text, 0
    count = 0
    # Taking one secret out can bring another to light, such as a key that was glued to its end.
    for _ in range(_MAX_PASSES):
        secrets = find_secrets(text)
        if not secrets:
            break
        pieces, position = [], 0
        for start, end, _ in secrets:
            if MARKER not in text[start:end] or not count:
                count += 1
            pieces += [text[position:start], MARKER]
            position = end
        text = "".join([*pieces, text[position:]])
    return text, count


def find_secrets(text: str) -> list[tuple[int, int, str]]:
    """The start, end and rule name of each secret, in order. Those that overlap are given as one."""
    lowered = text.replace("İ", "i").lower()  # the one letter whose lower case would shift the offsets
    found = [
        *vendors.find(text),
        *secret_patterns.find(_triggered(lowered), text, lowered),
        *assignments.find(text, lowered),
        *columns.find(text, lowered),
    ]
    secrets: list[tuple[int, int, str]] = []
    for start, end, rule in sorted(found, key=lambda secret: secret[0]):
        if secrets and start < secrets[-1][1]:
            first, last, first_rule = secrets[-1]
            secrets[-1] = (first, max(last, end), first_rule)
        else:
            secrets.append((start, end, rule))
    return secrets


def _triggered(lowered: str) -> tuple[SecretRule, ...]:
    stems = _ASCII_STEMS if lowered.isascii() or not re.search(_FOREIGN_LETTER, lowered) else _BY_STEM
    found = {rule for stem in stems if stem in lowered for trigger, rule in _BY_STEM[stem] if trigger in lowered}
    return tuple(filter(found.__contains__, _RULES)) if found else ()
