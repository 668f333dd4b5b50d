import os
import random
from pathlib import Path

import pytest
import yaml

from memjog import Memjog
from memjog.store.workspace import Caller
from memjog.upkeep import duplicates
from memjog.upkeep.findings import Finding, Fixes

TOKEN = "ghp_" + "aB3dE6gH9j" * 3 + "K2mN5p"


def snapshot(*folders):
    return {path: path.read_bytes() for folder in folders for path in folder.rglob("*.md")}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("head", "body", "problem", "level"),
    [
        ("expires: 2020-01-01", "Text", "expired", "warning"),
        ("expires: soon", "Text", "frontmatter", "warning"),
        ("type: fact", "Text", "frontmatter", "warning"),
        ("surface: {on: boot}", "Text", "frontmatter", "warning"),
        ("description: a: b", "Text", "frontmatter", "warning"),
        ("surfaces: [{on: read", "Text", "frontmatter", "error"),
        ("surfaces: [{on: open, match: x}]", "Text", "surface", "error"),
        ("surfaces: [{on: read, match: 'src/**', block: true}]", "Text", "surface", "error"),
        ("surfaces: [{on: read, match: 'scr/**'}]", "Text", "surface", "warning"),
        ("surfaces: [{on: write, match: 'scr/**'}]", "Text", "surface", "warning"),
        ("surfaces: [{on: command, match: 'cd web && make'}]", "Text", "surface", "warning"),
        ("surfaces: [{on: memory-read, match: nobody}]", "Text", "surface", "warning"),
        ("gate: {host: claud}", "Text", "gate", "error"),
        ("surfaces: [{on: command, match: 'cd web; make'}]", "Text", "surface", "warning"),
        ("superseded_by: a/note", "Text", "broken-link", "error"),
        ("superseded_by: nobody", "Text", "broken-link", "error"),
        ("type: user", "See [[nobody]]", "broken-link", "error"),
        ("type: user", "See [it](nobody.md)", "broken-link", "error"),
        ("type: user", f"Use {TOKEN}", "secret", "error"),
        (f"extra: {TOKEN}", "Text", "secret", "error"),
        pytest.param("type: user", "word " * 4_000, "oversized", "warning", id="long"),
        pytest.param("type: user", "word " * 300_000, "oversized", "error", id="huge"),
        ("type: user", "\0", "unreadable", "error"),
    ],
)
def test_each_problem_is_found_once_with_its_file_and_a_fix(shop, memjog, team, write, head, body, problem, level):
    path = write(team / "a/note.md", f"---\n{head}\n---\n{body}\n")
    (finding,) = memjog.upkeep.check()
    assert (finding.name, finding.problem, finding.level, finding.path) == ("a/note", problem, level, str(path))
    assert finding.fix and TOKEN not in str(finding)
    assert Finding.from_json(finding.to_json()) == finding


def test_a_sound_store_has_no_findings(shop, memjog, team, write, run):
    surfaces = {"read": "dist/**", "write": "src/new/*.py", "memory-read": "plain", "pre-command": "git push*"}
    memjog.save("Rules", name="rules", surfaces=[{"on": on, "match": match} for on, match in surfaces.items()])
    memjog.save("Rust", name="rust", scope="user", surfaces=[{"on": "read", "match": "*.rs"}])
    write(shop / "docs/a.md", "")
    write(team / "plain.md", "[[rules]] [[memjog-guide]] `[[code]]` [[ -f $x ]] [a](docs/a.md) [b](../../../far/b.md)")
    assert run("check").stdout == "No problems found.\n"


def test_fix_is_one_step_that_undo_takes_back(shop, memjog, user, team, write, run):
    memjog.save("Kept", name="kept", scope="user")
    memjog.save("Lost", name="lost", scope="user")
    (user / "lost.md").unlink()
    write(user / "MEMORY.md", "# Mine\r\nMy own words\r\n" + (user / "MEMORY.md").read_text())
    write(user / "feedback_new.md", "---\r\ndescription: a: b\r\n# why\r\n---\r\nSee [k](old/kept.md)\r\n")
    write(team / "leak.md", f"Use {TOKEN} with [[new]]")
    write(team / "broken.md", f"---\nsurfaces: [\n---\n{TOKEN} [[new]]")
    before = snapshot(user, team)
    left = run("check", "--fix", "--json", status=1).json
    assert {finding["name"] for finding in left} == {"broken"}
    assert (team / "broken.md").read_bytes() == before[team / "broken.md"]
    assert (team / "leak.md").read_text() == "Use [redacted] with [[feedback_new]]"
    assert (
        user / "feedback_new.md"
    ).read_bytes() == b'---\r\ndescription: "a: b"\r\n# why\r\n---\r\nSee [k](kept.md)\r\n'
    listing = (user / "MEMORY.md").read_text()
    assert "My own words" in listing and "(feedback_new.md)" in listing and "lost" not in listing
    assert memjog.upkeep.fix() == Fixes()
    assert memjog.undo().action == "fix"
    assert snapshot(user, team) == before | {team / "leak.md": b"Use [redacted] with [[new]]"}


