"""Codex runs a hook only once the person has approved it, and `codex exec` skips the others in silence."""

from __future__ import annotations

import hashlib
import json
import os
import re
from collections.abc import Mapping, Sequence
from typing import Any

import tomlkit

from memjog.hosts import hook_lines
from memjog.hosts.payloads import table
from memjog.hosts.recipes import RegisteredHook
from memjog.memory.text import BOM

STEP = 'Start `codex` and approve memjog\'s hooks under "Hooks need review" (or in /hooks). Until then it skips them.'
_DEFAULT_SECONDS = 600


def expected(hook: RegisteredHook) -> tuple[str, str]:
    """The key and the hash under which Codex records its approval."""
    event = re.sub(r"(?<!^)(?=[A-Z])", "_", hook.event).lower()
    handler = {"async": False, "timeout": _DEFAULT_SECONDS, **hook.handler}
    on_windows = handler.pop("commandWindows", None)
    if on_windows and hook_lines.is_windows():  # it covers only the line that would run
        handler["command"] = on_windows
    identity = json.dumps(
        {**hook.group, "event_name": event, "hooks": [handler]},
        ensure_ascii=False,
        separators=(",", ":"),
        sort_keys=True,
    )
    digest = hashlib.sha256(identity.encode()).hexdigest()
    return f"{hook.file}:{event}:{hook.place[2]}:{hook.place[-1]}", f"sha256:{digest}"


def is_given(hook: RegisteredHook, config: Mapping[str, Any]) -> bool:
    key, digest = expected(hook)
    states = {_resolved(key): table(state) for key, state in table(table(config.get("hooks")).get("state")).items()}
    state = states.get(_resolved(key), {})
    return state.get("trusted_hash") == digest and state.get("enabled") is not False


def given(hooks: Sequence[RegisteredHook], config: str) -> str:
    document = tomlkit.parse(config.removeprefix(BOM))
    settings = document.setdefault("hooks", tomlkit.table(is_super_table=True))
    states = settings.setdefault("state", tomlkit.table(is_super_table=True))
    for key, digest in map(expected, hooks):
        states[key] = {"trusted_hash": digest}
    return tomlkit.dumps(document)


def _resolved(key: str) -> tuple[str, ...]:
    path, *place = key.rsplit(":", 3)
    return (os.path.realpath(path), *place)
