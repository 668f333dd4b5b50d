"""/openapi.json, held against what the server does."""

import subprocess
import sys

import pytest


def test_schemathesis_finds_no_fault(server, token, memjog):
    pytest.importorskip("schemathesis")
    surfaces = [{"on": "read", "match": ["a", "b"]}, {"on": "write", "match": "c", "block": True}]
    memjog.save("The refund window", name="facts/refund-window", scope="user", surfaces=surfaces)
    memjog.for_model().save("A proposal", scope="user")
    # Not every text that the schema allows is a name or a scope, so a refusal of one is no fault.
    options = ["--exclude-checks", "positive_data_acceptance", "--phases", "examples,coverage,fuzzing"]
    options += ["--max-examples", "5", "--seed", "1"]
    header = f"Authorization: Bearer {token('user', 'session')}"
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{server.url}/openapi.json", "-H", header, *options]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
    assert " passed" in done.stdout


def test_a_list_is_paged(server, token, memjog):
    for name in "abc":
        memjog.save(f"Note {name}", name=name, scope="user")
    headers = {"Authorization": f"Bearer {token('user')}"}
    pages = [server.http.get(f"/v1/memories?limit=2&offset={offset}", headers=headers).json() for offset in (0, 2)]
    assert [([m["name"] for m in page["items"]], page["next_offset"]) for page in pages] == [
        (["a", "b"], 2),
        (["c"], None),
    ]
    assert server.http.get("/v1/memories?limit=5000", headers=headers).status_code == 422


@pytest.mark.parametrize(
    ("method", "path", "body", "advice"),
    [
        ("DELETE", "/v1/memories/note?revison=0", {}, "not `revison`"),
        ("POST", "/v1/clear?category=drafts", {"json": {}}, "not `category`"),
        ("POST", "/v1/memories", {"json": {"content": "Text", "profile": "a"}}, "`profile` goes in the query"),
        ("POST", "/v1/memories", {"data": {"content": "Text"}}, "Content-Type: application/json"),
    ],
)
def test_a_slip_in_a_request_is_named_and_changes_nothing(server, token, memjog, method, path, body, advice):
    memjog.save("Text", name="note", scope="user")
    reply = server.http.request(method, path, headers={"Authorization": f"Bearer {token('user')}"}, **body)
    assert reply.status_code == 422
    assert advice in reply.json()["message"]
    assert len(memjog.history()) == 1


def test_clear_reaches_only_the_tokens_scopes_and_a_bare_undo_takes_it_back(server, token, memjog):
    for scope in ("user", "profile:a"):
        memjog.save(f"Of {scope}", scope=scope)
    headers = {"Authorization": f"Bearer {token('profile:a')}"}
    assert server.http.post("/v1/clear", json={"scope": "user"}, headers=headers).status_code == 403
    assert [m["scope"] for m in server.http.post("/v1/clear", json={}, headers=headers).json()] == ["profile:a"]
    assert server.http.post("/v1/undo", headers=headers).is_success
    assert len(memjog.list(profile="a")) == 2


def test_tools_can_be_run_without_the_client(server, token):
    headers = {"Authorization": f"Bearer {token('profile:support')}"}
    assert server.http.get("/v1/tools", headers=headers).json()[4]["input_schema"]["required"] == ["name"]
    reply = server.http.post("/v1/tools/save_memory", json={"content": "Text", "name": "note"}, headers=headers).json()
    assert reply["text"].startswith("Saved note in profile:support.") and not reply["is_error"]
    assert server.http.post("/v1/tools/save_memory", json={}, headers=headers).json()["is_error"]
    long = {"content": "word " * 4_000}
    assert "16 KB" in server.http.post("/v1/tools/save_memory", json=long, headers=headers).json()["text"]
