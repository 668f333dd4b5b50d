"""Plugging memjog into the person's coding agents, and out again."""

from __future__ import annotations

import os
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from memjog import hosts
from memjog.errors import DeniedError, MemjogError
from memjog.hosts.folders import settings_folder
from memjog.hosts.recipes import NAME, JsonFile, OwnFile, Recipe
from memjog.install import edited_files, entries, host_files, launch, own_memory, plans, registrations
from memjog.install.plans import FileUpdate, Found
from memjog.store.versions import RecordFormat

_INSTALLS = RecordFormat({"found": dict, "written": dict})


@dataclass(frozen=True)
class Installation:
    """What was done to one host. With an `error` it was refused. `todo` is left for the person."""

    host: str
    changes: Sequence[FileUpdate] = ()
    todo: Sequence[str] = field(default_factory=list)
    error: str = ""
    memory: str = ""
    """What was done with the notes that the host keeps by itself, in words."""

    @property
    def title(self) -> str:
        return hosts.load(self.host).facts.title

    @property
    def changed(self) -> bool:
        return any(change.action != "unchanged" for change in self.changes)

    def to_json(self) -> dict[str, Any]:
        changes = [change.to_json() for change in self.changes]
        said = {"todo": self.todo, "error": self.error, "memory": self.memory}
        return {"host": self.host, "changed": self.changed, "changes": changes, **said}


def present_hosts() -> list[str]:
    """Those whose program is on the PATH or that have a folder of settings."""
    return [
        host
        for host in hosts.HOSTS
        if os.path.isdir(settings_folder(host)) or any(map(shutil.which, hosts.load(host).facts.programs))
    ]


def mcp_entry(home: str) -> dict[str, Any]:
    """What to paste into the MCP settings of an agent that is not one of the hosts."""
    started = launch.launch_of(home)
    server = replace(started, server=[*started.server, "--briefing"]).server_entry()
    return {server.key: {NAME: entries.merged(server, None)}}


def install(home: str, host: str, *, dry_run: bool = False, by_agent: bool = False) -> Installation:
    """Plug a host into the memory in `home`. If one of its files cannot be changed, none is.

    An agent may not move a host to another memory, since that would free it of the rules in this one.
    """
    recipe, record = launch.recipe_of(host, home), _INSTALLS.read(_record_path(home))
    found: Found = dict(record.get("found", {}))
    written = record.get("written", {})
    try:
        if by_agent and not dry_run and registrations.read(recipe).other_homes(home):
            raise DeniedError("Only the person can move it to another memory. Ask them to do it in their own terminal.")
        changes = plans.adding(recipe.files, found)
        copies = edited_files.copies(_copies_folder(home), recipe.files, changes, written)
        if not dry_run:
            new_record = {"found": found, "written": written | edited_files.checksums(recipe.files)}
            if new_record != record:
                _INSTALLS.write(_record_path(home), new_record)
            plans.apply([*copies, *changes], found)
    except MemjogError as error:
        return Installation(host, error=str(error))
    return Installation(host, [*copies, *changes], _todo(host, recipe, changes, dry_run=dry_run))


def approve(home: str, result: Installation, *, dry_run: bool = False) -> Installation:
    """Approve the hooks that were just installed, in a host that asks for that, where nobody will be there to."""
    recipe = launch.recipe_of(result.host, home)
    approval = recipe.approval
    if not approval or result.error or dry_run:
        return result
    changes = []
    try:
        found = registrations.read(recipe)
        if found.unapproved:
            old = plans.read(approval.file)
            changes = [
                FileUpdate(approval.file, "approval of the hooks", old, approval.given(found.handlers, old or ""))
            ]
            plans.apply(changes, {})
    except MemjogError as error:
        return replace(result, error=str(error))
    todo = [step for step in result.todo if step != approval.step]
    return replace(result, changes=[*result.changes, *changes], todo=todo)


def uninstall(home: str, host: str, *, dry_run: bool = False) -> Installation:
    """Take out what `install` put in, and turn on again what it turned off. Memories stay."""
    recipe, record = launch.recipe_of(host, home), _INSTALLS.read(_record_path(home))
    found: Found = record.get("found", {})
    try:
        switched = own_memory.switch_on(home, recipe.own_memory, dry_run=dry_run) if recipe.own_memory else []
        changes = plans.removing(recipe.files, found)
        changes = [
            *edited_files.copies(_copies_folder(home), recipe.files, changes, record.get("written", {})),
            *changes,
        ]
        if not dry_run:
            plans.apply(changes, found)
    except MemjogError as error:
        return Installation(host, error=str(error))
    return Installation(host, [*switched, *changes])


def _todo(host: str, recipe: Recipe, changes: Sequence[FileUpdate], *, dry_run: bool) -> list[str]:
    facts, found = hosts.load(host).facts, registrations.read(recipe)
    updates = list(zip(recipe.files, changes, strict=True))
    todo = [
        f"{file.path} is not memjog's, so it was left alone. To get {file.purpose}, move it away and run this again."
        for file, change in updates
        if isinstance(file, OwnFile) and not host_files.is_in(file, change.new or "")
    ]
    todo += [f"`{key}` in {path} keeps memjog from running. Take that setting out." for path, key in found.switched_off]
    changed = [file for file, change in updates if change.action != "unchanged"]
    if changed:
        todo.append(f"Restart {facts.title} if it is running.")
    hooks_would_change = dry_run and any(isinstance(file, JsonFile) and file.hooks for file in changed)
    if recipe.approval and (found.unapproved or hooks_would_change):
        todo.append(recipe.approval.step)
    if not facts.tried:
        todo.append(f"This follows {facts.title}'s documentation and has not been tried on it: check `memjog why`.")
    if launch.is_temporary():
        todo.append("memjog is running from a cache that will be cleaned out. Install it for good and run this again.")
    return todo


def _record_path(home: str) -> str:
    return os.path.join(home, "installs.json")


def _copies_folder(home: str) -> str:
    return os.path.join(home, "edited")
