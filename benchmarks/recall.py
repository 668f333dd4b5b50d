"""How well and how fast `memjog recall` finds a conversation, beside fast-resume in the same run.

    python benchmarks/recall.py TRANSCRIPTS QUESTIONS [--peer PATH_OF_FR] [--copies 10] [--semantic]

TRANSCRIPTS is a folder of Claude Code's .jsonl files. Each line of QUESTIONS is the start of a session's id, a space
and a question that this conversation answers. They are copied into one scratch project. With --copies, memjog is
measured again on that many times as much. Run it on a quiet machine.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from stores import Store, print_table, program


def add_transcripts(store, folder, copy):
    """Copies get other ids and earlier years, or they would count as one conversation."""
    place = store.home / ".claude" / "projects" / f"shop-{copy}"
    place.mkdir(parents=True)
    for path in folder.glob("*.jsonl"):
        data = path.read_bytes()
        if original := re.search(rb'"cwd":"([^"]+)"', data):
            data = data.replace(original[1], os.fsencode(store.project))
        if copy:
            data = re.sub(rb'(?<="timestamp":")\d{4}', lambda year: b"%d" % (int(year[0]) - 4 * copy), data)
        (place / (f"{copy}x{path.name}" if copy else path.name)).write_bytes(data)


def output(store, command):
    return json.loads(subprocess.run(command, env=store.environment, cwd=store.project, capture_output=True).stdout)


def measure(store, command, sessions_in, questions):
    started = time.perf_counter()
    cpu, peak = store.measure(["/bin/sh", "-c", 'exec "$@" 2>/dev/null', "sh", *command, "first"])
    column = {
        "first index": f"{time.perf_counter() - started:.1f} s ({cpu:.1f} s of CPU)",
        "its memory": f"{peak:.0f} MB",
    }
    ranks, seconds, bare = [], [], []
    for wanted, question in questions:
        started = time.perf_counter()
        sessions = sessions_in(output(store, [*command, question]))
        seconds.append(time.perf_counter() - started)
        bare.append(store.run([sys.executable, "-c", "pass"]))
        ranks.append(next((rank for rank, session in enumerate(sessions) if session.startswith(wanted)), 99))
    median = statistics.median(seconds)
    return column | {
        "a query, over `python -c pass`": f"{median / statistics.median(bare):.1f}x ({median * 1000:.0f} ms)",
        "its peak memory": f"{store.measure([*command, questions[0][1]])[1]:.0f} MB",
        "the right one first": f"{statistics.mean(rank == 0 for rank in ranks):.2f}",
        "in the first five": f"{statistics.mean(rank < 5 for rank in ranks):.2f}",
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("transcripts", type=Path)
    parser.add_argument("questions", type=Path)
    parser.add_argument("--peer", help="fast-resume's program")
    parser.add_argument("--copies", type=int, default=1)
    parser.add_argument("--semantic", action="store_true", help="also with `semantic` on; the model is downloaded")
    options = parser.parse_args()
    questions = [line.split(" ", 1) for line in options.questions.read_text(encoding="utf-8").splitlines() if line]
    recall = [program("memjog"), "recall", "--json"], lambda results: [each["session"] for each in results]
    with tempfile.TemporaryDirectory() as folder:
        store, columns = Store(folder, 1), {}
        add_transcripts(store, options.transcripts, 0)
        store.run([program("memjog"), "handoff", "--help"])  # compiles bytecode
        columns["memjog"] = measure(store, *recall, questions)
        if options.peer:
            peer = [options.peer, "--json"], lambda results: [each["id"] for each in results["sessions"]]
            columns["fast-resume"] = measure(store, *peer, questions)
        if options.semantic:
            store.environment |= {name: value for name, value in os.environ.items() if name.startswith(("HF_", "SSL_"))}
            store.run([program("memjog"), "config", "semantic", "true"])
            store.run([program("memjog"), "reload"])
            columns["then with `semantic`"] = measure(store, *recall, questions)
            store.run([program("memjog"), "config", "semantic", "false"])
        if options.copies > 1:
            for copy in range(1, options.copies):
                add_transcripts(store, options.transcripts, copy)
            next((store.home / ".memjog" / "cache").glob("conversations-*.db")).unlink()
            unscored = {"the right one first": "", "in the first five": ""}  # each answer's copies crowd the results
            columns[f"memjog, {options.copies} times as much"] = measure(store, *recall, questions) | unscored
    print_table(["", *columns], ([name, *(column[name] for column in columns.values())] for name in columns["memjog"]))


if __name__ == "__main__":
    main()
