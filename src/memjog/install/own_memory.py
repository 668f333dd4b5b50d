"""Turning a host's own memory off, and on again as it was."""

from __future__ import annotations

import os

from memjog.errors import InvalidError
from memjog.hosts.recipes import OwnMemory
from memjog.install import host_files, plans
from memjog.install.plans import FileUpdate
from memjog.store.versions import RecordFormat

_SWITCHED_OFF = RecordFormat({"files": dict})
"""For each settings file in which memjog set the switch, whether the switch was spelled out there before."""


def is_taken_over(home: str, memory: OwnMemory) -> bool:
    return memory.file in _files(home)


def switch_off(home: str, memory: OwnMemory, *, dry_run: bool = False) -> FileUpdate:
    """What the person has turned off themselves is not memjog's to turn on later."""
    old, before = _read(memory)
    document = host_files.parsed(old or "")
    if before is not False:
        document.put(memory.switch, False)
    update = FileUpdate(memory.file, "its own memory, off", old, old if before is False else document.text)
    if update.action != "unchanged" and not dry_run:
        _SWITCHED_OFF.write(_path(home), {"files": _files(home) | {memory.file: before is not None}})
        plans.apply([update], {})
    return update


def switch_on(home: str, memory: OwnMemory, *, dry_run: bool = False) -> list[FileUpdate]:
    """Nothing changes unless memjog turned it off and it is still off."""
    files, updates = _files(home), []
    was_spelled_out = files.pop(memory.file, None)
    if was_spelled_out is None:
        return []
    old, now = _read(memory)
    if now is False:
        document = host_files.parsed(old or "")
        if was_spelled_out:
            document.put(memory.switch, True)
        else:
            document.remove(memory.switch)
        updates.append(FileUpdate(memory.file, "its own memory, on again", old, document.text))
    if not dry_run:
        plans.apply(updates, {})
        _SWITCHED_OFF.write(_path(home), {"files": files})
    return updates


def _read(memory: OwnMemory) -> tuple[str | None, object]:
    """The file's text, and the switch's value in it."""
    try:
        text = plans.read(memory.file)
        return text, host_files.parsed(text or "").get(memory.switch)
    except (ValueError, RecursionError, OSError) as error:
        raise InvalidError(f"{memory.file} cannot be read: {plans.cause(error)}. Mend it and run this again.") from None


def _files(home: str) -> dict[str, bool]:
    return dict(_SWITCHED_OFF.read(_path(home)).get("files", {}))


def _path(home: str) -> str:
    return os.path.join(home, "taken-over.json")
