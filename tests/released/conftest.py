import re
import subprocess
import sys
import sysconfig
from contextlib import contextmanager

import pytest

from memjog import Memjog
from tests.conftest import program
from tests.released import archive, record
from tests.store.conftest import database, postgres

__all__ = ["database", "postgres"]


@pytest.fixture
def stored_home(home, monkeypatch):
    """Unpack the home that a release made, and go to its project."""

    def unpack(release):
        if sys.platform == "win32":
            pytest.skip("the homes were made with POSIX paths")
        packed = (record.HERE / "homes" / f"{release}.txt").read_text("utf-8")
        archive.unpack(packed, home.parent, sysconfig.get_path("scripts"))
        monkeypatch.chdir(home.parent / "shop")
        return Memjog()

    return unpack


@contextmanager
def serving():
    """The address of a running `memjog serve`."""
    with subprocess.Popen([program("memjog"), "serve", "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http://\S+", server.stdout.readline())[0]
        finally:
            server.terminate()
