"""The person's settings, from config.toml in memjog's home. A repository has none."""

from __future__ import annotations

import os
from contextlib import suppress

from memjog.errors import InvalidError, MemjogError
from memjog.store import files
from memjog.store.versions import RecordFormat

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any

APPROVALS = ("never", "shared", "always")
"""From the loosest to the strictest."""

DEFAULTS: dict[str, Any] = {
    "approval": "shared",
    "briefing_characters": 8_000,
    "ambient": True,
    "jogs": True,
    "semantic": False,
    "semantic_model": "",
    "extract": True,
    "extract_model": "",
    "extract_base_url": "",
    "extract_key_variable": "",
    "extract_answer_tokens": 4_096,
    "extract_daily_tokens": 200_000,
    "extract_timeout_seconds": 120,
    "idle_minutes": 30,
    "recall": True,
    "recall_archive": None,
    "recall_exclude": [],
    "auto_sync": False,
    "keep_days": 30,
    "cache": "",
}
TABLES: dict[str, dict[str, object]] = {
    "agents": {"access": ""},
    "profiles": {"folders": []},
    "projects": {"local": ""},
}
"""Tables with a sub-table for each name, and the keys that those take."""
_PARSED = RecordFormat({"values": dict, "faults": list})
MAX_SETTINGS_BYTES = 1 << 20
_MOST_BAD_LINES = 10
_LONGEST_VALUE_LINES = 100


class Settings:
    """Checked values with the defaults filled in. Keys that memjog does not know are passed over.

    `faults` has a sentence for each line or value that was left out.
    """

    def __init__(self, values: dict[str, Any] | None = None, faults: Sequence[str] = ()) -> None:
        self.faults = faults
        self.values = values = DEFAULTS | (values or {})
        self.approval: str = values["approval"]
        self.briefing_characters = int(values["briefing_characters"])
        self.ambient: bool = values["ambient"]
        self.jogs: bool = values["jogs"]
        self.semantic: bool = values["semantic"]
        self.semantic_model: str = values["semantic_model"]
        self.extract: bool = values["extract"]
        self.extract_model: str = values["extract_model"]
        self.extract_base_url: str = values["extract_base_url"]
        self.extract_key_variable: str = values["extract_key_variable"]
        self.extract_answer_tokens: float = values["extract_answer_tokens"]
        self.extract_daily_tokens: float = values["extract_daily_tokens"]
        self.extract_timeout_seconds: float = values["extract_timeout_seconds"]
        self.idle_minutes: float = values["idle_minutes"]
        self.recall: bool = values["recall"]
        self.recall_archive: bool | None = values["recall_archive"]
        self.recall_exclude: list[str] = values["recall_exclude"]
        self.auto_sync: bool = values["auto_sync"]
        self.keep_days: float = values["keep_days"]
        self.cache: str = values["cache"]
        self.scopes: dict[str, str] = values.get("scopes", {})
        self.agents: dict[str, dict[str, str]] = values.get("agents", {})
        self.profiles: dict[str, dict[str, list[str]]] = values.get("profiles", {})
        self.projects: dict[str, dict[str, str]] = values.get("projects", {})


def settings_path(home: str) -> str:
    return os.path.join(home, "config.toml")


def load_settings(home: str) -> Settings:
    """For whatever may write, which must not go on with a setting that the person meant to be stricter."""
    settings = usable_settings(home)
    if settings.faults:
        raise InvalidError(settings.faults[0])
    return settings


def usable_settings(home: str) -> Settings:
    """All but the faulty ones, so that a slip in one setting switches no other off.

    Importing a TOML parser would cost the hook a fifth of its time, so the parsed form is cached.

    That one cache stays in the home, since it is what says where the others are.
    """
    path, cache = settings_path(home), os.path.join(home, "cache", "settings.json")
    try:
        data = files.read(path, MAX_SETTINGS_BYTES)
    except files.TooLargeError as error:
        return Settings(faults=[str(error)])
    except OSError as error:
        return Settings(faults=[f"{path} cannot be read: {error.strerror}."])
    if data is None:
        return Settings()
    source = f"{list(DEFAULTS)} {data.decode('latin-1')}"  # another release may know other settings
    with suppress(MemjogError, OSError, KeyError):
        cached = _PARSED.read(cache)
        if cached["source"] == source:
            return Settings(cached["values"], cached["faults"])
    values, flaws = parse_settings(data)
    faults = [f"{path}: {flaw}. Mend that line, or remove it to use the default." for flaw in flaws]
    with suppress(OSError):
        _PARSED.write(cache, {"source": source, "values": values, "faults": faults}, durable=False)
    return Settings(values, faults)


