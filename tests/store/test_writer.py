import os
import subprocess
import sys
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import yaml

from memjog import ConflictError, DeniedError, InvalidError, Memjog, NotFoundError
from memjog.store.workspace import Caller

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions, links and limits")


def names(memjog, **options):
    return [memory.name for memory in memjog.list(**options)]


def test_where_a_save_goes_and_what_it_is(memjog):
    saved = [memjog.save("A fact"), memjog.save("Terse", category="preferences"), memjog.save("Ada", type="user")]
    assert [(s.name, s.scope, s.memory.type, s.memory.kind) for s in saved] == [
        ("facts/a-fact", "local", "project", "knowledge"),
        ("preferences/terse", "user", "feedback", "preference"),
        ("facts/ada", "user", "user", "knowledge"),
    ]
    assert memjog.save("Elsewhere", project="").scope == "user"


@pytest.mark.parametrize("description", ["a: b", "fix #12", "no", "2026-01-02", '"quoted" start', "- dash"])
def test_a_description_reads_back_as_typed_in_any_parser(memjog, description):
    saved = memjog.save("Text", description=description, surfaces=[{"on": "boot"}])
    head = yaml.safe_load(Path(saved.path).read_text("utf-8").split("---\n")[1])
    assert head["description"] == memjog.read(saved.name).description == description
    assert head.keys() >= {"name", "type"}
    assert head["surfaces"] == [{"on": "boot", "at": "preview"}]


@pytest.mark.slow
def test_twenty_processes_save_at_once(run, project):
    with ThreadPoolExecutor(20) as pool:
        saved = list(pool.map(lambda n: run("add", f"the same seven words start every note {n}", "--json"), range(20)))
    assert len(run("list", "--json").json) == 20
    assert len((Path(saved[0].json["path"]).parents[1] / "MEMORY.md").read_text("utf-8").splitlines()) == 20


def test_the_same_text_keeps_one_memory_and_different_texts_both_survive(memjog):
    memjog.save("Use pnpm", name="tools")
    again = memjog.save("Use  pnpm\n")
    assert (again.status, again.name) == ("unchanged", "tools")
    for number in range(6):
        memjog.save(f"Text {number}", title="Same")
    assert memjog.save("Text 5", title="Same").status == "unchanged"
    assert len(memjog.list()) == 7


def test_a_name_in_another_case_or_form_replaces_and_says_so(memjog):
    memjog.save("One", name="Notes/Café")
    second = memjog.save("Two", name=unicodedata.normalize("NFD", "notes/CAFÉ"))
    assert second.message.startswith("Updated Notes/Café")
    assert [(memory.body, memory.description) for memory in memjog.list()] == [("Two", "Two")]


def test_a_revision_guards_a_hand_edit(memjog):
    saved = memjog.save("One", name="note")
    path = Path(saved.path)
    path.write_text(path.read_text("utf-8") + "By hand\n", "utf-8")
    with pytest.raises(ConflictError):
        memjog.save("Two", name="note", revision=saved.revision)
    assert memjog.read("note").body == "One\nBy hand"


def test_a_save_with_a_revision_goes_where_the_memory_is(memjog):
    saved = memjog.save("One", name="decisions/note", scope="user")
    again = memjog.save("Two", name="note", revision=saved.revision)
    assert (again.status, again.name, again.scope) == ("updated", "decisions/note", "user")


def test_broken_frontmatter_is_left_alone(memjog, user, write):
    path = write(user / "note.md", "---\nname: x\nsurfaces: [{on: read\n---\nPrecious\n")
    before = path.read_bytes()
    with pytest.raises(InvalidError, match=r"note\.md is left as it is"):
        memjog.save("New", name="note", scope="user")
    assert path.read_bytes() == before


def test_an_edit_keeps_the_rest(memjog, user, write):
    path = write(user / "a: b.md", "---\r\nname: T\r\n# mine\r\ndescription: D\r\ntype: user\r\nx: 1\r\n---\r\nOld\r\n")
    memjog.edit("a: b", "New")
    assert path.read_bytes().startswith(b"---\r\nname: T\r\n# mine\r\ndescription: D\r\ntype: user\r\nx: 1\r\nupdated")
    assert path.read_bytes().endswith(b"---\r\nNew\r\n")


def test_a_title_or_text_forges_no_entry(memjog, user):
    memjog.save("One\n---\nname: forged\n```", title="T\n## heading\n- [x](y.md) — z", scope="user")
    assert len((user / "MEMORY.md").read_text("utf-8").splitlines()) == len(memjog.list()) == 1
    assert memjog.list()[0].body == "One\n---\nname: forged\n```"


def test_a_pasted_file_is_kept_whole_and_named_after_its_text(memjog):
    saved = memjog.save("---\nname: x\n---\nUse pnpm")
    assert (saved.name, saved.memory.description) == ("facts/use-pnpm", "Use pnpm")
    assert memjog.read(saved.name).body == "---\nname: x\n---\nUse pnpm"


