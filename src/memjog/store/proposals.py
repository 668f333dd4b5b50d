"""Changes that wait for the person's approval."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence

from memjog.memory.parsing import fingerprint, now, parse, revision_of
from memjog.memory.redaction import redact
from memjog.memory.text import decode
from memjog.store import files, inbox
from memjog.store.edits import Edit
from memjog.store.workspace import Workspace


def fingerprint_of(edit: Edit) -> str:
    """What the edit asks for, whenever and under whatever name it is asked."""
    if edit.after is None:
        return revision_of(b"remove " + (edit.before or b""))
    return text_fingerprint(edit.after, edit.name)


def text_fingerprint(data: bytes, name: str) -> str:
    return fingerprint(parse(data, name).body.casefold())


def propose(workspace: Workspace, action: str, edits: Sequence[Edit], reason: str, quote: str = "") -> str:
    """Put the edits in the inbox and return the proposal's id. The same request waits there only once."""
    project = next((edit.scope.project for edit in edits if edit.scope.project), "")
    asked = [project, *((edit.scope.address, edit.name, fingerprint_of(edit)) for edit in edits)]
    id = revision_of(json.dumps(asked).encode())[:8]
    record = {
        "action": action,
        "at": now(),
        "role": workspace.caller.role,
        "host": workspace.caller.host,
        "reason": reason,
        "quote": redact(quote)[0],
        "edits": [
            {
                "scope": edit.scope.address,
                "name": edit.name,
                "base": None if edit.before is None else revision_of(edit.before),
                "text": None if edit.after is None else decode(edit.after)[0],
            }
            for edit in edits
        ],
    }
    files.write_record(os.path.join(inbox.folder_for(workspace.home, project), f"{id}.json"), record)
    return id
