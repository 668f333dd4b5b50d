from pathlib import Path

import pytest

from memjog import Memjog


class Machine(Memjog):
    """A home of its own, outside any project unless a call names one."""

    def __init__(self, folder, remote):
        super().__init__(folder, project="")
        self.folder, self.user, self._remote = Path(folder), Path(folder) / "memory", remote

    def synced(self, **target):
        return self.sync.run(self._remote, **target)

    def texts(self, **target):
        return {memory.name: memory.body for memory in self.list(**target)}

    def listing(self):
        return (self.user / "MEMORY.md").read_text(encoding="utf-8")


@pytest.fixture
def machines(git):
    """Make an empty bare remote and two machines for it, in a folder."""

    def machines(folder):
        git("init", "-q", "--bare", folder / "remote.git")
        return [Machine(folder / name, folder / "remote.git") for name in ("desk", "laptop")]

    return machines


@pytest.fixture
def pair(machines, tmp_path):
    return machines(tmp_path.resolve())


@pytest.fixture
def desk(pair):
    return pair[0]


@pytest.fixture
def laptop(pair):
    return pair[1]


@pytest.fixture
def remote(pair, tmp_path):
    return tmp_path.resolve() / "remote.git"


@pytest.fixture
def settle(desk, laptop):
    """Sync until each machine has all that the other has."""
    return lambda: [machine.synced() for machine in (desk, laptop, desk)]


@pytest.fixture
def script(write):
    def script(path, text):
        write(path, f"#!/bin/sh\n{text}\n").chmod(0o700)
        return path

    return script
