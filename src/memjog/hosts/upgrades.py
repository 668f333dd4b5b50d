"""Hooks that an earlier release installed. They go on working, but are not shown all that a rule may be about."""

from __future__ import annotations

import os

from memjog import hosts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from memjog.rules.rule import Rule

_WORDS = {
    "pre-read": "files before they are read",
    "tool": "calls of other tools",
    "stop": "the end of a turn",
    "passed": "the output of commands",
}
_NEEDED_BY_STEP = {"called": "tool", "passed": "passed", "failed": "passed"}


def unseen(host: str) -> tuple[str, ...]:
    """What the host's installed hooks miss, among `pre-read`, `tool`, `stop` and `passed`. It reads one small file."""
    facts = hosts.load(host).facts
    if not (old := facts.old_hooks):
        return ()
    try:
        with open(os.path.join(facts.settings.path(), old.file), encoding="utf-8", errors="replace") as file:
            text = file.read()
    except OSError:
        return ()
    is_old = old.holds in text and not (old.lacks and old.lacks in text)
    return old.unseen if is_old else ()


def warning(host: str, rules: Sequence[Rule]) -> str:
    """A sentence for the person if these rules need something that the hooks miss; else nothing."""
    steps = (step.kind for rule in rules for step in (*rule.after, *rule.unless))
    needed = {rule.on for rule in rules} | {_NEEDED_BY_STEP.get(kind) for kind in steps}
    if not (missed := [_WORDS[what] for what in unseen(host) if what in needed]):
        return ""
    return (
        f"Some rules are not in force: {hosts.load(host).facts.title}'s hooks are from an earlier release,"
        f" and do not see {' or '.join(missed)}. Run `memjog install {host}` and restart."
    )
