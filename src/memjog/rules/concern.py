"""Which rules and steps a call could concern, told by their needles with no parsing. Most calls leave none."""

from __future__ import annotations

from memjog.memory import globs
from memjog.memory.actions import CallTool, ChangeFiles, ReadFiles, RunCommand

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from memjog.rules.calls import Call
    from memjog.rules.files import Files
    from memjog.rules.rule import Patterns, Rule, RuleStep

_RULES_FOR = {
    RunCommand: ("pre-command", "pre-read", "write"),
    ReadFiles: ("pre-read",),
    ChangeFiles: ("write",),
    CallTool: ("tool", "pre-read"),
}
_STEPS_OF = {
    RunCommand: ("ran", "passed", "failed", "read", "wrote"),
    ReadFiles: ("read",),
    ChangeFiles: ("wrote",),
    CallTool: ("called", "read"),
}


def concerned(rules: Iterable[Rule], call: Call) -> list[Rule]:
    """The rules that the call could break."""
    kinds = _RULES_FOR[type(call.action)]
    return [rule for rule in rules if rule.on in kinds and _may_match(rule.on, rule.match, call)]


def steps_in(rules: Iterable[Rule], call: Call) -> list[RuleStep]:
    """The steps that it could be."""
    kinds = _STEPS_OF[type(call.action)]
    steps = {step.key: step for rule in rules for step in rule.steps if step.kind in kinds}
    return [step for step in steps.values() if _may_match(step.kind, step.patterns, call)]


def _may_match(kind: str, patterns: Patterns, call: Call) -> bool:
    if kind in ("write", "wrote", "pre-read", "read"):
        _add_spellings(patterns, call.files)
    if kind in ("tool", "called") or not call.spells_all_out:
        return True
    if kind in ("write", "wrote"):
        return call.may_change_folders or patterns.may_match(call.folded_paths)
    if kind in ("pre-read", "read"):
        return (kind == "pre-read" and call.may_search) or patterns.may_match(call.folded_paths)
    return patterns.may_match(call.folded_command)


def _add_spellings(patterns: Patterns, files: Files) -> None:
    """Where a link leads can change at any time, so this is no part of what a rule is compiled to."""
    others = [other for glob in patterns.globs for other in files.respelt(glob) if other not in patterns.globs]
    if others:
        patterns.globs = [*patterns.globs, *dict.fromkeys(others)]
        patterns.needles = [globs.needle(glob) for glob in patterns.globs if not glob.startswith("!")]
