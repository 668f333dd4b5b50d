"""Finding another program. Windows, and `shutil.which` there, would take one that a repository has put in its way."""

import os
import subprocess


def on_path(name: str) -> str | None:
    """The program of that name on the PATH, and never one in the working folder."""
    endings = os.environ.get("PATHEXT", ".EXE").lower().split(";") if os.name == "nt" else [""]
    folders = filter(os.path.isabs, os.get_exec_path())
    paths = (os.path.join(folder, name + ending) for folder in folders for ending in endings)
    return next((path for path in paths if os.path.isfile(path) and os.access(path, os.X_OK)), None)


def end_on_windows(pid: int) -> None:
    """Kill a process and whatever it started."""
    taskkill = os.path.join(os.environ["SYSTEMROOT"], "System32", "taskkill.exe")
    subprocess.run([taskkill, "/F", "/T", "/PID", str(pid)], capture_output=True)
