"""import, link, unlink and export."""

from __future__ import annotations

import sys
from collections import Counter
from itertools import groupby
from typing import TYPE_CHECKING

import click

from memjog.api import Memjog
from memjog.formats import EXPORTS, FORMATS
from memjog.fronts.cli.options import json_option, pass_memjog
from memjog.fronts.cli.output import print_json, print_table, say, warn
from memjog.memory.text import counted, listed

if TYPE_CHECKING:
    from memjog.formats.writing import Export
    from memjog.sources.linking import LinkSummary
    from memjog.sources.plan import Plan, PlanItem

_NAMES_SHOWN = 5
_TALLIES = {
    "unchanged": "unchanged",
    "duplicate": "already here",
    "conflict": "in conflict",
    "gone": "gone from the source",
    "skipped": "skipped",
    "failed": "failed",
}

_format_argument = click.argument(
    "format", required=False, metavar="[FORMAT]", type=click.Choice(FORMATS, case_sensitive=False)
)
_from_option = click.option(
    "--from", "path", type=click.Path(readable=False), help="A file or folder, in place of the usual places."
)
_into_option = click.option("--scope", metavar="SCOPE", help="The scope that it all goes to.")


@click.command("import", epilog=f"FORMAT is one of {', '.join(FORMATS)}.")
@_format_argument
@_from_option
@_into_option
@click.option("--user", is_flag=True, help="Also take what is yours in every project.")
@click.option("--apply", is_flag=True, help="Do it. Without this, only the plan is shown.")
@json_option
@pass_memjog
def import_command(
    memjog: Memjog, format: str | None, path: str | None, scope: str | None, user: bool, apply: bool, as_json: bool
) -> None:
    """Copy in what your other tools already know."""
    plan = memjog.sources.import_(format, path, scope=scope, user=user, apply=apply)
    if as_json:
        print_json(plan)
    else:
        _print_plan(plan)
    for failure in plan.failures:
        warn(failure)
    if plan.failures:
        sys.exit(1)


def _print_plan(plan: Plan) -> None:
    def place(item: PlanItem) -> tuple[str, str]:
        return item.format, item.scope

    reasons = (Counter(item.reason for item in group) for _, group in groupby(plan.items, place))
    for ((format, scope), items), counts in zip(groupby(plan.items, place), reasons, strict=True):
        say(f"{format} → {scope}" if scope else format, bold=True)
        if common := next(iter(counts)) if len(counts) == 1 and counts.total() > 1 else "":
            say(f"  {common}")
        for item in items:
            say(f"  {item.action:9}  {_line(item)}", dim=item.action in ("unchanged", "duplicate", "skipped"))
            for remark in filter(None, ["" if common else item.reason, *item.rules, *item.warnings]):
                say(f"{'':13}{remark}", fg="yellow" if item.action in ("conflict", "failed") else None)
    say(_verdict(plan))


def _line(item: PlanItem) -> str:
    if not item.name:
        return item.source
    surfaces = [" ".join(["on", s.on, *s.match, *(["(blocks)"] if s.block else [])]) for s in item.surfaces]
    secrets = f"{counted(item.redactions, 'secret')} redacted" if item.redactions else ""
    traits = ", ".join(filter(None, [item.type, *surfaces, secrets]))
    return f"{item.name}  {f'({traits})  ' if traits else ''}from {item.source}"


def _verdict(plan: Plan) -> str:
    if not plan.items:
        return "No other tool's memory was found. Name a file or folder with --from."
    counts = plan.counts
    rest = "".join(f", {counts[action]:,} {words}" for action, words in _TALLIES.items() if counts[action])
    tally = f"{counted(counts['create'], 'new memory')}, {counts['update']:,} updated{rest}"
    if not counts["create"] + counts["update"]:
        return f"Nothing to import{rest.replace(',', ':', 1)}."
    return {
        "planned": f"Dry run: {tally}. Add --apply to import.",
        "applied": f"Imported {tally}. `memjog undo` takes that back.",
        "proposed": f"Nothing has changed yet: {tally} wait for the person's approval in `memjog review`.",
        "declined": "Nothing was changed: the person declined this import.",
    }[plan.status]


