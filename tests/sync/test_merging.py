import shutil

import pytest


def test_changes_to_different_memories_merge_with_the_persons_text(desk, laptop, settle, write):
    for name in "abc":
        desk.save(f"Text {name}", name=name)
    settle()
    write(desk.user / "MEMORY.md", "# Mine\n\nFrom the desk\n\n" + desk.listing())
    write(laptop.user / "MEMORY.md", laptop.listing() + "From the laptop\n")
    desk.save("New a", name="a")
    desk.save("Text d", name="d")
    laptop.delete("b")
    laptop.move("c", "moved/c")
    assert not any(report.conflicts or report.notes for report in settle())
    assert desk.texts() == laptop.texts() == {"a": "New a", "d": "Text d", "moved/c": "Text c"}
    assert desk.listing() == laptop.listing()
    assert sorted(filter(None, desk.listing().splitlines())) == [
        "# Mine",
        "- [New a](a.md) — New a",
        "- [Text c](moved/c.md) — Text c",
        "- [Text d](d.md) — Text d",
        "From the desk",
        "From the laptop",
    ]


def test_a_sync_with_nothing_new_makes_no_commit_or_step(desk, laptop, settle, git, remote):
    desk.save("One")
    laptop.save("Two")
    settle()
    before = git("rev-parse", "main", cwd=remote), desk.history(), laptop.history()
    assert all("nothing received or sent" in report.message for report in settle())
    assert (git("rev-parse", "main", cwd=remote), desk.history(), laptop.history()) == before


def test_one_undo_takes_back_what_arrived(desk, laptop, settle):
    desk.save("Old", name="a")
    desk.save("Doomed", name="b")
    settle()
    before = laptop.texts(), laptop.listing()
    desk.save("New", name="a")
    desk.delete("b")
    desk.save("Tidy", scope="profile:acme")
    settle()
    assert laptop.undo().action == "sync"
    assert (laptop.texts(), laptop.listing()) == before
    assert laptop.texts(scope="profile:acme") == {}


@pytest.mark.parametrize("choice", ["accept", "reject"])
@pytest.mark.parametrize(("there", "here"), [("Desk", "Laptop"), (None, "Laptop"), ("Desk", None)])
def test_a_conflict_keeps_both_sides_until_the_person_chooses(desk, laptop, settle, there, here, choice):
    desk.save("Old", name="a")
    settle()
    for machine, text in ((desk, there), (laptop, here)):
        machine.save(text, name="a") if text else machine.delete("a")
    laptop.save("Other", name="b")
    for _ in range(2):
        assert [memory.name for memory in settle()[1].conflicts] == ["a"]
        assert (desk.texts().get("a"), laptop.texts().get("a"), desk.texts()["b"]) == (there, here, "Other")
        assert "Laptop" not in desk.listing()
        assert "Desk" not in laptop.listing()
    (proposal,) = laptop.inbox.list()
    assert all(text in proposal.diff for text in (there, here) if text)
    getattr(laptop.inbox, choice)(proposal.id)
    assert not any(report.conflicts for report in settle())
    winner = there if choice == "accept" else here
    assert desk.texts().get("a") == laptop.texts().get("a") == winner
    assert desk.listing() == laptop.listing()
    assert ("(a.md)" in desk.listing()) == bool(winner)


def test_a_waiting_conflict_follows_both_sides(desk, laptop, settle):
    desk.save("Desk", name="a")
    laptop.save("Laptop", name="a")
    settle()
    desk.save("Desk again", name="a")
    laptop.save("Laptop again", name="a")
    settle()
    assert [(proposal.text, proposal.conflict) for proposal in laptop.inbox.list()] == [("Desk again", False)]
    laptop.save("Desk again", name="a")
    settle()
    assert laptop.inbox.list() == []


def test_both_versions_can_be_kept(desk, laptop, settle):
    desk.save("Desk", name="a")
    laptop.save("Laptop", name="a")
    settle()
    laptop.inbox.accept(laptop.inbox.list()[0].id, name="a-desk")
    settle()
    assert desk.texts() == laptop.texts() == {"a": "Laptop", "a-desk": "Desk"}


