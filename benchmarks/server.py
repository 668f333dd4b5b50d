"""The HTTP server on loopback: what a search costs over it, its throughput, and that no write is lost.

    python benchmarks/server.py [--size 10000] [--clients 16] [--seconds 20] [--rounds 200]

It exits with 1 if a write was lost. Run it on a quiet machine.
"""

import argparse
import itertools
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import httpx
from stores import Store, print_table, program

from memjog import Client, ConflictError, Memjog


@contextmanager
def serving(store):
    command = [program("memjog"), "serve", "--port", "0"]
    with subprocess.Popen(command, env=store.environment, stdout=subprocess.PIPE, encoding="utf-8") as server:
        try:
            yield re.search(r"http://\S+", server.stdout.readline())[0]
        finally:
            server.terminate()


def timed(action, *arguments):
    started = time.perf_counter()
    action(*arguments)
    return (time.perf_counter() - started) * 1000


def single_client(store, local, url, token, rounds):
    """The three take turns, so that a change in the machine's load touches them alike."""
    with Client(url, token) as client, httpx.Client(trust_env=False) as http:
        cases = {
            "search in process": local.search,
            "empty request": lambda _: http.get(f"{url}/health"),
            "search over HTTP": client.memory.search,
        }
        queries = [store.words(4) for _ in range(rounds)]
        times = [[timed(case, query) for case in cases.values()] for query in queries]
    direct, empty, remote = medians = [statistics.median(column) for column in zip(*times, strict=True)]
    rows = [*zip(cases, medians, strict=True), ("twice in process, plus an empty request", 2 * direct + empty)]
    print_table(["one client", "median"], ([name, f"{median:.1f} ms"] for name, median in rows))
    print(f"\nA search over HTTP takes {remote / direct:.2f} times as long as one in process.\n")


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
        name, text = f"load/{self.number}-{len(self.saved)}", self.store.words(40)
        self.memory.save(text, name=name)
        self.saved[name] = text

    def add_line(self):
        shared, line = self.memory.read("load/shared"), f"line {self.number} {len(self.added)}"
        with suppress(ConflictError):
            self.memory.edit(shared.name, f"{shared.body}\n{line}", revision=shared.revision)
            self.added.append(line)


def many_clients(store, local, url, token, count, seconds):
    """Returns how many acknowledged writes are missing from the files."""
    local.save("Lines", name="load/shared")
    started = time.monotonic()

    def work(number):
        with Client(url, token) as client:
            return User(client.memory, number, store).work(started + seconds)

    with ThreadPoolExecutor(count) as pool:
        users = list(pool.map(work, range(count)))
    elapsed = time.monotonic() - started
    times = {name: [t for user in users for t in user.times[name]] for name in ("search", "read", "save", "add_line")}
    print_table(
        [f"{count} clients", "calls", "median", "slowest"],
        ([name, str(len(t)), f"{statistics.median(t):,.0f} ms", f"{max(t):,.0f} ms"] for name, t in times.items() if t),
    )
    kept = [is_kept(store, name, text) for user in users for name, text in user.saved.items()]
    kept += [is_kept(store, "load/shared", f"\n{line}\n") for user in users for line in user.added]
    refused = len(times["add_line"]) - sum(len(user.added) for user in users)
    print(f"\n{sum(map(len, times.values())) / elapsed:.1f} calls a second.", end=" ")
    print(f"{len(kept)} writes acknowledged, {kept.count(False)} lost; {refused} refused as conflicts.")
    return kept.count(False)


def is_kept(store, name, text):
    file, listing = store.folder / f"{name}.md", (store.folder / "MEMORY.md").read_text(encoding="utf-8")
    return file.exists() and text in file.read_text(encoding="utf-8") and listing.count(f"({name}.md)") == 1


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name, default in {"size": 10_000, "clients": 16, "seconds": 20, "rounds": 200}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        store = Store(folder, options.size)
        local = Memjog(store.home / ".memjog", project="", profile="", agent="")
        local.reload()
        token = local.tokens.create("benchmark", scopes=["user"], allow=["memory:read", "memory:write"])
        with serving(store) as url:
            single_client(store, local, url, token, options.rounds)
            sys.exit(bool(many_clients(store, local, url, token, options.clients, options.seconds)))


if __name__ == "__main__":
    main()
