import os
import shutil
import signal
import subprocess
import sys

import pytest

from memjog import DeniedError, InvalidError, Memjog, MemjogError
from memjog.store.workspace import Caller
from memjog.store.writer import Batch
from memjog.sync.repository import start_afresh

TOKEN = "ghp_" + "a1B2c3D4e5F6" * 3


def command(machine, words):
    """A shell line for one of git's hooks, which runs memjog as that machine."""
    return f'env -i PATH="$PATH" HOME="$HOME" MEMJOG_HOME={machine.folder} {sys.executable} -m memjog {words}'


def test_a_new_machine_needs_one_command_and_the_remote_is_remembered(run, desk, remote, home):
    assert "memjog sync REMOTE" in run("sync", status=1).stderr
    desk.save("One")
    desk.synced()
    assert "received 1 memory" in run("sync", os.path.relpath(remote)).stdout
    run("sync", home / "mistyped", status=1)
    run("add", "Two")
    assert [memory["name"] for memory in run("sync", "--json", cwd=remote.parent).json["sent"]] == ["facts/two"]


def test_only_the_person_sets_the_remote(desk, remote, tmp_path):
    agent = Memjog(desk.folder, caller=Caller("agent"))
    with pytest.raises(DeniedError):
        agent.sync.run(remote)
    desk.synced()
    assert agent.sync.run().remote == agent.sync.remote == str(remote)
    with pytest.raises(DeniedError):
        agent.sync.run(tmp_path)
    for caller in (Caller(read_only=True), Caller("application", scopes=["user"])):
        with pytest.raises(DeniedError):
            Memjog(desk.folder, caller=caller).sync.run()


