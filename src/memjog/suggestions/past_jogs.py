"""Surfaces for the words of prompts that have jogged a memory again and again."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from memjog.delivery import reports
from memjog.memory.record import Memory, Surface
from memjog.store.workspace import Workspace

_ENOUGH_RUNS = 3
_SHORTEST_WORD = 4


def words_by_memory(workspace: Workspace) -> Mapping[tuple[str, str], Counter[str]]:
    """By scope and name, in how many runs each word of a prompt has jogged the memory."""
    found: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for run in reports.runs(workspace.storage):
        receipts = [each for each in reports.receipts(workspace.storage, run) if each.outcome == "delivered"]
        said = ((r, re.match(r"it shares (.*?) with the prompt", r.reason)) for r in receipts if r.event == "jog")
        for key, word in {((r.scope, r.name), word) for r, shared in said if shared for word in shared[1].split(", ")}:
            found[key][word] += 1
    return found


def surfaces(memory: Memory, jogged: Mapping[tuple[str, str], Counter[str]]) -> Iterator[tuple[Surface, str]]:
    """Only words of the text will do: a surface's pattern is shown to the agent, and a cue never is."""
    if runs := jogged.get((memory.scope, memory.name)):
        own = set(re.findall(rf"\w{{{_SHORTEST_WORD},}}", f"{memory.title} {memory.preview} {memory.body}".lower()))
        usual = sorted((word for word in own if runs[word] >= _ENOUGH_RUNS), key=lambda word: (-runs[word], word))
        if usual:
            yield Surface("prompt", tuple(usual)), f"prompts with such words have jogged it in {runs[usual[0]]} runs"
