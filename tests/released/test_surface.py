"""A program written against any release keeps working: nothing of its surface goes away, and additions pass."""

import sys
from pathlib import Path

import pytest

from tests.released import record

RELEASES = sorted(path.parent for path in record.HERE.glob("*/surface.txt"))


def breaks(released, current):
    gone = [f"gone: {fact}" for fact in released - current if " needs " not in fact]
    demanded = [(fact, fact.partition(" needs ")[0]) for fact in current - released if " needs " in fact]
    return sorted(gone + [f"newly required: {fact}" for fact, owner in demanded if owner in released])


@pytest.mark.skipif(sys.platform == "win32", reason="the tour runs a shell script")
def test_nothing_that_was_released_has_gone(tmp_path):
    current = set(record.surface(Path(sys.executable).parent, tmp_path / "tour").splitlines())
    assert RELEASES
    for release in RELEASES:
        broken = breaks(set((release / "surface.txt").read_text("utf-8").splitlines()), current)
        assert not broken, "\n".join([f"This breaks programs written against {release.name}:", *broken])


@pytest.mark.parametrize(
    ("added", "removed", "expected"),
    [
        ({"add --cue", "recall", "recall needs QUERY"}, set(), []),
        (set(), {"add needs TEXT"}, []),
        ({"add --label"}, {"add --name"}, ["gone: add --name"]),
        ({"add needs --name"}, set(), ["newly required: add needs --name"]),
    ],
)
def test_only_a_removal_or_a_new_demand_is_a_break(added, removed, expected):
    released = {"add", "add --name", "add needs TEXT"}
    assert breaks(released, released - removed | added) == expected
