"""A client's requests and their replies, sent with or without blocking. This module needs nothing of the server's."""

from __future__ import annotations

import json
import os
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import urlencode

import httpx

from memjog.api.access import Target
from memjog.errors import InvalidError, MemjogError
from memjog.fronts.http.contract import ERRORS, MAX_PAGE, PREFIX, RELAYED_HEADER
from memjog.memory.record import Surface


def http_options(url: str, token: str, timeout: float) -> dict[str, Any]:
    """For either of httpx's clients."""
    try:
        address = httpx.URL(url)
    except httpx.InvalidURL:
        address = httpx.URL()
    if address.scheme not in ("http", "https") or not address.host:
        raise InvalidError("A server's address looks like http://127.0.0.1:6365.")
    if not isinstance(token, str) or not token.strip().isascii() or not token.strip().isprintable():
        raise InvalidError("That is not a token. `memjog token create` prints one.")
    return {
        "headers": {"Authorization": f"Bearer {token.strip()}".strip(), "Content-Type": "application/json"},
        "timeout": timeout,
        "trust_env": address.host not in ("localhost", "127.0.0.1", "::1"),  # a proxy has no business with those
    }


@dataclass(frozen=True)
class Connection:
    """`send` is an httpx client's `request`. `defaults` is the target of a call that names none, as a query."""

    send: Callable[..., Awaitable[httpx.Response]]
    url: str
    defaults: Mapping[str, str]
    headers: Mapping[str, str] = field(default_factory=dict)

    def for_model(self) -> Connection:
        return replace(self, headers={RELAYED_HEADER: "1"})

    async def call(self, method: str, path: str, target: Target, body: object = None, **query: object) -> Any:
        given = {key: value for key, value in query.items() if value is not None}
        given |= {**self.defaults, **as_query(target)}
        url = f"{self.url.rstrip('/')}{PREFIX}{path}?{urlencode(given, errors='replace')}"
        try:
            reply = await self.send(method, url, content=None if body is None else _encoded(body), headers=self.headers)
        except httpx.InvalidURL as error:
            raise InvalidError(f"The request cannot be sent: {error}.") from None
        except httpx.HTTPError as error:
            cause = str(error) or type(error).__name__
            raise MemjogError(f"No answer from {self._server}: {cause}. Check that `memjog serve` runs.") from error
        return self._result(reply)

    async def pages(self, path: str, target: Target, limit: int | None, offset: int, **query: object) -> list[Any]:
        """Up to `limit` items, from as many pages as that takes."""
        for key, count in (("limit", limit), ("offset", offset)):
            if count is not None and not 0 <= count < 1 << 31:
                raise InvalidError(f"`{key}` is a count from 0 up, not {count}.")
        size = MAX_PAGE if limit is None else min(limit, MAX_PAGE)
        items: list[Any] = []
        start: int | None = offset
        while start is not None and (limit is None or len(items) < limit):
            page = await self.call("GET", path, target, limit=size, offset=start, **query)
            items += page["items"]
            start = page["next_offset"]
        return items[:limit]

    @property
    def _server(self) -> str:
        return httpx.URL(self.url).netloc.decode()

    def _result(self, reply: httpx.Response) -> Any:
        try:
            data = reply.json()
            if reply.is_success:
                return data
            error = ERRORS.get(data["error"], ERRORS["failed"])[1](data["message"])
        except (ValueError, KeyError, TypeError):
            error = MemjogError(f"{self._server} answered {reply.status_code}, and not as memjog does. Check the URL.")
        raise error


def as_query(target: Target) -> dict[str, str]:
    if unknown := target.keys() - Target.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    given = {key: str(value) for key, value in target.items() if value is not None}
    project = given.get("project")
    if project and not project.startswith("/"):
        given["project"] = os.path.abspath(os.path.expanduser(project))
    return given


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
