import json
import re

import pytest

from memjog.fronts.http.contract import MAX_BODY_BYTES


@pytest.fixture
def signed(token):
    return {"Authorization": f"Bearer {token('user')}"}


def test_everything_but_health_the_document_and_static_files_needs_a_token(server):
    paths = server.http.get("/openapi.json").json()["paths"]
    calls = [
        (method, re.sub(r"{\w+}", "x", path))
        for path in paths
        for method in paths[path]
        if path not in ("/health", "/ready")
    ]
    assert len(calls) > 10
    for method, path in [*calls, ("post", "/mcp"), ("get", "/panel/pulse"), ("get", "/unknown")]:
        reply = server.http.request(method, path)
        assert (reply.status_code, reply.headers["www-authenticate"]) == (401, "Bearer"), path


@pytest.mark.parametrize("header", ["Bearer", "Bearer memjog_wrong", "Basic {}", "{}", "Bearer {}x"])
def test_a_wrong_token_is_refused(server, token, header):
    assert server.http.get("/v1/memories", headers={"Authorization": header.format(token("user"))}).status_code == 401


def test_the_stored_hash_is_no_token(server, token, home):
    secret = token("user")
    stored = (home / ".memjog" / "tokens.json").read_text()
    assert secret.removeprefix("memjog_") not in stored
    (digest,) = json.loads(stored)["tokens"]
    assert server.http.get("/v1/memories", headers={"Authorization": f"Bearer {digest}"}).status_code == 401


def test_revoking_takes_effect_at_once(server, signed, memjog):
    assert server.http.get("/v1/memories", headers=signed).status_code == 200
    memjog.tokens.revoke("app0")
    assert server.http.get("/v1/memories", headers=signed).status_code == 401


@pytest.mark.parametrize("path", ["/", "/health", "/v1/memories", "/mcp", "/panel/pulse"])
def test_a_foreign_origin_or_host_is_refused(server, path):
    person = {"Authorization": f"Bearer {server.keys.for_person()}"}
    for origin in ("https://other.test", "null", "http://127.0.0.1:1", server.url + ".other.test"):
        assert server.http.get(path, headers=person | {"Origin": origin}).status_code == 403, origin
    for host in ("other.test", "localhost.other.test", "other.test@localhost", "localhost/x", "localhost:x", "["):
        assert server.http.get(path, headers=person | {"Host": host}).status_code == 403, host
    rebound = {"Host": "other.test", "Origin": "http://other.test"}
    assert server.http.get(path, headers=person | rebound).status_code == 403


@pytest.mark.parametrize("host", ["localhost:9", "[::1]:9", "127.0.0.1", "Memory.Test"])
def test_its_own_names_pass_with_their_origin(server, signed, host):
    reply = server.http.get("/v1/memories", headers=signed | {"Host": host, "Origin": f"http://{host}"})
    assert reply.status_code == 200
    assert "access-control-allow-origin" not in reply.headers


def test_a_body_is_limited_with_or_without_a_length(server, signed):
    body = json.dumps({"content": "x" * MAX_BODY_BYTES}).encode()
    for content in (body, iter([body[:1000], body[1000:]])):
        reply = server.http.post("/v1/memories", content=content, headers=signed)
        assert (reply.status_code, reply.json()["error"]) == (413, "too_large")


@pytest.mark.parametrize(
    "body",
    [b"", b"{", b"[]", b"\xff", b'{"content": "x", "project": "/"}', b"[" * 100_000, b'{"\\ud800": 1}'],
    ids=range(7),
)
def test_a_malformed_body_is_explained(server, signed, body):
    reply = server.http.post("/v1/memories", content=body, headers=signed | {"Content-Type": "application/json"})
    assert reply.status_code in (400, 422)
    assert reply.json()["error"] == "invalid"


def test_a_conflict_is_a_409(server, signed):
    server.http.post("/v1/memories", json={"content": "One", "name": "a/b"}, headers=signed)
    reply = server.http.patch("/v1/memories/a/b", json={"content": "Two", "revision": "old"}, headers=signed)
    assert (reply.status_code, reply.json()["error"]) == (409, "conflict")


def test_a_secret_for_the_browser_works_once(server):
    once = {"Authorization": f"Bearer {server.keys.for_person(once=True)}"}
    assert [server.http.get("/v1/memories", headers=once).status_code for _ in range(2)] == [200, 401]


def test_damaged_tokens_let_nobody_in(server, signed, home, write):
    write(home / ".memjog" / "tokens.json", '{"version": 1, "tokens": {"a": {"scopes": "user"}}}')
    reply = server.http.get("/v1/memories", headers=signed)
    assert (reply.status_code, reply.json()["error"]) == (500, "failed")
    assert str(home) not in reply.text
