"""`check --diff`: the rules that need only a file's text, tried on what has changed since a commit."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence

from memjog.errors import InvalidError, NotFoundError
from memjog.memory.text import listed, printable, shorten
from memjog.rules import explaining
from memjog.rules.cache import Rulebook
from memjog.rules.diff import ChangedFiles, StagedFiles
from memjog.rules.files import MAX_TEXT
from memjog.rules.judge import Breach
from memjog.rules.rule import Rule
from memjog.store.audience import UNTRUSTED, Audience
from memjog.store.caches import cache_folder
from memjog.store.scope import Scope
from memjog.store.workspace import Workspace
from memjog.upkeep.findings import Finding, Level

_BY_THE_HOOK = "Only the hook can hold an agent to it."


def since(workspace: Workspace, scopes: Sequence[Scope], ref: str | None) -> Iterator[Finding]:
    """A repository's rules are tried whether or not it is trusted, as in CI it never is. They run nothing.

    With no `ref`, it is what is staged that is tried.
    """
    if not workspace.project:
        raise InvalidError("There is no git repository here to look for changes in. Go to one.")
    root, audience = workspace.project.root, Audience(workspace)
    book = Rulebook(cache_folder(workspace.home, workspace.settings), scopes, {})
    yield from (
        Finding("", "", root, "skipped", "warning", fault, "`memjog check` says more.") for fault in book.faults
    )
    reasons = {rule: _why_skipped(rule, audience) for rule in book.rules}
    yield from dict.fromkeys(_about(rule, "note", why, _BY_THE_HOOK) for rule, why in reasons.items() if why)
    files = (StagedFiles if ref is None else ChangedFiles)(root, [rule for rule, why in reasons.items() if not why])
    too_long = []
    for path, verdict in files.verdicts(_base(files, "HEAD" if ref is None else ref)):
        if not verdict and os.path.getsize(os.path.join(root, path)) > MAX_TEXT:
            too_long.append(printable(path))
        for rule in verdict.stopped if verdict else ():
            yield _about(rule, "warning", f"its pattern ran too long on {printable(path)}", "Simplify the pattern.")
        for breach in verdict.breaches if verdict else ():
            yield _breach(breach, os.path.join(root, path), audience)
    if too_long:
        detail = f"Files past the limit of 2 MiB were not read: {listed(too_long, 5)}."
        yield Finding("", "", root, "skipped", "note", detail, "Look them over yourself.")


def _base(files: ChangedFiles, ref: str) -> str:
    """Where the branch parted from the ref, so that what the ref has gained or lost since is not the branch's doing."""
    if commit := files.commit(ref):
        return files.git("merge-base", commit, "HEAD").decode().strip() or commit if files.commit("HEAD") else commit
    if ref == "HEAD":  # before the first commit, everything is new
        return ""
    raise NotFoundError(f"There is no commit `{shorten(ref, 80)}` here. In a shallow clone, fetch it first.")


def _why_skipped(rule: Rule, audience: Audience) -> str:
    if rule.on != "write":
        return f"it is checked on `{rule.on}`"
    if not rule.needs_only_text:
        return "it has steps" if rule.has_steps else "it has neither `content` nor `lacks`"
    return audience.lapsed(rule.guard) or ("" if audience.passes(rule.gate) else "its gate does not hold here")


def _about(rule: Rule, level: Level, why: str, fix: str) -> Finding:
    guard = rule.guard
    path, detail = guard.scope.path(f"{guard.name}.md"), f"A rule was skipped, because {why}."
    return Finding(guard.name, guard.scope.name, path, "skipped", level, detail, fix)


def _breach(breach: Breach, path: str, audience: Audience) -> Finding:
    guard = breach.rule.guard
    is_hidden = audience.workspace.caller.is_model and audience.unfit(guard) == UNTRUSTED
    detail = f"It is broken by {explaining.cause(breach)}." + ("" if is_hidden else f" {guard.preview}")
    level: Level = "warning" if breach.rule.do == "warn" else "error"
    return Finding(guard.name, guard.scope.name, printable(path), "breach", level, detail, explaining.remedy(breach))
