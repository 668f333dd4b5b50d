"""What may follow the host's name in a hook's line on Windows, where no one syntax does this in every shell.

--home FOLDER   stands for the variable MEMJOG_HOME
--unless FILE   for a plugin: do nothing if this file of the host's settings has the hook too, so nothing comes twice
"""

from __future__ import annotations

import os
import sys

from memjog import hosts
from memjog.store import files


def apply(host: str, words: list[str]) -> None:
    options = dict(zip(words[::2], words[1::2], strict=False))
    if "--home" in options:
        os.environ["MEMJOG_HOME"] = options["--home"]
    if "--unless" in options:
        settings = files.read(os.path.join(hosts.load(host).facts.settings.path(), options["--unless"])) or b""
        if b"memjog-hook" in settings or b"memjog.hook" in settings:
            sys.stdin.buffer.read()
            sys.exit()
