"""`memjog mcp`: the handshake at once, and the SDK from the first call of a tool on."""

from __future__ import annotations

import gc
import json
import os
import sys
import threading
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from itertools import chain
from typing import TextIO

from memjog.fronts.mcp.calls import Tool
from memjog.fronts.mcp.handshake import Handshake
from memjog.fronts.mcp.local import LocalAgent
from memjog.index.resident import kept_warm


def serve(tools: Sequence[Tool], agent: LocalAgent) -> None:
    """Until the host closes stdin."""
    handshake, loading = Handshake(tools, partial(agent.greet, tools)), threading.Thread(target=_load_sdk, daemon=True)
    with _take_stdin() as lines:
        for line in lines:
            if (replies := handshake.answer(line)) is None:
                break
            for reply in replies:
                print(json.dumps(reply), flush=True)
            if handshake.has_listed and not loading.ident:
                loading.start()
        else:
            os._exit(0)  # nothing was written, and an orderly exit is not safe while a thread is in an import
        if loading.ident:
            loading.join()
        else:
            _load_sdk()
        from memjog.fronts.mcp.server import local_server, serve_lines

        with kept_warm():
            serve_lines(local_server(tools, agent), chain(handshake.replay(line), lines))


def _load_sdk() -> None:
    gc.disable()  # it makes many objects and no garbage
    import_module("memjog.fronts.mcp.server")
    gc.freeze()
    gc.enable()


def _take_stdin() -> TextIO:
    """The host's messages, out of the reach of any program that a tool starts."""
    private = os.dup(sys.stdin.fileno())
    with open(os.devnull) as nothing:
        os.dup2(nothing.fileno(), sys.stdin.fileno())
    return open(private, encoding="utf-8", errors="replace")
