"""Hooks that an earlier release installed. They go on working, but are not shown all that a rule may be about."""

from __future__ import annotations

import os

from memjog import hosts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

_WORDS = {
    "pre-read": "files before they are read",
    "tool": "calls of other tools",
    "stop": "the end of a turn",
    "passed": "the output of commands",
}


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


def warning(host: str, needed: Collection[str]) -> str:
    """A line for the person if the rules need something that the hooks miss; else nothing.

    `needed` holds each rule's `on`, and `tool` for a `called` step, and `passed` for a `passed` or `failed` one.
    """
    if _WORDS.keys().isdisjoint(needed) or not (missed := [_WORDS[what] for what in unseen(host) if what in needed]):
        return ""
    return (
        f"Some rules are not in force: the hooks are from an earlier release, and do not see {' or '.join(missed)}."
        f" Run `memjog install {host}` and restart."
    )
