"""check."""

from __future__ import annotations

import os
import sys
from collections import Counter
from itertools import groupby

import click

from memjog.api import Memjog
from memjog.fronts.cli.options import complete_name, json_option, pass_memjog, scope_option
from memjog.fronts.cli.output import print_json, print_outcome, say
from memjog.memory.text import counted, one_line
from memjog.store.project import find_root
from memjog.upkeep.annotations import annotation
from memjog.upkeep.findings import LEVELS, Finding, Fixes

_COLOURS = {"error": "red", "warning": "yellow", "note": "cyan"}
_MOST_NOTES = 20


@click.command("check")
@click.option("--fix", is_flag=True, help="Make the safe repairs, as one step that `undo` takes back.")
@click.option("--verified", metavar="NAME", shell_complete=complete_name, help="Record that this memory still holds.")
@click.option("--diff", "ref", metavar="REF", help="Only try the rules on what changed since this commit.")
@click.option("--staged", is_flag=True, help="Only try the rules on what is staged for a commit.")
@click.option("--strict", is_flag=True, help="Exit 1 on warnings too.")
@click.option(
    "--github/--no-github", default=None, help="Also print annotations for GitHub; the default in its Actions."
)
@scope_option
@json_option
@pass_memjog
def check_command(
    memjog: Memjog,
    fix: bool,
    verified: str | None,
    ref: str | None,
    staged: bool,
    strict: bool,
    github: bool | None,
    scope: str | None,
    as_json: bool,
) -> None:
    """Find stale, duplicate and broken memories. Exits 1 on errors."""
    if fix + (verified is not None) + (ref is not None) + staged > 1:
        raise click.UsageError("Give only one of --verified, --fix, --diff and --staged.")
    if verified is not None:
        return _verify(memjog, verified, scope, as_json)
    if fix:
        _print_fixes(memjog.upkeep.fix(scope=scope), err=as_json)
    of_changes = staged or ref is not None
    findings = memjog.rules.check_diff(ref, scope=scope) if of_changes else memjog.upkeep.check(scope=scope)
    if as_json:
        print_json(findings)
    else:
        _print_findings(findings)
        if os.environ.get("GITHUB_ACTIONS") == "true" if github is None else github:
            root = find_root(os.getcwd(), memjog.home) or os.getcwd()
            click.echo("".join(f"{annotation(finding, root)}\n" for finding in findings), nl=False)
    sys.exit(int(any(finding.level == "error" or (strict and finding.level == "warning") for finding in findings)))


def _verify(memjog: Memjog, name: str, scope: str | None, as_json: bool) -> None:
    outcome = memjog.upkeep.verified(name, scope=scope)
    if as_json or outcome.status in ("proposed", "declined"):
        print_outcome(outcome, as_json)
    else:
        say(" ".join([f"Recorded that {outcome.name} in {outcome.scope} still holds.", *outcome.notes]))


def _print_fixes(fixes: Fixes, *, err: bool) -> None:
    for finding in fixes.fixed:
        say(f"Fixed {finding.name}: {one_line(finding.detail)}", err=err)
    say(fixes.message, err=err)


def _print_findings(findings: list[Finding]) -> None:
    counts = Counter(finding.level for finding in findings)
    left_out = max(0, counts["note"] - _MOST_NOTES)
    shown = findings[: len(findings) - left_out]
    for path, of_file in groupby(sorted(shown, key=lambda finding: finding.path), lambda finding: finding.path):
        say(path, bold=True)
        for finding in of_file:
            heading = f"  {finding.level} ({finding.problem}) {finding.name}".rstrip()
            say(f"{heading}: ", fg=_COLOURS[finding.level], nl=False)
            say(one_line(finding.detail))
            say(f"    {one_line(finding.fix)}", dim=True)
    summary = [", ".join(counted(counts[level], level) for level in LEVELS if counts[level]) or "No problems found"]
    if left_out:
        summary.append(f"`--json` has the {counted(left_out, 'note')} not shown")
    if fixable := sum(finding.fixable for finding in findings):
        summary.append(f"`memjog check --fix` repairs {fixable:,}")
    say(". ".join(summary) + ".")
