"""What the commands have in common: their options, and the library as the right caller."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import click

from memjog.api import Memjog
from memjog.errors import MemjogError
from memjog.hosts.callers import in_shell
from memjog.memory.record import KINDS, TYPES
from memjog.memory.text import printable
from memjog.store.caller import Caller
from memjog.store.workspace import as_label, is_read_only_process

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
scope_option = click.option("--scope", metavar="SCOPE", help="Only this scope.")
yes_option = click.option("--yes", "-y", is_flag=True, help="Do not ask first.")
database_option = click.option(
    "--database",
    metavar="URL",
    help="The PostgreSQL to use. Prefer MEMJOG_DATABASE_URL: others can see a command line.",
)
type_option = click.option("--type", type=click.Choice(TYPES))
kind_option = click.option("--kind", type=click.Choice(KINDS))
_FILTER_OPTIONS = (
    click.option("--category", metavar="NAME", help="Only this category."),
    type_option,
    kind_option,
    click.option("--since", metavar="WHEN", help="Changed then or later: 2026-03-14, 7d, yesterday..."),
    click.option("--until", metavar="WHEN", help="Changed then or earlier."),
)


def filter_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add an option for each key of the library's filters."""
    for option in reversed(_FILTER_OPTIONS):
        command = option(command)
    return command


def database_url(given: str | None = None) -> str:
    """Empty if memory is in the home's files."""
    return (os.environ.get("MEMJOG_DATABASE_URL", "") if given is None else given).strip()


def open_memjog(
    project: str | None = None,
    profile: str | None = None,
    agent: str | None = None,
    session: str | None = None,
    database: str | None = None,
) -> Memjog:
    """In an agent's shell, the CLI is that agent."""
    host, its_session, its_agent = shell = in_shell() or ("", "", "")
    its_agent = as_label(its_agent or os.environ.get("MEMJOG_AGENT", ""))
    is_agent = any(shell) or bool(its_agent)
    caller = Caller("agent" if is_agent else "person", host, read_only=is_read_only_process())
    if is_agent and agent and agent != its_agent:
        raise click.UsageError("An agent cannot act as another. Leave --agent out.")
    return Memjog(
        database=database_url(database),
        caller=caller,
        project=project,
        profile=profile,
        agent=agent or its_agent,
        session=session or its_session,
    )


def pass_memjog(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options that name a target, and pass the library for it as the first argument."""

    @click.option("--project", metavar="FOLDER", help="As if run in this folder.")
    @click.option("--profile", metavar="NAME", help="With this profile's memory.")
    @click.option("--agent", metavar="NAME", help="As this named agent.")
    @click.option("--session", metavar="ID", help="With this session's memory.")
    @functools.wraps(command)
    def wrapper(**options: Any) -> None:
        target = {key: options.pop(key) for key in ("project", "profile", "agent", "session")}
        command(open_memjog(**target), **options)

    return wrapper


def complete_name(ctx: click.Context, param: click.Parameter, incomplete: str) -> list[str]:
    with suppress(MemjogError, OSError):
        return [memory.name for memory in open_memjog().list() if memory.name.startswith(incomplete)]
    return []


name_argument = click.argument("name", shell_complete=complete_name)


def confirm(question: str, yes: bool) -> None:
    """Go on only with --yes or the answer yes."""
    with suppress(click.Abort):
        if yes or click.confirm(printable(question), err=True):
            return
    raise MemjogError("Nothing was changed. Answer y, or pass --yes.")
