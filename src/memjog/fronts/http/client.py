"""The clients of `memjog serve`."""

from __future__ import annotations

from typing import Any, Self, Unpack

import httpx

from memjog.api.access import Target
from memjog.fronts.http.connection import Connection, as_query, http_options
from memjog.fronts.http.remote import AsyncRemoteMemjog, RemoteMemjog


class Client:
    """A connection to `memjog serve`, safe to share between threads. `memory` has the operations.

    The target given here is the default for every operation. `timeout` is in seconds.
    """

    def __init__(self, url: str, token: str, *, timeout: float = 90, **target: Unpack[Target]) -> None:
        self._http = httpx.Client(**http_options(url, token, timeout))
        self.memory = RemoteMemjog(Connection(self._send, url, as_query(target)))

    async def _send(self, method: str, url: str, **request: Any) -> httpx.Response:
        return self._http.request(method, url, **request)

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class AsyncClient:
    """`Client` with operations to await, safe to share between the tasks of one event loop."""

    def __init__(self, url: str, token: str, *, timeout: float = 90, **target: Unpack[Target]) -> None:
        self._http = httpx.AsyncClient(**http_options(url, token, timeout))
        self.memory = AsyncRemoteMemjog(Connection(self._http.request, url, as_query(target)))

    async def close(self) -> None:
        await self._http.aclose()

    aclose = close  # the name by which `contextlib.aclosing` and users of httpx know it

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()
