import json
import os
import re
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import httpx
import pytest

from memjog import Client, DeniedError, InvalidError, MemjogError
from tests.conftest import program
from tests.extraction.scripted import until

AS_AGENT = {"MEMJOG_AGENT": "reviewer"}
BOTH = ("--allow", "memory:read", "--allow", "memory:write")


@pytest.fixture
def start():
    """Start a command that serves, and return the process with the `url` that it printed."""

    def start(*arguments, env=None, stderr=None):
        command = [program("memjog"), *arguments]
        process = subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=stderr, encoding="utf-8", env=os.environ | (env or {})
        )
        started.enter_context(process)
        started.callback(process.terminate)
        process.url = re.search(r"http://\S+", process.stdout.readline())[0]
        return process

    with ExitStack() as started:
        yield start


def test_a_token_is_created_listed_and_revoked(run, project, home):
    secret = run("token", "create", "app", "--scope", "local", "--scope", "profile:a").stdout
    assert re.fullmatch(r"memjog_[0-9a-f]{48}\n", secret)
    (token,) = run("token", "list", "--json").json
    assert (token["allow"], token["scopes"], token["projects"]) == (
        ["memory:read"],
        ["local", "profile:a"],
        [str(project)],
    )
    assert secret.strip() not in run("token", "list").stdout
    assert os.name != "posix" or (home / ".memjog" / "tokens.json").stat().st_mode & 0o077 == 0
    assert "already" in run("token", "create", "app", "--scope", "user", status=1).stderr
    assert run("token", "create", "other", "--scope", "user", "--json").json["projects"] == [str(project)]
    run("token", "revoke", "app")
    assert "no token named `app`" in run("token", "revoke", "app", status=1).stderr


@pytest.mark.parametrize(
    "arguments",
    [["a b", "--scope", "user"], ["a", "--scope", "usr"], ["a", "--scope", "local"], ["a", "--scope", "session:x"]],
)
def test_a_token_that_could_not_work_is_refused(run, arguments):
    run("token", "create", *arguments, status=1)
    assert run("token", "list", "--json").json == []


def test_an_agent_gets_no_token_and_no_panel(run):
    for arguments in (["token", "create", "app", "--scope", "user"], ["token", "revoke", "app"], ["ui", "--no-open"]):
        assert "Only the person" in run(*arguments, env=AS_AGENT, status=1).stderr


def test_a_port_in_use_is_explained(run):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in run("serve", "--port", taken.getsockname()[1], status=1).stderr


def test_the_support_example_runs(run, start):
    server = start("serve", "--port", "0")
    secret = run("token", "create", "support", "--scope", "profile:support", *BOTH).stdout
    command = [sys.executable, Path(__file__).parents[3] / "examples" / "support.py", server.url]
    for _ in range(2):
        printed = subprocess.check_output(command, env=os.environ | {"MEMJOG_TOKEN": secret}, encoding="utf-8")
        briefing, opened, read, again = re.split(r"\nIt [a-z ]+:\n", printed)
        assert "refund" not in (briefing + again).lower()
        assert "policies/refund-window: Refunds are possible for 30 days" in opened
        assert "store credit" in read and "store credit" not in opened


@pytest.mark.skipif(os.name != "posix", reason="needs a shell script and signals")
def test_ui_opens_a_browser_signed_in(start, write, home):
    os.mkfifo(home / "opened")
    browser = write(home / "browser", f'#!/bin/sh\necho "$1" > {home / "opened"}\n')
    browser.chmod(0o755)
    panel = start("ui", env={"BROWSER": str(browser)})
    url, printed = panel.url.split("#token=")
    opened = (home / "opened").read_text().strip().removeprefix(f"{url}#token=")
    statuses = [
        httpx.post(f"{url}panel/sign-in", headers={"Authorization": f"Bearer {secret}"}, trust_env=False).status_code
        for secret in (opened, opened, printed, printed)
    ]
    assert statuses == [200, 401, 200, 200]
    panel.send_signal(signal.SIGINT)
    assert panel.wait(30) == 0


def test_the_client_explains_a_wrong_address_or_token(start):
    server = start("serve", "--port", "0")
    with Client(server.url, "wrong") as client:
        with pytest.raises(DeniedError, match="token"):
            client.memory.list()
        server.terminate()
        server.wait()
        with pytest.raises(MemjogError, match="memjog serve"):
            client.memory.list()
    for url, token in (("localhost:6365", "x"), (server.url, "é")):
        with pytest.raises(InvalidError):
            Client(url, token)


def test_the_client_loads_nothing_of_the_server():
    code = "import sys; from memjog import Client, Tools; print({'fastapi', 'uvicorn', 'mcp'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], encoding="utf-8").strip() == "set()"


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_sigterm_lets_a_save_finish_and_the_log_tells_no_secret(start, memjog):
    secret = memjog.tokens.create("shop", scopes=["profile:customer-*"], allow=["memory:read", "memory:write"])
    server = start("serve", "--port", "0", stderr=subprocess.PIPE)
    with Client(server.url, secret, profile="customer-zebra") as client, pytest.raises(MemjogError):
        client.memory.read("zebra-crossing")
    httpx.get(f"{server.url}/zebra/{secret}", trust_env=False)
    body, address = b'{"content": "A zebra"}', httpx.URL(server.url)
    with socket.create_connection((address.host, address.port)) as slow, slow.makefile("rb") as replies:
        slow.sendall(
            f"POST /v1/memories?profile=customer-zebra HTTP/1.1\r\nHost: localhost\r\n"
            f"Authorization: Bearer {secret}\r\n"
            f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\nExpect: 100-continue\r\n\r\n".encode()
        )
        assert b"100 Continue" in replies.readline()
        server.terminate()
        until(lambda: is_refused(address))
        slow.sendall(body)
        assert b"200 OK" in replies.read()
    log = server.communicate(timeout=60)[1]
    assert server.returncode == 0
    assert memjog.list(scope="profile:customer-zebra")[0].body == "A zebra"
    assert "zebra" not in log and secret not in log
    assert [(line["route"], line["status"], line["application"]) for line in map(json.loads, log.splitlines())] == [
        ("/v1/memories/{name}", 404, "shop"),
        ("none", 401, None),
        ("/v1/memories", 200, "shop"),
    ]


def is_refused(address):
    with socket.socket() as probe:
        return probe.connect_ex((address.host, address.port)) != 0


def test_a_log_that_nobody_reads_holds_up_nothing(start):
    server = start("serve", "--port", "0", stderr=subprocess.PIPE)
    with httpx.Client(base_url=server.url, trust_env=False, timeout=30) as http:
        assert all(http.get("/health").is_success for _ in range(800))  # a pipe holds about 550 lines
    server.terminate()
    server.wait(30)
