import threading
from contextlib import ExitStack
from types import SimpleNamespace

import httpx
import pytest

from memjog import Client, Memjog
from memjog.fronts.http.app import build
from memjog.fronts.http.grants import Keys
from memjog.fronts.http.listener import Listener

BOTH = ["memory:read", "memory:write"]


@pytest.fixture
def server(memjog, project):
    """A real server on loopback, whose working folder is the project."""
    keys, listener = Keys(memjog.home, str(project)), Listener("127.0.0.1", 0)
    thread = threading.Thread(target=listener.serve, args=[build(keys, ["memory.test"])])
    thread.start()
    with httpx.Client(base_url=listener.url, trust_env=False, timeout=60) as http:
        assert http.get("/health").is_success
        yield SimpleNamespace(url=listener.url, keys=keys, http=http)
    listener.stop()
    thread.join()


@pytest.fixture
def token(memjog):
    """Make a token, by default one that reads and writes, and return its secret."""

    def token(*scopes, allow=BOTH, name=None, projects=()):
        name = name or f"app{len(memjog.tokens.list())}"
        return Memjog().tokens.create(name, scopes=scopes, allow=allow, projects=projects)

    return token


@pytest.fixture
def connect(server, token):
    """The memory as a new application sees it."""
    with ExitStack() as clients:
        yield lambda *scopes, **options: clients.enter_context(Client(server.url, token(*scopes, **options))).memory
