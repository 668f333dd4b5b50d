def test_a_batch_gets_an_array_of_replies_within_the_tokens_scopes(server, token):
    def save(id, scope):
        params = {"name": "save_memory", "arguments": {"content": "Likes tea", "scope": scope}}
        return {"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params}

    headers = {"Authorization": f"Bearer {token('profile:shop')}", "Accept": "application/json, text/event-stream"}
    notification = {"jsonrpc": "2.0", "method": "notifications/initialized"}
    batch = [save(1, "profile:shop"), notification, save(2, "user"), 7]
    allowed, denied, junk = server.http.post("/mcp", json=batch, headers=headers).json()
    assert [(reply["id"], reply["result"]["isError"]) for reply in (allowed, denied)] == [(1, False), (2, True)]
    assert "error" in junk
    assert server.http.post("/mcp", json=[notification], headers=headers).status_code == 202
    assert server.http.post("/mcp", json=[], headers=headers).status_code == 400
