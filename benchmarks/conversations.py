"""Real Claude Code conversations, played through the hook: did the memory that was needed arrive, and at what cost?

    python benchmarks/conversations.py STORE TRANSCRIPTS LABELS [--padding FOLDER] [--semantic] [--part tuning|held-out]

STORE is a folder of memories, and TRANSCRIPTS holds SESSION.jsonl for each conversation. LABELS has one line of JSON
for each turn, which begins with something that the person typed:

    {"session": "127e9cd1", "turn": 0, "needed": ["releases"], "acceptable": ["changelog"]}

A memory has arrived once its line is in the context, and compaction empties the context. What comes with a start, or
with the first prompt after one, is the briefing. Anything later is a jog.

    recall     of the memories that a conversation needed, the share that had arrived by the end of the turn that did
    precision  of jogs, the share that were needed or acceptable
    quiet      of the turns that needed nothing, the share with no jog

Every third conversation, in the order of their ids, is held out. Tune with `--part tuning`.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import tempfile
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean

from memjog import Memjog
from memjog.fronts import hook
from memjog.memory.text import tokens

MOST_CALLS_IN_A_TURN = 40
NOT_TYPED = (
    *("<local-command", "<bash-", "<task-notification", "<command-name>"),
    *("[Request interrupted", "Operation stopped by hook"),
)
COMPACTION = None


@dataclass
class Turn:
    """`steps` are tool calls and compactions. The last three fields are filled in as it is played."""

    prompt: str
    folder: str = ""
    branch: str = "main"
    steps: list = field(default_factory=list)
    needed: list = field(default_factory=list)
    acceptable: list = field(default_factory=list)
    arrived: set = field(default_factory=set)
    jogs: list = field(default_factory=list)
    tokens: int = 0


def text_of(content):
    if isinstance(content, str):
        return content
    return "\n".join(block.get("text", "") for block in content or [] if block.get("type") == "text")


def rows_of(transcript):
    """The main agent's messages and the person's, each once."""
    seen = set()
    for line in transcript.read_text("utf-8", "replace").split("\n"):
        try:
            row = json.loads(line)
        except ValueError:
            continue
        is_message = row.get("type") in ("user", "assistant") and not (row.get("isSidechain") or row.get("isMeta"))
        if is_message and row.get("uuid") not in seen:
            seen.add(row.get("uuid"))
            yield row


def turns_of(transcript):
    turns, calls = [Turn("")], {}  # the first takes whatever comes before any prompt
    for row in rows_of(transcript):
        content = row["message"]["content"]
        blocks = content if isinstance(content, list) else []
        results = [block for block in blocks if block["type"] == "tool_result"]
        text = text_of(content).strip()
        if row.get("isCompactSummary"):
            turns[-1].steps.append(COMPACTION)
        elif row["type"] == "assistant":
            for block in (block for block in blocks if block["type"] == "tool_use"):
                calls[block["id"]] = {"tool": block["name"], "input": block["input"], "output": "", "failed": False}
                turns[-1].steps.append(calls[block["id"]])
        elif results:
            for block in results:
                call = calls.get(block["tool_use_id"], {})
                call.update(output=text_of(block.get("content")), failed=bool(block.get("is_error")))
        elif text and not text.startswith(NOT_TYPED):
            if text.startswith("<command-message>"):
                text = " ".join(re.findall(r"<command-(?:name|args)>(.*?)</command", text, re.DOTALL))
            turns.append(Turn(text, row.get("cwd", ""), row.get("gitBranch") or "main"))
    return turns[1:]


def labelled(transcripts, labels):
    """The conversations, in the order of their ids."""
    by_session = defaultdict(list)
    for line in labels.read_text("utf-8").splitlines():
        label = json.loads(line)
        by_session[label["session"]].append(label)
    for session in sorted(by_session):
        turns = turns_of(transcripts / f"{session}.jsonl")
        for label in by_session[session]:
            turn = turns[label["turn"]]
            turn.needed, turn.acceptable = label["needed"], label["acceptable"]
        yield turns


def events(turn):
    yield {"hook_event_name": "UserPromptSubmit", "prompt": turn.prompt}
    for number, step in enumerate(turn.steps):
        if step is COMPACTION:
            yield {"hook_event_name": "PreCompact"}
            yield {"hook_event_name": "SessionStart", "source": "compact"}
        elif number < MOST_CALLS_IN_A_TURN:
            call = {"tool_name": step["tool"], "tool_input": step["input"]}
            if step["failed"]:
                yield {"hook_event_name": "PostToolUseFailure", **call, "error": step["output"]}
            else:
                response = {"stdout": step["output"]} if step["tool"] == "Bash" else {}
                yield {"hook_event_name": "PostToolUse", **call, "tool_response": response}


def play(turns, scratch):
    """In an empty repository of the conversation's own, on the branch that it was on."""
    session = os.urandom(8).hex()
    project = scratch / session / "project"
    subprocess.run(["git", "init", "-q", project], check=True)
    context, is_opening = set(), True
    for turn in turns:
        (project / ".git/HEAD").write_text(f"ref: refs/heads/{turn.branch}\n", "utf-8")
        start = [{"hook_event_name": "SessionStart", "source": "startup"}] if turn is turns[0] else []
        for event in [*start, *events(turn)]:
            moved = json.loads(json.dumps(event).replace(turns[0].folder or str(project), str(project)))
            reply = hook.respond("claude", json.dumps({**moved, "session_id": session, "cwd": str(project)}).encode())
            text = json.loads(reply or "{}").get("hookSpecificOutput", {}).get("additionalContext", "")
            names = set(re.findall(r"(?m)^- (\S+):", text))
            if event["hook_event_name"] == "SessionStart":
                context, is_opening = set(), True
            elif event["hook_event_name"] == "UserPromptSubmit" and is_opening:
                is_opening = False
            else:
                turn.jogs += names
            context |= names
            turn.arrived |= context
            turn.tokens += tokens(text)


