"""Starting a background worker that outlives the hook."""

from __future__ import annotations

import subprocess
import sys
import warnings


def start_worker(home: str, *arguments: str) -> None:
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    with warnings.catch_warnings(action="ignore", category=ResourceWarning):  # it is meant to outlive us
        subprocess.Popen(
            [sys.executable, "-P", "-m", "memjog.worker", home, *arguments],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            cwd=home,
            start_new_session=True,
            creationflags=flags,
        )
