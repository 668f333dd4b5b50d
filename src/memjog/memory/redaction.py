"""Secrets become `[redacted]`. Only the value goes, so that the text around it keeps its shape."""

from __future__ import annotations

import re

from memjog.memory.secrets import RULES

MARK = "[redacted]"


def find_secrets(text: str) -> list[tuple[int, int, str]]:
    """The start, end and rule of each secret, in order and without overlaps."""
    lowered = text.lower()
    spans = []
    for rule in RULES:
        # Compiling every rule would double the hook's time, and most texts trigger none.
        if any(trigger in lowered for trigger in rule.triggers):
            for found in re.finditer(rule.pattern, text):
                group = found.lastgroup or 0
                if not found[group].startswith(MARK[:-1]) and rule.confirm(found):
                    spans.append((*found.span(group), rule.name))
    merged: list[tuple[int, int, str]] = []
    for start, end, name in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]), merged[-1][2])
        else:
            merged.append((start, end, name))
    return merged


def redact(text: str) -> tuple[str, int]:
    """The text without its secrets, and how many there were."""
    spans = find_secrets(text)
    starts = [0, *(end for _, end, _ in spans)]
    ends = [*(start for start, _, _ in spans), len(text)]
    return MARK.join(text[start:end] for start, end in zip(starts, ends, strict=True)), len(spans)
