"""A PostgreSQL of one's own on this machine, for a trial or a test. It listens on loopback, behind a password."""

from __future__ import annotations

import glob
import os
import secrets
import shutil
import signal
import socket
import subprocess
import time
from typing import Any

import psycopg

from memjog.errors import InvalidError, MemjogError
from memjog.store import files

_USUAL_PLACES = ("/usr/lib/postgresql/*/bin", "/usr/pgsql-*/bin", "/opt/homebrew/opt/postgresql*/bin")
_START_SECONDS = 60


class TrialServer:
    """Its data is in `folder`, and is there again at the next `start`. Port 0 is any free one."""

    def __init__(self, folder: str, port: int = 0) -> None:
        self._folder = os.path.abspath(os.path.expanduser(folder))
        self._programs, self.port = programs_folder(), port or _free_port()
        self._data, self._password_file, self._log = (
            os.path.join(self._folder, n) for n in ("data", "password", "log")
        )
        self._process: subprocess.Popen[bytes] | None = None
        if not os.path.isdir(self._data):
            self._create()

    def url(self, database: str = "postgres") -> str:
        password = (files.read(self._password_file) or b"").decode()
        return f"postgresql://memjog:{password}@127.0.0.1:{self.port}/{database}"

    def _create(self) -> None:
        if os.path.isdir(self._folder) and set(os.listdir(self._folder)) - {"password"}:
            raise InvalidError(f"{self._folder} holds other files. Name a new or empty folder.")
        files.make_folder(self._folder)
        files.write(self._password_file, secrets.token_hex(16).encode())
        if account := _account():
            for path in (self._folder, self._password_file):
                shutil.chown(path, account["user"], account["group"])
        options = ["--username=memjog", f"--pwfile={self._password_file}", "--auth=scram-sha-256", "--no-sync"]
        command = [os.path.join(self._programs, "initdb"), *options, "--encoding=UTF8", "--locale=C", self._data]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace", cwd="/", **account)
        if done.returncode:
            hint = " As root, name a folder that other users can reach, such as one in /var/tmp." if account else ""
            raise MemjogError(f"PostgreSQL could not be set up: {' '.join(done.stderr.split())}{hint}")

    def start(self) -> None:
        """Returns once it answers."""
        command = [os.path.join(self._programs, "postgres"), "-D", self._data, "-h", "127.0.0.1", "-k", ""]
        with open(self._log, "wb") as log:
            self._process = subprocess.Popen([*command, "-p", str(self.port)], stderr=log, cwd="/", **_account())
        deadline = time.monotonic() + _START_SECONDS
        while self._process.poll() is None and time.monotonic() < deadline:
            try:
                psycopg.connect(self.url(), connect_timeout=2).close()
                return
            except psycopg.OperationalError:
                time.sleep(0.05)
        self.stop()
        said = (files.read(self._log) or b"").decode(errors="replace").splitlines()[-5:]
        raise MemjogError("\n".join(["PostgreSQL did not start. It said:", *said]))

    def wait(self) -> None:
        if self._process:
            self._process.wait()

    def stop(self, *, abruptly: bool = False) -> None:
        """Stopped `abruptly`, it writes nothing more, and recovers from its log as after a crash."""
        if self._process and self._process.poll() is None:
            self._process.send_signal(signal.SIGQUIT if abruptly else signal.SIGINT)
        self.wait()


def programs_folder() -> str:
    """Debian and others keep the server's programs off the PATH."""
    usual = sorted((folder for place in _USUAL_PLACES for folder in glob.glob(place)), key=lambda f: (len(f), f))
    if found := shutil.which("initdb") or shutil.which("initdb", path=os.pathsep.join(reversed(usual))):
        return os.path.dirname(os.path.realpath(found))
    raise MemjogError("PostgreSQL is not installed. Install it, as with `apt install postgresql`, and try again.")


def _account() -> dict[str, Any]:
    """PostgreSQL refuses to run as root, so root runs it as the account that its package made."""
    if os.name != "posix" or os.geteuid():
        return {}
    import pwd

    entries = {entry.pw_name: entry for entry in pwd.getpwall()}
    entry = entries.get("postgres") or entries["nobody"]
    return {"user": entry.pw_uid, "group": entry.pw_gid, "extra_groups": []}


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])