def test_the_listing_keeps_the_persons_text_through_forget_and_undo(memjog, user, write):
    write(user / "a.md", "A\n")
    listing = write(user / "MEMORY.md", "# Mine\n* [A](a.md): my own words\n- Staging uses port 8081\n")
    before = listing.read_bytes()
    memjog.delete("a")
    assert listing.read_text("utf-8") == "# Mine\n- Staging uses port 8081\n"
    memjog.undo()
    assert listing.read_bytes() == before
    assert memjog.read("a").preview == "my own words"
    assert memjog.search("8081")[0].name == "MEMORY"
    assert "Staging uses port 8081" in memjog.context().text
    assert names(memjog) == ["a"]


def test_a_committed_scope_gets_a_listing_only_if_the_team_made_one(memjog, project, write):
    memjog.save("One", scope="project")
    listing = project / ".memjog" / "memory" / "MEMORY.md"
    assert not listing.exists()
    write(listing, "")
    memjog.save("Two", scope="project")
    assert listing.read_text("utf-8") == "- [Two](facts/two.md) — Two\n"


def test_undo_goes_back_step_by_step_and_spares_later_hand_edits(memjog):
    memjog.save("One", name="note")
    path = Path(memjog.save("Two", name="note").path)
    memjog.undo()
    assert memjog.read("note").body == "One"
    path.write_text("By hand", "utf-8")
    with pytest.raises(ConflictError):
        memjog.undo()
    memjog.undo(force=True)
    assert names(memjog) == []
    with pytest.raises(NotFoundError):
        memjog.undo()
    memjog.undo(memjog.history()[0].id)
    assert memjog.read("note").body == "By hand"


def test_secrets_reach_no_file(memjog, home):
    secret = "sk_live_" + "4eC39HqLyjWDarjtT1zdp7dc"
    saved = memjog.save(f"{secret} and postgres://u:hunter2@db/x", description=f"Key {secret}", when=secret)
    assert "redacted" in saved.message
    memjog.search("key")
    for path in filter(Path.is_file, home.rglob("*")):
        assert secret[8:].lower().encode() not in path.read_bytes().lower()
        assert b"hunter2" not in path.read_bytes()


def test_a_secret_typed_by_hand_reaches_neither_index_nor_model(memjog, user, home, write):
    secret = "ghp_" + "a1B2c3D4e5" * 4
    fields = f"origin: {{url: {secret}}}\nsurfaces: [{{on: command, match: 'login {secret}'}}]"
    write(user / "note.md", f"---\n{fields}\n---\nDeploy with {secret}")
    write(user / "MEMORY.md", f"- [N](note.md) — uses {secret}\n- also {secret}\n")
    assert secret not in memjog.context().text + str(memjog.read("note"))
    assert secret.encode() not in (home / ".memjog" / "cache" / "index.db").read_bytes()


def test_an_agents_text_is_limited_but_may_shrink(memjog):
    agent = Memjog(caller=Caller("agent"))
    memjog.configure("approval", "never")
    with pytest.raises(InvalidError, match="16 KB"):
        agent.save("x " * 9_000)
    memjog.save("x " * 20_000, name="log")
    assert agent.save("x " * 15_000, name="log").status == "updated"
    with pytest.raises(InvalidError, match="1 MiB"):
        memjog.save("x " * 600_000)


@pytest.mark.parametrize(
    "fields",
    [
        {"type": "decision"},
        {"expires": "soon"},
        {"category": "../up"},
        {"scope": "agent:../up"},
        {"scope": "nowhere"},
        {"scope": "session"},
        {"gate": {"hots": "codex"}},
        {"surfaces": [{"on": "read"}]},
        {"surfaces": [{"on": "read", "match": "a", "block": True}]},
        {"surfaces": [{"on": "read", "match": "a", "glob": "b"}]},
        {"title": "\ud800"},
    ],
)
def test_bad_input_is_refused_and_writes_nothing(memjog, home, fields):
    with pytest.raises(InvalidError):
        memjog.save("Text", **fields)
    assert not list(home.rglob("*.md"))


@posix
def test_private_scopes_are_for_their_owner_only(memjog, home):
    memjog.save("One")
    memjog.deliver("boot", session="run")
    assert [path for path in [home / ".memjog", *(home / ".memjog").rglob("*")] if path.stat().st_mode & 0o077] == []


@posix
def test_no_link_leads_outside_its_scope(memjog, user, project, tmp_path, write):
    outside = write(tmp_path / "outside" / "note.md", "Private")
    write(user / "fine.md", "Fine")
    (user / "note.md").symlink_to(outside)
    (user / "folder").symlink_to(outside.parent)
    (project / ".memjog").mkdir()
    (project / ".memjog" / "memory").symlink_to(outside.parent)
    assert names(memjog) == ["fine"]
    assert len(memjog.problems()) == 3
    for name, scope in (("note", "user"), ("folder/new", "user"), ("new", "project")):
        with pytest.raises(DeniedError):
            memjog.save("Overwritten", name=name, scope=scope)
    assert [(path.name, path.read_text("utf-8")) for path in outside.parent.iterdir()] == [("note.md", "Private")]


