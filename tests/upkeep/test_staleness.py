import os
import shutil
import time

import pytest

from memjog import Memjog
from memjog.citations.staleness import Staleness

REMOVALS = {
    "`src/auth.py`": lambda root: (root / "src/auth.py").unlink(),
    "`web/src`": lambda root: shutil.rmtree(root / "web"),
    "`check_token`": lambda root: (root / "src/auth.py").write_text("# was check_token\ndef check_token_v2(): ...\n"),
    "ShoppingCart": lambda root: (root / "src/cart.py").rename(root / "CHANGELOG.md"),
    "`npm run lint`": lambda root: (root / "package.json").write_text('{"scripts": {"build": "tsc"}, "lint": {}}'),
    "`make migration`": lambda root: (root / "Makefile").write_text("migrate:\n\techo\n"),
}


@pytest.mark.slow
@pytest.mark.parametrize("cited", REMOVALS)
@pytest.mark.parametrize("how", ["saved", "by hand", "by hand, committed"])
def test_what_goes_is_warned_of_until_it_is_back(shop, memjog, team, write, commit, git, found, cited, how):
    if how == "saved":
        memjog.save(f"Mind {cited} here.", name="note")
    else:
        write(team / "note.md", f"Mind {cited} here.")
        memjog.trust()
    start = commit() if how.endswith("committed") else git("rev-parse", "HEAD")
    REMOVALS[cited](shop)
    if how.endswith("committed"):
        commit()
    assert "here. [May be stale: " in memjog.context().text
    assert cited.strip("`").split()[-1] in memjog.read("note").warnings[0]
    assert [(finding.name, finding.level) for finding in found("stale")] == [("note", "error")]
    git("reset", "--hard", start)
    assert "stale" not in memjog.context().text
    assert found("stale") == []


@pytest.mark.slow
def test_the_commands_and_the_hook_tell_of_a_rename(shop, run, hook, git, commit):
    run("add", "--name", "auth", "--on", "prompt:login", "--at", "content", "Login is in `src/auth.py`.\n\nMore.")
    assert run("check", "--json").json == []
    git("mv", "src/auth.py", "src/login.py")
    first = commit()
    git("mv", "src/login.py", "src/session.py")
    commit()
    (finding,) = run("check", "--json", status=1).json
    assert (finding["name"], finding["problem"]) == ("auth", "stale")
    assert f"moved to `src/session.py` in commit {first}" in finding["detail"]
    warning = "May be stale: `src/auth.py` no longer exists."
    assert warning in hook("SessionStart", source="startup").text
    assert warning in hook("UserPromptSubmit", prompt="fix login").text
    assert warning in run("read", "auth").stderr
    assert run("read", "auth", "--json").json["warnings"] == [warning]


def test_a_plain_mv_and_a_moved_folder_are_followed_and_fixed(shop, memjog, git, found):
    memjog.save("See src/auth.py, src/auth.py.bak, `web/src` and https://example.com/src/auth.py", name="note")
    (shop / "src/auth.py").rename(shop / "src/login.py")
    git("mv", "web", "site")
    assert len(memjog.upkeep.fix().fixed) == 2
    assert (
        memjog.read("note").body == "See src/login.py, src/auth.py.bak, `site/src` and https://example.com/src/auth.py"
    )
    assert found("stale") == []


@pytest.mark.parametrize("cited", ["`src/new.py`", "`brand_new`"])
def test_what_only_another_branch_has_is_no_error(shop, memjog, git, commit, write, found, cited):
    git("switch", "-c", "feature")
    write(shop / "src/new.py", "def brand_new(): ...\n")
    commit()
    memjog.save(f"Use {cited}", name="note")
    git("switch", "main")
    assert "May be stale" in memjog.context().text
    assert [(f.level, "`feature` has it" in f.detail) for f in found("stale")] == [("warning", True)]
    git("switch", "feature")
    assert "stale" not in memjog.context().text


