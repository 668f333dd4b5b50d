"""Two servers on one PostgreSQL, serving many tenants: what a call costs as they grow, and the servers' memory.

    python benchmarks/tenants.py [--tenants 100 10000] [--memories 20] [--active N] [--clients 16] [--seconds 20]

Each tenant is a profile. With `--active`, only so many of them make calls, which is quicker. It starts a PostgreSQL of
its own, unless `--database URL` names one in which it may create and drop a database.
It exits with 1 if a write was lost. Run it on a quiet Linux machine.
"""

import argparse
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial

import httpx
import psycopg
from psycopg.conninfo import make_conninfo
from server import peak_memory, processor_time, timed
from stores import print_table, program, store_of

from memjog import Client, Memjog
from memjog.store.postgres import close_databases
from memjog.store.postgres.trial import TrialServer

ROUNDS = 100


@contextmanager
def scratch_database(url):
    name = f"memjog_benchmark_{time.time_ns()}"
    with ExitStack() as stack:
        if not url:
            postgres = TrialServer(stack.enter_context(tempfile.TemporaryDirectory()))
            stack.callback(postgres.stop)
            postgres.start()
            url = postgres.url()
        admin = stack.enter_context(psycopg.connect(url, autocommit=True))
        admin.execute(f"CREATE DATABASE {name}")
        stack.callback(admin.execute, f"DROP DATABASE {name} WITH (FORCE)")
        stack.callback(close_databases)
        yield make_conninfo(url, dbname=name)


def fill(store, tenants, memories):
    for tenant in range(tenants):
        folder, lines = store.folder.parent / "profiles" / f"customer-{tenant}", []
        (folder / "facts").mkdir(parents=True)
        for number in range(memories):
            title, description = store.words(3), store.words(9)
            text = f"---\nname: {title}\ndescription: {description}\ntype: project\n---\n{store.words(42)}\n"
            (folder / f"facts/note-{number}.md").write_text(text, encoding="utf-8")
            lines.append(f"- [{title}](facts/note-{number}.md) — {description}\n")
        (folder / "MEMORY.md").write_text("".join(lines), encoding="utf-8")


@contextmanager
def serving(store, name, database):
    """Yields the process and its address. Its home is its own, and empty."""
    environment = store.environment | {"MEMJOG_HOME": str(store.home / name), "MEMJOG_DATABASE_URL": database}
    command = [program("memjog"), "serve", "--port", "0", "--no-access-log"]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server, re.search(r"http://\S+", server.stdout.readline())[0]
        finally:
            server.terminate()


def meet(store, url, token, tenants):
    """Have the server index every tenant. Returns the median time that the last ones took."""
    with Client(url, token) as client:
        searches = (partial(client.memory.search, store.words(4), profile=f"customer-{n}") for n in range(tenants))
        return statistics.median([timed(search) for search in searches][-ROUNDS:])


def single_client(store, server, url, token, tenants):
    """Calls take turns with an empty request, so that a change in the machine's load touches both."""
    with Client(url, token) as client, httpx.Client(trust_env=False) as http:

        def search(tenant):
            client.memory.search(store.words(4), profile=f"customer-{tenant}")

        def save(tenant):
            client.memory.save(store.words(40), profile=f"customer-{tenant}")

        figures = {}
        for call in (search, save):
            times = [(timed(http.get, f"{url}/health"), timed(call, random.randrange(tenants))) for _ in range(ROUNDS)]
            empty, median = (statistics.median(column) for column in zip(*times, strict=True))
            figures[f"{call.__name__}, in empty requests"] = f"{median / empty:.1f} ({median:.1f} ms)"
            used = processor_time(server)
            for tenant in random.choices(range(tenants), k=ROUNDS):
                call(tenant)
            figures[f"{call.__name__}, the server's processor time"] = (
                f"{(processor_time(server) - used) / ROUNDS * 1000:.1f} ms"
            )
    return figures


def many_clients(store, urls, token, tenants, count, seconds):
    """One call in five is a save. Returns the figures, and how many acknowledged saves the other server lacks."""

    def work(number):
        calls, saved = 0, []
        with clients[number] as client:
            while time.monotonic() < deadline:
                calls, profile = calls + 1, f"customer-{random.randrange(tenants)}"
                if calls % 5:
                    client.memory.search(store.words(4), profile=profile)
                else:
                    saved.append((client.memory.save(store.words(40), profile=profile), profile, urls[1 - number % 2]))
        return calls, saved

    clients = [Client(urls[number % 2], token) for number in range(count)]
    deadline = time.monotonic() + seconds
    with ThreadPoolExecutor(count) as pool:
        done = list(pool.map(work, range(count)))
    saves, lost = [save for _, saved in done for save in saved], 0
    for url in urls:
        with Client(url, token) as client:
            for outcome, profile, _ in (save for save in saves if save[2] == url):
                lost += outcome.revision not in {memory.revision for memory in client.memory.list(profile=profile)}
    return {
        f"{count} clients on two servers, calls a second": f"{sum(calls for calls, _ in done) / seconds:.0f}",
        "acknowledged saves that the other server lacks": f"{lost} of {len(saves):,}",
    }, lost


def measure(options, tenants):
    with store_of(1) as store, scratch_database(options.database) as database, ExitStack() as stack:
        fill(store, tenants, options.memories)
        memjog = Memjog(store.folder.parent, database=database)
        figures = {"`database load`": f"{timed(memjog.database.load) / 1000:.1f} s"}
        token = memjog.tokens.create("bot", scopes=["profile:customer-*"], allow=["memory:read", "memory:write"])
        (server, url), (_, other) = (stack.enter_context(serving(store, name, database)) for name in ("one", "two"))
        tenants = min(tenants, options.active or tenants)
        with ThreadPoolExecutor(2) as pool:
            first, _ = pool.map(lambda each: meet(store, each, token, tenants), (url, other))
        figures |= {"a tenant's first search on a server": f"{first:.1f} ms"}
        figures |= single_client(store, server, url, token, tenants)
        together, lost = many_clients(store, [url, other], token, tenants, options.clients, options.seconds)
        cache = sum(path.stat().st_size for path in (store.home / "one").rglob("*") if path.is_file())
        sizes = {"a server's peak memory": peak_memory(server), "its cache on disk": f"{cache / 1e6:,.0f} MB"}
        return figures | together | sizes, lost


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--tenants", type=int, nargs="+", default=[100, 10_000])
    parser.add_argument("--active", type=int, metavar="N")
    parser.add_argument("--database", metavar="URL")
    for name, default in {"memories": 20, "clients": 16, "seconds": 20}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    options = parser.parse_args()
    columns, lost = zip(*(measure(options, tenants) for tenants in options.tenants), strict=True)
    headings = ["", *(f"{tenants:,} tenants" for tenants in options.tenants)]
    print_table(headings, ([name, *(column[name] for column in columns)] for name in columns[0]))
    sys.exit(any(lost))


if __name__ == "__main__":
    main()
