"""Whole-process time of the hook and of search, as a ratio to `python -c pass` in the same run.

    python benchmarks/speed.py [--sizes 1000 10000] [--rounds 30] [--semantic]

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
    read = {"tool_name": "Read", "tool_input": {"file_path": str(store.project / "src" / "cart.py")}}
    held = {"tool_name": "Bash", "tool_input": {"command": "cd src && tool20 run --all"}}
    output = {"tool_response": {"stdout": "3 passed", "stderr": ""}}
    return {
        "python -c pass": ([sys.executable, "-c", "pass"], ""),
        "briefing": (hook, store.payload("SessionStart", session, source="startup")),
        "prompt": (hook, store.payload("UserPromptSubmit", session, prompt=f"please fix the {store.words(10)}")),
        "before a command, no match": (hook, store.payload("PreToolUse", session, **command)),
        "after a command, no match": (hook, store.payload("PostToolUse", session, **command, **output)),
        "after a read, no match": (hook, store.payload("PostToolUse", session, **read)),
        "a held command": (hook, store.payload("PreToolUse", session, **held)),
        "memjog search": ([program("memjog"), "search", store.words(4)], ""),
    }


def measure(size, rounds, semantic):
    with tempfile.TemporaryDirectory() as folder:
        store = Store(folder, size)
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
            for name, case in cases(store, f"run-{number}").items():
                times[name].append(store.run(*case))
        peak = max(store.measure(*case)[1] for name, case in cases(store, "peak").items() if "search" not in name)
    medians = {name: statistics.median(seconds[1:]) for name, seconds in times.items()}  # the first compiles bytecode
    bare = medians["python -c pass"]
    column = {name: f"{median / bare:.1f}x ({median * 1000:,.0f} ms)" for name, median in medians.items()}
    return column | {"the hook's peak memory": f"{peak:.0f} MB"}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1_000, 10_000])
    parser.add_argument("--rounds", type=int, default=30)
    parser.add_argument("--semantic", action="store_true")
    options = parser.parse_args()
    columns = [measure(size, options.rounds, options.semantic) for size in options.sizes]
    headings = ["", *(f"{size:,} memories" for size in options.sizes)]
    print_table(headings, ([name, *(column[name] for column in columns)] for name in columns[0]))


if __name__ == "__main__":
    main()
