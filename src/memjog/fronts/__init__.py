"""The ways in: the CLI, the hook, MCP, HTTP and the background worker. Each is a thin layer on `api`."""

import os
import sys


def restart_if_ascii() -> None:
    """Start the program again in Python's UTF-8 mode if the locale would let it name no file beyond ASCII."""
    if sys.getfilesystemencoding() == "ascii":
        os.environ["PYTHONUTF8"] = "1"  # for the processes that it starts in turn
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