def test_a_deletion_is_an_error_even_if_an_older_branch_has_the_file(shop, memjog, git, commit, write, found):
    git("switch", "-c", "old")
    write(shop / "src/auth.py", "def check_token(): ...\n")
    commit()
    git("switch", "main")
    memjog.save("Use `check_token` of src/auth.py", name="note")
    git("rm", "src/auth.py")
    deletion = commit()
    assert [f.level for f in found("stale")] == ["error", "error"]
    assert f"deleted in commit {deletion}" in found("stale")[0].detail


def test_a_folder_that_was_always_empty_is_no_error(shop, memjog, git, commit, write, found):
    write(shop / "src/types/.gitkeep", "")
    commit()
    memjog.save("Types go in `src/types/`", name="types")
    git("rm", "src/types/.gitkeep")
    commit()
    assert [finding.level for finding in found("stale")] == ["warning"]


def test_no_false_alarms(shop, memjog, write, commit, found):
    write(shop / "dist/app.js", "function bundledThing() {}")
    write(shop / ".env", "A=1")
    memjog.save(
        "Use read/write locks and Node.js. See https://example.com/src/gone.py and `src/**/*.rb`. The billing repo has"
        " `src/billing.py`, `computeTax` and `npm run bill`. In web, see `src/index.ts`. The build makes `dist/app.js`"
        " with `bundledThing` from `.env`. Call `check_token`, and never `path_join`.",
        name="note",
    )
    shutil.rmtree(shop / "dist")
    (shop / ".env").unlink()
    write(shop / "src/auth.py", "")
    write(shop / "src/tokens.py", "def check_token(): ...\n")
    for _ in ("before a commit", "after it"):
        assert "stale" not in memjog.context().text
        assert memjog.upkeep.check() == []
        commit()


def test_a_path_from_a_subfolder_is_not_taken_for_one_that_left_the_root_long_ago(shop, memjog, write, git, found):
    write(shop / "src/index.ts", "old")
    git("add", "-A")
    git("commit", "-qm", "Add")
    git("rm", "src/index.ts")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GIT_COMMITTER_DATE", "2020-01-01T00:00:00Z")
        git("commit", "-qm", "Remove")
    memjog.save("In web, see `src/index.ts`", name="new")
    assert found("stale") == []


def test_a_user_memory_is_checked_only_where_it_belongs(shop, memjog, user, write, commit, found):
    Memjog(project="").save("In my blog, login is in `src/auth.py`", name="elsewhere")
    write(user / "named.md", "In the shop repo, see `src/auth.py`")
    memjog.save("Sessions begin at `src/auth.py`", name="here", scope="user")
    (shop / "src/auth.py").unlink()
    commit()
    assert {finding.name for finding in found("stale")} == {"named", "here"}
    assert memjog.read("elsewhere").warnings == ()


def test_a_user_memory_from_no_known_place_is_checked_by_its_paths(shop, memjog, user, write, commit, found):
    memjog.save("Sessions begin at `src/auth.py`", name="saved", scope="user")
    shutil.rmtree(user.parent / "cache")
    write(user / "typed.md", "The auth handler is in src/auth.py")
    write(user / "general.md", "Give every new thing a Makefile")
    write(user / "other.md", "In the blog repo, see `src/auth.py`")
    (shop / "src/auth.py").unlink()
    (shop / "Makefile").unlink()
    commit()
    assert {finding.name: finding.level for finding in found("stale")} == {"saved": "warning", "typed": "warning"}


def test_a_project_without_git(home, write):
    root = home.parent / "plain"
    (root / ".memjog").mkdir(parents=True)
    write(root / "app.py", "def run_app(): ...")
    write(root / "dist/app.js", "")
    memjog = Memjog(project=root)
    memjog.save("See `run_app` in app.py, and dist/app.js", name="note")
    (root / "app.py").unlink()
    shutil.rmtree(root / "dist")
    assert memjog.read("note").warnings == ("May be stale: `app.py` and `run_app` no longer exist.",)


