"""A rule's `breaks` and `keeps`: short made-up runs, of which the last action is judged."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from memjog.errors import InvalidError
from memjog.memory.actions import Action, CallTool, ChangeFiles, FileChange, ReadFiles, RunCommand
from memjog.memory.rules import plain
from memjog.memory.text import shorten, with_lf
from memjog.rules import explaining
from memjog.rules.calls import Call
from memjog.rules.compiling import compiled
from memjog.rules.judge import Verdict
from memjog.rules.playing import PlayedRun
from memjog.rules.rule import Rule, RuleMemory
from memjog.rules.steps import Steps
from memjog.store.scope import Scope

Example = Sequence[Mapping[str, Any]]

_ROOT = "/project"
_JUDGED = {
    "write": "`write` or `run`",
    "pre-read": "`read` or `run`",
    "pre-command": "`run`",
    "tool": "`call`",
    "stop": "`stop`",
}


def failures(rules: Iterable[object]) -> list[str]:
    """A sentence for each example that does not come out as it says. A rule that is off is passed over."""
    found: list[str] = []
    for number, entry in enumerate(rules, 1):
        with suppress(InvalidError):
            found += (f"Rule {number}: {failure}" for failure in _failures(plain(entry)))
    return found


def verify(rules: Iterable[object]) -> None:
    """Raises InvalidError, with a message from which the rules' author can mend them."""
    if found := failures(rules):
        raise InvalidError(f"Nothing was saved, because an example fails. {' '.join(found[:3])}")


def _failures(written: Mapping[str, Any]) -> Iterator[str]:
    rule = Rule(compiled(written), RuleMemory(Scope("", ""), ""))
    for key in ("breaks", "keeps"):
        for number, example in enumerate(written.get(key, ()), 1):
            verdict, steps = _played(rule, example)
            label = f"`{key}` example {number}"
            if verdict.stopped:
                yield f"its pattern runs too long on {label}. A repeat within a repeat is the usual cause."
            elif key == "keeps" and verdict.breaches:
                breach = verdict.breaches[0]
                yield f"{label} breaks it, by {explaining.cause(breach)}. {explaining.remedy(breach)}{_hint(written)}"
            elif key == "breaks" and not verdict.breaches:
                yield f"{label} does not break it, because {_why_kept(rule, example, verdict, steps)}."


def _hint(written: Mapping[str, Any]) -> str:
    is_about_a_call = any(kind == "called" for kind, _ in written.get("unless", ()))
    return " `called` matches only a tool's name, never its arguments." if is_about_a_call else ""


def _played(rule: Rule, example: Example) -> tuple[Verdict, Steps]:
    run = PlayedRun([rule], os.path.abspath(_ROOT))
    *earlier, last = example
    for step in earlier:
        if "say" in step or "stop" in step:
            run.begin_turn()
            run.hear(step.get("say", ""))
        else:
            run.carry_out(_call(step, run), failed=step.get("fails", False), output=step.get("output", ""))
    verdict = run.judge_turn(last["stop"]) if "stop" in last else run.judge(_call(last, run))
    return verdict, run.steps


def _call(step: Mapping[str, Any], run: PlayedRun) -> Call:
    if "write" in step and ("was" in step or run.files.exists(step["write"]) is None):
        run.files.remember(step["write"], with_lf(step.get("was", "")), exists="was" in step)
    return run.call(_action(step))


def _action(step: Mapping[str, Any]) -> Action:
    if "run" in step:
        return RunCommand(step["run"])
    if "write" in step:
        return ChangeFiles((FileChange(step["write"], "put", step.get("text")),))
    return ReadFiles((step["read"],)) if "read" in step else CallTool(step["call"], step.get("with", {}))


def _why_kept(rule: Rule, example: Example, verdict: Verdict, steps: Steps) -> str:
    last = example[-1]
    if not any(f"`{key}`" in _JUDGED[rule.on] for key in last):
        return f"only its last action is judged, and for `on: {rule.on}` that must be a {_JUDGED[rule.on]}"
    if not verdict.kept:
        return f"`match` does not match its last action, `{shorten(str(next(iter(last.values()))), 80)}`"
    if rule.after and not steps.triggers(rule):
        return "no `after` step has happened before it"
    if not steps.sets_off(rule):
        return "an `unless` step has happened"
    if rule.after and not (rule.content or rule.lacks or rule.change):
        return "its commit holds no file that `after` names"
    if "write" in last and "text" not in last and (rule.content or rule.lacks):
        return "its `write` has no `text`"
    held = {"change": rule.change, "content": rule.content, "lacks": rule.lacks}
    reason = " or ".join(f"`{key}`" for key, value in held.items() if value) + " does not hold for its last action"
    if "[redacted]" in str(example):
        return f"{reason}. It holds what looks like a secret, which is not kept: use a plainly fake value"
    return reason + (" (`content` sees only the lines that `text` adds to `was`)" if "was" in last else "")
