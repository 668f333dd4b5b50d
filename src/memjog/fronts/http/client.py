"""The library's operations over HTTP. This module needs nothing of the server's."""

from __future__ import annotations

import builtins
import json
import os
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any, Self, Unpack
from urllib.parse import quote, urlencode

import httpx

from memjog.api import Fields
from memjog.api.access import Target
from memjog.api.scopes import ScopeSummary
from memjog.approvals.proposals import Proposal
from memjog.delivery.events import Delivery
from memjog.delivery.reports import Briefing
from memjog.errors import InvalidError, MemjogError
from memjog.fronts.http.contract import ERRORS, MAX_PAGE, PREFIX
from memjog.memory.record import Memory, Surface
from memjog.search.finder import Hit
from memjog.store.history import Step
from memjog.store.outcome import Outcome


class Client:
    """A connection to `memjog serve`, safe to share between threads. `memory` has the operations.

    The target given here is the default for every operation. `timeout` is in seconds.
    """

    def __init__(self, url: str, token: str, *, timeout: float = 90, **target: Unpack[Target]) -> None:
        self._connection = _Connection(url, token, timeout, target)
        self.memory = RemoteMemjog(self._connection)

    def close(self) -> None:
        self._connection.http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class _Connection:
    def __init__(self, url: str, token: str, timeout: float, target: Target) -> None:
        try:
            address = httpx.URL(url)
        except httpx.InvalidURL:
            address = httpx.URL()
        if address.scheme not in ("http", "https") or not address.host:
            raise InvalidError("A server's address looks like http://127.0.0.1:6365.")
        if not isinstance(token, str) or not (token := token.strip()).isascii() or not token.isprintable():
            raise InvalidError("That is not a token. `memjog token create` prints one.")
        self._base, self._target = f"{url.rstrip('/')}{PREFIX}", _target(target)
        self._server = address.netloc.decode()
        self.http = httpx.Client(
            headers={"Authorization": f"Bearer {token}".strip(), "Content-Type": "application/json"},
            timeout=timeout,
            trust_env=address.host not in ("localhost", "127.0.0.1", "::1"),  # a proxy has no business with those
        )

    def call(self, method: str, path: str, target: Target, body: object = None, **query: object) -> Any:
        given = {key: value for key, value in query.items() if value is not None} | self._target | _target(target)
        url = f"{self._base}{path}?{urlencode(given, errors='replace')}"
        try:
            reply = self.http.request(method, url, content=None if body is None else _encoded(body))
        except httpx.InvalidURL as error:
            raise InvalidError(f"The request cannot be sent: {error}.") from None
        except httpx.HTTPError as error:
            raise MemjogError(f"No answer from {self._server}: {error}. Check that `memjog serve` runs.") from error
        return self._result(reply)

    def pages(self, path: str, target: Target, limit: int | None, offset: int, **query: object) -> Iterator[Any]:
        """Up to `limit` items, from as many pages as that takes."""
        for key, count in (("limit", limit), ("offset", offset)):
            if count is not None and not 0 <= count < 1 << 31:
                raise InvalidError(f"`{key}` is a count from 0 up, not {count}.")
        size = MAX_PAGE if limit is None else min(max(limit, 1), MAX_PAGE)

        def items(start: int | None) -> Iterator[Any]:
            while start is not None:
                page = self.call("GET", path, target, limit=size, offset=start, **query)
                yield from page["items"]
                start = page["next_offset"]

        return islice(items(offset), limit)

    def _result(self, reply: httpx.Response) -> Any:
        try:
            data = reply.json()
            if reply.is_success:
                return data
            error = ERRORS.get(data["error"], ERRORS["failed"])[1](data["message"])
        except (ValueError, KeyError, TypeError):
            error = MemjogError(f"{self._server} answered {reply.status_code}, and not as memjog does. Check the URL.")
        raise error


