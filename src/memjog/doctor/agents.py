"""The checks of each coding agent: what its files say, and whether what they start answers."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable, Iterator

from memjog import hosts
from memjog.api.access import Access
from memjog.api.install import present_hosts
from memjog.doctor.checks import Check, attempt
from memjog.hosts.recipes import Recipe
from memjog.install import plugins, probes, registrations
from memjog.install.launch import recipe_of
from memjog.install.registrations import RegisteredCommand, Registration
from memjog.rules.in_force import in_force
from memjog.sources.links import with_links
from memjog.store.audience import Audience


def examine(access: Access) -> Iterator[Check]:
    if os.environ.get("MEMJOG_HOOKS_OFF"):
        yield Check("hooks", "fault", "MEMJOG_HOOKS_OFF is set, so the hook answers nothing.", "Unset it.")
    try_server = functools.cache(lambda command: probes.try_server(command.run, dict(command.env)))
    present = present_hosts()
    for host in (host for host in hosts.HOSTS if host in present):
        yield from attempt(host, functools.partial(_host, access, host, try_server))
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
    checks += [_outdated(access, host, path, reinstall) for path in found.outdated]
    for other in found.other_homes(home):
        checks.append(Check(host, "warning", f"It uses the memory in {other}, and this shell {home}.", reinstall))
    return checks or [Check(host, "ok", "the hook gives a briefing, and the MCP server lists its tools")]


def _outdated(access: Access, host: str, path: str, fix: str) -> Check:
    workspace = access.workspace({})
    rules, _ = in_force(Audience(workspace, host), with_links(workspace, workspace.scopes), {})
    detail = f"The hooks in {path} are not those that this memjog installs, and may miss what the agent does."
    if rules:
        return Check(host, "fault", f"{detail} So your rules can be broken unseen.", fix)
    return Check(host, "warning", detail, fix)


def _broken(recipe: Recipe, found: Registration, try_server: Callable[[RegisteredCommand], str]) -> Iterator[str]:
    for file in found.missing:
        yield f"{file.path} lacks some or all of: {file.purpose}."
    for hook in found.hooks:
        if failure := probes.try_hook(recipe, hook.run, dict(hook.env)):
            yield f"The hook does not work: {failure}."
    for failure in filter(None, map(try_server, found.servers)):
        yield f"The MCP server does not work: {failure}."
