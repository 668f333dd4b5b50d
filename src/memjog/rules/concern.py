"""Which rules and steps a call could concern, told by their needles with no parsing. Most calls leave none."""

from __future__ import annotations

from memjog.memory import globs
from memjog.memory.actions import CallTool, ChangeFiles, ReadFiles, RunCommand

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence

    from memjog.rules.calls import Call
    from memjog.rules.files import Files
    from memjog.rules.rule import Patterns, Rule, RuleStep

_RULES_FOR: Mapping[type, Sequence[str]] = {
    RunCommand: ("pre-command", "pre-read", "write"),
    ReadFiles: ("pre-read",),
    ChangeFiles: ("write",),
    CallTool: ("tool", "pre-read"),
}
_STEPS_OF: Mapping[type, Sequence[str]] = {
    RunCommand: ("ran", "passed", "failed", "read", "wrote"),
    ReadFiles: ("read",),
    ChangeFiles: ("wrote",),
    CallTool: ("called", "read"),
}


def concerned(rules: Iterable[Rule], call: Call) -> list[Rule]:
    """The rules that the call could break."""
    kinds = _possible(_RULES_FOR, call)
    return [rule for rule in rules if rule.on in kinds and _may_match(rule.on, rule.match, call)]


def steps_in(rules: Iterable[Rule], call: Call) -> list[RuleStep]:
    """The steps that it could be."""
    kinds = _possible(_STEPS_OF, call)
    steps = {step.key: step for rule in rules for step in rule.steps if step.kind in kinds}
    return [step for step in steps.values() if _may_match(step.kind, step.patterns, call)]


def may_hold(call: Call, needles: Sequence[str]) -> bool:
    """Whether a command or a written path of the call could have one of the needles."""
    if not (call.line or call.named_writes):
        return False
    if call.may_change_folders or not call.spells_all_out:
        return True
    return any(needle in call.folded_paths or needle in call.folded_command for needle in needles)


def _possible(kinds_for: Mapping[type, Sequence[str]], call: Call) -> list[str]:
    impossible = [] if call.may_write else ["write", "wrote"]
    if not (call.line or call.named_reads or call.may_search):
        impossible += ["pre-read", "read"]
    return [kind for kind in kinds_for[type(call.action)] if kind not in impossible]


def _may_match(kind: str, patterns: Patterns, call: Call) -> bool:
    if isinstance(call.action, CallTool) and kind in ("tool", "called"):
        return _may_name(patterns, call.action)
    if kind in ("write", "wrote", "pre-read", "read"):
        _add_spellings(patterns, call.files)
    if not call.spells_all_out:
        return True
    if kind == "wrote" and "commit" in call.words:  # which settles the writes so far
        return True
    if kind in ("write", "wrote"):
        return call.may_change_folders or patterns.may_match(call.folded_paths)
    if kind in ("pre-read", "read"):
        return (kind == "pre-read" and call.may_search) or patterns.may_match(call.folded_paths)
    return patterns.may_match(call.folded_command)


def _may_name(patterns: Patterns, tool: CallTool) -> bool:
    """Some hosts turn a dash into an underscore, and one leaves out the server, which may be the needle."""
    names = " ".join([tool.name, *tool.aliases]).casefold().replace("-", "_")
    if tool.name.startswith("/") or not patterns.needles:
        return True
    return any(needle.replace("-", "_") in names for needle in patterns.needles)


def _add_spellings(patterns: Patterns, files: Files) -> None:
    """Where a link leads can change at any time, so this is no part of what a rule is compiled to."""
    with_a_start = [glob for glob in patterns.globs if not (glob.startswith(("*", "!*")) and glob.isascii())]
    others = [other for glob in with_a_start for other in files.respelt(glob) if other not in patterns.globs]
    if others:
        patterns.globs = [*patterns.globs, *dict.fromkeys(others)]
        patterns.needles = [globs.needle(glob) for glob in patterns.globs if not glob.startswith("!")]