def prepare(scratch, folders, semantic=False):
    """Make a scratch HOME whose `user` scope holds the memories of these folders."""
    for name in [name for name in os.environ if name.startswith("MEMJOG")]:
        del os.environ[name]
    os.environ["HOME"] = os.environ["USERPROFILE"] = str(scratch)
    for folder in folders:
        shutil.copytree(
            folder,
            scratch / ".memjog/memory",
            ignore=shutil.ignore_patterns("MEMORY.md"),
            copy_function=shutil.copyfile,
            dirs_exist_ok=True,
        )
    memjog = Memjog(project="")
    memjog.configure("semantic", semantic)
    reloaded = memjog.reload()
    if semantic and not reloaded.model:
        raise SystemExit(reloaded.problems[-1])


def report(conversations):
    """A needed memory is judged at the turn that first needs it."""
    turns = [turn for conversation in conversations for turn in conversation]
    first_needs = [{name: turn for turn in reversed(each) for name in turn.needed} for each in conversations]
    shares = {
        "recall": [name in turn.arrived for needs in first_needs for name, turn in needs.items()],
        "precision": [name in turn.needed + turn.acceptable for turn in turns for name in turn.jogs],
        "quiet": [not turn.jogs for turn in turns if not turn.needed],
    }
    figures = [f"{label} {fmean(values):.2f} of {len(values)}" for label, values in shares.items() if values]
    jogs, spent = len(shares["precision"]), sum(turn.tokens for turn in turns)
    each = f"in each of {len(conversations)} conversations"
    print(*figures, f"{jogs / len(conversations):.1f} jogs and {spent // len(conversations):,} tokens {each}", sep=", ")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("store", "transcripts", "labels"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--padding", type=Path, help="a folder of unrelated memories to add to the store")
    parser.add_argument("--semantic", action="store_true", help="with `semantic = true`")
    parser.add_argument("--part", choices=["tuning", "held-out"], help="by default, both")
    options = parser.parse_args()
    conversations = [
        turns
        for number, turns in enumerate(labelled(options.transcripts, options.labels))
        if options.part in (None, "held-out" if number % 3 == 2 else "tuning")
    ]
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder).resolve()
        prepare(scratch, filter(None, [options.store, options.padding]), options.semantic)
        for turns in conversations:
            play(turns, scratch)
        log = scratch / ".memjog/errors.log"
        if log.exists():
            raise SystemExit(log.read_text("utf-8"))
    report(conversations)


if __name__ == "__main__":
    main()
