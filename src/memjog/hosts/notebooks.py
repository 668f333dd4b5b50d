"""A notebook's cell is replaced whole, and the call does not say what was in it."""

from __future__ import annotations

import os

from memjog.hosts.payloads import table, text
from memjog.memory.actions import ChangeFiles, Replacement
from memjog.runs.events import BeforeCall

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from memjog.runs.events import Event

_MOST_BYTES = 50_000_000


def with_old_cell(event: Event, arguments: Mapping[str, Any]) -> Event:
    """An edit of a cell, as the replacement of its old text, so that the lines which it keeps do not count as new."""
    if not isinstance(event, BeforeCall) or not isinstance(event.action, ChangeFiles):
        return event
    mode, id = text(arguments, "edit_mode"), text(arguments, "cell_id")
    if not id or mode == "insert" or not event.action.changes:
        return event
    change = event.action.changes[0]
    old = _source(os.path.join(event.origin.folder, change.path), id)
    new = "" if mode == "delete" else text(arguments, "new_source")
    return event.but(action=ChangeFiles((change.but(replacements=(Replacement(old, new),)),)))


def _source(path: str, id: str) -> str:
    """A cell that has no id goes by `cell-NUMBER`."""
    if not os.path.isfile(path):
        return ""
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            listed = table(file.read(_MOST_BYTES).lstrip()).get("cells")
    except OSError:
        return ""
    cells = [table(cell) for cell in listed] if isinstance(listed, list) else []
    by_id = {f"cell-{number}": cell for number, cell in enumerate(cells)} | {text(cell, "id"): cell for cell in cells}
    source = by_id.get(id, {}).get("source", "")
    return "".join(map(str, source)) if isinstance(source, list) else str(source)