def parse_settings(data: bytes) -> tuple[dict[str, Any], list[str]]:
    """The values that can be used, and what is wrong with the others."""
    import json

    values, flaws = _parse_lines(data)
    flaws += _drop_flawed(values)
    return json.loads(json.dumps(values, default=str)), flaws


def _parse_lines(data: bytes) -> tuple[dict[str, Any], list[str]]:
    """A line that is not TOML is passed over. Only the first is reported, since the others may follow from it."""
    import re
    import tomllib

    from memjog.memory.text import BOM, decode, with_lf

    flaws: list[str] = []
    try:
        lines = with_lf(decode(data)[0].removeprefix(BOM)).rstrip().split("\n")
        for _ in range(_MOST_BAD_LINES):
            try:
                return tomllib.loads("\n".join(lines)), flaws
            except tomllib.TOMLDecodeError as error:
                if flaws:  # what is left to go wrong is a key or a table that is given twice
                    number = re.search(r"\(at line (\d+),", str(error))
                    del lines[int(number[1]) - 1 if number else -1]
                else:
                    flaws, lines = [str(error)], list(_sound_lines(lines))
    except (InvalidError, RecursionError) as error:
        flaws = [str(error)]
    return {}, flaws


def _sound_lines(lines: list[str]) -> Iterator[str]:
    """Those that are TOML alone or with the next few. The parser blames a list or text left open on the lines after."""
    import tomllib

    start = 0
    while start < len(lines):
        for end in range(start + 1, min(start + _LONGEST_VALUE_LINES, len(lines)) + 1):
            with suppress(tomllib.TOMLDecodeError):
                tomllib.loads("\n".join(lines[start:end]))
                yield from lines[start:end]
                start = end
                break
        else:
            start += 1


def _drop_flawed(values: dict[str, Any]) -> Iterator[str]:
    for name, table, key, default in _places(values):
        if flaw := key in table and (_type_flaw(name, table[key], default) or _value_flaw(name, table[key])):
            del table[key]
            yield flaw


def _places(values: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any], str, object]]:
    """Each setting's dotted name, table, key and default. A table comes before its keys, which may go with it."""
    for key, default in DEFAULTS.items():
        yield key, values, key, default
    for key in ("scopes", *TABLES):
        yield key, values, key, {}
    for scope in list(values.get("scopes", ())):
        yield f"scopes.{scope}", values["scopes"], scope, ""
    for table, keys in TABLES.items():
        for name in list(values.get(table, ())):
            yield f"{table}.{name}", values[table], name, {}
            for key, default in keys.items():
                yield f"{table}.{name}.{key}", values[table].get(name, {}), key, default


def _value_flaw(name: str, value: Any) -> str:
    table, _, scope = name.partition(".")
    if any(isinstance(text, str) and "\0" in text for text in [name, *(value if isinstance(value, list) else [value])]):
        return f"`{name.replace(chr(0), '')}` holds a null character"
    if name == "approval" and value not in APPROVALS:
        return f"`approval` is one of {', '.join(APPROVALS)}"
    if name == "briefing_characters" and not 2_000 <= value <= 24_000:
        return "`briefing_characters` is a number from 2000 to 24000"
    if name.endswith(".access") and isinstance(value, str) and table != "scopes" and value not in ("read", "write"):
        return f"`{name}` is read or write"
    if table == "scopes" and scope:
        if not value.strip():  # it would mean memjog's whole home
            return f"`{name}` must name a folder"
        if scope != "user" and not (scope.startswith(("agent:", "profile:")) and "@" not in scope):
            return "`[scopes]` takes user, agent:NAME and profile:NAME; `local` goes under `[projects]`"
    return ""


def _type_flaw(key: str, value: object, default: object) -> str:
    if isinstance(default, bool | None):
        fits, wanted = isinstance(value, bool), "true or false"
    elif isinstance(default, int):
        fits = isinstance(value, int | float) and not isinstance(value, bool) and value >= 0
        wanted = "a number, 0 or more"
    elif isinstance(default, list):
        fits, wanted = isinstance(value, list) and all(isinstance(v, str) for v in value), "a list of folders"
    elif isinstance(default, dict):
        fits, wanted = isinstance(value, dict), "a table"
    else:
        fits, wanted = isinstance(value, str), "text in quotes"
    return "" if fits else f"`{key}` must be {wanted}"
