"""Making one store of memjog and what the hosts note by themselves: by a link, or by taking over."""

from __future__ import annotations

import shlex
from dataclasses import replace

from memjog import hosts
from memjog.api import Memjog
from memjog.api.install import Installation
from memjog.errors import MemjogError
from memjog.hosts.recipes import OwnMemory
from memjog.install import launch, own_memory
from memjog.memory.text import counted


def own_memory_of(memjog: Memjog, host: str) -> OwnMemory | None:
    """What the host notes by itself, unless memjog has taken that over."""
    memory = launch.recipe_of(host, memjog.home).own_memory
    return None if memory and own_memory.is_taken_over(memjog.home, memory) else memory


def is_apart(memjog: Memjog, host: str) -> bool:
    """Whether the host keeps notes that the other agents do not get."""
    memory = own_memory_of(memjog, host)
    return memory is not None and (memory.format, "") not in {
        (each.format, each.path) for each in memjog.sources.links()
    }


def link(memjog: Memjog, installed: Installation, *, dry_run: bool = False) -> Installation:
    """Have every agent read the host's own notes, live and in every project."""
    memory = None if installed.error else own_memory_of(memjog, installed.host)
    if not memory:
        return installed
    if dry_run:
        return replace(installed, memory="would link its own memory, for the other agents to read")
    try:
        summary = memjog.sources.link(memory.format)
    except MemjogError as error:
        return replace(installed, error=str(error))
    said = f"linked its own memory, which the other agents now read ({counted(summary.count, 'memory')} here)"
    if summary.replaced:
        said += f", in place of {counted(summary.replaced, 'imported copy')}"
    todo = [problem for source in summary.sources for problem in source.problems]
    if summary.replaced and memjog.sync.remote:
        todo.append("Linked text does not sync. If another machine needs those copies, run `memjog undo`.")
    if untrusted := sum(source.count for source in summary.sources if not source.trusted):
        todo.append(f"Run `memjog trust` to share the {counted(untrusted, 'memory')} that came with this repository.")
    return replace(installed, memory=said, todo=[*installed.todo, *todo])


def take_over(memjog: Memjog, installed: Installation, *, dry_run: bool = False) -> Installation:
    """Import the host's notes on every project, and then turn them off. A host that has no switch is linked."""
    memory = launch.recipe_of(installed.host, memjog.home).own_memory
    if installed.error or not (memory and memory.switch):
        return link(memjog, installed, dry_run=dry_run)
    try:
        plan, left = memjog.sources.import_everywhere(memory.format, apply=not dry_run)
        if plan.failures:
            title = hosts.load(installed.host).facts.title
            return replace(installed, error=f"{plan.failures[0]} Until then {title}'s own memory stays on.")
        update = own_memory.switch_off(memjog.home, memory, dry_run=dry_run)
    except MemjogError as error:
        return replace(installed, error=str(error))
    taken = counted(plan.counts["create"] + plan.counts["update"], "memory")
    todo = [f"{item.source} was not imported. {item.reason}" for item in plan.items if item.action == "conflict"]
    todo += [
        f"{path} is about no project on this machine, and was not imported."
        f" To keep it, run `memjog import {memory.format} --apply --from {shlex.quote(path)}` where it belongs."
        for path in left
    ]
    return replace(
        installed,
        changes=[*installed.changes, update],
        memory=f"{'would import' if dry_run else 'imported'} {taken} from its own memory",
        todo=[*installed.todo, *todo],
    )
