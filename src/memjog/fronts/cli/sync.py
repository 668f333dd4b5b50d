"""sync."""

from __future__ import annotations

import click

from memjog.api import Memjog
from memjog.errors import MemjogError
from memjog.fronts.cli.options import json_option, pass_memjog
from memjog.fronts.cli.output import print_json, say, warn
from memjog.redaction import redact


@click.command("sync")
@click.argument("remote", required=False)
@json_option
@pass_memjog
def sync_command(memjog: Memjog, remote: str | None, as_json: bool) -> None:
    """Sync your private memory through a git remote, which is remembered."""
    synced = memjog.sync.run(remote)
    if as_json:
        print_json(synced)
    else:
        say(synced.message)
        for memory in synced.conflicts:
            where = f", in the project {memory.project}" if memory.project else ""
            say(f"Both sides changed {memory.name} in {memory.scope}. Choose with `memjog review`{where}.", fg="yellow")
        for note in synced.notes:
            warn(note)
    if synced.refused:
        paths = "".join(f"\n  {redact(memory.path)[0]}" for memory in synced.refused)
        raise MemjogError(f"Not sent, because of what looks like a secret. Take it out and sync again:{paths}")
