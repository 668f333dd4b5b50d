import time

import pytest

from memjog.store import git


def test_input_and_extra_environment_reach_git(project):
    blob = git.run(str(project), "hash-object", "-w", "--stdin", stdin=b"\xff\x00").decode().strip()
    assert git.run(str(project), "cat-file", "blob", blob) == b"\xff\x00"
    assert git.run(str(project), "var", "GIT_AUTHOR_IDENT", env={"GIT_AUTHOR_NAME": "Bot"}).startswith(b"Bot <")


def test_only_transport_variables_are_inherited(project, monkeypatch):
    for name in ("GIT_DIR", "GIT_INDEX_FILE", "GIT_AUTHOR_NAME", "GIT_SSH_COMMAND", "GIT_SSL_CAINFO"):
        monkeypatch.setenv(name, "inherited")
    lines = git.run(str(project), "-c", "alias.env=!env", "env").decode().splitlines()
    assert {line for line in lines if line.endswith("=inherited")} == {
        "GIT_SSH_COMMAND=inherited",
        "GIT_SSL_CAINFO=inherited",
    }


def test_hooks_fsmonitor_and_signing_are_off_whatever_the_config_says(project, home):
    program = home / "hooks" / "pre-commit"
    program.parent.mkdir()
    program.write_text(f"#!/bin/sh\ntouch {home}/ran\nexit 1\n")
    program.chmod(0o755)
    with open(home / ".gitconfig", "a") as config:
        config.write(f"[core]\nhooksPath = {program.parent}\nfsmonitor = {program}\n")
        config.write(f"[commit]\ngpgSign = true\n[gpg]\nprogram = {program}\n")
    git.run(str(project), "status")
    git.run(str(project), "commit", "--allow-empty", "-m", "Start")
    assert not (home / "ran").exists()


def test_a_time_out_ends_the_children_too(project):
    with pytest.raises(git.GitError, match=r"stopped after 0\.2 seconds") as failure:
        git.run(str(project), "-c", "alias.hang=!(trap '' TERM; sleep 0.6; touch late) & wait", "hang", timeout=0.2)
    time.sleep(0.8)
    assert failure.value.status is None
    assert not (project / "late").exists()


def test_a_failure_says_why_without_the_secret(project):
    token = "ghp_" + "aB3dE6gH9j" * 3 + "K2mN5p"
    with pytest.raises(git.GitError, match=r"`git checkout` failed.*did not match") as failure:
        git.run(str(project), "checkout", token)
    assert token not in str(failure.value)
    assert git.run(str(project), "config", "no.such", ok=(0, 1)) == b""


def test_a_missing_git_is_named(project, monkeypatch):
    monkeypatch.setenv("PATH", str(project))
    with pytest.raises(git.GitError, match="Install it"):
        git.run(str(project), "status")
