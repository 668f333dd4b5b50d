"""The socket, and the HTTP server on it."""

from __future__ import annotations

import os
import socket

import uvicorn
from starlette.types import ASGIApp

from memjog.errors import MemjogError
from memjog.index.resident import kept_warm

_IDLE_SECONDS = 75  # longer than clients keep a connection, so that none is closed under a request
_STOPPING_SECONDS = 8  # Docker kills a container ten seconds after it asks it to stop


class Listener:
    """It takes connections from the start, and answers them once `serve` is called. Port 0 is any free one."""

    def __init__(self, host: str, port: int) -> None:
        try:
            self._socket = _listen(host, port)
        except (OSError, UnicodeError) as error:
            cause = getattr(error, "strerror", None) or error
            raise MemjogError(f"Cannot listen on {host}, port {port}: {cause}. Try another --host or --port.") from None
        address, port = self._socket.getsockname()[:2]
        self.is_loopback = address == "::1" or address.startswith("127.")
        address = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address)
        self.url = f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"
        self._server: uvicorn.Server | None = None

    def serve(self, app: ASGIApp) -> None:
        """Until Ctrl-C, SIGTERM or `stop`, and then until the requests that have begun are answered."""
        config = uvicorn.Config(
            app,
            log_config=None,
            log_level="warning",
            access_log=False,  # its lines hold addresses, and so memories' names
            server_header=False,
            proxy_headers=False,
            ws="none",
            lifespan="on",
            timeout_keep_alive=_IDLE_SECONDS,
            timeout_graceful_shutdown=_STOPPING_SECONDS,
        )
        self._server = uvicorn.Server(config)
        with self._socket, kept_warm():
            self._server.run([self._socket])

    def stop(self) -> None:
        if self._server:
            self._server.should_exit = True


def _listen(host: str, port: int) -> socket.socket:
    found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM, proto=socket.IPPROTO_TCP)
    family, kind, protocol, _, address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
    # Unlike `socket.create_server` this names the protocol, without which asyncio leaves Nagle's 40 ms delay on.
    listening = socket.socket(family, kind, protocol)
    try:
        if os.name == "posix":
            listening.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listening.bind(address)
        listening.listen()
    except OSError:
        listening.close()
        raise
    return listening
