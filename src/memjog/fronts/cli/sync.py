"""sync."""

from __future__ import annotations

from typing import get_args

import click

from memjog.api import Memjog
from memjog.errors import MemjogError
from memjog.fronts.cli.options import json_option, pass_memjog
from memjog.fronts.cli.output import print_json, say, warn
from memjog.memory.text import counted, listed
from memjog.redaction import redact
from memjog.sync.removals import Choice


@click.command("sync")
@click.argument("remote", required=False)
@click.option(
    "--removals",
    type=click.Choice(get_args(Choice)),
    help="When many files have gone missing: send that to your other machines, or restore them from the remote.",
)
@json_option
@pass_memjog
def sync_command(memjog: Memjog, remote: str | None, removals: Choice | None, as_json: bool) -> None:
    """Sync your private memory through a git remote.

    Name the REMOTE once on each machine.
    """
    synced = memjog.sync.run(remote, removals=removals)
    if as_json:
        print_json(synced)
    else:
        say(synced.message)
        for memory in synced.conflicts:
            where = f", in the project {memory.project}" if memory.project else ""
            say(f"Both sides changed {memory.name} in {memory.scope}. Choose with `memjog review`{where}.", fg="yellow")
        for note in synced.notes:
            warn(note)
    if synced.unconfirmed:
        names = listed([f"{memory.name} ({memory.scope})" for memory in synced.unconfirmed], 3)
        raise MemjogError(
            f"{counted(len(synced.unconfirmed), 'memory')} went missing here, and memjog did not remove them: {names}."
            "\nYour other machines still have them. To get them back, run `memjog sync --removals restore`."
            " To remove them everywhere, run `memjog sync --removals send`."
        )
    if synced.refused:
        paths = "".join(f"\n  {redact(memory.path)[0]}" for memory in synced.refused)
        raise MemjogError(f"Not sent, because of what looks like a secret. Take it out and sync again:{paths}")
