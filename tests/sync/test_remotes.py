"""Remotes behind a login, over real HTTP, and with ssh or a stand-in that complains as it does."""

import os
import shutil
import socket
import subprocess
import threading
from base64 import b64decode
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from memjog import MemjogError
from memjog.sync import remotes, repository


class _GitOverHttp(BaseHTTPRequestHandler):
    """git's own back end, for the password `opensesame`. `guest` may only read."""

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        user, _, password = b64decode(self.headers.get("Authorization", "")[6:]).decode().partition(":")
        path, _, query = self.path.partition("?")
        if password != "opensesame":
            reply = f"Status: 401\r\nWWW-Authenticate: Basic\r\nContent-Type: text/plain\r\n\r\nNot {password}".encode()
        elif user == "guest" and "receive-pack" in self.path:
            reply = b"Status: 403\r\n\r\n"
        else:
            request = {"REQUEST_METHOD": self.command, "PATH_INFO": path, "QUERY_STRING": query, "REMOTE_USER": user}
            request |= {"CONTENT_TYPE": self.headers.get("Content-Type", ""), "GIT_HTTP_EXPORT_ALL": "1"}
            env = os.environ | request | {"GIT_PROJECT_ROOT": self.server.root}
            reply = subprocess.run(["git", "http-backend"], input=body, env=env, capture_output=True).stdout
        status = reply[8:11] if reply.startswith(b"Status: ") else b"200"
        self.wfile.write(b"HTTP/1.0 %b -\r\n%b" % (status, reply))

    do_POST = do_GET

    def log_message(self, *arguments):
        pass


@pytest.fixture(autouse=True)
def _no_proxy(monkeypatch):
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.setenv(name, "*")


@pytest.fixture
def place(remote):
    """The remote's address over HTTP, without the scheme."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _GitOverHttp) as server:
        server.root = str(remote.parent)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"127.0.0.1:{server.server_port}/{remote.name}"
        server.shutdown()


@pytest.fixture
def ssh(script, tmp_path, monkeypatch):
    """`ssh(code)` puts a script first on the PATH in its place."""
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
    return lambda code: script(tmp_path / "bin/ssh", code)


def test_a_login_comes_from_the_address_or_from_a_credential_helper(desk, laptop, place, git):
    desk.save("One", name="a")
    assert desk.sync.run("http://me:" + f"opensesame@{place}").remote == f"http://{place}"
    git("config", "--global", "credential.helper", "!echo username=me; echo password=opensesame; :")
    laptop.sync.run(f"http://{place}")
    assert laptop.texts() == {"a": "One"}


@pytest.mark.parametrize(
    ("login", "ending", "cause"),
    [
        ("", "", "credential helper"),
        ("me@", "", "credential helper"),
        ("me:plainword@", "", "refused your password"),
        ("guest:opensesame@", "", "may push"),
        ("me:opensesame@", "x", "no repository there"),
    ],
)
def test_a_failed_login_gives_the_cause_and_never_the_password(desk, place, login, ending, cause):
    desk.save("One")
    with pytest.raises(MemjogError, match=cause) as failure:
        desk.sync.run(f"http://{login}{place}{ending}")
    assert place in str(failure.value)
    assert not any(password in str(failure.value) for password in ("plainword", "opensesame"))


@pytest.mark.parametrize("scheme", ["http", "ssh"])
def test_a_server_that_says_nothing_is_given_up(desk, monkeypatch, request, scheme):
    if scheme == "ssh":
        program = shutil.which("ssh") or pytest.skip("ssh is not on the PATH")
        request.getfixturevalue("ssh")(f'exec {program} -F none -o IdentityFile=none -o IdentityAgent=none "$@"')
    monkeypatch.setattr(repository, "_SILENCE_SECONDS", 1)
    with socket.create_server(("127.0.0.1", 0)) as mute, pytest.raises(MemjogError, match=r"timed out|too slow"):
        desk.sync.run(f"{scheme}://127.0.0.1:{mute.getsockname()[1]}/memory.git")


@pytest.mark.parametrize(
    ("complaint", "cause"),
    [
        ("Host key verification failed.", "`git ls-remote ssh://deployer@127.0.0.1/m.git`"),
        ("WARNING: REMOTE HOST IDENTIFICATION HAS CHANGED! Host key verification failed.", "key has changed"),
        ("deployer@127.0.0.1: Permission denied (publickey).", "`ssh-add`"),
    ],
)
def test_what_ssh_complains_of_is_explained(desk, ssh, complaint, cause):
    ssh(f"echo '{complaint}' >&2; exit 255")
    with pytest.raises(MemjogError, match=cause):
        desk.sync.run("ssh://deployer@127.0.0.1/m.git")


def test_ssh_runs_in_batch_mode_unless_the_person_has_a_command_of_their_own(desk, ssh, git):
    ssh('echo "$@" >&2; exit 255')
    with pytest.raises(MemjogError, match="BatchMode=yes"):
        desk.sync.run("127.0.0.1:m.git")
    git("config", "--global", "core.sshCommand", "ssh -i own-key")
    with pytest.raises(MemjogError, match="-i own-key"):
        desk.sync.run("127.0.0.1:m.git")


@pytest.mark.parametrize("scheme", ["", "file://"])
def test_a_new_bare_repository_can_be_cloned_whatever_branch_it_began_with(desk, git, tmp_path, scheme):
    git("init", "--bare", "--initial-branch=master", tmp_path / "new.git")
    desk.save("One", name="a")
    desk.sync.run(f"{scheme}{tmp_path / 'new.git'}")
    git("clone", tmp_path / "new.git", tmp_path / "clone")
    assert (tmp_path / "clone/memory/a.md").exists()


def test_a_repository_with_a_work_tree_is_explained(desk, project):
    desk.save("One")
    with pytest.raises(MemjogError, match="git init --bare"):
        desk.sync.run(project)


def test_an_address_is_shown_without_credentials():
    assert remotes.shown("https://" + "a/b@c@example.com/m.git?key=1") == "https://example.com/m.git"
    assert remotes.shown("ssh://me:" + "word@example.com/m.git") == "ssh://example.com/m.git"
    remote = "https://someone:" + "plainword@example.com/someone/m.git"
    assert remotes.scrubbed(f"{remote}: plainword", remote) == "https://example.com/someone/m.git: [redacted]"
