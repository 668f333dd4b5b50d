"""Whole-process time of the hook and of search, as a ratio to `python -c pass` in the same run.

    python benchmarks/speed.py [--sizes 1000 10000] [--rounds 30] [--semantic] [--rules 100]

Run it with the Python that memjog is installed in, from a wheel and on a quiet machine.
"""

import argparse
import os
import shutil
import statistics
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from stores import Store, print_table, program


def cases(store, session):
    """The command and input of each case. They make up one session, so their order matters."""
    hook = [program("memjog-hook"), "claude"]
    command = {"tool_name": "Bash", "tool_input": {"command": "cd src && python -m pytest tests/test_cart.py | tail"}}
    first = {"tool_name": "Bash", "tool_input": {"command": "make"}}
    read = {"tool_name": "Read", "tool_input": {"file_path": str(store.project / "src" / "cart.py")}}
    held = {"tool_name": "Bash", "tool_input": {"command": "cd src && tool20 run --all"}}
    output = {"tool_response": {"stdout": "3 passed", "stderr": ""}}
    return {
        "python -c pass": ([sys.executable, "-c", "pass"], ""),
        "briefing": (hook, store.payload("SessionStart", session, source="startup")),
        "first prompt": (hook, store.payload("UserPromptSubmit", session, prompt=f"please fix the {store.words(10)}")),
        "later prompt": (hook, store.payload("UserPromptSubmit", session, prompt=f"and now the {store.words(10)}")),
        "before a turn's first command": (hook, store.payload("PreToolUse", session, **first)),
        "before a command, no match": (hook, store.payload("PreToolUse", session, **command)),
        "after a command, no match": (hook, store.payload("PostToolUse", session, **command, **output)),
        "after a read, no match": (hook, store.payload("PostToolUse", session, **read)),
        "a command that a surface stops": (hook, store.payload("PreToolUse", session, **held)),
        "memjog search": ([program("memjog"), "search", store.words(4)], ""),
    }


def write_rules(store, count):
    """Of every kind, as a team's would be. Many of them look at the commands and the edit that are timed."""
    kinds = [
        "{on: pre-command, match: 'deploy# --prod*'}",
        "{on: pre-command, match: 'git commit*', after: {wrote: '*.py'}, unless: {passed: ['pytest*', 'lint#*']}}",
        "{on: pre-command, match: 'pytest*', content: '--skip-#\\b'}",
        "{on: write, match: '*.py', content: '\\bbanned_#\\('}",
        "{on: write, match: 'area#/**', content: 'TODO|FIXME'}",
        "{on: write, match: 'generated#/**'}",
        "{on: write, match: 'db#/*.sql', lacks: '^-- down'}",
        "{on: pre-read, match: 'secrets#/**'}",
        "{on: tool, match: 'server#/delete*'}",
        "{on: stop, after: {wrote: 'area#/**'}, unless: {passed: 'make test#*'}}",
    ]
    (store.folder / "rules").mkdir()
    for number in range(count):
        rule = kinds[number % len(kinds)].replace("#", str(number))
        text = f"---\ndescription: {store.words(9)}\nrules:\n  - {rule}\n---\n{store.words(42)}\n"
        (store.folder / "rules" / f"rule-{number}.md").write_text(text, encoding="utf-8")
    (store.project / "src").mkdir()
    (store.project / "src" / "cart.py").write_text("".join(f"{store.words(6)}\n" for _ in range(400)) + "total = 1\n")


def rule_cases(store, session):
    hook = [program("memjog-hook"), "claude"]
    edit = {"file_path": str(store.project / "src" / "cart.py"), "old_string": "total = 1", "new_string": "total = 2"}
    calls = {
        "before an edit that breaks no rule": {"tool_name": "Edit", "tool_input": edit},
        "a refused edit": {"tool_name": "Edit", "tool_input": edit | {"new_string": "total = banned_3(1)"}},
        "a refused command": {"tool_name": "Bash", "tool_input": {"command": "cd src && deploy0 web --prod"}},
    }
    timed = {name: (hook, store.payload("PreToolUse", session, **call)) for name, call in calls.items()}
    return timed | {"the end of a turn": (hook, store.payload("Stop", session, last_assistant_message="Done."))}


def measure(size, rounds, semantic, rules):
    with tempfile.TemporaryDirectory() as folder:
        store = Store(folder, size)
        if rules:
            write_rules(store, rules)

        def all_cases(session):
            return cases(store, session) | (rule_cases(store, session) if rules else {})

        times = defaultdict(list)
        for _ in range(8 if size <= 1_000 else 3):
            shutil.rmtree(store.home / ".memjog" / "cache", ignore_errors=True)
            times["first keyword index"].append(store.run([program("memjog"), "reload"]))
        if semantic:
            store.environment = (
                {"HF_HOME": str(Path.home() / ".cache" / "huggingface")}
                | {name: value for name, value in os.environ.items() if name.startswith(("HF_", "SSL_"))}
                | store.environment
            )
            store.run([program("memjog"), "config", "semantic", "true"])
            store.run([program("memjog"), "reload"])
        for number in range(rounds + 1):
            for name, case in all_cases(f"run-{number}").items():
                times[name].append(store.run(*case))
        peak = max(store.measure(*case)[1] for name, case in all_cases("peak").items() if "search" not in name)
    medians = {name: statistics.median(seconds[1:]) for name, seconds in times.items()}  # the first compiles bytecode
    bare = medians["python -c pass"]
    column = {name: f"{median / bare:.1f}x ({median * 1000:,.0f} ms)" for name, median in medians.items()}
    return column | {"the hook's peak memory": f"{peak:.0f} MB"}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1_000, 10_000])
    parser.add_argument("--rounds", type=int, default=30)
    parser.add_argument("--semantic", action="store_true")
    parser.add_argument("--rules", type=int, default=0, help="add this many memories with a rule each")
    options = parser.parse_args()
    columns = [measure(size, options.rounds, options.semantic, options.rules) for size in options.sizes]
    headings = ["", *(f"{size:,} memories" for size in options.sizes)]
    print_table(headings, ([name, *(column[name] for column in columns)] for name in columns[0]))


if __name__ == "__main__":
    main()