@pytest.mark.parametrize("file", ["keys.md", "MEMORY.md", f"{TOKEN}.md"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_typed_secret_is_never_committed(desk, laptop, run, remote, git, write, file, encoding):
    desk.save("Harmless", name="a")
    write(desk.user / file, (f"CI uses {TOKEN}" if TOKEN not in file else "Text").encode(encoding))
    done = run("sync", remote, env={"MEMJOG_HOME": str(desk.folder)}, status=1)
    assert str(desk.user) in done.stderr
    assert TOKEN not in done.stdout + done.stderr
    for repository in (remote, desk.folder / "sync/repository.git"):
        assert f"memory/{file}" not in git("rev-list", "--all", "--objects", cwd=repository)
    laptop.synced()
    assert laptop.texts() == {"a": "Harmless"}


def test_what_the_writer_redacted_is_not_refused(desk):
    for padding in range(0, 160, 7):
        desk.save(f"{'x' * padding} password: hunter2hunter2 in postgres://app:s3cr3tpw@db/x with --token {TOKEN}")
    assert desk.synced().refused == []


def test_the_persons_signing_and_hooks_play_no_part(desk, laptop, settle, home, script):
    for hook in ("pre-push", "pre-commit", "reference-transaction"):
        script(home / "hooks" / hook, f'case "$PWD" in *remote.git) exit 0;; esac; touch {home}/ran; exit 1')
    (home / ".gitconfig").write_text(
        f"[core]\nhooksPath = {home}/hooks\n[commit]\ngpgSign = true\n[push]\ngpgSign = true\n"
        "[gpg]\nprogram = false\n[user]\nuseConfigOnly = true\n[safe]\nbareRepository = explicit\n"
    )
    desk.save("One", name="a")
    settle()
    assert laptop.texts() == {"a": "One"}
    assert not (home / "ran").exists()


@pytest.mark.parametrize("fault", ["offline", "rejected"])
def test_a_failed_push_loses_nothing(desk, laptop, settle, remote, script, fault):
    desk.save("One", name="a")
    settle()
    desk.save("Two", name="a")
    hook = script(remote / "hooks/pre-receive", "exit 1")
    away = remote.rename(remote.with_name("away")) if fault == "offline" else remote
    with pytest.raises(MemjogError, match="nothing is lost"):
        desk.synced()
    away.rename(remote)
    hook.unlink()
    settle()
    assert desk.texts() == laptop.texts() == {"a": "Two"}


@pytest.mark.parametrize("hook", ["pre-receive", "post-receive"])
def test_a_sync_killed_during_its_push_is_taken_up_again(desk, laptop, settle, remote, script, tmp_path, hook):
    desk.save("One", name="a")
    settle()
    desk.save("Two", name="a")
    desk.save("Brief", name="b")
    pid = tmp_path / "pid"
    path = script(remote / "hooks" / hook, f"kill -9 $(cat {pid}); exit 1")
    line = f"echo $$ > {pid}; exec {command(desk, 'sync')}"
    assert subprocess.run(["sh", "-c", line], timeout=60).returncode == -signal.SIGKILL
    path.unlink()
    (desk.folder / "sync/repository.git/refs/remotes/origin/main.lock").touch()
    desk.save("Three", name="a")
    desk.delete("b")
    assert not any(report.conflicts for report in settle())
    assert desk.texts() == laptop.texts() == {"a": "Three"}


@pytest.mark.parametrize("moment", ["before", "after"])
def test_a_sync_killed_around_its_landing_sees_no_false_conflict(desk, laptop, settle, monkeypatch, moment):
    desk.save("One", name="a")
    settle()
    desk.save("Two", name="a")
    desk.save("Brief", name="b")
    desk.synced()
    commit = Batch.commit

    def interrupted(batch, action):
        if action != "sync" or moment == "after":
            commit(batch, action)
        if action == "sync":
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Batch, "commit", interrupted)
        laptop.synced()
    laptop.save("Mine", name="c")
    desk.save("Three", name="a")
    desk.delete("b")
    assert not any(report.conflicts for report in settle())
    assert desk.texts() == laptop.texts() == {"a": "Three", "c": "Mine"}
    assert desk.listing() == laptop.listing() == "- [Three](a.md) — Three\n- [Mine](c.md) — Mine\n"


def test_a_save_and_another_machines_push_during_a_sync_both_stay(desk, laptop, settle, remote, script):
    desk.save("One", name="a")
    settle()
    desk.save("Two", name="a")
    laptop.save("Laptop", name="b")
    meanwhile = [command(desk, "add Meanwhile --name a --scope user"), command(laptop, "sync")]
    script(remote / "hooks/pre-receive", "\n".join(['rm "$0"', *meanwhile]))
    assert [memory.name for memory in desk.synced().received] == ["b"]
    laptop.synced()
    assert desk.texts() == laptop.texts() == {"a": "Meanwhile", "b": "Laptop"}


def push_by_hand(remote, entries):
    """git's own porcelain would refuse some of these paths."""
    stream = "commit refs/heads/main\ncommitter A <a@example.com> 0 +0000\ndata 0\nfrom refs/heads/main^0\n"
    stream += "".join(f"M {mode} inline {path}\ndata {len(text)}\n{text}\n" for path, (mode, text) in entries.items())
    subprocess.run(["git", "fast-import", "--quiet"], input=stream.encode(), cwd=remote, check=True)


def test_the_remote_cannot_write_outside_the_synced_scopes(desk, laptop, remote, tmp_path, write):
    desk.save("One", name="a")
    desk.synced()
    (outside := tmp_path / "outside").mkdir()
    write(laptop.user / "plain", "Not a folder")
    (laptop.user / "linked").symlink_to(outside)
    paths = [
        *("config.toml", "trust/x.md", "sessions/s/x.md", "memory/../x.md", "memory/../../x.md", "memory/.git/x.md"),
        *("agents/../x.md", "agents/a@project/x.md", "projects/../memory/x.md", "memory/a\\b/x.md", "memory/x.sh"),
        *("memory/linked/x.md", "memory/plain/x.md", f"memory/{'x' * 300}.md"),
    ]
    entries = dict.fromkeys(paths, ("100644", "Planted"))
    entries |= {"memory/link.md": ("120000", "Planted"), "memory/binary.md": ("100644", "Planted\0\0\0")}
    entries |= {"projects/p.json": ("100644", '{"project": "../../Planted"}'), "projects/q.json": ("100644", "Planted")}
    push_by_hand(remote, entries)
    report = laptop.synced()
    assert laptop.texts() == {"a": "One"}
    assert any("link.md" in note for note in report.notes)
    written = [p for p in tmp_path.rglob("*") if p.is_file() and not any(part.endswith(".git") for part in p.parts)]
    assert [path for path in written if b"Planted" in path.read_bytes()] == []
    assert not os.path.lexists(laptop.user / "link.md")


def test_a_repository_of_other_things_is_refused_but_a_readme_is_not(desk, remote, project, git, write):
    desk.save("Private")
    for file, branch in (("app.py", "master"), ("README.md", "main")):
        git("checkout", "-q", "--orphan", branch)
        git("rm", "-rqf", "--ignore-unmatch", ".")
        git("add", write(project / file, "Text"))
        git("commit", "-qm", "Start")
        git("push", "-q", remote, branch)
        if file == "app.py":
            with pytest.raises(InvalidError, match="holds other files"):
                desk.synced()
            assert desk.sync.remote == ""
    assert len(desk.synced().sent) == 1
    assert "README.md" in git("ls-tree", "main", cwd=remote)


@pytest.mark.parametrize(
    "damaged", ["repository.git/objects/*/*", "repository.git/HEAD", "repository.git/refs/*/*/*", "*.json"]
)
def test_whatever_of_syncs_own_is_damaged_is_made_anew(desk, laptop, settle, damaged):
    desk.save("One", name="a")
    settle()
    paths = list((desk.folder / "sync").glob(damaged))
    assert paths
    for path in paths:
        path.chmod(0o600)
        path.write_bytes(b"")
    desk.save("Two", name="b")
    assert not any(report.conflicts for report in settle())
    assert desk.texts() == laptop.texts() == {"a": "One", "b": "Two"}


def test_a_remote_that_uses_sha_256(desk, laptop, settle, git, remote):
    shutil.rmtree(remote)
    git("init", "-q", "--bare", "--object-format=sha256", remote)
    desk.save("One", name="a")
    desk.save("Two", name="b")
    settle()
    laptop.delete("a")
    laptop.synced()
    assert [memory.name for memory in desk.synced().received] == ["a"]
    assert desk.texts() == {"b": "Two"}
    assert not desk.synced().sent


def test_moving_from_a_sha_256_remote_to_an_empty_sha_1_one(desk, git, tmp_path):
    git("init", "-q", "--bare", "--object-format=sha256", tmp_path / "other.git")
    desk.save("One", name="a")
    desk.sync.run(tmp_path / "other.git")
    assert [memory.name for memory in desk.synced().sent] == ["a"]


@pytest.mark.parametrize(
    "ledger", ['{"version": 1, "offered": {"a": 1}}', '{"version": 1, "base": {"memory/a.md": []}}']
)
def test_a_file_for_the_repository_and_nonsense_in_the_record_are_mended_too(desk, write, ledger):
    desk.save("One", name="a")
    desk.synced()
    shutil.rmtree(desk.folder / "sync/repository.git")
    write(desk.folder / "sync/repository.git", "")
    write(desk.folder / "sync/ledger.json", ledger)
    desk.save("Two", name="b")
    assert [memory.name for memory in desk.synced().sent] == ["b"]


def test_the_copy_is_made_anew_where_read_only_files_cannot_be_deleted(desk, monkeypatch):
    def unlink_as_windows_does(path, *, dir_fd=None, unlink=os.unlink):
        if not os.stat(path, dir_fd=dir_fd).st_mode & 0o200:
            raise PermissionError(path)
        unlink(path, dir_fd=dir_fd)

    desk.save("A fact")
    desk.synced()
    monkeypatch.setattr(os, "unlink", unlink_as_windows_does)
    start_afresh(str(desk.folder / "sync/repository.git"), "sha1")
    assert not list(desk.folder.glob("sync/repository.git/objects/??"))
