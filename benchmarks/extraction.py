"""How many good and junk proposals a model makes from short, model-labelled conversations.

    python benchmarks/extraction.py openai/MODEL --base-url http://localhost:11434/v1
    python benchmarks/extraction.py anthropic/MODEL
    python benchmarks/extraction.py host

Each conversation is written as a Claude Code transcript and extracted into a scratch memory. A proposal is good
if it is the first to match one of its conversation's labels, and otherwise junk. All are printed, to be judged by eye.
"""

import argparse
import json
import re
import tempfile
import tomllib
from collections import Counter
from pathlib import Path

from memjog import Memjog

CONVERSATIONS = Path(__file__).with_name("extraction_conversations.toml")


def extract(conversation, settings, folder):
    (folder / "project" / ".memjog").mkdir(parents=True)
    memjog = Memjog(folder / "memory", project=folder / "project", agent="", profile="")
    for key, value in settings.items():
        memjog.configure(key, value)
    for name, text in conversation.get("known", {}).items():
        memjog.save(text, name=name)
    roles = ("user", "assistant")
    lines = [{"type": roles[n % 2], "message": {"content": text}} for n, text in enumerate(conversation["turns"])]
    transcript = folder / "transcript.jsonl"
    transcript.write_text("".join(json.dumps(line) + "\n" for line in lines), encoding="utf-8")
    return memjog.extraction.run(transcript)[0]


def score(conversation, mined):
    """Print each proposal with its verdict, and return the counts."""
    labels = list(conversation.get("keep", []))
    counts = Counter(worth=len(labels), empty=not labels, revisions="revises" in conversation, tokens=mined.tokens)
    counts.update(dropped=len(mined.dropped), failed=bool(mined.error))
    counts["left_alone"] = not (labels or mined.lessons or mined.error)
    for lesson in mined.lessons:
        outcome, text = lesson.outcome, lesson.outcome.memory.body
        label = next((label for label in labels if all(re.search(part, text, re.IGNORECASE) for part in label)), None)
        if label:
            labels.remove(label)
            counts["revised"] += outcome.name == conversation.get("revises")
        verdict = "good" if label else "junk"
        counts[verdict] += 1
        print(f"  {verdict}     {outcome.scope} {outcome.name}: {text}")
    for dropped in mined.dropped:
        print(f"  dropped  ({dropped.reason}) {dropped.text}")
    for label in labels:
        print(f"  missed   {label}")
    if mined.error:
        print(f"  failed   {mined.error}")
    return counts


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model", help="as for the setting extract_model")
    parser.add_argument("--base-url", default="")
    parser.add_argument("--timeout", type=float, default=600, help="seconds for each call")
    parser.add_argument("--conversations", type=Path, default=CONVERSATIONS)
    args = parser.parse_args()
    settings = {"extract_model": args.model, "extract_base_url": args.base_url, "extract_timeout_seconds": args.timeout}
    conversations = tomllib.loads(args.conversations.read_text(encoding="utf-8"))["conversation"]
    total = Counter()
    for conversation in conversations:
        print(conversation["name"], flush=True)
        with tempfile.TemporaryDirectory() as folder:
            total.update(score(conversation, extract(conversation, settings, Path(folder))))
    print(f"\n{len(conversations)} conversations, {total['tokens']:,} tokens, {total['failed']} failed calls")
    print(f"good proposals: {total['good']} of {total['worth']} things worth keeping")
    print(f"junk proposals: {total['junk']}")
    print(f"dropped by the checks: {total['dropped']}")
    print(f"left alone: {total['left_alone']} of {total['empty']} conversations with nothing to keep")
    print(f"revised in place: {total['revised']} of {total['revisions']}")


if __name__ == "__main__":
    main()
