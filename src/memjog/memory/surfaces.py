"""Surfaces as people and models write them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from memjog.errors import InvalidError
from memjog.memory import gates, globs
from memjog.memory.record import EVENTS, HOLDING_EVENTS, OPENING_EVENTS, RUNGS, Surface

_KEYS = ("on", "match", "at", "block", "gate")


def flag(value: object, default: bool = False) -> bool:
    """A boolean in any of YAML's spellings."""
    return default if value is None else str(value).lower() in ("true", "yes", "on", "1")


def read_surfaces(value: object) -> tuple[list[Surface], list[str]]:
    """The usable surfaces in a file's `surfaces`, and what is wrong with the others."""
    if not value:
        return [], []
    entries = value if isinstance(value, list) else [value]
    surfaces, faults = [], []
    for entry in entries:
        try:
            surfaces.append(_surface(entry))
        except InvalidError as error:
            faults.append(str(error))
    return surfaces, faults


def checked_surfaces(entries: Iterable[Surface | Mapping[str, object]]) -> list[Surface]:
    """Surfaces fit to be written. Whatever could never fire as its author meant is refused."""
    surfaces = []
    if isinstance(entries, str | Mapping) or not isinstance(entries, Iterable):
        raise InvalidError('`surfaces` is a list, such as [{on: read, match: "src/**"}].')
    for entry in entries:
        data = entry.to_json() if isinstance(entry, Surface) else entry
        surface = _surface(data)
        if unknown := [key for key in data if key not in _KEYS]:
            raise InvalidError(f"A surface has no key `{unknown[0]}`; its keys are {', '.join(_KEYS)}.")
        if flaws := flaws_of(surface):
            raise InvalidError(flaws[0])
        surfaces.append(surface)
    return surfaces


def flaws_of(surface: Surface) -> list[str]:
    """What a surface that can be read still gets wrong."""
    flaws = gates.faults(surface.gate) if surface.gate is not None else []
    if surface.block and not surface.holds:
        flaws.append(f"Only {' and '.join(HOLDING_EVENTS)} surfaces can block, not `{surface.on}`.")
    if surface.match and surface.on in OPENING_EVENTS:
        flaws.append(f"A `{surface.on}` surface takes no `match`.")
    return flaws


def _surface(entry: object) -> Surface:
    if not isinstance(entry, Mapping):
        raise InvalidError('A surface is a map, such as {on: read, match: "src/**"}.')
    keys = {str(key).lower(): value for key, value in entry.items()}
    on, at = str(keys.get("on") or "").lower(), str(keys.get("at") or "preview").lower()
    if on not in EVENTS:
        raise InvalidError(f"A surface's `on` is one of {', '.join(EVENTS)}, not `{on}`.")
    if at not in RUNGS:
        raise InvalidError(f"A surface's `at` is one of {', '.join(RUNGS)}, not `{at}`.")
    match = _patterns(keys.get("match"))
    if not match and on not in OPENING_EVENTS:
        raise InvalidError(f"A `{on}` surface needs a `match`; `*` matches everything.")
    return Surface(on, match, at, flag(keys.get("block")), keys.get("gate"))


def _patterns(value: object) -> tuple[str, ...]:
    items = value if isinstance(value, list | tuple) else [value]
    if any(isinstance(item, Mapping | list) for item in items):
        raise InvalidError("A surface's `match` is one pattern or a list of patterns.")
    texts = (str(item).strip() for item in items if item is not None)
    patterns = tuple(text for text in texts if text)
    for pattern in patterns:
        globs.expand(pattern)  # refuses one that unfolds without bound
    return patterns
