"""Windows lets nobody replace or remove a file that another program has open. Elsewhere that refusal is imitated."""

import os
import time
from pathlib import Path

import pytest

from memjog import ConflictError, MemjogError

ACTS = {
    "save": lambda memjog: memjog.save("Keys rotate daily", name="keys"),
    "forget": lambda memjog: memjog.delete("keys"),
    "move": lambda memjog: memjog.move("keys", "facts/keys"),
}


@pytest.fixture
def keys(memjog):
    return Path(memjog.save("Keys rotate hourly", name="keys").memory.path)


@pytest.fixture
def hold(monkeypatch):
    """Open a file as another program would, and return it. `meanwhile` is called with it at each of memjog's pauses."""

    def hold(path, meanwhile=lambda file: None):
        file = path.open("rb")

        def refusing(function):
            def call(*paths):
                if not file.closed and Path(paths[-1]) == path:
                    error = PermissionError(13, "Access is denied")
                    error.winerror = 5
                    raise error
                return function(*paths)

            return call

        if os.name != "nt":
            monkeypatch.setattr(os, "replace", refusing(os.replace))
            monkeypatch.setattr(os, "unlink", refusing(os.unlink))
        monkeypatch.setattr(time, "sleep", lambda seconds: meanwhile(file))
        return file

    return hold


@pytest.mark.parametrize("held", ["keys.md", "MEMORY.md"])
@pytest.mark.parametrize("act", ACTS)
def test_a_brief_hold_is_waited_out(memjog, keys, hold, held, act):
    file = hold(keys.with_name(held), lambda file: file.close())
    ACTS[act](memjog)
    assert file.closed and len(memjog.history()) == 2


@pytest.mark.parametrize("held", ["keys.md", "MEMORY.md"])
@pytest.mark.parametrize("act", ACTS)
def test_a_lasting_hold_is_named_and_changes_nothing(memjog, keys, hold, held, act):
    def contents():
        return {path: path.read_bytes() for path in keys.parent.rglob("*") if path.is_file()}

    before = contents()
    with (
        hold(keys.with_name(held)),
        pytest.raises(MemjogError, match=f"an editor or a virus scanner, has .*{held} open"),
    ):
        ACTS[act](memjog)
    assert [memory.body for memory in memjog.list()] == ["Keys rotate hourly"]
    assert contents() == before
    ACTS[act](memjog)
    assert len(memjog.history()) == 2


@pytest.mark.parametrize("act", ACTS)
def test_what_the_editor_saves_before_it_lets_go_is_kept(memjog, keys, hold, act):
    def save_and_close(file):
        file.close()
        keys.write_text("Keys never rotate")

    hold(keys, save_and_close)
    with pytest.raises(ConflictError, match="edited just now"):
        ACTS[act](memjog)
    assert [memory.body for memory in memjog.list()] == ["Keys never rotate"]
