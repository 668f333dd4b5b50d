"""The shell in which a host runs its hook's line on this system."""

from __future__ import annotations

import os
import subprocess
from pathlib import Path

from memjog.hosts import hook_lines
from memjog.hosts.recipes import WindowsShell
from memjog.store.programs import on_path


def command_for(line: str, on_windows: WindowsShell) -> list[str] | str:
    """What to give `subprocess`. cmd takes its line as it is, with no quoting."""
    if not hook_lines.is_windows():
        return ["/bin/sh", "-c", line]
    if on_windows == "cmd":
        return f'{subprocess.list2cmdline([os.environ.get("COMSPEC", "cmd.exe")])} /d /s /c "{line}"'
    bash = _git_bash() if on_windows == "Git Bash if there is one" else None
    if bash:
        return [bash, "-c", line]
    return [on_path("pwsh") or on_path("powershell") or "powershell", "-NoProfile", "-NonInteractive", "-Command", line]


def _git_bash() -> str | None:
    """Not the `bash` on the PATH, which may be that of WSL. git is in `cmd`, or within Git Bash in `mingw64/bin`."""
    git = on_path("git")
    beside_git = [str(top / "bin" / "bash.exe") for top in Path(git or "").parents[1:3]]
    return next(filter(os.path.isfile, [os.environ.get("CLAUDE_CODE_GIT_BASH_PATH", ""), *beside_git]), None)
