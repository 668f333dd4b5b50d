"""Telling the person when a checkout or a pull has brought, changed or removed a rule of the repository's."""

from __future__ import annotations

import json

from memjog.memory.text import listed, shorten
from memjog.rules.cache import cache_path
from memjog.rules.rule import checksum
from memjog.store.caches import cache_folder, read_checked, write_checked

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memjog.rules.rule import Rule
    from memjog.rules.sites import Site
    from memjog.store.scope import Scope

_MOST_NAMED = 5


def of_the_repository(site: Site) -> list[str]:
    """A sentence for each committed scope whose rules are not those that the hook last met there."""
    changes = (_changes(site, scope) for scope in site.scopes if scope.repository and not scope.source)
    return [f"This repository's rules have changed. {each} `memjog why NAME` explains one." for each in changes if each]


def _changes(site: Site, scope: Scope) -> str:
    workspace = site.workspace
    path = cache_path(cache_folder(workspace.home, workspace.settings), scope) + ".told"
    rules = [rule for rule in site.rules if rule.memory.scope.key == scope.key and not rule.only_shows]
    record, now = read_checked(path), _digests(rules)
    before = json.loads(record or "{}")
    if before == now:
        return ""
    write_checked(path, json.dumps(now).encode())
    if not record:  # then what was written on this machine, or has been announced, is no news
        before = _digests([rule for rule in rules if rule.memory.revision in workspace.trust.known])
    groups = {
        "New": now.keys() - before.keys(),
        "Changed": {name for name in now.keys() & before.keys() if now[name] != before[name]},
        "Gone": before.keys() - now.keys(),
    }
    return " ".join(f"{word}: {_listed(names)}." for word, names in groups.items() if names)


def _digests(rules: list[Rule]) -> dict[str, int]:
    """For each memory, a checksum of its rules and of all that decides whether they hold."""
    digests: dict[str, int] = {}
    for rule in rules:
        memory = rule.memory
        facts = digests.get(memory.name), rule.key, memory.preview, memory.gate, memory.superseded, memory.expires
        digests[memory.name] = checksum(repr(facts))
    return digests


def _listed(names: set[str]) -> str:
    return listed([shorten(name, 80) for name in sorted(names)], _MOST_NAMED)
