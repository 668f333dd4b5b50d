"""A conversation belongs to the project that was in its folder at the time."""

import json
import os
import shutil

import pytest

from memjog import Memjog
from memjog.formats.claude import as_key
from memjog.fronts.hook import respond


@pytest.fixture
def repository(home, git):
    def make(name, remote=None):
        git("init", "-q", root := home / name)
        git("-C", root, "commit", "--allow-empty", "-m", "Start")
        if remote:
            git("-C", root, "remote", "add", "origin", f"https://example.invalid/{remote}.git")
        return root

    return make


@pytest.fixture
def now(talk):
    """A conversation that has just been written."""

    def now(session, folder, *steps):
        os.utime(path := talk(session, *(steps or [f"About {session}."]), folder=folder))
        return path

    return now


def start(session, folder):
    payload = {"hook_event_name": "SessionStart", "session_id": session, "cwd": str(folder)}
    respond("claude", json.dumps(payload).encode())


def seen_from(folder, **options):
    return sorted(each.session for each in Memjog(project=folder).conversations.search(**options))


@pytest.mark.slow
@pytest.mark.parametrize("remote", [None, "acme"])
@pytest.mark.parametrize("known_by", ["hook", "recall", "memory"])
def test_a_moved_project_keeps_its_own_and_the_next_at_that_path_gets_none(repository, now, home, known_by, remote):
    work = repository("work", remote)
    if known_by == "hook":
        start("old", work)
    now("old", work)
    if known_by == "recall":
        assert seen_from(work) == ["old"]
    if known_by == "memory":
        Memjog(project=work).save("A fact.")
    moved = work.rename(home / "moved")
    repository("work", remote and "rival")
    now("new", work)
    assert (seen_from(work), seen_from(moved)) == (["new"], ["old"])
    shutil.rmtree(home / ".memjog/cache")
    assert (seen_from(moved), seen_from(work)) == (["old"], ["new"])


def test_one_that_could_be_eithers_is_neithers(repository, now, home):
    work, other = repository("work"), repository("other")
    start("first", work)
    now("unseen", work)
    now("first", work)
    moved = work.rename(home / "moved")
    other.rename(work)
    assert (seen_from(work), seen_from(moved), seen_from(work, all=True)) == ([], ["first"], ["first", "unseen"])


def test_a_handoff_tells_nothing_of_the_repository_that_now_has_the_path(repository, now, home):
    now("old", work := repository("work"))
    seen_from(work)
    moved = work.rename(home / "moved")
    (repository("work") / "rival-plan.md").touch()
    assert "rival" not in Memjog(project=moved).conversations.handoff().text


@pytest.mark.parametrize("known_by", ["hook", "git"])
def test_a_removed_worktree_leaves_its_conversations_though_they_were_never_read(repository, now, git, home, known_by):
    main, tree = repository("main"), home / "tree"
    git("-C", main, "worktree", "add", tree)
    if known_by == "hook":
        start("s1", tree)
    now("s1", tree)
    shutil.rmtree(tree)
    if known_by == "hook":
        git("-C", main, "worktree", "prune")
    [(conversation, _)] = Memjog(project=main).conversations.streams()
    assert (conversation.root, seen_from(main)) == (str(tree), ["s1"])


def test_a_deleted_clone_inside_a_project_does_not_become_part_of_it(repository, now):
    outer, inner = repository("outer"), repository("outer/tmp/inner", "inner")
    now("s1", inner)
    assert seen_from(outer) == []
    shutil.rmtree(inner)
    assert (seen_from(outer), seen_from(repository("again", "inner"))) == ([], ["s1"])


def test_a_project_keeps_them_when_it_is_marked_or_given_a_remote(repository, now, git):
    now("s1", work := repository("work"))
    assert seen_from(work) == ["s1"]
    git("-C", work, "remote", "add", "origin", "https://example.invalid/new.git")
    assert seen_from(work) == ["s1"]
    Memjog(project=work).save("A fact.")
    assert seen_from(work) == ["s1"]


@pytest.mark.slow
@pytest.mark.parametrize("known_by", ["hook", "memory"])
def test_claude_codes_linked_notes_follow_a_renamed_folder(repository, home, write, run, known_by):
    work = repository("work")
    write(home / ".claude/projects" / as_key(str(work)) / "memory/otter.md", "The otter queue is drained nightly.")
    run("link", "claude", "--project", work)
    if known_by == "hook":
        start("s1", work)
    else:
        Memjog(project=work).save("A fact.")
    assert "otter" in run("context", "--project", work.rename(home / "renamed")).stdout


def test_an_exclusion_covers_worktrees_and_clones_of_what_lies_under_it(memjog, repository, now, git, home):
    acme, tree = repository("clients/acme", "acme"), home / "tree"
    memjog.configure("recall_exclude", "~/clients")
    git("-C", acme, "worktree", "add", tree)
    for session, folder in [("tree", tree), ("clone", repository("clone", "acme")), ("mine", repository("mine"))]:
        now(session, folder)
    assert seen_from(home, all=True) == ["mine"]
    git("-C", acme, "worktree", "remove", tree)
    assert seen_from(home, all=True) == ["mine"]


def test_an_excluded_project_stays_so_when_it_is_moved_and_a_search_there_says_why(memjog, repository, now, home):
    diary = repository("diary")
    memjog.configure("recall_exclude", "~/diary")
    now("s1", moved := diary.rename(home / "moved"))
    found = Memjog(project=moved).conversations.search()
    assert (found.results, "recall_exclude" in found.notes[0]) == ([], True)


def test_a_worktree_that_was_only_listed_keeps_its_conversations(repository, now, home, git):
    shop = repository("shop")
    git("-C", shop, "worktree", "add", home / "side", "-b", "side")
    assert seen_from(shop) == []
    now("one", home / "side")
    git("-C", shop, "worktree", "remove", home / "side")
    assert seen_from(shop) == ["one"]


@pytest.mark.parametrize("how", ["removed", "deleted"])
def test_an_excluded_projects_worktree_stays_excluded_when_it_is_gone(repository, now, home, git, memjog, found, how):
    acme = repository("clients/acme")
    memjog.configure("recall_exclude", str(home / "clients"))
    git("-C", acme, "worktree", "add", home / "side", "-b", "side")
    if how == "removed":
        found()
        git("-C", acme, "worktree", "remove", home / "side")
    else:
        shutil.rmtree(home / "side")
    now("one", home / "side")
    assert found(all=True) == []


def test_the_remote_that_a_transcript_names_tells_whose_it_is(repository, talk, home):
    def held(session, folder, remote):
        about = {"repository_url": f"git@example.invalid:{remote}"}
        return talk(session, f"About {session}.", host="codex", folder=folder, git=about)

    shop, acme = repository("shop", "shop"), repository("acme", "acme")
    held("in-a-worktree", home / "gone", "shop")
    held("at-a-reused-path", shop, "acme")
    os.utime(held("before-a-new-remote", shop, "store"))
    assert seen_from(shop) == ["before-a-new-remote", "in-a-worktree"]
    assert seen_from(acme) == ["at-a-reused-path"]
