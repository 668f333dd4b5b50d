"""The checks of memjog's own folder: its settings, records, rules, index and background work."""

from __future__ import annotations

import os
import tempfile
import time
from collections.abc import Iterator

from memjog.api.access import Access, open_storage
from memjog.api.extraction import Extraction
from memjog.api.sources import Sources
from memjog.api.sync import Sync
from memjog.doctor.checks import Check, attempt
from memjog.errors import MemjogError
from memjog.index import cues
from memjog.index.catalog import Catalog
from memjog.index.database import damage_in, index_path
from memjog.memory.text import counted, listed, one_line, shorten
from memjog.rules.in_force import in_force
from memjog.sources.links import with_links
from memjog.store import faults, mounts
from memjog.store.audience import Audience
from memjog.store.caches import cache_folder
from memjog.store.git import GitError
from memjog.store.locks import BusyError
from memjog.store.settings import DEFAULTS, TABLES, load_settings, settings_path
from memjog.store.versions import DamagedError
from memjog.sync import requests
from memjog.sync.unsent import unsent

_RECENT_SECONDS = 86_400
_KNOWN_SETTINGS = {*DEFAULTS, *TABLES, "scopes"}


def examine(access: Access) -> Iterator[Check]:
    home = access.home
    yield _home(home)
    settings = _settings(home)
    yield settings
    yield _cache(home)
    yield from attempt("rules", lambda: _rules(access))
    if settings.status != "fault":
        yield from attempt("records", lambda: _records(access))
        yield from attempt("index", lambda: _index(access))
        yield from attempt("links", lambda: _links(access))
        yield from attempt("sync", lambda: _sync(access))
        yield from attempt("extraction", lambda: [_extraction(access)])
    if url := os.environ.get("MEMJOG_DATABASE_URL", "").strip():
        yield from attempt("database", lambda: [_database(home, url)])


def _home(home: str) -> Check:
    if reason := _why_unwritable(home):
        fix = "Make it a folder that you can write to, or set MEMJOG_HOME to one."
        return Check("home", "fault", f"{home} cannot be written to: {reason}.", fix)
    return Check("home", "ok", home)


def _cache(home: str) -> Check:
    folder = cache_folder(home)
    fix = "Put it on a local disk: `memjog config cache FOLDER`, or set MEMJOG_CACHE."
    kind = mounts.file_system(folder)
    if kind in mounts.NETWORKED:
        detail = f"{folder} is on a network file system ({kind}), where the index is slow and can be damaged."
        return Check("cache", "warning", detail, fix)
    if reason := _why_unwritable(folder):
        return Check("cache", "warning", f"{folder} cannot be written to ({reason}), so calls are slower.", fix)
    return Check("cache", "ok", folder)


def _why_unwritable(folder: str) -> str:
    while not os.path.lexists(folder):
        folder = os.path.dirname(folder)
    try:
        with tempfile.TemporaryFile(dir=folder, buffering=0) as file:
            file.write(b"room")
    except OSError as error:
        return error.strerror or str(error)
    return ""


def _settings(home: str) -> Check:
    path = settings_path(home)
    try:
        unknown = sorted(load_settings(home).values.keys() - _KNOWN_SETTINGS)
    except (MemjogError, OSError) as error:
        return Check("settings", "fault", str(error), f"Edit {path}. Until then the hook runs on the defaults.")
    if unknown:
        detail = f"{path} has settings that memjog does not know: {shorten(', '.join(unknown), 200)}."
        return Check("settings", "warning", detail, "Check their spelling against `memjog config`.")
    return Check("settings", "ok", path if os.path.exists(path) else "the defaults")


def _database(home: str, url: str) -> Check:
    open_storage(home, url)
    return Check("database", "ok", "It answers. Commands and `serve` use it; the hook and `mcp` use the files above.")


def _records(access: Access) -> list[Check]:
    workspace = access.workspace({})
    _ = workspace.trust.known  # which the hook reads only now and then
    return [Check("records", "fault", fault) for fault in workspace.faults()]


