"""How CPU time and peak memory grow with the store: one whole process for each figure.

    python benchmarks/scale.py [--sizes 1000 10000 100000] [--keep FOLDER] [--daily]

`--keep` keeps the stores there for later runs. `--daily` leaves out the slow steps: first index, check and import.
"""

import argparse
import shutil
import statistics
import time

from stores import print_table, program, store_of

ROUNDS = 5


def daily_steps(store):
    memjog, hook, run = program("memjog"), [program("memjog-hook"), "claude"], f"run-{time.time_ns()}"
    call = {"tool_name": "Bash", "tool_input": {"command": "make test"}}
    return {
        "hook: briefing": (hook, store.payload("SessionStart", run, source="startup")),
        "hook: prompt": (hook, store.payload("UserPromptSubmit", run, prompt=store.words(10))),
        "hook: tool call": (hook, store.payload("PreToolUse", run, **call)),
        "search": ([memjog, "search", store.words(4)], ""),
        "save": ([memjog, "add", "--scope", "user", store.words(40)], ""),
        "hook: prompt after a save": (hook, store.payload("UserPromptSubmit", run, prompt=store.words(10))),
    }


def measure(store, daily):
    memjog, cache, figures = program("memjog"), store.home / ".memjog" / "cache", {}
    if not daily:
        shutil.rmtree(cache, ignore_errors=True)
        figures["hook: briefing with no index"] = store.measure(*daily_steps(store)["hook: briefing"])
        shutil.rmtree(cache)
        figures["first index"] = store.measure([memjog, "reload"])
    store.run([memjog, "reload"])
    rounds = [{name: store.measure(*step) for name, step in daily_steps(store).items()} for _ in range(ROUNDS)]
    for name in rounds[0]:
        figures[name] = [statistics.median(column) for column in zip(*(each[name] for each in rounds), strict=True)]
    if not daily:
        figures["check"] = store.measure([memjog, "check"])
        source = ["fulcrum", "--from", str(store.folder)]
        figures["import"] = store.measure([memjog, "import", *source, "--scope", "local", "--apply"])
        shutil.rmtree(store.home / ".memjog" / "projects")  # so that a store that is kept has one copy again
    return {name: f"{seconds:,.2f} s, {megabytes:,.0f} MB" for name, (seconds, megabytes) in figures.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1_000, 10_000, 100_000])
    parser.add_argument("--keep", metavar="FOLDER")
    parser.add_argument("--daily", action="store_true")
    options, columns = parser.parse_args(), []
    for size in options.sizes:
        with store_of(size, options.keep) as store:
            columns.append(measure(store, options.daily))
    headings = ["", *(f"{size:,} memories" for size in options.sizes)]
    print_table(headings, ([name, *(column[name] for column in columns)] for name in columns[0]))


if __name__ == "__main__":
    main()
