from prometheus_client.parser import text_string_to_metric_families


def test_ready_follows_the_storage_and_names_no_path(server, home, write):
    assert server.http.get("/ready").json() == {"status": "ready"}
    damaged = write(home / ".memjog/tokens.json", "{")
    reply = server.http.get("/ready")
    assert reply.status_code == 503 and str(home) not in reply.text
    assert server.http.get("/health").is_success
    damaged.unlink()
    assert server.http.head("/ready").is_success


def test_metrics_need_a_token_and_count_by_route(server, token):
    assert server.http.get("/metrics").status_code == 401
    headers = {"Authorization": f"Bearer {token('profile:zebra')}"}
    for path in ("/v1/memories/zebra-1", "/v1/memories/zebra-2", "/zebra"):
        server.http.get(path, headers=headers)
    server.http.post("/mcp", headers=headers, json={})
    text = server.http.get("/metrics", headers=headers).text
    samples = [sample for family in text_string_to_metric_families(text) for sample in family.samples]
    counts = {(s.labels["route"], s.labels["status"]): s.value for s in samples if s.name == "memjog_requests_total"}
    assert counts.items() >= {("/v1/memories/{name}", "404"): 2, ("none", "401"): 1, ("none", "404"): 1}.items()
    assert "/mcp" in {route for route, _ in counts}
    assert "zebra" not in text
