"""An import is planned first, lands as one step, and can be run again."""

import json

import pytest


def tree(folder):
    return {path: path.read_bytes() if path.is_file() else None for path in folder.rglob("*")}


def actions(plan):
    return {item.name or item.source: item.action for item in plan.items}


@pytest.fixture
def turbodev(project, write):
    return lambda *facts: write(project / ".turbodev/memory.md", "## facts\n" + "".join(f"- {f}\n" for f in facts))


def test_a_dry_run_shows_the_plan_and_writes_nothing(run, tmp_path, project, write, turbodev, secret):
    turbodev(f"Token {secret}")
    write(project / ".cursor/rules/go.mdc", "---\nglobs: *.go\n---\nRun gofmt.")
    before = tree(tmp_path)
    text = run("import").stdout
    for words in (
        "turbodev → local",
        "1 secret redacted",
        "rules/go  (project, on read *.go, on write *.go)",
        "Add --apply",
    ):
        assert words in text
    plan = run("import", "--json").json
    assert (plan["status"], plan["counts"]) == ("planned", {"create": 2})
    assert secret[4:].lower() not in (text + json.dumps(plan)).lower()
    assert tree(tmp_path) == before


@pytest.mark.slow
@pytest.mark.parametrize("way", [("import", "claude", "--scope", "project", "--apply"), ("link", "claude")])
def test_what_only_an_index_line_said_is_found_and_read_until_the_text_changes(
    run, write, claude_store, topic, secret, way
):
    write(claude_store / "a.md", topic("A", "About ports", "Use 8080."))
    write(claude_store / "MEMORY.md", f"- [A](a.md) — the quokka proxy wants {secret}\n")
    run(*way)
    assert [hit["name"] for hit in run("search", "quokka", "--json").json] == ["a"]
    assert "the quokka proxy wants [redacted]" in run("read", "a").stdout
    run("edit", "a", "Use 9090.")
    assert "quokka" not in run("read", "a").stdout


@pytest.mark.slow
def test_one_undo_takes_back_an_import_and_a_second_adds_nothing(run, home, write, turbodev):
    sources = [turbodev("One", "Two"), write(home / ".fx/memories.json", '["Three"]')]
    before = [source.read_bytes() for source in sources]
    run("import", "--user", "--apply")
    assert len(run("list", "--json").json) == 3
    assert run("import", "--user", "--apply", "--json").json["counts"] == {"unchanged": 3}
    run("undo")
    assert run("list", "--json").json == []
    assert [source.read_bytes() for source in sources] == before


@pytest.mark.parametrize("file", [".fx/memories.json", "copy/memories.json", "old/.fx/AGENTS.md"])
def test_what_follows_the_person_needs_an_opt_in(memjog, home, write, file):
    path = write(home / file, '["Likes tea"]' if file.endswith("json") else "- Likes tea")
    (item,) = memjog.sources.import_(path=path, apply=True).items
    assert (item.action, "--user" in item.reason, memjog.list()) == ("skipped", True, [])
    assert memjog.sources.import_(path=path, user=True).items[0].scope == "user"
    assert memjog.sources.import_(path=path, scope="local").items[0].scope == "local"


def test_the_projects_sources_come_first(memjog, home, write, turbodev):
    write(home / ".fulcrum/memory/a.md", "Mine")
    turbodev("Ours")
    assert [item.format for item in memjog.sources.import_().items] == ["turbodev", "fulcrum"]


def test_another_projects_files_are_not_committed_to_this_one(memjog, tmp_path, write):
    write(tmp_path / "other/.cursorrules", "Theirs")
    assert memjog.sources.import_(path=tmp_path / "other").items[0].scope == "local"


@pytest.mark.parametrize(
    ("format", "name", "content"),
    [
        *(("fx", "memories.json", text) for text in ("", "[", "{}", '["a", 1]', "[" * 99_999, b'["\xe6\x97\xa5\xff"]')),
        ("fx", "memories.json", json.dumps(["x" * 1_000] * 1_100)),
        ("turbodev", "memory.md", '["a"]'),
        ("turbodev", "memory.md", b"\x89PNG\0\0\x01"),
        ("slicc", "MEMORY.md", "### Big\n" + "x " * 600_000),
        ("fulcrum", "a.md", "x" * 1_100_000),
        ("crouter", "a.md", "---\nsurfaces: [{on: boot\n---\nText"),
        ("json", "a.json", '[{"name": "a", "body": 1}]'),
        ("fulcrum", "a.md", "---\nname: a\ntype: user\n\nNever closed"),
        ("cursor", "a.mdc", "---\nglobs: *.go\nRun gofmt."),
        ("claude", "a.md", "---\ngate: {agent: qa\n---\nText"),
        ("slicc", "MEMORY.md", '{"entries": [1,'),
        *((format, "a.md", bytes(range(1, 256)) * 4) for format in ("turbodev", "fulcrum", "crouter")),
    ],
    ids=lambda value: str(len(value)),
)
def test_a_malformed_source_fails_loudly(memjog, tmp_path, write, format, name, content):
    plan = memjog.sources.import_(format, write(tmp_path / name, content))
    assert [item.action for item in plan.items] == ["failed"]
    assert name in plan.failures[0]