def test_an_agent_s_fix_waits_and_it_is_told_what_it_could_not_check(memjog, user, team, write):
    write(user / "note.md", "---\ndescription: a: b\n---\nText")
    write(team / "theirs.md", "[[nobody]]")
    agent = Memjog(caller=Caller("agent", "claude"))
    assert {finding.problem for finding in agent.upkeep.check()} == {"frontmatter", "untrusted"}
    fixes = agent.upkeep.fix()
    assert (fixes.fixed, bool(fixes.proposal)) == ((), True)
    assert Fixes.from_json(fixes.to_json()) == fixes
    assert "a: b\n" in (user / "note.md").read_text()


def test_a_confined_caller_sees_only_its_scopes(memjog):
    memjog.save("[[nobody]]", name="mine", scope="user")
    memjog.save("See [[no-one]]", name="theirs")
    confined = Memjog(caller=Caller("application", scopes=["local"]))
    assert [finding.name for finding in confined.upkeep.check()] == ["theirs"]


def test_two_compatible_facts_both_live_and_a_reversal_supersedes_one(memjog, found):
    memjog.save("The API is deployed to Vercel from the main branch", name="deploy")
    assert memjog.save("The API keeps its sessions in Redis for a day", name="sessions").similar == ()
    reversal = memjog.save("The API is now deployed to Render from the main branch", name="deploy-2")
    assert reversal.similar == ("deploy",)
    assert "close to deploy" in reversal.message
    assert all(word in memjog.context().text for word in ("Vercel", "Redis", "Render"))
    assert [finding.name for finding in found("duplicate")] == ["deploy-2"]
    memjog.edit("deploy", superseded_by="deploy-2")
    assert [word in memjog.context().text for word in ("Vercel", "Redis", "Render")] == [False, True, True]
    assert [hit.name for hit in memjog.search("Vercel")] == ["deploy"]
    assert "superseded by deploy-2" in memjog.read("deploy").warnings[0]
    assert memjog.upkeep.check() == []


def test_an_expired_memory_is_read_with_a_warning(memjog):
    memjog.save("Code freeze", name="freeze", expires="2020-01-31")
    assert memjog.read("freeze").warnings == ("It expired on 2020-01-31, and is no longer delivered.",)


def test_reading_and_checking_do_not_make_a_memory_look_newer(memjog, hook):
    old = Path(memjog.save("Old fact", name="old").path)
    memjog.save("Newer thing", name="new")
    before = (old.read_bytes(), old.stat().st_mtime_ns, memjog.context().text)
    memjog.read("old")
    memjog.search("old")
    memjog.upkeep.check()
    hook("UserPromptSubmit", prompt="the old fact")
    assert (old.read_bytes(), old.stat().st_mtime_ns, memjog.context().text) == before


@pytest.mark.slow
@pytest.mark.parametrize("vocabulary", [150, 5_000])
def test_planted_duplicates_are_found_with_bounded_comparisons(user, write, found, monkeypatch, vocabulary):
    chance, words = random.Random(1), [f"w{n}x" for n in range(vocabulary)]
    texts = [chance.sample(words, 25) for _ in range(600)]
    for number, text in enumerate(texts):
        os.utime(write(user / f"n{number}.md", " ".join(text)), (number + 1, number + 1))
    for number in range(20):
        write(user / f"twin{number}.md", " ".join(w if chance.random() > 0.1 else "other" for w in texts[number]))
    compared, likeness = [], duplicates.likeness
    monkeypatch.setattr(duplicates, "likeness", lambda *pair: compared.append(1) or likeness(*pair))
    assert {finding.name for finding in found("duplicate")} == {f"twin{number}" for number in range(20)}
    assert len(compared) < 50 * len(texts)


