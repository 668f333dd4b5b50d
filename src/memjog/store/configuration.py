"""Changing config.toml, with its comments and layout kept."""

from __future__ import annotations

import difflib
import os
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from memjog.errors import InvalidError
from memjog.memory.text import BOM, decode, printable
from memjog.store import files
from memjog.store.settings import APPROVALS, DEFAULTS, MAX_SETTINGS_BYTES, TABLES, parse_settings, settings_path
from memjog.store.workspace import Workspace

_FORMS = ("scopes.SCOPE", "agents.NAME.access", "profiles.NAME.folders")


def flattened(values: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """The settings under dotted keys."""
    flat: dict[str, Any] = {}
    for key, value in values.items():
        flat |= flattened(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
    return flat


def is_known(key: str) -> bool:
    table, _, rest = key.partition(".")
    name, _, leaf = rest.rpartition(".")
    return key in DEFAULTS or (table == "scopes" and bool(rest)) or (bool(name) and leaf in TABLES.get(table, ()))


def key_path(workspace: Workspace, key: str) -> list[str]:
    """Where a dotted key lies in the file. `scopes.local` is this project's own."""
    if not is_known(key):
        close = difflib.get_close_matches(key, DEFAULTS, n=1)
        hint = f"Did you mean `{close[0]}`?" if close else f"The settings: {', '.join([*DEFAULTS, *_FORMS])}."
        raise InvalidError(f"There is no setting `{key[:80]}`. {hint}")
    table, _, rest = key.partition(".")
    if key == "scopes.local":
        return ["projects", workspace.scope("local").project, "local"]
    if table in TABLES:
        return [table, *rest.rsplit(".", 1)]
    return [table, rest] if rest else [key]


def change(workspace: Workspace, key: str, value: object) -> None:
    """Set a key, or with None remove it. Text is taken as the type that the key has."""
    key_path(workspace, key)
    workspace.check_may_write()
    value = _typed(key, value) if isinstance(value, str) else value
    if not _tightens(workspace, key, value):
        workspace.require_person("loosen a setting")
    path = settings_path(workspace.home)
    with workspace.write_lock():
        if key == "scopes.local" and workspace.project:
            workspace.project.mark()
        *tables, leaf = key_path(workspace, key)
        try:
            document = _read(path)
            place: Any = document
            for number, table in enumerate(tables, 1):
                place = place.setdefault(table, tomlkit.table(is_super_table=number < len(tables)))
            if value is None:
                place.pop(leaf, None)
            else:
                place[leaf] = value
        except (TOMLKitError, AttributeError, TypeError) as error:
            raise InvalidError(f"{path}: {error}. Mend it by hand.") from None
        data = tomlkit.dumps(document).encode()
        if flaws := parse_settings(data)[1]:
            raise InvalidError(f"{path} was not changed: {flaws[0]}.")
        if isinstance(value, str) and (key.startswith("scopes.") or key.endswith(".local")):
            files.make_folder(os.path.expanduser(value))  # from now on it is a fault if the folder is missing
        files.write(os.path.realpath(path), data)


def _read(path: str) -> tomlkit.TOMLDocument:
    text, _ = decode(files.read(path, MAX_SETTINGS_BYTES) or b"")
    return tomlkit.parse(text.removeprefix(BOM))


def _typed(key: str, text: str) -> object:
    if printable(text) != text:
        raise InvalidError(f"The value for `{key}` holds a control character or is not valid text.")
    if key.startswith("scopes.") or key.endswith(".local"):
        return _folder(text)
    if key.endswith(".folders") or key == "recall_exclude":
        return [_folder(folder) for folder in text.split(",") if folder.strip()]
    default = DEFAULTS.get(key, "")
    if isinstance(default, bool | None):
        return {"true": True, "on": True, "false": False, "off": False}.get(text.lower(), text)
    if isinstance(default, int) and text.replace(".", "", 1).isdecimal():
        return float(text) if "." in text else int(text)
    return text


def _folder(text: str) -> str:
    if not text.strip():
        raise InvalidError("The folder is empty text. Name one, or unset the setting to use the usual folder.")
    folder = text.strip() if text.strip().startswith("~") else os.path.abspath(text.strip())
    if os.path.isfile(os.path.expanduser(folder)):
        raise InvalidError(f"{folder} is a file. Name a folder, or read the file with `memjog link --from`.")
    return folder


def _tightens(workspace: Workspace, key: str, value: object) -> bool:
    if key == "approval" and value in APPROVALS:
        return APPROVALS.index(str(value)) >= APPROVALS.index(workspace.settings.approval)
    return key == "jogs" or (key, value) == ("extract", False) or (key.endswith(".access") and value == "read")
