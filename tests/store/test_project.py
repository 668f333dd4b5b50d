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


def is_trusted(folder):
    return all(scope.trusted for scope in Memjog(project=folder).scopes())


@pytest.mark.parametrize("with_git", [True, False])
def test_a_copy_has_the_same_memory_but_a_trust_of_its_own(repository, tmp_path, with_git):
    api = repository("api") if with_git else tmp_path / "api"
    (api / ".memjog").mkdir(parents=True)
    Memjog(project=remember(api)).trust()
    copy = shutil.copytree(api, tmp_path / "copy")
    assert (is_trusted(copy), is_trusted(api)) == (False, True)
    assert notes(remember(copy, "More")) == notes(api) == ["Mine", "More"]
    Memjog(project=copy).trust()
    Memjog(project=api).trust(revoke=True)
    assert (is_trusted(copy), is_trusted(api)) == (True, False)


def test_a_copy_with_another_remote_is_another_project(repository, git, tmp_path):
    template = remember(repository("template", "git@example.com:acme/template"))
    copy = shutil.copytree(template, tmp_path / "shop")
    git("remote", "set-url", "origin", "git@example.com:acme/shop", cwd=copy)
    assert (notes(remember(copy, "Its own")), notes(template)) == (["Its own"], ["Mine"])


def test_a_move_to_another_disk_is_no_copy(repository, tmp_path):
    api = remember(repository("api"))
    Memjog(project=api).trust()
    moved = shutil.copytree(api, tmp_path / "moved")
    shutil.rmtree(api)
    remember(repository("api"), "Unrelated")
    assert (notes(moved), is_trusted(moved)) == (["Mine"], True)


def test_the_worktrees_of_a_bare_repository_are_no_copies(repository, git, tmp_path):
    git("clone", "--bare", repository("api"), tmp_path / "api.git")
    for name in ("one", "two"):
        git("worktree", "add", tmp_path / name, cwd=tmp_path / "api.git")
    Memjog(project=tmp_path / "one").trust()
    assert is_trusted(tmp_path / "two")
