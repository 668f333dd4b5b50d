"""What every request passes first, whichever route it is for: Host, Origin, token and size."""

from __future__ import annotations

import logging
from collections.abc import Callable, Collection
from urllib.parse import urlsplit

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from memjog.errors import MemjogError, UnavailableError
from memjog.fronts.http.contract import MAX_BODY_BYTES
from memjog.fronts.http.failures import unavailable
from memjog.fronts.http.grants import Grant, Keys
from memjog.fronts.http.replies import JsonReply, failure

LOOPBACK = ("localhost", "127.0.0.1", "::1")

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
    " base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class RequestGuard:
    """Leaves the caller's `Grant` in the request's state. `hosts` are the names that the server goes by."""

    def __init__(self, app: ASGIApp, keys: Keys, hosts: Collection[str], is_open: Callable[[str], bool]) -> None:
        self._app, self._keys, self._is_open = app, keys, is_open
        self._hosts = {*LOOPBACK, *(_host_name(host) or host.lower() for host in hosts)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        headers = Headers(scope=scope)
        if refusal := self._check_place(scope, headers) or await self._check_token(scope, headers):
            return await refusal(scope, receive, send_guarded)
        messages = await _read_body(receive)
        if messages is None:
            message = f"The request is past the limit of {MAX_BODY_BYTES >> 20} MiB, and a memory's limit is 1 MiB."
            return await failure("too_large", message)(scope, receive, send_guarded)
        return await self._app(scope, replaying(messages, receive), send_guarded)

    def _check_place(self, scope: Scope, headers: Headers) -> JsonReply | None:
        """A page of another site has another Origin, or, if it has pointed its own name here, another Host."""
        host, own_address = headers.get("host", "").lower(), (scope.get("server") or ("",))[0]
        name = _host_name(host)
        if not name or (name not in self._hosts and name != own_address):
            return failure("denied", "This server does not go by that Host. `memjog serve --allow-host` adds a name.")
        if any(origin.lower() not in (f"http://{host}", f"https://{host}") for origin in headers.getlist("origin")):
            return failure("denied", "This server does not answer the pages of another Origin.")
        return None

    async def _check_token(self, scope: Scope, headers: Headers) -> JsonReply | None:
        if self._is_open(scope["path"]):
            return None
        scheme, _, secret = headers.get("authorization", "").partition(" ")
        try:
            grant = await self._grant(secret.strip()) if scheme.lower() == "bearer" else None
        except UnavailableError as error:
            return unavailable(error)
        except (MemjogError, OSError) as error:
            logging.getLogger("memjog").error("%s", error)
            return failure("failed", "The server cannot read its tokens. `memjog token list` says why.")
        if not grant:
            return failure(
                "unauthenticated",
                "The token is missing, wrong or revoked. Send `Authorization: Bearer TOKEN`,"
                " with one from `memjog token create`.",
            )
        scope["state"] = {**scope.get("state", {}), "grant": grant}
        return None

    async def _grant(self, secret: str) -> Grant | None:
        """A file is read sooner than a thread is woken, but a database may keep the whole server waiting."""
        keys = self._keys
        return keys.grant(secret) if keys.storage.is_local else await run_in_threadpool(keys.grant, secret)


def _host_name(host: str) -> str:
    """Without its port, which a tunnel may change. Empty if it is not a plain host and port."""
    try:
        parts = urlsplit(f"//{host}")
        _ = parts.port
    except ValueError:
        return ""
    return (parts.hostname or "") if parts.netloc == host and "@" not in host else ""


def replaying(messages: list[Message], receive: Receive) -> Receive:
    """For an application that must read a body which has been read already."""

    async def receive_again() -> Message:
        return messages.pop() if messages else await receive()

    return receive_again


async def _read_body(receive: Receive) -> list[Message] | None:
    """The body as one message, or None past the limit. It is counted as it comes: no length need be declared."""
    body = bytearray()
    while True:
        message = await receive()
        if message["type"] != "http.request":
            return [message]
        body += message.get("body", b"")
        if len(body) > MAX_BODY_BYTES:
            return None
        if not message.get("more_body"):
            return [{"type": "http.request", "body": bytes(body)}]
