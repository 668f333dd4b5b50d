"""Codex runs a hook only once the person has approved it, and `codex exec` skips the others in silence."""

from __future__ import annotations

import hashlib
import json
import os
import re
from collections.abc import Iterator

from memjog.hosts.payloads import table
from memjog.install import plans, toml_editing
from memjog.install.jsonc import Document
from memjog.install.parts import JsonPart

STEP = 'Start `codex` and approve memjog\'s hooks under "Hooks need review" (or in /hooks). Until then it skips them.'
_DEFAULT_SECONDS = 600


def expected(part: JsonPart) -> Iterator[tuple[str, str, str]]:
    """For each of memjog's hooks: its event, and the key and the hash under which Codex records an approval."""
    document = Document(plans.read(part.path) or "{}")
    for hook in part.hooks:
        event = re.sub(r"(?<!^)(?=[A-Z])", "_", hook.event).lower()
        for place in hook.places(document):
            handler = {"async": False, "timeout": _DEFAULT_SECONDS, **document.get(place)}
            identity = json.dumps(
                {**document.get(place[:3]), "event_name": event, "hooks": [handler]},
                ensure_ascii=False,
                separators=(",", ":"),
                sort_keys=True,
            )
            digest = hashlib.sha256(identity.encode()).hexdigest()
            yield hook.event, f"{part.path}:{event}:{place[2]}:{place[-1]}", f"sha256:{digest}"


def unapproved(part: JsonPart) -> list[str]:
    """The events whose hook Codex would skip."""
    settings = toml_editing.parse(plans.read(os.path.join(os.path.dirname(part.path), "config.toml")) or "")
    states = {_resolved(key): table(state) for key, state in table(table(settings.get("hooks")).get("state")).items()}
    return [
        event
        for event, key, digest in expected(part)
        if (state := states.get(_resolved(key), {})).get("trusted_hash") != digest or state.get("enabled") is False
    ]


def _resolved(key: str) -> tuple[str, ...]:
    path, *place = key.rsplit(":", 3)
    return (os.path.realpath(path), *place)
