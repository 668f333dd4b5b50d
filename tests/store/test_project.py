import os
import shutil

import pytest

from memjog import Memjog


@pytest.fixture
def repository(git, tmp_path):
    def repository(path, remote=None):
        folder = tmp_path / path
        git("init", "-q", folder)
        git("commit", "--allow-empty", "-m", "Start", cwd=folder)
        if remote:
            git("remote", "add", "origin", remote, cwd=folder)
        return folder

    return repository


def notes(folder):
    return [memory.body for memory in Memjog(project=folder).list(scope="local")]


def remember(folder, text="Mine"):
    Memjog(project=folder).save(text)
    return folder


def test_a_subfolder_a_worktree_and_a_rename_share_memory(repository, git, tmp_path):
    api = remember(repository("api"))
    (api / "src").mkdir()
    git("worktree", "add", tmp_path / "tree", cwd=api)
    assert notes(api / "src") == notes(tmp_path / "tree") == ["Mine"]
    assert notes(api.rename(tmp_path / "renamed")) == ["Mine"]


@pytest.mark.parametrize(("one", "other"), [("x/api", "y/api"), ("a-b", "a/b")])
@pytest.mark.parametrize("hosted", [False, True])
def test_unrelated_repositories_never_share(repository, one, other, hosted):
    remember(repository(one, hosted and f"https://example.com/{one}"))
    assert notes(repository(other, hosted and f"https://example.com/{other}")) == []


def test_a_new_repository_at_an_old_path_starts_empty(repository):
    shutil.rmtree(remember(repository("api")))
    assert notes(repository("api")) == []


def test_clones_share_however_the_remote_is_spelt(repository, home):
    remember(repository("one", "https://me:" + "hunter2@Example.com/acme/api.git"))
    for number, url in enumerate(["git@example.com:acme/api", "ssh://git@example.com:22/acme/api.git/"]):
        assert notes(repository(f"clone-{number}", url)) == ["Mine"]
    assert not [path for path in home.rglob("*") if "hunter2" in path.name]


def test_memory_stays_on_gaining_a_remote_and_its_clones_find_it(repository, git):
    api = remember(repository("api"))
    git("remote", "add", "origin", "git@example.com:acme/api.git", cwd=api)
    assert notes(repository("clone", "https://example.com/acme/api")) == notes(api) == ["Mine"]


def test_a_plain_folder_keeps_its_memory_on_becoming_a_repository(git, tmp_path):
    (tmp_path / "plain" / ".memjog").mkdir(parents=True)
    folder = remember(tmp_path / "plain").rename(tmp_path / "moved")
    assert notes(folder) == ["Mine"]
    git("init", "-q", folder)
    assert notes(remember(folder, "More")) == ["Mine", "More"]
    assert "checkout" not in git("status", "--short", "--untracked-files=all", cwd=folder)


def test_the_home_folder_is_no_project(home, git):
    git("init", "-q", home)
    (home / "notes").mkdir()
    assert Memjog(project=home / "notes").save("Text").scope == "user"


def test_reading_leaves_no_mark(memjog, project):
    before = set(project.rglob("*"))
    memjog.context()
    assert set(project.rglob("*")) == before


def test_a_package_of_a_monorepo_has_its_own_memory_in_every_clone(repository):
    first, second = (repository(name, "git@example.com:acme/mono.git") for name in ("first", "second"))
    for folder in (first / "api", second / "api", second / "web"):
        (folder / ".memjog").mkdir(parents=True)
    remember(first / "api")
    assert [notes(folder) for folder in (second / "api", second / "web", second)] == [["Mine"], [], []]
    Memjog(project=second / "web").save("On main only", gate={"branch": "main"})
    assert "On main only" in Memjog(project=second / "web").context().text


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
def test_a_folder_that_anyone_can_write_to_is_no_project(tmp_path):
    for name in (".git", "downloads"):
        (tmp_path / "tmp" / name).mkdir(parents=True)
    (tmp_path / "tmp").chmod(0o1777)
    assert Memjog(project=tmp_path / "tmp" / "downloads").save("Text").scope == "user"
