"""Taking a secret that `check --fix` has redacted out of memjog's other files."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from memjog.errors import InvalidError
from memjog.memory.text import decode, encode
from memjog.redaction import find_secrets, redact
from memjog.store import files
from memjog.store.edits import FileEdit
from memjog.store.reading import is_listing, read_file
from memjog.store.scope import Scope
from memjog.store.writer import Batch


def erase(batch: Batch, edits: Sequence[FileEdit]) -> None:
    """Redact the secrets that these edits took out, in the MEMORY.md beside them and in every version in history.

    A change that did nothing else is dropped, since there is nothing of it left to undo.
    """
    secrets = {secret for edit in edits for secret in _secrets_in(edit.before) - _secrets_in(edit.after)}
    if not secrets:
        return
    workspace, history = batch.workspace, batch.history
    assert history
    _from_listings(batch, {edit.scope for edit in edits}, secrets)
    # A database serves many tenants, and what another has written is theirs.
    within = None if workspace.storage.is_local else [edit.scope.address for edit in edits]
    emptied, amended = [], []
    for change in history.versions(scopes=within):
        before, after = _without(secrets, change.before), _without(secrets, change.after)
        if (before, after) == (change.before, change.after):
            continue
        if before == after:
            emptied.append(change.row)
        else:
            amended.append(change._replace(before=before, after=after))
    history.amend_entries(partial(_redacted, secrets), within)
    history.erase(emptied, amended)
    _from_unsaved_edit(workspace.home, secrets)


def _from_listings(batch: Batch, scopes: set[Scope], secrets: set[str]) -> None:
    for scope in scopes:
        for file in filter(is_listing, scope.scan().stamps):
            name = file.removesuffix(".md")
            with suppress(InvalidError):
                batch.put(scope, name, _without(secrets, batch.read(scope, name)))
    batch.commit("fix")


def _from_unsaved_edit(home: str, secrets: set[str]) -> None:
    """The text of an edit that could not be saved is the only other copy. Caches, logs and sync never get a secret."""
    path = os.path.join(home, "unsaved-edit.md")
    with suppress(FileNotFoundError, InvalidError):
        data = read_file(path)
        if cleaned := _without(secrets, data):
            files.write(path, cleaned)


def _secrets_in(data: bytes | None) -> set[str]:
    try:
        text = decode(data or b"")[0]
    except InvalidError:
        return set()
    return {text[start:end] for start, end, _ in find_secrets(text)}


def _without(secrets: set[str], data: bytes | None) -> bytes | None:
    with suppress(InvalidError):
        text, encoding = decode(data or b"")
        clean = _redacted(secrets, text)
        if clean != text:
            return encode(clean, encoding or "utf-8")
    return data


def _redacted(secrets: set[str], text: str) -> str:
    return redact(text)[0] if any(secret in text for secret in secrets) else text