def test_one_bad_file_fails_the_command_but_spoils_no_other(run, tmp_path, write):
    write(tmp_path / "store/good.md", "Good")
    write(tmp_path / "store/bad.md", b"\0\1\2\0\0")
    assert "bad.md" in run("import", "fulcrum", "--from", tmp_path / "store", "--apply", status=1).stderr
    assert [memory["name"] for memory in run("list", "--json").json] == ["good"]


def test_a_wrong_place_is_not_taken_for_an_empty_one(run, tmp_path, write):
    write(tmp_path / "windsurf/memory.pb", b"\0")
    assert "no file or folder" in run("import", "fx", "--from", "nowhere", status=1).stderr
    assert "holds no files" in run("import", "windsurf", "--from", tmp_path / "windsurf", status=1).stderr
    assert "--from" in run("import", "turbodev", status=1).stderr


def test_a_reworded_entry_updates_its_memory_wherever_it_moved(memjog, turbodev):
    turbodev("Node 22 is installed", "Deploys go to Vercel", "Lunch is at noon")
    memjog.sources.import_(apply=True)
    turbodev("A new first fact", "Deploys go to Vercel", "Node 24 is installed")
    assert actions(memjog.sources.import_(apply=True)) == {
        "facts/a-new-first-fact": "create",
        "facts/deploys-go-to-vercel": "unchanged",
        "facts/node-22-is-installed": "update",
        "facts/lunch-is-at-noon": "gone",
    }
    assert memjog.read("facts/node-22-is-installed").body == "Node 24 is installed"
    assert memjog.sources.import_().counts == {"unchanged": 3, "gone": 1}


def test_a_changed_file_updates_its_memory_unless_that_was_edited(memjog, claude_store, write, topic):
    for name in ("plain", "edited", "moved"):
        write(claude_store / f"{name}.md", topic(name, "Old", f"{name} one").replace("type:", "pinned: true\ntype:"))
    memjog.sources.import_(apply=True)
    memjog.save("Mine now", name="edited")
    memjog.move("moved", "facts/elsewhere")
    assert memjog.sources.import_().counts == {"unchanged": 3}
    for name in ("plain", "edited", "moved"):
        write(claude_store / f"{name}.md", topic(name, "New", f"{name} two"))
    plan = memjog.sources.import_(apply=True)
    assert actions(plan) == {"plain": "update", "edited": "conflict", "facts/elsewhere": "update"}
    plain = memjog.read("plain")
    assert (plain.body, plain.description, plain.pinned) == ("plain two", "New", False)
    assert memjog.read("edited").body == "Mine now"


def test_a_store_that_moved_is_still_the_same_source(memjog, tmp_path, write):
    write(tmp_path / "old/a.md", "One")
    memjog.sources.import_("fulcrum", tmp_path / "old", apply=True)
    write((tmp_path / "old").rename(tmp_path / "new") / "a.md", "Two")
    assert actions(memjog.sources.import_("fulcrum", tmp_path / "new")) == {"a": "update"}


def test_what_is_already_here_is_a_duplicate_or_a_conflict(memjog, claude_store, write, turbodev):
    memjog.save("Tabs,  not spaces", name="style")
    memjog.save("Written by hand", name="taken")
    write(claude_store / "taken.md", "Something else")
    turbodev("Tabs, not spaces", "Twice", "Twice")
    plan = memjog.sources.import_(apply=True)
    assert [(item.name, item.action) for item in plan.items] == [
        ("style", "duplicate"),
        ("facts/twice", "create"),
        ("facts/twice", "duplicate"),
        ("taken", "conflict"),
    ]
    assert memjog.read("taken").body == "Written by hand"


def test_like_names_all_survive_and_stay_put(memjog, project, write, turbodev):
    turbodev(*(f"One two three four five six seven {number}" for number in range(30)))
    write(project / ".cursor/rules/style.mdc", "Cursor's")
    write(project / ".windsurf/rules/style.md", "Windsurf's")
    write(project / ".serena/memories/what? <now>.md", "An odd name")
    assert memjog.sources.import_(apply=True).counts == {"create": 33}
    assert len(memjog.list()) == 33
    assert memjog.sources.import_().counts == {"unchanged": 33}