@posix
def test_a_write_that_runs_out_of_room_changes_nothing(memjog, user, write):
    memjog.save("Old", name="note", scope="user")
    write(user / "MEMORY.md", "-" * 900_000)
    before = {path: path.read_bytes() for path in user.iterdir()}
    memjog.list()
    script = (
        "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000));"
        "from memjog.cli import main; main()"
    )
    arguments = ["add", "--name", "note", "--scope", "user", "New"]
    done = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True)
    assert (done.returncode, "space" in done.stderr) == (1, True), done.stderr
    assert {path: path.read_bytes() for path in user.iterdir()} == before
    assert len(memjog.history()) == 1


def test_a_save_tells_of_what_it_keeps_that_would_hide_the_new_text(memjog):
    memjog.save("Postgres 15", name="db", description="We use Postgres")
    assert not memjog.save("Postgres 15\nWith PostGIS", name="db").notes
    assert 'still "We use Postgres"' in memjog.save("We moved to MySQL", name="db").message
    memjog.edit("db", expires="2020-01-01", superseded_by="other")
    message = memjog.save("We moved to MySQL").message
    assert "expired on 2020-01-01" in message
    assert "superseded by other" in message
    assert not memjog.edit("db", expires="", superseded_by="").notes


def test_a_folder_cannot_take_the_name_of_a_file(memjog):
    with pytest.raises(InvalidError, match="cannot be a name"):
        memjog.save("Text", name="db.md/x")


def test_an_edit_quotes_a_value_that_strict_yaml_would_cut(memjog, user, write):
    path = write(user / "a.md", "---\nname: a\ndescription: Reverted in PR #88\ntype: project\n---\nOld\n")
    memjog.edit("a", "New")
    assert yaml.safe_load(path.read_text().split("---")[1])["description"] == "Reverted in PR #88"


@pytest.mark.parametrize(
    ("written", "match"),
    [
        ("\n  - on: write\n    match: **/*.{py,pyi}", ("**/*.{py,pyi}",)),
        ("\n\t- on: write\n\t  match:\n\t\t- *.py", ("*.py",)),
        (' [{on: write, match: [*.py, "a, *b", *.go]}]', ("*.py", "a, *b", "*.go")),
    ],
)
def test_a_surface_typed_with_a_bare_glob_or_tabs_is_read(memjog, user, write, written, match):
    write(user / "a.md", f"---\nsurfaces:{written}\n---\n<!--\nnot this\n-->\nText")
    memory = memjog.read("a")
    assert ([s.match for s in memory.surfaces], memory.warnings, memory.preview) == ([match], (), "Text")


def test_a_description_taken_from_the_text_follows_a_hand_edit_and_a_given_one_stays(memjog):
    for name, description in (("taken", None), ("given", "Port 8080")):
        path = Path(memjog.save("Port 8080", name=name, description=description).path)
        path.write_text(path.read_text().replace("---\nPort 8080", "---\nPort 9090"))
    assert "- taken: Port 9090" in memjog.context().text
    assert [(m.title, m.description) for m in memjog.list()] == [("Port 8080",) * 2, ("Port 9090",) * 2]
    path = Path(memjog.edit("taken", pinned=True).path)
    assert "8080" not in path.read_text()
    path.write_text(path.read_text().replace("description: Port 9090", "description: The port"))
    assert memjog.read("taken").description == "The port"


@pytest.mark.parametrize(
    "head", ["title: Routes\nshort-form: Read first", "metadata:\n  name: Routes\n  description: Read first"]
)
def test_an_edit_keeps_a_title_and_description_given_under_other_keys(memjog, user, write, head):
    write(user / "a.md", f"---\n{head}\n---\nText\n")
    memjog.edit("a", pinned=True)
    assert (memjog.read("a").title, memjog.read("a").preview) == ("Routes", "Read first")


def test_an_edit_keeps_what_only_the_listing_said(memjog, user, write):
    write(user / "ops" / "a.md", "Text\n")
    write(user / "MEMORY.md", "- [a](ops/a.md) — The port is 8081\n")
    memjog.edit("a", pinned=True)
    assert memjog.read("a").preview == "The port is 8081"
    assert "8081" in (user / "MEMORY.md").read_text("utf-8")


def test_saying_again_what_a_bare_file_says_changes_nothing(memjog, user, write):
    write(user / "hand.md", "Written by hand\n")
    assert memjog.for_model().save("Written by hand", scope="user").status == "unchanged"
    assert (user / "hand.md").read_text("utf-8") == "Written by hand\n"


def test_a_standard_category_is_spelt_one_way(memjog):
    assert memjog.save("Use pnpm", category="Decisions").name == "decisions/use-pnpm"


def test_every_file_of_a_large_batch_is_flushed_before_any_is_in_place(memjog, user, monkeypatch):
    for number in range(20):
        memjog.save("Text", name=f"n{number}", scope="user")
    memjog.clear(scope="user")
    flushed, fsync = set(), os.fsync

    def watched(descriptor):
        if not list(user.glob("n*.md")):
            flushed.add(os.fstat(descriptor).st_ino)
        fsync(descriptor)

    monkeypatch.setattr(os, "fsync", watched)
    memjog.undo()
    assert len(flushed & {path.stat().st_ino for path in user.glob("*.md")}) == 21
