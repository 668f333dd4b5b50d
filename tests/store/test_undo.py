"""Undo follows a memory to where it is now, keeps later edits, and says so when it changes nothing."""

import random
from pathlib import Path

import pytest

from memjog import ConflictError, DeniedError, Memjog
from memjog.memory.document import Document
from memjog.memory.merging import reverted

FACTS = "Keys rotate hourly.\nLogs are kept a week.\nBackups run at night."


def texts(memjog):
    return {(memory.scope, memory.name): memory.body for memory in memjog.list()}


@pytest.fixture
def keys(memjog):
    """Step 1 made it."""
    return Path(memjog.save(FACTS, name="keys").memory.path)


@pytest.fixture(params=["renamed", "to another scope", "twice", "by hand"])
def move(request, memjog, keys):
    """Move `keys`, and give its new scope and name."""

    def move():
        if request.param == "by hand":
            keys.rename(keys.with_name("ops.md"))
            return "local", "ops"
        if request.param == "twice":
            memjog.move(memjog.move("keys", "facts/first").name, "ops")
            return "local", "ops"
        moved = memjog.move("keys", "ops", to_scope="user" if request.param == "to another scope" else None)
        return moved.scope, moved.name

    return move


def test_undoing_a_save_removes_the_memory_from_where_it_has_moved(memjog, move):
    move()
    assert memjog.undo(1).undone
    assert texts(memjog) == {}


def test_undoing_an_edit_changes_the_memory_under_its_new_name(memjog, move):
    memjog.edit("keys", "Keys never rotate.")
    place = move()
    memjog.undo(2)
    assert texts(memjog) == {place: FACTS}


def test_undoing_a_move_keeps_later_edits_and_passes_later_moves(memjog, keys):
    memjog.move("keys", "ops")
    memjog.edit("ops", "Keys never rotate.")
    memjog.move("ops", "facts/ops")
    memjog.undo(2)
    assert texts(memjog) == {("local", "keys"): "Keys never rotate."}


def test_a_new_memory_under_the_old_name_is_left_alone(memjog, keys):
    memjog.move("keys", "ops")
    memjog.save("The spare is under the mat", name="keys")
    with pytest.raises(ConflictError):
        memjog.undo(2)
    memjog.undo(1)
    assert texts(memjog) == {("local", "keys"): "The spare is under the mat"}


def test_a_memory_that_came_back_and_moved_does_not_come_twice(memjog, keys):
    memjog.delete("keys")
    memjog.upkeep.restore("keys", "1")
    memjog.move("keys", "ops")
    assert "Nothing has changed" in memjog.undo(2).note
    assert texts(memjog) == {("local", "ops"): FACTS}


def test_a_memory_that_has_moved_into_another_project_is_not_called_undone(memjog, home, git):
    git("init", home / "other")
    memjog.save(FACTS, name="keys", scope="user")
    Memjog(project=home / "other").move("keys", to_scope="local")
    with pytest.raises(DeniedError, match="has since moved"):
        memjog.undo(1)


def test_the_command_does_not_say_undid_when_nothing_changes(keys, run):
    keys.unlink()
    assert run("undo").stdout == "Nothing has changed: what step 1 did to keys is no longer there.\n"
    assert "nothing to undo" in run("undo", status=1).stderr


def test_a_later_edit_of_other_lines_and_keys_is_kept(memjog, keys):
    memjog.edit("keys", FACTS.replace("hourly", "daily"))
    memjog.edit("keys", FACTS.replace("hourly", "daily").replace("week", "month"), pinned=True)
    memjog.undo(2)
    memory = memjog.read("keys")
    assert (memory.body, memory.pinned) == (FACTS.replace("week", "month"), True)
    assert memory.description == "Keys rotate hourly."
    assert "daily" not in keys.read_text() + keys.with_name("MEMORY.md").read_text()


def test_a_later_edit_of_the_same_line_needs_force(memjog, keys):
    memjog.edit("keys", FACTS.replace("week", "month"))
    memjog.edit("keys", FACTS.replace("week", "year"))
    with pytest.raises(ConflictError, match="memjog undo 2 --force"):
        memjog.undo(2)
    memjog.undo(2, force=True)
    assert memjog.read("keys").body == FACTS


@pytest.mark.parametrize("seed", range(50))
def test_changes_to_different_lines_can_be_taken_out_in_either_order(seed):
    chance = random.Random(seed)
    lines = [f"line {number}" for number in range(8)]
    first, second = chance.sample(range(0, 8, 2), 2)
    changes = {at: chance.choice([[], [f"new {at}"], [lines[at], f"after {at}"]]) for at in (first, second)}

    def version(*changed):
        parts = (changes[at] if at in changed else [line] for at, line in enumerate(lines))
        return "\n".join(line for part in parts for line in part).encode()

    result = reverted(version(first, second), version(), version(first))
    assert Document(result).body == version(second).decode()
