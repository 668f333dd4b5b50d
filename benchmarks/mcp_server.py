"""The MCP server over stdio: from spawn to the tool listing, and a warm search and save, as ratios to `python -c pass`.

    python benchmarks/mcp_server.py [--size 1000] [--rounds 15] [--peer PATH]

PATH is the `mcp-server-memory` program of @modelcontextprotocol/server-memory, which gets the same notes and
takes turns with memjog. Run it with the Python that memjog is installed in, from a wheel and on a quiet machine.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict

from stores import Store, print_table, program

CALLS_A_ROUND = 10


def memjog_calls(store, name):
    return {
        "warm search": {"name": "search_memory", "arguments": {"query": store.words(2)}},
        "warm save": {"name": "save_memory", "arguments": {"content": store.words(42), "name": name, "scope": "user"}},
    }


def peer_calls(store, name):
    return {
        "warm search": {"name": "search_nodes", "arguments": {"query": store.words(1)}},
        "warm save": {"name": "create_entities", "arguments": {"entities": [entity(name, store.words(42))]}},
    }


def entity(name, text):
    return {"name": name, "entityType": "note", "observations": [text]}


def session(store, command, client, calls, times):
    """Add one session's times, in seconds, to `times`."""

    def send(**message):
        print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
        reply = json.loads(server.stdout.readline()) if "id" in message else {"result": {}}
        if "result" not in reply or reply["result"].get("isError"):
            raise SystemExit(reply)

    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": client, "version": "1"}}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
    started = time.perf_counter()
    with subprocess.Popen(command, env=store.environment, cwd=store.project, **pipes) as server:
        send(id=1, method="initialize", params=hello)
        send(method="notifications/initialized")
        send(id=2, method="tools/list")
        times["spawn to the tool listing"].append(time.perf_counter() - started)
        for number in range(CALLS_A_ROUND + 1 if calls else 0):
            for row, params in calls(store, f"note-{time.time_ns()}").items():
                asked = time.perf_counter()
                send(id=3, method="tools/call", params=params)
                if number:
                    times[row].append(time.perf_counter() - asked)
                elif row == "warm search":
                    times["spawn to the first search's reply"].append(time.perf_counter() - started)


def measure(store, rounds, peer):
    servers = {
        "memjog": ([program("memjog"), "mcp"], "claude-code", memjog_calls),
        "memjog, with the briefing": ([program("memjog"), "mcp"], "an agent with no hooks", None),
    }
    if peer:
        notes = (
            {"type": "entity"} | entity(file.stem, file.read_text("utf-8")) for file in store.folder.glob("*/*.md")
        )
        (store.home / "graph.jsonl").write_text("\n".join(map(json.dumps, notes)), "utf-8")
        store.environment["MEMORY_FILE_PATH"] = str(store.home / "graph.jsonl")
        servers["server-memory"] = ([peer], "claude-code", peer_calls)
    store.run([program("memjog"), "reload"])
    bare, times = [], {name: defaultdict(list) for name in servers}
    for _ in range(rounds):
        for name, server in servers.items():
            bare.append(store.run([sys.executable, "-c", "pass"]))
            session(store, *server, times[name])
    return statistics.median(bare), times


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--size", type=int, default=1_000)
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("--peer", metavar="PATH")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        store = Store(folder, options.size)
        store.run([program("memjog"), "config", "approval", "never"])  # or a save would only be proposed
        bare, times = measure(store, options.rounds, options.peer)

    def cell(seconds):
        return (
            f"{statistics.median(seconds) / bare:.2f}x ({statistics.median(seconds) * 1000:,.0f} ms)" if seconds else ""
        )

    print_table(["", *times], ([row, *(cell(its[row]) for its in times.values())] for row in list(times["memjog"])))
    print(f"\n`python -c pass` took {bare * 1000:.0f} ms.")


if __name__ == "__main__":
    main()
