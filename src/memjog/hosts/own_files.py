"""The text of files that several hosts take in the same shape: Markdown commands and JavaScript extensions."""

from __future__ import annotations

import json
from collections.abc import Mapping
from importlib import resources

from memjog.hosts import commands
from memjog.hosts.recipes import MARK, SECONDS, Launch


def markdown(fields: Mapping[str, object], body: str) -> str:
    lines = [f"{key}: {json.dumps(value)}" for key, value in fields.items()]
    return "\n".join(["---", *lines, f"# {MARK}", "---", body, ""])


def extension(host: str, launch: Launch, source: str) -> str:
    """One file: the settings, then what all extensions share, then the `extension.js` of the host named `source`."""
    settings = {
        "hook": [*launch.hook, host],
        "env": launch.env,
        "seconds": SECONDS,
        "description": f"{commands.DESCRIPTION}: {commands.HINT}",
        "instructions": commands.INSTRUCTIONS,
    }
    folder = resources.files(__package__)
    scripts = [file.read_text("utf-8") for file in (folder / "bridge.js", folder / source / "extension.js")]
    return "\n".join([f"// {MARK}", f"const MEMJOG = {json.dumps(settings)};\n", *scripts])