def test_a_secret_reaches_no_file_or_name(memjog, home, claude_store, write, turbodev, secret):
    key = (
        "-----BEGIN RSA PRIVATE"
        + " KEY-----\nProc-Type: 4,ENCRYPTED\n\nMIIEowIBAAKCAQEAx7\n-----END RSA PRIVATE KEY-----"
    )
    write(claude_store / f"{secret}.md", f"---\nnote: {secret}\n---\nText")
    write(claude_store / "a.md", "Text of a")
    write(claude_store / "MEMORY.md", f"- [{secret}](a.md) — {secret}\n\n{key}\n")
    turbodev(f"{secret} is the token")
    assert memjog.sources.import_(apply=True).counts == {"create": 4}
    written = "".join(f"{path} {data}" for path, data in tree(home / ".memjog").items()).lower()
    assert secret[4:].lower() not in written
    assert "miieowibaakcaqeax7" not in written
    assert memjog.sources.import_().counts == {"unchanged": 4}


@pytest.mark.parametrize(
    "link", [".cursorrules", ".cursor/rules/a.mdc", ".serena/memories", ".turbodev", ".claude/agent-memory/qa"]
)
def test_a_repositorys_links_lead_nowhere_outside_it(memjog, home, project, write, link):
    private = write(home / "private/memory.md", "- Private words")
    (project / link).parent.mkdir(parents=True, exist_ok=True)
    (project / link).symlink_to(private if link.endswith(("rules", "mdc")) else private.parent)
    for path in (None, project / link):
        assert "leads outside" in memjog.sources.import_(path=path, apply=True).failures[0]
    assert not any(scope.count for scope in memjog.scopes() if scope.name != "builtin")


def test_a_file_with_two_names_comes_once(memjog, project, write):
    (project / "AGENTS.md").symlink_to(write(project / "CLAUDE.md", "- One rule"))
    assert memjog.sources.import_("instructions").counts == {"create": 1, "duplicate": 1}


def test_an_agents_import_waits_for_approval(run, home, write):
    write(home / ".fx/memories.json", '["Likes tea", "Likes cake"]')
    plan = run("import", "fx", "--user", "--apply", "--json", env={"CLAUDECODE": "1"}).json
    assert (plan["status"], run("list", "--json").json) == ("proposed", [])
    assert run("review", "--json").json


@pytest.mark.parametrize(("format", "file"), [("fx", "~/.fx/memories.json"), ("turbodev", ".turbodev/memory.md")])
def test_a_folder_in_place_of_the_file_is_not_taken_for_an_empty_store(memjog, home, project, format, file):
    (project / file.replace("~", str(home))).mkdir(parents=True)
    assert actions(memjog.sources.import_(format)) == {file: "failed"}


@pytest.mark.slow
def test_what_was_forgotten_stays_away_but_not_what_was_cleared_or_undone(run, memjog, turbodev):
    turbodev("Uses `tabs`.", "Likes tea")
    memjog.sources.import_(apply=True)
    memjog.delete("facts/uses-tabs")
    for apply in (False, True):
        plan = memjog.sources.import_(apply=apply)
        assert actions(plan) == {"facts/uses-tabs": "skipped", "facts/likes-tea": "unchanged"}
    run(*plan.items[0].reason.split("`")[1].split()[1:])
    assert memjog.read("uses-tabs").body == "Uses `tabs`."
    for take_back in (("clear", "--yes"), ("undo",)):
        run(*take_back)
        assert memjog.sources.import_(apply=True).counts == {"create": 2}


def test_a_large_import_lands_in_parts_that_are_one_step(memjog, project, write, monkeypatch):
    monkeypatch.setattr("memjog.store.writer.MOST_HELD", 4)
    monkeypatch.setattr("memjog.sources.plan._MOST_UNPACKED", 4)
    monkeypatch.setattr("memjog.sources.plan._BLOCK", 3)
    write(project / ".turbodev/memory.md", "".join(f"- Fact {number}\n" for number in range(12)))
    planned, applied = memjog.sources.import_(), memjog.sources.import_(apply=True)
    assert list(planned.items) == list(applied.items)
    assert [item.name for item in applied.items[-2:]] == ["facts/fact-10", "facts/fact-11"]
    assert ([len(step.changes) for step in memjog.history()], len(memjog.list())) == ([12], 12)
    memjog.undo()
    assert memjog.list() == []


def test_a_stored_copy_whose_title_is_its_first_line_cut_short_is_unchanged(memjog, project, write, monkeypatch):
    write(
        project / ".turbodev/memory.md",
        "## facts\n- Orders are in PostgreSQL. They were moved there when the old one grew slow.\n",
    )
    with monkeypatch.context() as stored:
        stored.setattr("memjog.memory.parsing.title_from", lambda text: text[:56] + "…")
        memjog.sources.import_(apply=True)
    assert memjog.list()[0].title == "Orders are in PostgreSQL. They were moved there when the…"
    assert memjog.sources.import_().counts == {"unchanged": 1}
