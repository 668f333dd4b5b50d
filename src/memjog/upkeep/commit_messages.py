"""The rules on what a `git commit` says, tried on the messages of commits that were made already."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from memjog.memory.actions import RunCommand
from memjog.memory.text import with_lf
from memjog.rules.calls import Call
from memjog.rules.files import Files
from memjog.rules.judge import Judge, Verdict
from memjog.rules.rule import Rule
from memjog.store import git

_FILE = "COMMIT_EDITMSG"
_COMMAND = f"git commit -m . -F {_FILE}"
"""A commit does not keep how its message was given, so this stands for both ways."""


def can_judge(rule: Rule, root: str) -> bool:
    """Whether the rule is on every `git commit`, and only what the message holds can break it."""
    if rule.on != "pre-command" or not rule.content or rule.lacks or rule.has_steps:
        return False
    names_commit = any("commit" in glob or glob.startswith("git") for glob in rule.match.globs)
    return names_commit and bool(_judged([rule], root, "Change").kept)


def verdicts(rules: Sequence[Rule], root: str, base: str) -> Iterator[tuple[str, Verdict]]:
    """For each commit that HEAD has and `base` lacks, by its short id. A merge's message is git's, not an author's."""
    log = git.run(root, "log", "-z", "--no-merges", "--encoding=UTF-8", "--format=%h %B", f"{base}..HEAD", "--")
    for entry in filter(None, log.decode(errors="replace").split("\0")):
        commit, _, message = entry.partition(" ")
        yield commit, _judged(rules, root, with_lf(message))


def _judged(rules: Sequence[Rule], root: str, message: str) -> Verdict:
    files = Files(root, [root])
    files.remember(_FILE, message)
    return Judge(rules).before(Call(RunCommand(_COMMAND), files))
