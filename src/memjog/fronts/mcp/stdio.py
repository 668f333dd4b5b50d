"""`memjog mcp`: the handshake at once, and the SDK from the first call of a tool on."""

from __future__ import annotations

import gc
import os
import threading
from collections.abc import Iterator, Sequence
from functools import partial
from importlib import import_module
from itertools import chain

from memjog.fronts.mcp.calls import Tool
from memjog.fronts.mcp.handshake import REPLAYED_ID, Handshake
from memjog.fronts.mcp.local import LocalAgent
from memjog.fronts.mcp.wire import Message, Wire
from memjog.index.resident import kept_warm


def serve(tools: Sequence[Tool], agent: LocalAgent) -> None:
    """Until the host closes stdin."""
    wire, handshake = Wire.take_standard_streams(), Handshake(tools, partial(agent.greet, tools))
    lines = wire.lines()
    first_for_sdk = _answer_openings(handshake, lines, wire)
    if first_for_sdk is None:
        os._exit(0)  # nothing was written, and an orderly exit is not safe while a thread is in an import
    from memjog.fronts.mcp.server import local_server, serve_lines

    def send(message: Message) -> None:
        if message.get("id") != REPLAYED_ID:
            wire.send(message)

    with kept_warm():
        serve_lines(local_server(tools, agent), chain(handshake.replay(first_for_sdk), lines), send)


def _answer_openings(handshake: Handshake, lines: Iterator[str], wire: Wire) -> str | None:
    """Returns the first line that takes the SDK, once that is loaded; None if the host has gone before any."""
    loading = threading.Thread(target=_load_sdk, daemon=True)
    for line in lines:
        replies = handshake.answer(line)
        for reply in replies or ():
            wire.send(reply)
        if (replies is None or handshake.has_listed) and not loading.ident:
            loading.start()
        if replies is None:
            loading.join()
            return line
    return None


def _load_sdk() -> None:
    gc.disable()  # it makes many objects and no garbage
    import_module("memjog.fronts.mcp.server")
    gc.freeze()
    gc.enable()
