"""The first messages of an MCP connection, answered without the SDK.

Importing the SDK takes over a second, and a host waits for the list of tools before it starts, or gives up on them.
Only well-formed openings are answered here. Anything else goes to the SDK, which words the refusal.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from typing import Any

from memjog import __version__
from memjog.fronts.mcp.calls import Tool
from memjog.fronts.mcp.wire import Message, parsed

HANDSHAKE_VERSIONS = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
"""The older generation of the protocol, in which `initialize` opens a connection."""
STATELESS_VERSIONS = ("2026-07-28",)
"""The newer one, in which each request says who sends it, and `server/discover` asks what the server can do."""
REPLAYED_ID = "memjog-replayed"

_META = "io.modelcontextprotocol/"
_SERVER = {"name": "memjog", "version": __version__}
_CAPABILITIES = {"tools": {"listChanged": False}}
_NOT_OFFERED = ("prompts/list", "resources/list", "resources/templates/list")


class Handshake:
    """`greet` takes the client's name, and gives the instructions for its model, if any."""

    def __init__(self, tools: Sequence[Tool], greet: Callable[[str], str | None]) -> None:
        self._tools, self._greet = tools, greet
        self._initialize: Message | None = None
        self.has_listed = False

    def answer(self, line: str) -> list[Message] | None:
        """The replies to a line, or None if it takes the SDK."""
        match parsed(line):
            case {"jsonrpc": "2.0", "method": str(method), "id": str() | int() as id, **rest}:
                outcome = self._outcome(method, rest.get("params", {}))
                return [{"jsonrpc": "2.0", "id": id, **outcome}] if outcome else None
            case {"method": "notifications/initialized" | "notifications/cancelled", **rest} if "id" not in rest:
                return []
        return None

    def replay(self, line: str) -> list[str]:
        """What the SDK must read, up to this line, to take the connection over. Its reply to `REPLAYED_ID` is spare.

        The SDK keeps to the generation of the first request that it reads. A client that got no answer to
        `server/discover` in time goes on with `initialize`, so only this line tells which one the client settled on.
        """
        match parsed(line):
            case {"params": params} if _envelope(params):
                return [line]
        if not self._initialize:
            return [line]
        opening = {"jsonrpc": "2.0", "id": REPLAYED_ID, "method": "initialize", "params": self._initialize}
        return [json.dumps(opening), json.dumps({"jsonrpc": "2.0", "method": "notifications/initialized"}), line]

    def _outcome(self, method: str, params: object) -> Message | None:
        if method in _NOT_OFFERED:
            return {"error": {"code": -32601, "message": "Method not found", "data": method}}
        if method == "initialize":
            result = self._initialized(params)
        elif envelope := _envelope(params):
            result = self._stateless(method, envelope)
        elif method == "tools/list" and self._initialize:
            result = self._listing()
        else:
            result = {} if method == "ping" else None
        return None if result is None else {"result": result}

    def _initialized(self, params: Any) -> Message | None:
        match params:
            case {"protocolVersion": str(asked), "capabilities": {}, "clientInfo": {"name": str(), "version": str()}}:
                self._initialize = params
                version = asked if asked in HANDSHAKE_VERSIONS else HANDSHAKE_VERSIONS[-1]
                return {"protocolVersion": version, "serverInfo": _SERVER, **self._offer(params["clientInfo"])}
        return None

    def _stateless(self, method: str, envelope: Message) -> Message | None:
        is_known = envelope[f"{_META}protocolVersion"] in STATELESS_VERSIONS
        if not is_known or f"{_META}clientCapabilities" not in envelope:
            return None
        if method == "server/discover":
            result = {"supportedVersions": STATELESS_VERSIONS, **self._offer(envelope.get(f"{_META}clientInfo"))}
        elif method == "tools/list":
            result = self._listing()
        else:
            return None
        return result | {
            "resultType": "complete",
            "cacheScope": "private",
            "ttlMs": 0,
            "_meta": {f"{_META}serverInfo": _SERVER},
        }

    def _offer(self, client: object) -> Message:
        instructions = self._greet(str(client.get("name", "")) if isinstance(client, dict) else "")
        return {"capabilities": _CAPABILITIES, **({"instructions": instructions} if instructions else {})}

    def _listing(self) -> Message:
        self.has_listed = True
        return {"tools": [tool.listed for tool in self._tools]}


def _envelope(params: object) -> Message | None:
    """What a request of the newer generation says of its sender."""
    match params:
        case {"_meta": dict(meta)} if f"{_META}protocolVersion" in meta:
            return meta
    return None