def test_the_hook_runs_no_git_while_nothing_moves(shop, memjog, hook, write, commit, home):
    memjog.save("`check_token`, `ShoppingCart`, `npm run lint`, src/auth.py, Makefile, `notOurs`, a/b.py", name="note")
    spy = write(home / "bin/git", f"#!/bin/sh\necho ran >> {home}/ran\n")
    spy.chmod(0o755)
    write(shop / "src/auth.py", "def check_token(token, now): ...\n")
    commit()
    (shop / "Makefile").unlink()
    memjog.context()
    texts = {hook("SessionStart", source="startup", env={"PATH": str(spy.parent)}).text for _ in range(2)}
    assert len(texts) == 1
    assert "`Makefile` no longer exists" in texts.pop()
    assert not (home / "ran").exists()


@pytest.mark.parametrize("damage", [os.unlink, lambda path: path.write_bytes(b"junk" * 500)])
def test_the_briefing_is_the_same_without_the_cache(shop, memjog, home, commit, damage):
    memjog.save("`check_token` is in src/auth.py", name="note")
    (shop / "src/auth.py").unlink()
    commit()
    before = memjog.context().text
    for path in (home / ".memjog/cache/citations").glob("*.db"):
        damage(path)
    assert "May be stale" in before
    assert memjog.context().text == memjog.context().text == before


def test_running_out_of_time_raises_no_alarm_and_check_settles_it(shop, memjog, write, found):
    memjog.save("Use `check_token`", name="note")
    write(shop / "src/auth.py", "")

    def hurried(catalog):
        staleness = Staleness(catalog, seconds=1e-9)
        return staleness.warning(catalog.cards()[0]), staleness.ran_out_of_time

    assert memjog._access.run(hurried, {}) == ("", True)
    assert len(found("stale")) == 1


def test_a_save_that_cites_what_is_gone_says_so(shop, memjog, git):
    git("rm", "src/cart.py")
    assert "`src/cart.py`, which the project no longer has" in memjog.save("See src/cart.py").message


def test_much_change_is_noted_until_the_memory_is_verified(shop, memjog, write, commit, found):
    lines = [f"line_{n} = {n}\n" for n in range(60)]
    write(shop / "src/big.py", "".join(lines))
    commit()
    memjog.save("See src/big.py", name="note")
    memjog.upkeep.verified("note")
    write(shop / "src/big.py", "".join(lines[2:]))
    commit()
    assert found("changed") == []
    write(shop / "src/big.py", "".join(lines[2:]).upper())
    assert [finding.level for finding in found("changed")] == ["note"]
    commit()
    assert "src/big.py" in found("changed")[0].detail
    memjog.upkeep.verified("note")
    assert found("changed") == []


@pytest.mark.slow
def test_verifying_accepts_what_is_gone_now_but_not_what_goes_later(shop, memjog, run, git, found):
    saved = memjog.save("src/auth.py fed src/cart.py", name="note")
    git("rm", "src/auth.py")
    assert "no longer flagged for `src/auth.py`" in run("check", "--verified", "note").stdout
    memory = memjog.read("note")
    assert (memory.warnings, memory.updated, memory.body) == ((), "", saved.memory.body)
    assert memory.verified.startswith(time.strftime("%Y", time.gmtime()))
    git("rm", "src/cart.py")
    assert ["src/cart.py" in finding.detail for finding in found("stale")] == [True]


@pytest.mark.slow
@pytest.mark.parametrize(("depth", "status"), [((), 1), (("--depth=1",), 0)])
def test_the_project_scope_in_ci(shop, team, write, commit, git, run, home, depth, status):
    write(team / "auth.md", "See src/auth.py")
    commit()
    git("rm", "src/auth.py")
    commit()
    clone, fresh = home.parent / "ci", home.parent / "fresh"
    git("clone", *depth, shop.as_uri(), clone)
    fresh.mkdir()
    done = run("check", "--scope", "project", "--json", status=status, cwd=clone, env={"HOME": str(fresh)})
    assert [(finding["name"], finding["problem"]) for finding in done.json] == [("auth", "stale")]
    run("check", "--scope", "project", "--strict", status=1, cwd=clone, env={"HOME": str(fresh)})
    assert git("status", "--porcelain", cwd=clone) == ""
