"""How well jogs reach the agent when a memory is needed, and how well they keep quiet when none is.

    python benchmarks/jogs.py STORES SCENARIOS.jsonl... [--cues FOLDER] [--semantic] [--padding FOLDER] [--misses]

STORES holds a folder of memories for each store that the scenarios name. A scenario is one line of JSON:

    {"store": "api", "kind": "action", "prompt": "ship it", "actions": [{"command": "git push"}],
     "needed": ["releases"], "acceptable": ["changelog"]}

With --cues, each line of FOLDER/STORE.jsonl gives one memory its cues:

    {"name": "releases", "cues": ["put it live"], "paths": ["CHANGELOG.md"], "commands": ["git tag*"]}

An action is a `read` or an `edit` of a path, or a `command`. Each scenario is played as a fresh run of
Claude Code through the hook's own code, in this process, and scored by its receipts.
"""

from __future__ import annotations

import argparse
import json
import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from statistics import fmean
from typing import Any

from memjog import Memjog
from memjog.fronts import hook
from memjog.memory.document import Document
from memjog.store.runs import run_path

Scenario = dict[str, Any]
Played = list[tuple[Scenario, set[str]]]


@contextmanager
def scratch_project(store: Path, *, cues: Path | None, semantic: bool, padding: Path | None) -> Iterator[Path]:
    """An empty project, with a copy of the store as the person's memory."""
    with tempfile.TemporaryDirectory() as scratch:
        home, project = Path(scratch, "home"), Path(scratch, "project")
        (project / ".git").mkdir(parents=True)
        for source, target in ((store, home / "memory"), (padding, home / "memory" / "padding")):
            for file in source.rglob("*.md") if source else ():
                copy = target / file.relative_to(source)
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, copy)
        for entry in map(json.loads, (cues / f"{store.name}.jsonl").read_bytes().splitlines() if cues else ()):
            file = home / "memory" / f"{entry['name']}.md"
            given = [cue for key in ("cues", "paths", "commands") for cue in entry.get(key, ())]
            file.write_bytes(Document(file.read_bytes()).edited({"cues": given}))
        (home / "config.toml").write_text(f"semantic = {json.dumps(semantic)}\n", "utf-8")
        os.environ["MEMJOG_HOME"] = str(home)
        reloaded = Memjog(home, project=project).reload()
        if semantic and not reloaded.model:
            raise SystemExit(reloaded.problems[-1])
        yield project


def payloads(scenario: Scenario, project: Path) -> Iterator[dict[str, Any]]:
    yield {"hook_event_name": "SessionStart", "source": "startup"}
    yield {"hook_event_name": "UserPromptSubmit", "prompt": scenario["prompt"]}
    for action in scenario["actions"]:
        if "command" in action:
            call = {"tool_name": "Bash", "tool_input": action}
        else:
            path = project / (action.get("read") or action["edit"])
            call = {"tool_name": "Read" if "read" in action else "Edit", "tool_input": {"file_path": str(path)}}
        yield {"hook_event_name": "PreToolUse", **call}
        yield {"hook_event_name": "PostToolUse", "tool_response": {}, **call}


def play(scenario: Scenario, project: Path) -> set[str]:
    """The names of the memories that were jogged."""
    session = os.urandom(8).hex()
    for payload in payloads(scenario, project):
        hook.respond("claude", json.dumps({"session_id": session, "cwd": str(project), **payload}).encode())
    with closing(sqlite3.connect(run_path(os.environ["MEMJOG_HOME"], session))) as receipts:
        rows = receipts.execute("SELECT name FROM receipts WHERE event = 'jog' AND outcome = 'delivered'")
        return {name for (name,) in rows}


def report(label: str, played: Played) -> None:
    outcomes = {
        "hit": [not got.isdisjoint(scenario["needed"]) for scenario, got in played if scenario["needed"]],
        "quiet": [not got for scenario, got in played if not scenario["needed"]],
        "precision": [name in scenario["needed"] + scenario["acceptable"] for scenario, got in played for name in got],
    }
    figures = (f"{key} {fmean(values):.3f} of {len(values):<4}" for key, values in outcomes.items() if values)
    print(f"{label:<24}", *figures)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("stores", type=Path)
    parser.add_argument("scenarios", type=Path, nargs="+")
    parser.add_argument("--cues", type=Path, help="a folder with the cues of each store's memories")
    parser.add_argument("--semantic", action="store_true", help="with `semantic = true`")
    parser.add_argument("--padding", type=Path, help="a folder of unrelated memories to add to each store")
    parser.add_argument("--misses", action="store_true", help="list the scenarios that went wrong")
    options = parser.parse_args()
    lines = [line for path in options.scenarios for line in path.read_text("utf-8").splitlines() if line.strip()]
    scenarios = [json.loads(line) for line in lines]
    played: Played = []
    for store in sorted({scenario["store"] for scenario in scenarios}):
        settings = {key: getattr(options, key) for key in ("cues", "semantic", "padding")}
        with scratch_project(options.stores / store, **settings) as project:
            its_own = [(scenario, play(scenario, project)) for scenario in scenarios if scenario["store"] == store]
        report(store, its_own)
        played += its_own
    for kind in sorted({scenario["kind"] for scenario in scenarios}):
        report(f"kind: {kind}", [(scenario, got) for scenario, got in played if scenario["kind"] == kind])
    report("all", played)
    for scenario, got in played if options.misses else ():
        if got.isdisjoint(scenario["needed"]) and (got or scenario["needed"]):
            print(f"{scenario['prompt']}\n  needed {scenario['needed']}, got {sorted(got)}")


if __name__ == "__main__":
    main()
