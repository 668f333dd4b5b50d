"""Whether memjog works here, found by trying it, and for each fault its fix."""

from __future__ import annotations

import functools
import os
import sqlite3
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from typing import Literal

from memjog import hosts
from memjog.api.access import Access, open_storage
from memjog.api.extraction import Extraction
from memjog.api.install import present_hosts
from memjog.api.sources import Sources
from memjog.api.sync import Sync
from memjog.delivery.responding import in_force
from memjog.errors import MemjogError
from memjog.hosts import upgrades
from memjog.hosts.recipes import Recipe
from memjog.index import cues
from memjog.index.catalog import Catalog
from memjog.index.database import damage_in, index_path
from memjog.install import plugins, probes, registrations
from memjog.install.launch import recipe_of
from memjog.install.registrations import RegisteredCommand, Registration
from memjog.memory.text import counted, listed, one_line, shorten
from memjog.sources.links import with_links
from memjog.store import faults, mounts
from memjog.store.audience import Audience
from memjog.store.caches import cache_folder
from memjog.store.caller import Caller
from memjog.store.git import GitError
from memjog.store.locks import BusyError
from memjog.store.settings import DEFAULTS, TABLES, load_settings, settings_path
from memjog.store.versions import DamagedError
from memjog.sync import requests
from memjog.sync.unsent import unsent

_RECENT_SECONDS = 86_400
_KNOWN_SETTINGS = {*DEFAULTS, *TABLES, "scopes"}


@dataclass(frozen=True)
class Check:
    """A `fault` keeps something from working; a `warning` is worth a look."""

    name: str
    status: Literal["ok", "warning", "fault"]
    detail: str
    fix: str = ""

    def to_json(self) -> dict[str, str | bool]:
        return {**asdict(self), "ok": self.status != "fault"}


def examine(home: str, folder: str | None) -> Iterator[Check]:
    """The memory in `home` as it is seen from `folder`, then each host, then the log that trying them adds to."""
    access = Access(home, Caller(), {"project": folder})
    yield _home(home)
    settings = _settings(home)
    yield settings
    yield _cache(home)
    yield from _attempt("rules", lambda: _rules(access))
    if settings.status != "fault":
        yield from _attempt("records", lambda: _records(access))
        yield from _attempt("index", lambda: _index(access))
        yield from _attempt("links", lambda: _links(access))
        yield from _attempt("sync", lambda: _sync(access))
        yield from _attempt("extraction", lambda: [_extraction(access)])
    if url := os.environ.get("MEMJOG_DATABASE_URL", "").strip():
        yield from _attempt("database", lambda: [_database(home, url)])
    yield from _hosts(access)
    yield from _attempt("log", lambda: [_log(home)])


def _attempt(name: str, check: Callable[[], list[Check]]) -> list[Check]:
    try:
        return check()
    except (MemjogError, OSError, sqlite3.Error) as error:
        return [Check(name, "fault", str(error), "Mend that, and run `memjog doctor` again.")]


def _home(home: str) -> Check:
    if reason := _why_unwritable(home):
        fix = "Make it a folder that you can write to, or set MEMJOG_HOME to one."
        return Check("home", "fault", f"{home} cannot be written to: {reason}.", fix)
    return Check("home", "ok", home)


def _cache(home: str) -> Check:
    folder = cache_folder(home)
    fix = "Put it on a local disk: `memjog config cache FOLDER`, or set MEMJOG_CACHE."
    if (kind := mounts.file_system(folder)) in mounts.NETWORKED:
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
        Check("rules", "fault", fault, "`memjog check` says how to mend a memory." * ("trust" not in fault))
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
    if not remote:
        detail = "`auto_sync` is on, but there is no remote."
        return [Check("sync", "warning", detail, "Run `memjog sync REMOTE` once.")] * workspace.settings.auto_sync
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
    return [Check("sync", "ok", f"{state} to {remote}" + f"; last synced at {at}" * bool(at))]


def _extraction(access: Access) -> Check:
    status = Extraction(access).status()
    if status.problem:
        return Check("extraction", "fault", status.summary, status.problem)
    return Check("extraction", "warning" if status.warning else "ok", status.summary, status.warning)


def _log(home: str) -> Check:
    lines, path = faults.read(home), faults.log_path(home)
    if not lines:
        return Check("log", "ok", "no faults")
    since = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() - _RECENT_SECONDS))
    recent = sum(line >= since for line in lines)
    detail = f"{counted(len(lines), 'fault')}, {recent} in the last day. The latest: {lines[-1]}"
    return Check("log", "warning", detail, f"Read {path}. Once the cause is mended or reported, delete it.")


def _hosts(access: Access) -> Iterator[Check]:
    if os.environ.get("MEMJOG_HOOKS_OFF"):
        yield Check("hooks", "fault", "MEMJOG_HOOKS_OFF is set, so the hook answers nothing.", "Unset it.")
    try_server = functools.cache(lambda command: probes.try_server(command.run, dict(command.env)))
    present = present_hosts()
    for host in (host for host in hosts.HOSTS if host in present):
        yield from _attempt(host, functools.partial(_host, access, host, try_server))
    if not present:
        yield Check("hosts", "warning", "No coding agent was found.", "Run `memjog install HOST`.")


def _host(access: Access, host: str, try_server: Callable[[RegisteredCommand], str]) -> list[Check]:
    home = access.home
    recipe, reinstall = recipe_of(host, home), f"Run `memjog install {host}`."
    found, title = registrations.read(recipe), hosts.load(host).facts.title
    if not (found.hooks or found.servers) and plugins.is_enabled(host, recipe):
        return [Check(host, "ok", "it has memjog's plugin, which finds memjog on the PATH or in ~/.local/bin")]
    if not (found.hooks or found.servers):
        return [Check(host, "warning", f"{title} is here, but memjog is not plugged into it.", reinstall)]
    checks = [Check(host, "fault", detail, reinstall) for detail in _broken(recipe, found, try_server)]
    checks += [
        Check(host, "fault", f"`{key}` in {path} turns part of memjog off.", "Remove that setting.")
        for path, key in found.switched_off
    ]
    if recipe.approval and found.unapproved:
        detail = f"These hooks are not approved: {', '.join(found.unapproved)}."
        checks.append(Check(host, "fault", detail, recipe.approval.step))
    if upgrades.unseen(host):
        checks.append(_old_hooks(access, host, reinstall))
    else:
        checks += [
            Check(host, "warning", f"{file.path} is from another release.", reinstall) for file in found.outdated
        ]
    for other in found.other_homes(home):
        checks.append(Check(host, "warning", f"It uses the memory in {other}, and this shell {home}.", reinstall))
    return checks or [Check(host, "ok", "the hook gives a briefing, and the MCP server lists its tools")]


def _old_hooks(access: Access, host: str, fix: str) -> Check:
    workspace = access.workspace({})
    rules, _ = in_force(Audience(workspace, host), with_links(workspace, workspace.scopes), {})
    if warning := upgrades.warning(host, rules):
        return Check(host, "fault", warning, fix)
    return Check(host, "warning", "Its hooks are from an earlier release, and could not enforce every rule.", fix)


def _broken(recipe: Recipe, found: Registration, try_server: Callable[[RegisteredCommand], str]) -> Iterator[str]:
    for file in found.missing:
        yield f"{file.path} lacks some or all of: {file.purpose}."
    for hook in found.hooks:
        if failure := probes.try_hook(recipe.probe, hook.run, dict(hook.env)):
            yield f"The hook does not work: {failure}."
    for failure in filter(None, map(try_server, found.servers)):
        yield f"The MCP server does not work: {failure}."
