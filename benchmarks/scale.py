"""How CPU time and peak memory grow with the store: one whole process for each figure.

python benchmarks/scale.py [--sizes 1000 10000 100000]
"""

import argparse
import shutil
import tempfile

from stores import Store, print_table, program


def measure(size):
    with tempfile.TemporaryDirectory() as folder:
        store = Store(folder, size)
        memjog, hook = program("memjog"), [program("memjog-hook"), "claude"]
        call = {"tool_name": "Bash", "tool_input": {"command": "make test"}}
        steps = {
            "first index": ([memjog, "reload"], ""),
            "hook: briefing": (hook, store.payload("SessionStart", "run", source="startup")),
            "hook: prompt": (hook, store.payload("UserPromptSubmit", "run", prompt=store.words(10))),
            "hook: tool call": (hook, store.payload("PreToolUse", "run", **call)),
            "search": ([memjog, "search", store.words(4)], ""),
            "save": ([memjog, "add", "--scope", "user", store.words(40)], ""),
            "hook: prompt after a save": (hook, store.payload("UserPromptSubmit", "run", prompt=store.words(10))),
            "check": ([memjog, "check"], ""),
            "import": ([memjog, "import", "fulcrum", "--from", str(store.folder), "--scope", "local", "--apply"], ""),
        }
        figures = {"hook: briefing with no index": store.measure(*steps["hook: briefing"])}
        shutil.rmtree(store.home / ".memjog" / "cache")
        figures |= {name: store.measure(*step) for name, step in steps.items()}
        return {name: f"{seconds:,.2f} s, {megabytes:,.0f} MB" for name, (seconds, megabytes) in figures.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1_000, 10_000, 100_000])
    sizes = parser.parse_args().sizes
    columns = [measure(size) for size in sizes]
    headings = ["", *(f"{size:,} memories" for size in sizes)]
    print_table(headings, ([name, *(column[name] for column in columns)] for name in columns[0]))


if __name__ == "__main__":
    main()