def test_two_agents_may_know_the_same_thing(memjog, found):
    for agent in ("reviewer", "builder"):
        memjog.save("測試之前先執行格式化工具", name="format", agent=agent)
    assert found("duplicate") == []
    memjog.save("測試之前請先執行格式化工具", name="mine")
    assert len(found("duplicate")) == 1


def test_a_memory_that_no_run_was_given_is_noted(memjog, found):
    memjog.save("Briefed", name="briefed")
    memjog.save("Waiting", name="idle", ambient=False, surfaces=[{"on": "prompt", "match": "never said"}])
    for number in range(12):
        assert number > 8 or found("unused") == []
        memjog.deliver("boot", session=f"run{number}")
    assert [finding.name for finding in found("unused")] == ["idle"]


@pytest.mark.slow
def test_the_pre_commit_hook_fails_on_a_stale_team_memory(shop, team, write, git, run):
    hook, _ = yaml.safe_load((Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text())
    write(team / "note.md", "See src/auth.py")
    arguments = hook["entry"].split()[1:]
    run(*arguments)
    git("rm", "src/auth.py")
    assert "note.md" in run(*arguments, status=1, env={"GIT_INDEX_FILE": ".git/index"}).stdout


def test_a_line_about_one_of_the_project_s_files_is_no_drift(shop, user, write, found):
    write(shop / "CONTRIBUTING.md", "")
    write(user / "MEMORY.md", "- CONTRIBUTING.md: read it first\n- [Gone](gone.md) — text\n")
    assert [finding.name for finding in found("drift")] == ["gone"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_fixed_secret_is_in_no_file_of_memjog_s(memjog, user, home, write, encoding):
    write(user / "ci.md", f"CI uses the token {TOKEN} for releases.\n".encode(encoding))
    write(user / "copy.md", f"The token is {TOKEN}".encode(encoding))
    write(home / ".memjog/unsaved-edit.md", f"CI uses {TOKEN}")
    memjog.delete("copy")
    fixes = memjog.upkeep.fix()
    assert "Revoke it" in fixes.message and "undo" not in fixes.message
    assert memjog.undo().action == "forget"
    assert memjog.read("copy").body == "The token is [redacted]"
    traces = (TOKEN.encode(), TOKEN.encode("utf-16-le"))
    files = [path for path in (home / ".memjog").rglob("*") if path.is_file()]
    assert [path for path in files if any(trace in path.read_bytes() for trace in traces)] == []


def test_an_agent_s_fix_leaves_a_secret_to_the_person(user, write):
    write(user / "ci.md", f"CI uses the token {TOKEN} for releases.\n")
    agent = Memjog(caller=Caller("agent", "claude"))
    assert [(finding.problem, finding.fixable) for finding in agent.upkeep.check()] == [("secret", False)]
    assert agent.upkeep.fix() == Fixes()


@pytest.mark.slow
def test_an_agent_s_commit_fails_on_an_error_that_it_may_not_see(shop, team, write, git, run):
    write(team / "note.md", "See src/auth.py")
    run("check", "--scope", "project", env={"CLAUDECODE": "1"})
    git("rm", "src/auth.py")
    said = run("check", "--scope", "project", status=1, env={"CLAUDECODE": "1"}).stdout
    assert "found 1 error there" in said and "auth.py" not in said and "note" not in said


def test_memories_that_supersede_each_other_are_found(team, write, found):
    for name, successor in {"a": "b", "b": "a", "c": "d", "d": "e", "e": ""}.items():
        write(team / f"{name}.md", f"---\nsuperseded_by: {successor}\n---\nText")
    assert [finding.name for finding in found("broken-link")] == ["a", "b"]


def test_a_secret_in_a_line_of_the_listing_leaves_history_with_its_repair(memjog, home, user, write):
    secret = "ghp_" + "aB3dE5fG7hI9jK1lM3nO5pQ7rS9tU1vW3xY5"
    write(user / "deploy.md", f"Deploy with {secret}\n")
    write(user / "MEMORY.md", f"- [Deploy](deploy.md) - with {secret}\n")
    memjog.upkeep.fix()
    assert [path.name for path in home.rglob("*") if path.is_file() and secret.encode() in path.read_bytes()] == []
