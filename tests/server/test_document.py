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


def test_tools_can_be_run_without_the_client(server, token):
    headers = {"Authorization": f"Bearer {token('profile:support')}"}
    assert server.http.get("/v1/tools", headers=headers).json()[0]["input_schema"]["required"] == ["content"]
    reply = server.http.post("/v1/tools/save_memory", json={"content": "Text", "name": "note"}, headers=headers).json()
    assert reply["text"].startswith("Saved note in profile:support.") and not reply["is_error"]
    assert server.http.post("/v1/tools/save_memory", json={}, headers=headers).json()["is_error"]
