"""database load, dump and start."""

from __future__ import annotations

import signal
import tempfile
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING

import click

from memjog.errors import MemjogError
from memjog.fronts.cli.options import database_option, json_option, open_memjog
from memjog.fronts.cli.output import print_json, say, warn
from memjog.memory.text import counted

if TYPE_CHECKING:
    from memjog.store.postgres.transfer import Copied


@click.group("database")
def database_command() -> None:
    """Move memory into or out of PostgreSQL, or start one to try."""


@database_command.command("load")
@database_option
@json_option
def load_command(database: str | None, as_json: bool) -> None:
    """Copy memjog's home into a database that holds no memory yet."""
    _report("Loaded", open_memjog(database=database).database.load(), as_json)


@database_command.command("dump")
@click.option("--to", metavar="FOLDER", required=True, help="A new or empty folder.")
@database_option
@json_option
def dump_command(to: str, database: str | None, as_json: bool) -> None:
    """Write the database out as a home, with each memory as its Markdown file."""
    _report("Wrote", open_memjog(database=database).database.dump(to), as_json)


def _report(verb: str, copied: Copied, as_json: bool) -> None:
    if as_json:
        print_json(copied)
        return
    files = f"{counted(copied.memories, 'memory')}, {counted(copied.other_files, 'other file')}"
    say(f"{verb} {files}, {counted(copied.steps, 'step')} of history and {counted(copied.runs, 'run')}.")
    for note in copied.notes:
        warn(note)


@database_command.command("start")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="By default, any free one.")
@click.option("--folder", metavar="FOLDER", help="Keep its data here. By default it is deleted when it stops.")
def start_command(port: int, folder: str | None) -> None:
    """Run a PostgreSQL on this machine for a trial, until Ctrl-C."""
    from memjog.store.postgres import require_driver

    require_driver()
    from memjog.store.postgres.trial import TrialServer

    for name in ("SIGTERM", "SIGHUP"):
        signal.signal(getattr(signal, name, signal.SIGTERM), signal.default_int_handler)
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        server = TrialServer(folder or stack.enter_context(tempfile.TemporaryDirectory(prefix="memjog-")), port)
        stack.callback(server.stop)
        server.start()
        say(f"export MEMJOG_DATABASE_URL={server.url()}")
        fate = f"keeps its data in {folder}" if folder else "deletes its data"
        say(f"Run that line in another terminal, and then `memjog serve`. Ctrl-C stops this, and {fate}.", err=True)
        server.wait()
        raise MemjogError("PostgreSQL has stopped.")
