"""What citations cost: `check` as the store grows, and the hook's briefing with and without them.

python benchmarks/upkeep.py [--sizes 1000 10000]

The repository has 2,000 files. Each memory cites a file, a symbol and a script, and one file in twenty has gone since.
Times are processor time, git's included.
"""

import argparse
import json
import resource
import statistics
import subprocess
import tempfile
import time

from stores import Store, print_table, program

FILES = 2_000


def cited_store(folder, size, *, cites=True):
    store = Store(folder, 1)
    (store.project / "package.json").write_text(json.dumps({"scripts": {"lint": "x"}}), encoding="utf-8")
    paths = [store.project / f"src/area{number // 50}/part{number}.py" for number in range(FILES)]
    for number, path in enumerate(paths):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"def step_{number}():\n" + f"    note('{store.words(6)}')\n" * 100, encoding="utf-8")
    notes = store.project / ".memjog" / "memory"
    notes.mkdir(parents=True)
    for number in range(size):
        n = number % FILES
        text = f"`step_{n}` in src/area{n // 50}/part{n}.py needs `npm run lint`." if cites else store.words(8)
        (notes / f"n{number}.md").write_text(f"{store.words(3)}\n\n{text} {store.words(40)}\n", encoding="utf-8")
    commit(store)
    for path in paths[::20]:
        path.unlink()
    commit(store)
    time.sleep(0.1)
    store.run([program("memjog"), "trust"])
    return store


def commit(store):
    for command in (["add", "-A"], ["-c", "user.name=x", "-c", "user.email=x@example.com", "commit", "-qm", "x"]):
        store.run(["git", *command])


def seconds(store, command, stdin=""):
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    done = subprocess.run(
        command, input=stdin, env=store.environment, cwd=store.project, capture_output=True, text=True
    )
    if done.stderr or not done.stdout:
        raise SystemExit(done.stderr or "Nothing was printed.")
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def checks(size):
    with tempfile.TemporaryDirectory() as folder:
        store = cited_store(folder, size)
        return [f"{size:,}", *(f"{seconds(store, [program('memjog'), 'check']):.1f} s" for _ in range(2))]


def briefings(cites):
    with tempfile.TemporaryDirectory() as folder:
        store = cited_store(folder, 150, cites=cites)
        payloads = (store.payload("SessionStart", f"run{number}", source="startup") for number in range(31))
        first, *later = (1000 * seconds(store, [program("memjog-hook"), "claude"], payload) for payload in payloads)
        return ["three each" if cites else "none", f"{first:.0f} ms", f"{statistics.median(later):.0f} ms"]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sizes", type=int, nargs="*", default=[1_000, 10_000])
    sizes = parser.parse_args().sizes
    print_table(["citations in 150 memories", "first briefing", "later ones, median"], map(briefings, (False, True)))
    print()
    print_table(["memories", "first `check`", "second"], map(checks, sizes))


if __name__ == "__main__":
    main()
