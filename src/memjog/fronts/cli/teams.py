"""init."""

from __future__ import annotations

import textwrap

import click

from memjog.api import Memjog
from memjog.fronts.cli.options import json_option, pass_memjog
from memjog.fronts.cli.output import print_json, say, warn
from memjog.memory.text import counted


@click.command("init")
@json_option
@pass_memjog
def init_command(memjog: Memjog, as_json: bool) -> None:
    """Set this repository up for memory that a team shares."""
    setup = memjog.init()
    if as_json:
        return print_json(setup)
    say(f"Made {setup.folder}, with a README for your team." if setup.created else f"{setup.folder} is already there.")
    say(f"Trusted this checkout, with {counted(len(setup.memories), 'memory')}.")
    say("Save with `memjog add --scope project`, and commit the folder. Each teammate runs `memjog trust` once.")
    for heading, lines in (
        ("To hold everyone to the rules, add these steps to a GitHub workflow on pull requests:", setup.ci),
        ("To check before each commit, add this under `repos` in .pre-commit-config.yaml:", setup.pre_commit),
    ):
        say(f"\n{heading}", bold=True)
        say(textwrap.indent(lines.rstrip(), "  "))
    if setup.warning:
        warn(setup.warning)
    return None