class RemoteMemjog:
    """Each method takes, returns and raises what `Memjog`'s does, within what the token allows."""

    def __init__(self, connection: _Connection) -> None:
        self._call, self._pages = connection.call, connection.pages
        self.inbox = RemoteInbox(connection)

    def list(
        self,
        *,
        scope: str | None = None,
        category: str | None = None,
        type: str | None = None,
        kind: str | None = None,
        limit: int | None = None,
        offset: int = 0,
        **target: Unpack[Target],
    ) -> builtins.list[Memory]:
        found = self._pages("/memories", target, limit, offset, scope=scope, category=category, type=type, kind=kind)
        return [Memory.from_json(item) for item in found]

    def read(self, name: str, *, scope: str | None = None, **target: Unpack[Target]) -> Memory:
        return Memory.from_json(self._call("GET", _path(name), target, scope=scope))

    def search(
        self,
        query: str,
        *,
        limit: int = 10,
        scope: str | None = None,
        category: str | None = None,
        type: str | None = None,
        kind: str | None = None,
        grep: bool = False,
        explain: bool = False,
        **target: Unpack[Target],
    ) -> builtins.list[Hit]:
        filters = {"scope": scope, "category": category, "type": type, "kind": kind}
        body = {"query": query, "limit": limit, "grep": grep, "explain": explain, **filters}
        return [Hit.from_json(item) for item in self._call("POST", "/search", target, body)]

    def save(
        self,
        content: str,
        *,
        category: str | None = None,
        name: str | None = None,
        scope: str | None = None,
        **fields: Unpack[Fields],
    ) -> Outcome:
        body, target = _split(fields, content=content or "", category=category, name=name, scope=scope)
        return Outcome.from_json(self._call("POST", "/memories", target, body))

    def edit(
        self, name: str, content: str | None = None, *, scope: str | None = None, **fields: Unpack[Fields]
    ) -> Outcome:
        body, target = _split(fields, content=content, scope=scope)
        return Outcome.from_json(self._call("PATCH", _path(name), target, body))

    def move(
        self,
        name: str,
        to: str | None = None,
        *,
        to_scope: str | None = None,
        scope: str | None = None,
        revision: str | None = None,
        **target: Unpack[Target],
    ) -> Outcome:
        body = {"name": name, "to": to, "to_scope": to_scope, "scope": scope, "revision": revision}
        return Outcome.from_json(self._call("POST", "/move", target, body))

    def delete(
        self, name: str, *, scope: str | None = None, revision: str | None = None, **target: Unpack[Target]
    ) -> Outcome:
        return Outcome.from_json(self._call("DELETE", _path(name), target, scope=scope, revision=revision))

    def clear(
        self, category: str | None = None, *, scope: str | None = None, dry_run: bool = False, **target: Unpack[Target]
    ) -> builtins.list[Outcome]:
        body = {"category": category, "scope": scope, "dry_run": dry_run}
        return [Outcome.from_json(item) for item in self._call("POST", "/clear", target, body)]

    def history(
        self, name: str | None = None, *, scope: str | None = None, limit: int = 20, **target: Unpack[Target]
    ) -> builtins.list[Step]:
        return [Step.from_json(item) for item in self._pages("/history", target, limit, 0, name=name, scope=scope)]

    def undo(self, step: int | None = None, *, force: bool = False, **target: Unpack[Target]) -> Step:
        return Step.from_json(self._call("POST", "/undo", target, {"step": step, "force": force}))

    def context(
        self, *, host: str | None = None, subagent: bool = False, instructions: bool = False, **target: Unpack[Target]
    ) -> Briefing:
        reply = self._call("GET", "/context", target, host=host, subagent=subagent, instructions=instructions)
        return Briefing.from_json(reply)

    def deliver(
        self, event: str, text: str = "", *, output: str = "", subagent: str = "", **target: Unpack[Target]
    ) -> Delivery:
        body = {"event": event, "text": text, "output": output, "subagent": subagent}
        reply = self._call("POST", "/events", target, body)
        return Delivery(reply["text"], hold=reply["hold"], notice=reply["notice"], ask=reply.get("ask", False))

    def scopes(self, **target: Unpack[Target]) -> builtins.list[ScopeSummary]:
        return [ScopeSummary.from_json(item) for item in self._call("GET", "/scopes", target)]


class RemoteInbox:
    """An application sees the proposals for its own scopes. Accepting and rejecting are the person's."""

    def __init__(self, connection: _Connection) -> None:
        self._pages = connection.pages

    def list(self, *, scope: str | None = None, **target: Unpack[Target]) -> builtins.list[Proposal]:
        return [Proposal.from_json(item) for item in self._pages("/proposals", target, None, 0, scope=scope)]


def _target(target: Target) -> dict[str, str]:
    if unknown := target.keys() - Target.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    given = {key: str(value) for key, value in target.items() if value is not None}
    if (project := given.get("project")) and not project.startswith("/"):
        given["project"] = os.path.abspath(os.path.expanduser(project))
    return given


def _split(fields: Fields, **body: object) -> tuple[dict[str, object], Target]:
    of_memory = Fields.__annotations__.keys() - Target.__annotations__.keys()
    target: Any = {key: value for key, value in fields.items() if key not in of_memory}
    return body | {key: value for key, value in fields.items() if key in of_memory}, target


def _path(name: str) -> str:
    """Dots are escaped too, or `..` would be a step up the address."""
    return "/memories/" + quote(name, safe="", errors="replace").replace(".", "%2E")


def _encoded(body: object) -> bytes:
    """A lone surrogate goes as its JSON escape, for the server to refuse."""
    try:
        return json.dumps(body, ensure_ascii=False, default=_plain).encode("utf-8", "backslashreplace")
    except (TypeError, ValueError, RecursionError) as error:
        raise InvalidError(f"That cannot be sent as JSON: {error}.") from None


def _plain(value: object) -> object:
    if isinstance(value, Surface):
        return value.to_json()
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"it holds a {type(value).__name__}")
