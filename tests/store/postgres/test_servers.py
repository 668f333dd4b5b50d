"""Two real servers with no shared disk on one database, while servers die and the database restarts."""

import itertools
import os
import re
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import httpx
import psycopg
import pytest

from memjog import Memjog
from memjog.memory.listing import Listing
from memjog.store.postgres import open_database

pytestmark = pytest.mark.slow

MEMJOG = [sys.executable, "-m", "memjog"]


@pytest.fixture
def servers(database, home):
    """Each is an HTTP client with its `process`. They start together, on a database with no tables."""
    with ExitStack() as stack:
        processes = []
        for name in ("one", "other"):
            command = [*MEMJOG, "serve", "--port", "0", "--no-access-log", "--database", database]
            env, log = (
                os.environ | {"MEMJOG_HOME": str(home / name)},
                stack.enter_context((home / f"{name}.log").open("w")),
            )
            processes.append(
                stack.enter_context(subprocess.Popen(command, env=env, stdout=subprocess.PIPE, stderr=log))
            )
            stack.callback(processes[-1].kill)
        urls = [re.search(r"http://\S+", process.stdout.readline().decode())[0] for process in processes]
        secret = Memjog(database=database).tokens.create(
            "bot", scopes=["profile:c-*"], allow=["memory:read", "memory:write"]
        )
        headers = {"Authorization": f"Bearer {secret}"}
        clients = [httpx.Client(base_url=url, headers=headers, trust_env=False, timeout=60) for url in urls]
        for client, process in zip(clients, processes, strict=True):
            stack.enter_context(client).process = process
        yield clients
    assert not any("Traceback" in (home / f"{name}.log").read_text() for name in ("one", "other"))


def save(server, name, tenant="c-1"):
    return server.post("/v1/memories", params={"profile": tenant}, json={"content": f"Text of {name}", "name": name})


def names(server, tenant="c-1"):
    reply = server.get("/v1/memories", params={"profile": tenant, "limit": 1000})
    return {memory["name"] for memory in reply.raise_for_status().json()["items"]}


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@contextmanager
def saving_all_the_while(servers):
    """Gives the name and status of each save so far; None where no answer came."""
    answers, stop, numbers = [], threading.Event(), itertools.count()

    def keep_saving(server):
        while not stop.wait(0.02):
            name = f"n{next(numbers)}"
            try:
                answers.append((name, save(server, name).status_code))
            except httpx.TransportError:
                answers.append((name, None))

    with ThreadPoolExecutor(4) as pool:
        savers = [pool.submit(keep_saving, server) for server in servers * 2]
        try:
            yield answers
        finally:
            stop.set()
    for saver in savers:
        saver.result()


def wait_for(answers, status, count):
    start = len(answers)
    until(lambda: sum(status == got for _, got in answers[start:]) >= count)


def assert_whole(server, database, answers):
    """All that was acknowledged is there, and files, MEMORY.md and history agree."""
    there, history = names(server), Memjog(database=database).history(limit=10_000)
    assert {name for name, status in answers if status == 200} <= there
    listing = Listing(open_database(database).scope("", "profiles/c-1").read("MEMORY.md"))
    assert there == {file.removesuffix(".md") for file in listing.hints()} == {s.changes[0].name for s in history}


def test_a_write_and_a_revocation_reach_the_next_call_to_the_other(servers, database, run):
    for number in range(6):
        assert save(servers[number % 2], f"n{number}").is_success
        assert len(names(servers[1 - number % 2])) == number + 1
    assert names(servers[0], "c-2") == set()
    refused = servers[0].get("/v1/memories", params={"project": os.getcwd()})
    assert (refused.status_code, "checkout" in refused.text) == (422, True)
    run("token", "revoke", "bot", env={"MEMJOG_DATABASE_URL": database})
    assert [save(server, "late").status_code for server in servers] == [401, 401]


def test_a_server_killed_in_mid_write_loses_and_blocks_nothing(servers, database):
    with saving_all_the_while(servers) as answers:
        wait_for(answers, 200, 10)
    with psycopg.connect(database) as db, ThreadPoolExecutor(1) as pool:
        db.execute("LOCK TABLE memjog.folders IN SHARE MODE")  # which a save reaches once its files are written
        half_done = pool.submit(save, servers[0], "half-done")
        until(lambda: db.execute("SELECT 1 FROM pg_locks WHERE NOT granted").fetchone())
        servers[0].process.kill()
        assert isinstance(half_done.exception(), httpx.TransportError)
    assert save(servers[1], "after").is_success
    assert "half-done" not in names(servers[1])
    assert_whole(servers[1], database, answers)


def test_while_the_database_restarts_callers_get_503_and_then_service_resumes(servers, database, postgres):
    with saving_all_the_while(servers) as answers:
        for abruptly in (True, False):
            wait_for(answers, 200, 10)
            postgres.stop(abruptly=abruptly)
            try:
                wait_for(answers, 503, 5)
                assert [servers[0].get(path).status_code for path in ("/health", "/ready")] == [200, 503]
            finally:
                postgres.start()
        wait_for(answers, 200, 10)
    assert {status for _, status in answers} == {200, 503}
    for server in servers:
        until(lambda: server.get("/ready").is_success)  # noqa: B023 - it is called at once
        assert_whole(server, database, answers)


def test_one_command_starts_a_database_for_a_trial(postgres, run):
    with subprocess.Popen([*MEMJOG, "database", "start"], stdout=subprocess.PIPE, text=True) as trial:
        try:
            name, _, url = trial.stdout.readline().strip().removeprefix("export ").partition("=")
            run("add", "Likes tea", env={name: url})
            assert [len(run("list", "--json", env=env).json) for env in ({name: url}, {})] == [1, 0]
        finally:
            trial.send_signal(signal.SIGTERM)
    assert trial.returncode == 0
    with pytest.raises(psycopg.OperationalError):
        psycopg.connect(url)
