"""The person's settings, from config.toml in memjog's home. A repository has none."""

from __future__ import annotations

import os
from contextlib import suppress

from memjog.errors import InvalidError, MemjogError
from memjog.store import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

APPROVALS = ("never", "shared", "always")
"""From the loosest to the strictest."""

DEFAULTS: dict[str, Any] = {
    "approval": "shared",
    "jogs": True,
    "semantic": False,
    "semantic_model": "",
    "extract": True,
    "extract_model": "",
    "extract_base_url": "",
    "extract_daily_tokens": 200_000,
    "extract_timeout_seconds": 120,
    "idle_minutes": 30,
    "keep_days": 30,
    "cache": "",
}
TABLES: dict[str, dict[str, object]] = {
    "agents": {"access": ""},
    "profiles": {"folders": []},
    "projects": {"local": ""},
}
"""Tables with a sub-table for each name, and the keys that those take."""


class Settings:
    """Checked values with the defaults filled in. Keys that memjog does not know are passed over."""

    def __init__(self, values: dict[str, Any] | None = None) -> None:
        self.values = values = DEFAULTS | (values or {})
        self.approval: str = values["approval"]
        self.jogs: bool = values["jogs"]
        self.semantic: bool = values["semantic"]
        self.semantic_model: str = values["semantic_model"]
        self.extract: bool = values["extract"]
        self.extract_model: str = values["extract_model"]
        self.extract_base_url: str = values["extract_base_url"]
        self.extract_daily_tokens: float = values["extract_daily_tokens"]
        self.extract_timeout_seconds: float = values["extract_timeout_seconds"]
        self.idle_minutes: float = values["idle_minutes"]
        self.keep_days: float = values["keep_days"]
        self.cache: str = values["cache"]
        self.scopes: dict[str, str] = values.get("scopes", {})
        self.agents: dict[str, dict[str, str]] = values.get("agents", {})
        self.profiles: dict[str, dict[str, list[str]]] = values.get("profiles", {})
        self.projects: dict[str, dict[str, str]] = values.get("projects", {})


def settings_path(home: str) -> str:
    return os.path.join(home, "config.toml")


def load_settings(home: str) -> Settings:
    """Importing a TOML parser would cost the hook a fifth of its time, so the parsed form is cached.

    That one cache stays in the home, since it is what says where the others are.
    """
    path, cache = settings_path(home), os.path.join(home, "cache", "settings.json")
    try:
        with open(path, "rb") as file:
            data = file.read()
    except (FileNotFoundError, NotADirectoryError):
        return Settings()
    with suppress(MemjogError, OSError):
        cached = files.read_record(cache)
        if cached.get("source") == data.decode("latin-1"):
            return Settings(cached["values"])
    values = parse_settings(data, path)
    with suppress(OSError):
        files.write_record(cache, {"source": data.decode("latin-1"), "values": values}, durable=False)
    return Settings(values)


def parse_settings(
    data: bytes, path: str, advice: str = " Mend that line, or remove it to use the default."
) -> dict[str, Any]:
    import json
    import tomllib

    from memjog.memory.text import BOM, decode, with_lf

    try:
        values = tomllib.loads(with_lf(decode(data)[0].removeprefix(BOM)))
        _check(values)
    except (tomllib.TOMLDecodeError, InvalidError, RecursionError) as error:
        raise InvalidError(f"{path}: {error}.{advice}") from None
    return dict(json.loads(json.dumps(values, default=str)))


def _check(values: dict[str, Any]) -> None:
    for key, default in DEFAULTS.items():
        _check_value(key, values.get(key, default), default)
    if values.get("approval", "shared") not in APPROVALS:
        raise InvalidError(f"`approval` is one of {', '.join(APPROVALS)}")
    for scope, folder in _table("scopes", values.get("scopes", {})).items():
        _check_value(f"scopes.{scope}", folder, "")
        if not folder.strip():  # it would mean memjog's whole home
            raise InvalidError(f"`scopes.{scope}` must name a folder")
        if scope != "user" and not (scope.startswith(("agent:", "profile:")) and "@" not in scope):
            raise InvalidError("`[scopes]` takes user, agent:NAME and profile:NAME; `local` goes under `[projects]`")
    for table, keys in TABLES.items():
        for name, entry in _table(table, values.get(table, {})).items():
            for key, default in keys.items():
                _check_value(f"{table}.{name}.{key}", _table(f"{table}.{name}", entry).get(key, default), default)
            if entry.get("access", "read") not in ("read", "write"):
                raise InvalidError(f"`{table}.{name}.access` is read or write")


def _table(key: str, value: object) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise InvalidError(f"`{key}` must be a table")
    return value


def _check_value(key: str, value: object, default: object) -> None:
    if isinstance(default, bool):
        fits, wanted = isinstance(value, bool), "true or false"
    elif isinstance(default, int):
        fits = isinstance(value, int | float) and not isinstance(value, bool) and value >= 0
        wanted = "a number, 0 or more"
    elif isinstance(default, list):
        fits, wanted = isinstance(value, list) and all(isinstance(v, str) for v in value), "a list of folders"
    else:
        fits, wanted = isinstance(value, str), "text in quotes"
    if not fits:
        raise InvalidError(f"`{key}` must be {wanted}")