def _index(access: Access) -> list[Check]:
    path = index_path(access.home)
    damage = shorten(damage_in(path), 100)

    def work(catalog: Catalog) -> list[Check]:
        checks = [Check("index", "ok", f"{counted(catalog.count(), 'memory')} here")]
        if problems := catalog.problems():
            _, file, why = problems[0]
            detail = f"{counted(len(problems), 'memory file')} cannot be read in full, such as {file}: {why}"
            checks.append(Check("memories", "warning", detail, "`memjog check` lists them all."))
        if lacking := cues.count_lacking(catalog):
            detail = f"{counted(lacking, 'memory')} with no cues; `/memjog suggest` in your agent writes them"
            checks.append(Check("cues", "ok", detail))
        return checks + ([_semantic(catalog)] if catalog.workspace.settings.semantic else [])

    checks = access.run(work, {})
    if damage and damage_in(path):
        checks[0] = Check("index", "fault", f"{path} is damaged: {damage}.", "Delete it: it is only a cache.")
    elif damage:
        checks[0] = Check("index", "warning", f"{path} was damaged ({damage}), and has been rebuilt from the files.")
    return checks


def _semantic(catalog: Catalog) -> Check:
    from memjog.search import semantic

    status = semantic.status(catalog)
    if status.problem:
        return Check("semantic", "fault", f"{status.model} is not in use, so keywords serve alone.", status.problem)
    if status.waiting:
        detail = f"{counted(status.waiting, 'memory')} not embedded yet by {status.model}."
        return Check("semantic", "warning", detail, "Run `memjog reload`.")
    return Check("semantic", "ok", status.model)


def _rules(access: Access) -> list[Check]:
    workspace = access.workspace({})
    rules, faults = in_force(Audience(workspace), with_links(workspace, workspace.scopes), {})
    checks = [
        Check("rules", "fault", fault, "" if "trust" in fault else "`memjog check` says how to mend a memory.")
        for fault in faults
    ]
    return checks or [Check("rules", "ok", f"{len(rules):,} in force here")]


def _links(access: Access) -> list[Check]:
    return [
        Check("links", "warning", f"{link.format}: {problem}", f"Mend that, or run `memjog unlink {link.format}`.")
        for link in Sources(access).links()
        for source in link.sources
        for problem in source.problems[:1]
    ]


def _sync(access: Access) -> list[Check]:
    workspace, remote = access.workspace({}), Sync(access).remote
    if not remote and workspace.settings.auto_sync:
        return [
            Check("sync", "warning", "`auto_sync` is on, but there is no remote.", "Run `memjog sync REMOTE` once.")
        ]
    if not remote:
        return []
    try:
        waiting = unsent(workspace, wait=2)
    except BusyError:
        return [Check("sync", "ok", f"a sync with {remote} is under way")]
    except (GitError, DamagedError) as error:
        return [Check("sync", "fault", f"What is not synced yet cannot be told: {error}", "Run `memjog sync`.")]
    state = f"{counted(len(waiting), 'memory')} not synced yet: {listed(waiting, 3)}" if waiting else "nothing to send"
    at, failure = requests.last_ending(access.home)
    if failure:
        return [Check("sync", "fault", f"{state}. The last sync, at {at}: {one_line(failure)}", "Run `memjog sync`.")]
    if waiting:
        return [Check("sync", "warning", f"{state}.", "Run `memjog sync`.")]
    last = f"; last synced at {at}" if at else ""
    return [Check("sync", "ok", f"{state} to {remote}{last}")]


def _extraction(access: Access) -> Check:
    status = Extraction(access).status()
    if status.problem:
        return Check("extraction", "fault", status.summary, status.problem)
    return Check("extraction", "ok", status.summary)


def log(home: str) -> Check:
    lines, path = faults.read(home), faults.log_path(home)
    if not lines:
        return Check("log", "ok", "no faults")
    since = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() - _RECENT_SECONDS))
    recent = sum(line >= since for line in lines)
    detail = f"{counted(len(lines), 'fault')}, {recent} in the last day. The latest: {lines[-1]}"
    return Check("log", "warning", detail, f"Read {path}. Once the cause is mended or reported, delete it.")
