"""recall and handoff."""

from __future__ import annotations

import os
import shlex
from datetime import datetime
from typing import Any

import click

from memjog.api import Memjog
from memjog.conversations.results import Excerpt, Recalled, Recollection
from memjog.fronts.cli.options import json_option, pass_memjog
from memjog.fronts.cli.output import highlighted, print_json, progress_bars, say, warn
from memjog.memory.text import listed
from memjog.store.project import find_root

_MOST_NOTES = 5


@click.command("recall")
@click.argument("words", metavar="[QUERY]", nargs=-1)
@click.option("--all", is_flag=True, help="Search the conversations of every project.")
@click.option("--since", metavar="WHEN", help="Only from this date or span on, such as 2026-03-14 or 7d.")
@click.option("--until", metavar="WHEN", help="Only up to this date or span.")
@click.option("--host", metavar="NAME", help="Only this agent's, such as claude or codex.")
@click.option("--file", metavar="PATH", help="Only those that changed or read this file or folder.")
@click.option("--limit", type=click.IntRange(1), default=10, show_default=True, help="At most this many results.")
@click.option("--commits", is_flag=True, help="Search the project's commit messages too.")
@click.option("--show", metavar="REF", help="Show a result's passage, with the turns around it.")
@click.option("--forget", metavar="SESSION", help="Erase a conversation from memjog for good.")
@json_option
@pass_memjog
def recall_command(
    memjog: Memjog, words: tuple[str, ...], show: str | None, forget: str | None, as_json: bool, **options: Any
) -> None:
    """Search your past conversations with any agent.

    It searches what was said, the files touched, the commands run and the errors met. With no
    QUERY it lists the latest. A query in double quotes must match as a phrase.
    """
    if sum([bool(words), show is not None, forget is not None]) > 1:
        raise click.UsageError("Give only one of QUERY, --show and --forget.")
    is_agent = _check_place(memjog)
    if forget is not None:
        _print_forgotten(memjog.conversations.forget(forget), as_json)
        return
    with progress_bars() as progress:
        conversations = memjog.conversations
        found = (
            conversations.search(" ".join(words), progress=progress, **options)
            if show is None
            else conversations.read(show, progress=progress)
        )
    if isinstance(found, Excerpt):
        _print_excerpt(found, as_json, is_agent)
    else:
        _print_results(found, as_json, is_agent, options["all"])


@click.command("handoff")
@click.argument("conversation", metavar="[SESSION]", required=False)
@json_option
@pass_memjog
def handoff_command(memjog: Memjog, conversation: str | None, as_json: bool) -> None:
    """Print a conversation's state, for another agent to carry on.

    That is its goal, its latest turns and plan, the files changed, the last commands and the
    state of git. SESSION is by default the latest conversation in this project. In an agent,
    `/memjog continue` does the same.
    """
    _check_place(memjog)
    with progress_bars() as progress:
        handoff = memjog.conversations.handoff(conversation, progress=progress)
    if as_json:
        print_json(handoff)
    else:
        say(handoff.text)
    for note in handoff.notes[:_MOST_NOTES]:
        warn(note)


def _check_place(memjog: Memjog) -> bool:
    """Returns whether an agent is asking, which may not name another project than the one that it works in."""
    is_agent, named = memjog.for_model() is memjog, click.get_current_context().params["project"]
    if is_agent and named and len({find_root(f, memjog.home) or os.path.realpath(f) for f in (named, os.curdir)}) > 1:
        raise click.UsageError("An agent can see only its own project's conversations. Leave --project out.")
    return is_agent


def _print_results(found: Recollection, as_json: bool, is_agent: bool, everywhere: bool) -> None:
    if as_json:
        print_json(found.results)
    elif is_agent:
        from memjog.delivery import past_conversations

        say(past_conversations.listing(found))
        return
    elif not found.results:
        elsewhere = "" if everywhere else " in this project. `--all` looks in every project"
        click.echo(f"No conversation matches{elsewhere}.", err=True)
    else:
        for result in found:
            _print_heading(result, everywhere)
            click.echo(f"  {highlighted(result.snippet, result.highlights)}")
            say(f"  memjog recall --show {result.ref}{_way_back(result)}\n", dim=True)
    for note in found.notes[:_MOST_NOTES]:
        warn(note)
    if more := len(found.notes[_MOST_NOTES:]):
        warn(f"There are {more} more such notes.")


def _print_heading(result: Recalled, with_project: bool) -> None:
    when = datetime.fromisoformat(result.at).astimezone().strftime("%Y-%m-%d %H:%M")
    facts = [when, "git commit" if result.kind == "commit" else result.host, result.branch]
    say(result.title, bold=True)
    say("  " + "  ".join(filter(None, [*facts, result.project if with_project else ""])), dim=True)


def _way_back(result: Recalled) -> str:
    """Most hosts resume only what took place in the working folder."""
    if not result.resume:
        return "   (archived; its host has deleted it)"
    is_here = result.kind == "commit" or os.path.realpath(result.folder) == os.path.realpath(os.curdir)
    return f"   {result.resume}" if is_here else f"   cd {shlex.quote(result.folder)} && {result.resume}"


def _print_excerpt(found: Excerpt, as_json: bool, is_agent: bool) -> None:
    from memjog.delivery import past_conversations

    if as_json:
        print_json(found)
    elif is_agent:
        say(past_conversations.excerpt(found))
    else:
        _print_heading(found.conversation, with_project=False)
        for passage, text in zip(found.passages, past_conversations.turns(found), strict=True):
            is_said = passage.kind in ("person", "agent", "plan", "summary", "report", "commit")
            say(f"\n{text}" if is_said else text, bold=passage.ref == found.conversation.ref, dim=not is_said)
        for way, ref in (("Earlier", found.earlier), ("Later", found.later)):
            if ref:
                say(f"{way}: memjog recall --show {ref}", dim=True)


def _print_forgotten(sessions: list[str], as_json: bool) -> None:
    if as_json:
        print_json({"forgotten": sessions})
    else:
        say(f"Forgot {listed(sessions, 5)}. memjog will not read it again; the agent's own transcript is untouched.")
