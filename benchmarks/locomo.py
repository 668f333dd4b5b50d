"""Search recall on LoCoMo (Maharana et al., 2024), whose authors marked the turns that answer each question.

    python benchmarks/locomo.py locomo10.json [--semantic] [--conversations N]

Each conversation is a store, and each turn a memory that reads `speaker: text`. The questions of
categories 1 to 4 that have evidence are searched for as written. Recall is the mean share of a
question's evidence that is among the first ten results.
"""

from __future__ import annotations

import argparse
import json
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from typing import Any

from memjog import Memjog

CATEGORIES = {1: "multi-hop", 2: "temporal", 3: "open-domain", 4: "single-hop"}


def write_turns(conversation: dict[str, Any], folder: Path) -> dict[str, str]:
    """Returns the name of each turn's memory. The names say nothing, so that only the text is searched."""
    sessions = [turns for key, turns in conversation.items() if re.fullmatch(r"session_\d+", key)]
    names = {}
    folder.mkdir()
    for number, turn in enumerate(turn for turns in sessions for turn in turns):
        names[turn["dia_id"]] = name = f"t{number}"
        (folder / f"{name}.md").write_text(f"{turn['speaker']}: {turn['text']}\n", "utf-8")
    return names


def recalls(sample: dict[str, Any], semantic: bool) -> Iterator[tuple[int, float]]:
    """The category and recall of each question."""
    with tempfile.TemporaryDirectory() as home:
        names = write_turns(sample["conversation"], Path(home, "memory"))
        Path(home, "config.toml").write_text(f"semantic = {json.dumps(semantic)}\n", "utf-8")
        memjog = Memjog(home, project="")
        reloaded = memjog.reload()
        if semantic and not reloaded.model:
            raise SystemExit(reloaded.problems[-1])
        for question in sample["qa"]:
            evidence = {names[turn] for turn in question["evidence"] if turn in names}
            if evidence and question["category"] in CATEGORIES:
                found = {hit.name for hit in memjog.search(question["question"], limit=10)}
                yield question["category"], len(found & evidence) / len(evidence)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--semantic", action="store_true", help="with `semantic = true`")
    parser.add_argument("--conversations", type=int, metavar="N", help="only the first N")
    options = parser.parse_args()
    samples = json.loads(options.data.read_text("utf-8"))[: options.conversations]
    results = [result for sample in samples for result in recalls(sample, options.semantic)]
    for label in (*CATEGORIES.values(), "all"):
        if shares := [recall for category, recall in results if label in ("all", CATEGORIES[category])]:
            print(f"{label:<12} recall@10 {fmean(shares):.3f} of {len(shares)} questions")


if __name__ == "__main__":
    main()
