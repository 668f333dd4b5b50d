"""The record of which other tools' memory is read live. It names paths, so only a local storage has one."""

from __future__ import annotations

from memjog.store.versions import RecordFormat

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping
    from typing import Any

    from memjog.store.storage import Storage

_KEY = "links.json"
_LINKS = RecordFormat({"links": list}, advice="No linked memory is in force. Mend it, or delete it and link again.")


def load(storage: Storage) -> list[dict[str, Any]]:
    entries: list[dict[str, Any]] = storage.record(_LINKS, _KEY).get("links", []) if storage.is_local else []
    if not all(isinstance(entry, dict) for entry in entries):
        raise _LINKS.damaged(storage.path(_KEY))
    return entries


def keep(storage: Storage, entries: Iterable[Mapping[str, str]]) -> None:
    """The caller holds the write lock."""
    storage.keep(_LINKS, _KEY, {"links": list(entries)})
