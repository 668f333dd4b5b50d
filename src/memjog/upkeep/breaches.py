"""`check --diff`: the rules that need only a text, tried on the files and messages that are new since a commit."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from memjog.errors import InvalidError, NotFoundError
from memjog.memory.text import listed, printable, shorten
from memjog.rules import explaining
from memjog.rules.cache import Rulebook
from memjog.rules.diff import ChangedFiles, StagedFiles
from memjog.rules.judge import Breach, Verdict
from memjog.rules.rule import Rule
from memjog.store.audience import UNTRUSTED, Audience
from memjog.store.caches import cache_folder
from memjog.store.scope import Scope
from memjog.store.workspace import Workspace
from memjog.upkeep import commit_messages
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
    reasons = {rule: _why_skipped(rule, audience, root, ref) for rule in book.rules}
    yield from dict.fromkeys(_about(rule, "note", why, _BY_THE_HOOK) for rule, why in reasons.items() if why)
    rules = [rule for rule, why in reasons.items() if not why]
    on_files = [rule for rule in rules if rule.on == "write"]
    files = StagedFiles(root, on_files) if ref is None else ChangedFiles(root, on_files)
    for path, verdict in files.verdicts_against_all(_bases(files, "HEAD" if ref is None else ref)):
        yield from _findings(verdict, os.path.join(root, path), audience)
    yield from _not_read(files)
    if ref and _is_cut_off_from(files, ref):
        detail = (
            f"This shallow clone does not reach where the branch left `{shorten(ref, 80)}`. What that has changed since"
            " counts as the branch's, and older commits' messages were not tried."
        )
        yield Finding("", "", root, "skipped", "note", detail, "Run `git fetch --unshallow`.")
    on_messages = [rule for rule in rules if rule.on != "write"]
    if ref and on_messages and files.commit("HEAD"):
        for commit, verdict in commit_messages.verdicts(on_messages, root, files.commit(ref)):
            yield from _findings(verdict, root, audience, commit)


def _bases(files: ChangedFiles, ref: str) -> list[str]:
    """Where the branch parted from the ref, so that what the ref has gained or lost since is not the branch's doing.

    There are several such commits during a merge, and after two branches have each merged the other.
    """
    commit, head = files.commit(ref), files.commit("HEAD")
    if not commit and ref != "HEAD":
        raise NotFoundError(f"There is no commit `{shorten(ref, 80)}` here. In a shallow clone, fetch it first.")
    if not head:  # before the first commit, everything is new
        return [commit]
    parents = [head, *_being_merged(files)]
    if commit == head:
        return parents
    return files.git("merge-base", "--all", commit, *parents).decode().split() or [commit]


def _is_cut_off_from(files: ChangedFiles, ref: str) -> bool:
    is_shallow = files.git("rev-parse", "--is-shallow-repository").strip() == b"true"
    return is_shallow and not files.git("merge-base", files.commit(ref), "HEAD")


def _being_merged(files: ChangedFiles) -> list[str]:
    """The `pre-merge-commit` hook runs before git has written MERGE_HEAD, and is told in variables' names instead."""
    names = [name.removeprefix("GITHEAD_") for name in os.environ if name.startswith("GITHEAD_")]
    path = os.fsdecode(files.git("rev-parse", "--git-path", "MERGE_HEAD")).removesuffix("\n")
    with suppress(FileNotFoundError):
        names += Path(files.root, path).read_text(encoding="ascii", errors="replace").split()
    return list(filter(None, map(files.commit, dict.fromkeys(names))))


def _not_read(files: ChangedFiles) -> Iterator[Finding]:
    for why in dict.fromkeys(files.unread.values()):
        paths = [printable(path) for path, reason in files.unread.items() if reason == why]
        detail = f"Some files were not checked, because {why}: {listed(paths, 5)}."
        yield Finding("", "", files.root, "skipped", "note", detail, "Look them over yourself.")
    if files.left_out(".memjog/memory"):
        detail = "This sparse checkout leaves out the repository's memories, so their rules were not tried."
        yield Finding("", "", files.root, "skipped", "error", detail, "Run `git sparse-checkout add .memjog`.")


def _findings(verdict: Verdict, path: str, audience: Audience, commit: str = "") -> Iterator[Finding]:
    """Of one file, or of the message of a `commit`."""
    message = f"the message of commit {commit}"
    for rule in verdict.stopped:
        what = message if commit else printable(path)
        yield _about(rule, "warning", f"its pattern ran too long on {what}", "Simplify the pattern.")
    for rule, reason in verdict.unchecked:
        yield _about(rule, "warning", f"in {printable(path)} {reason}", "Look that file over yourself.")
    for breach in verdict.breaches:
        if commit:
            cause = f"{message}, with `{explaining.excerpt(breach.offence.lines[0])}`"
        else:
            cause = explaining.cause(breach)
        yield _breach(breach, cause, path, audience)


def _why_skipped(rule: Rule, audience: Audience, root: str, ref: str | None) -> str:
    if rule.on != "write" and (ref is None or not commit_messages.can_judge(rule, root)):
        return f"it is checked on `{rule.on}`"
    if rule.on == "write" and not rule.needs_only_text:
        return "it has steps" if rule.has_steps else "it has neither `content` nor `lacks`"
    return audience.lapsed(rule.memory) or ("" if audience.passes(rule.gate) else "its gate does not hold here")


def _about(rule: Rule, level: Level, why: str, fix: str) -> Finding:
    memory = rule.memory
    path, detail = memory.scope.path(f"{memory.name}.md"), f"A rule was skipped, because {why}."
    return Finding(memory.name, memory.scope.name, path, "skipped", level, detail, fix)


def _breach(breach: Breach, cause: str, path: str, audience: Audience) -> Finding:
    memory = breach.rule.memory
    is_hidden = audience.workspace.caller.is_model and audience.unfit(memory) == UNTRUSTED
    detail = f"It is broken by {cause}." + ("" if is_hidden else f" {memory.preview}")
    level: Level = "warning" if breach.rule.do in ("warn", "remind") else "error"
    return Finding(memory.name, memory.scope.name, printable(path), "breach", level, detail, explaining.remedy(breach))