def test_one_fact_saved_twice_is_one_and_two_with_one_made_name_are_two(desk, laptop, settle, write):
    for machine, ending in ((desk, "a push"), (laptop, "a release")):
        write(machine.user / "same.md", f"---\nname: Same\ncreated: 2020-01-0{len(ending)}\n---\nThe same\n")
        machine.save(f"Always run the whole test suite before {ending}")
    assert not any(report.conflicts for report in settle())
    assert desk.texts() == laptop.texts()
    assert len(set(desk.texts().values())) == 3
    assert desk.listing() == laptop.listing()
    assert all(desk.listing().count(f"({m.name}.md) — {m.body}") == 1 for m in desk.list(category="facts"))


def test_files_travel_byte_for_byte(desk, laptop, settle, write, home):
    (home / ".gitconfig").write_text("[core]\nautocrlf = true\nquotepath = true\nignorecase = true\n")
    contents = {
        'a "b" 語/C#.md': b"\xef\xbb\xbf---\r\nname: [broken\r\n---\r\nText",
        "wide.md": "Wide".encode("utf-16"),
        "old.md": b"caf\xe9",
        "empty.md": b"",
        "sub/MEMORY.md": b"Notes\r\n",
    }
    for file, data in contents.items():
        write(desk.user / file, data)
    settle()
    assert {file: (laptop.user / file).read_bytes() for file in contents} == contents


def test_only_private_lasting_scopes_travel(desk, laptop, settle, project, git, remote):
    desk.configure("jogs", False)
    for scope in ("user", "agent:a", "profile:p", "local", "agent:a@local", "project", "session"):
        desk.save("Text", name="x", scope=scope, project=project, session="s1")
    desk.trust(project=project)
    settle()
    (id,) = (folder.name for folder in (desk.folder / "projects").iterdir())
    scopes = ["memory", "agents/a", "profiles/p", f"projects/{id}/memory", f"projects/{id}/agents/a"]
    expected = [f"{scope}/{file}" for scope in scopes for file in ("x.md", "MEMORY.md")]
    assert set(git("ls-tree", "-r", "--name-only", "main", cwd=remote).split()) == {*expected, "memjog.json"}
    assert all((laptop.folder / path).exists() for path in expected)


def test_a_scope_pointed_elsewhere_is_synced_there_and_removes_nothing(desk, laptop, settle, tmp_path, write):
    desk.save("One", name="a")
    settle()
    laptop.configure("scopes.user", str(write(tmp_path / "fulcrum/b.md", "Two").parent))
    settle()
    assert desk.texts() == laptop.texts() == {"a": "One", "b": "Two"}
    assert {path.name for path in (tmp_path / "fulcrum").iterdir()} == {"a.md", "b.md", "MEMORY.md"}


@pytest.mark.parametrize("loss", ["folder", "contents", "remote", "repository", "ledger"])
def test_a_loss_on_one_side_is_not_taken_for_removal(desk, laptop, settle, remote, git, loss):
    desk.save("One", name="a")
    settle()
    if loss == "ledger":
        (laptop.folder / "sync/ledger.json").unlink()
    else:
        shutil.rmtree({"remote": remote, "repository": laptop.folder / "sync/repository.git"}.get(loss, laptop.user))
    if loss == "remote":
        git("init", "-q", "--bare", remote)
    if loss == "contents":
        laptop.user.mkdir()
    settle()
    assert desk.texts() == laptop.texts() == {"a": "One"}


def test_a_file_that_cannot_be_read_is_named_and_not_taken_for_removed(desk, laptop, settle, write):
    desk.save("One", name="a")
    settle()
    write(laptop.user / "a.md", "x" * (2 << 20))
    assert "a.md" in settle()[1].notes[0]
    assert desk.texts() == {"a": "One"}


def test_undo_follows_a_move_that_sync_brought(desk, laptop, settle):
    desk.save("First.", name="a")
    desk.edit("a", "Second.")
    edit = desk.history("a")[0].id
    settle()
    laptop.move("a", "b")
    settle()
    desk.undo(edit)
    assert desk.texts() == {"b": "First."}
