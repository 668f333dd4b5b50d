"""The one way that memjog runs the git program. It is too slow for the hook's usual path."""

import os
import signal
import subprocess
import sys
from collections.abc import Collection, Mapping
from contextlib import suppress

from memjog.errors import MemjogError
from memjog.store.programs import end_on_windows, on_path

TIMEOUT_SECONDS = 30
_MAX_COMPLAINT = 600

# How to reach a remote, and where git's own parts and settings are. Other GIT_* variables are not inherited:
# inside one of git's hooks they name that repository, its index and its author.
_INHERITED = (
    *("GIT_SSH", "GIT_SSL_", "GIT_PROXY_", "GIT_HTTP_", "GIT_ALLOW_PROTOCOL", "GIT_EXEC_PATH"),
    *("GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM"),
    *("GIT_CONFIG_COUNT", "GIT_CONFIG_KEY_", "GIT_CONFIG_VALUE_"),
)
_UNATTENDED = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
    "GIT_EDITOR": ":",
    "GIT_OPTIONAL_LOCKS": "0",
    "LC_ALL": "C",
}
_OVERRIDES = (
    f"core.hooksPath={os.devnull}",
    "core.fsmonitor=false",
    "commit.gpgSign=false",
    "tag.gpgSign=false",
    "push.gpgSign=false",
    "merge.verifySignatures=false",
    "log.showSignature=false",
    "color.ui=false",
    "gc.autoDetach=false",
    "maintenance.autoDetach=false",
)


class GitError(MemjogError):
    """`status` is git's exit code, or None if it could not be started or ran out of time."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(_redacted(message))
        self.status = status


def run(
    folder: str,
    *arguments: str,
    stdin: bytes = b"",
    env: Mapping[str, str] | None = None,
    timeout: float = TIMEOUT_SECONDS,
    ok: Collection[int] = (0,),
) -> bytes:
    """What `git ARGUMENTS` prints in `folder`, with no prompt, hook or signing. GitError unless its status is `ok`."""
    program = on_path("git")
    if not program:
        raise GitError("git cannot be run. Install it, and put it on the PATH.")
    command = [program, "--no-pager", *(part for setting in _OVERRIDES for part in ("-c", setting)), "-C", folder]
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("GIT_") or k.startswith(_INHERITED)}
    try:
        process = subprocess.Popen(
            [*command, *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env={**inherited, **_UNATTENDED, **(env or {})},
            start_new_session=True,  # which also takes away the terminal that ssh would ask on
        )
    except OSError as error:
        raise GitError(f"git cannot be run ({error.strerror}). Install it again.") from None
    verb = next((word for word in arguments if not word.startswith("-") and "=" not in word), "")
    with process:
        try:
            output, complaint = process.communicate(stdin, timeout)
        except subprocess.TimeoutExpired:
            _end(process)
            raise GitError(f"`git {verb}` in {folder} was stopped after {timeout:g} seconds. Try again.") from None
        except BaseException:
            _end(process)
            raise
    if process.returncode not in ok:
        # Redacted before it is cut, since half a secret would not be recognised.
        said = _redacted(" ".join((complaint or output).decode(errors="replace").split()))[:_MAX_COMPLAINT]
        raise GitError(f"`git {verb}` failed in {folder}: {said or f'status {process.returncode}'}", process.returncode)
    return output


def _redacted(text: str) -> str:
    from memjog.redaction import redact  # costly, and a briefing runs git too

    return redact(text)[0]


def _end(process: subprocess.Popen[bytes]) -> None:
    """Stop git and whatever it started."""
    if sys.platform == "win32":
        end_on_windows(process.pid)
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGTERM)  # lets git remove its lock files
            with suppress(subprocess.TimeoutExpired):
                process.wait(1)
            os.killpg(process.pid, signal.SIGKILL)