@click.command("link", epilog=f"FORMAT is one of {', '.join(FORMATS)}.")
@_format_argument
@_from_option
@_into_option
@json_option
@pass_memjog
def link_command(memjog: Memjog, format: str | None, path: str | None, scope: str | None, as_json: bool) -> None:
    """Use another tool's memory live, without a copy.

    With no FORMAT and no --from, list the links.
    """
    links = [memjog.sources.link(format, path, scope=scope)] if format or path or scope else memjog.sources.links()
    if as_json:
        print_json(links[0] if format or path else links)
    elif not links:
        say("Nothing is linked. Try `memjog link claude`.")
    for link in links:
        if not as_json:
            _print_link(link)
        for problem in (problem for source in link.sources for problem in source.problems):
            warn(problem)
    if (format or path) and any(source.problems for source in links[0].sources):
        sys.exit(1)


def _print_link(link: LinkSummary) -> None:
    where = "every project" if link.everywhere else "this project"
    say(f"Linked {link.format} in {where}: {counted(link.count, 'memory')} here.")
    print_table([(source.scope, f"{source.count:,}", source.path) for source in link.sources], indent="  ")
    if link.replaced:
        say(f"It takes the place of {counted(link.replaced, 'imported copy')}, which `memjog undo` brings back.")
        say("Linked text does not sync, so a machine that has it only by `memjog sync` loses it.", dim=True)
    if untrusted := sum(source.count for source in link.sources if not source.trusted):
        say(f"Run `memjog trust` to load the {counted(untrusted, 'memory')} in the repository.")


@click.command("unlink")
@_format_argument
@_from_option
@json_option
@pass_memjog
def unlink_command(memjog: Memjog, format: str | None, path: str | None, as_json: bool) -> None:
    """Stop using a linked source; its files stay as they are."""
    ended = memjog.sources.unlink(format, path)
    if as_json:
        print_json(ended)
        return
    for link in ended:
        say(f"Unlinked {link.format}{link.path and f' at {link.path}'}.")


@click.command("export")
@click.argument("format", type=click.Choice((*EXPORTS, "agents"), case_sensitive=False))
@click.option("--to", type=click.Path(readable=False), help="The file or folder to write; for `agents`, AGENTS.md.")
@click.option("--scope", metavar="SCOPE", help="Only this scope, rather than all that apply here.")
@click.option("--force", is_flag=True, help="Replace files that are there.")
@click.option("--check", is_flag=True, help="For `agents`: write nothing, and exit 1 if the block is out of date.")
@json_option
@pass_memjog
def export_command(
    memjog: Memjog, format: str, to: str | None, scope: str | None, force: bool, check: bool, as_json: bool
) -> None:
    """Write your memory in another tool's format.

    `agents` puts the project's memories in a marked block of AGENTS.md, for those who have no memjog.
    """
    if format != "agents" and (check or not to):
        raise click.UsageError("--check is for the format `agents`." if check else "Missing option '--to'.")
    if check:
        is_current = memjog.sources.is_exported(to)
        if as_json:
            print_json({"current": is_current})
        else:
            say("The block is up to date." if is_current else "The block is missing or out of date: export again.")
        sys.exit(int(not is_current))
    export = memjog.sources.export(format, to, scope=scope, force=force)
    if as_json:
        print_json(export)
    else:
        _print_export(export)


def _print_export(export: Export) -> None:
    say(f"Exported {counted(export.count, 'memory')} to {export.path}.")
    names: dict[str, list[str]] = {}
    for loss in sorted(export.losses, key=lambda loss: not loss.left_out):
        names.setdefault(f"Left out: {loss.reason}" if loss.left_out else loss.reason, []).append(loss.name)
    for reason, those in names.items():
        hint = " (--json lists all)" if len(those) > _NAMES_SHOWN else ""
        say(f"  {reason}: {listed(those, _NAMES_SHOWN)}{hint}")
