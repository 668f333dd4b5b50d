"""The HTTP server on loopback: what a search and a save cost over it, its throughput, and that no write is lost.

    python benchmarks/server.py [--sizes 10000 100000] [--keep FOLDER] [--clients 16] [--seconds 20] [--rounds 200]

`--keep` keeps the stores there for later runs. `--memjog PATH` runs another install's server, for comparison.
It exits with 1 if a write was lost. Run it on a quiet Linux machine.
"""

import argparse
import itertools
import os
import re
import statistics
import subprocess
import sys
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import httpx
from stores import COMMON_WORD, print_table, program, store_of

from memjog import Client, ConflictError


@contextmanager
def serving(store, memjog):
    """Yields the server's process, its address and a token for it."""
    name = f"benchmark-{time.time_ns()}"
    store.run([memjog, "reload"])
    create = [memjog, "token", "create", name, "--scope", "user", "--allow", "memory:read", "--allow", "memory:write"]
    token = subprocess.check_output(create, env=store.environment, cwd=store.home, encoding="utf-8").strip()
    command = [memjog, "serve", "--port", "0"]
    with (
        open(store.home / "server.log", "wb") as log,
        subprocess.Popen(command, env=store.environment, stdout=subprocess.PIPE, stderr=log, text=True) as server,
    ):
        try:
            yield server, re.search(r"http://\S+", server.stdout.readline())[0], token
        finally:
            server.terminate()
    store.run([memjog, "token", "revoke", name])


def timed(action, *arguments):
    started = time.perf_counter()
    action(*arguments)
    return (time.perf_counter() - started) * 1000


def single_client(store, url, token, rounds):
    """Each kind of call takes turns with an empty request, so that a change in the machine's load touches both.

    Saves follow one another, so each also pays for indexing the one before it.
    """
    figures = {}
    with Client(url, token) as client, httpx.Client(trust_env=False) as http:
        kinds = {
            "search": (client.memory.search, lambda: store.words(4)),
            "search with a common word": (client.memory.search, lambda: f"{COMMON_WORD} {store.words(3)}"),
            "search for that word alone": (client.memory.search, lambda: COMMON_WORD),
            "save": (client.memory.save, lambda: store.words(40)),
        }
        for name, (call, text) in kinds.items():
            times = [(timed(http.get, f"{url}/health"), timed(call, text())) for _ in range(rounds)]
            empty, median = (statistics.median(column) for column in zip(*times, strict=True))
            figures.setdefault("an empty request", f"{empty:.1f} ms")
            figures[f"{name}, in empty requests"] = f"{median / empty:.1f} ({median:.1f} ms)"
    return figures


class User:
    """Of ten calls, six search, two read, one saves a new memory, and one adds a line to a memory that all share."""

    def __init__(self, memory, number, store):
        self.memory, self.number, self.store = memory, number, store
        self.times, self.saved, self.added = defaultdict(list), {}, []

    def work(self, deadline):
        calls = [self.search, self.read, self.search, self.save, self.search] * 2
        calls[-2] = self.add_line
        for call in itertools.islice(itertools.cycle(calls), self.number, None):
            if time.monotonic() > deadline:
                return self
            self.times[call.__name__].append(timed(call))
        return self

    def search(self):
        self.memory.search(self.store.words(4))

    def read(self):
        self.memory.read("load/shared")

    def save(self):
        name, text = f"load/{self.number}-{time.time_ns()}", self.store.words(40)
        self.memory.save(text, name=name)
        self.saved[name] = text

    def add_line(self):
        shared, line = self.memory.read("load/shared"), f"line {self.number} {len(self.added)}"
        with suppress(ConflictError):
            self.memory.edit(shared.name, f"{shared.body}\n{line}", revision=shared.revision)
            self.added.append(line)


def many_clients(store, server, url, token, count, seconds):
    """Returns the figures, and how many acknowledged writes are missing from the files."""
    with Client(url, token) as client:
        client.memory.save("Lines", name="load/shared")
    with ExitStack() as stack, ThreadPoolExecutor(count) as pool:
        users = [User(stack.enter_context(Client(url, token)).memory, number, store) for number in range(count)]
        started, used = time.monotonic(), processor_time(server)
        list(pool.map(lambda user: user.work(started + seconds), users))
        elapsed, used = time.monotonic() - started, processor_time(server) - used
    times = [each for user in users for kind in user.times.values() for each in kind]
    listed = Counter(re.findall(r"\((load/[^)]+)\.md\)", (store.folder / "MEMORY.md").read_text(encoding="utf-8")))
    writes = [(name, text) for user in users for name, text in user.saved.items()]
    writes += [("load/shared", f"\n{line}\n") for user in users for line in user.added]
    lost = sum(listed[name] != 1 or not is_kept(store.folder / f"{name}.md", text) for name, text in writes)
    return {
        f"{count} clients, calls a second": f"{len(times) / elapsed:.0f}",
        f"{count} clients, median call and slowest": f"{statistics.median(times):,.0f} ms, {max(times):,.0f} ms",
        f"{count} clients, the server's processor time a call": f"{used / len(times) * 1000:.1f} ms",
        f"{count} clients, acknowledged writes lost": f"{lost} of {len(writes):,}",
    }, lost


def is_kept(file, text):
    return file.exists() and text in file.read_text(encoding="utf-8")


def processor_time(process):
    fields = Path(f"/proc/{process.pid}/stat").read_text(encoding="utf-8").rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def peak_memory(process):
    kilobytes = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text(encoding="utf-8"))[1]
    return f"{int(kilobytes) / 1024:.0f} MB"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--keep", metavar="FOLDER")
    parser.add_argument("--memjog", metavar="PATH", default=program("memjog"))
    for name, default in {"clients": 16, "seconds": 20, "rounds": 200}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    options, columns, lost = parser.parse_args(), [], 0
    for size in options.sizes:
        with store_of(size, options.keep) as store, serving(store, options.memjog) as (server, url, token):
            alone = single_client(store, url, token, options.rounds)
            together, missing = many_clients(store, server, url, token, options.clients, options.seconds)
            columns.append(alone | together | {"the server's peak memory": peak_memory(server)})
            lost += missing
    headings = ["", *(f"{size:,} memories" for size in options.sizes)]
    print_table(headings, ([name, *(column[name] for column in columns)] for name in columns[0]))
    sys.exit(bool(lost))


if __name__ == "__main__":
    main()
