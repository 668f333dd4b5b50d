"""doctor."""

from __future__ import annotations

import os
import sys
from contextlib import suppress

import click

from memjog import doctor
from memjog.doctor import Check
from memjog.fronts.cli.options import json_option
from memjog.fronts.cli.output import print_json, say
from memjog.memory.text import counted
from memjog.store.files import memjog_home

_COLOURS = {"ok": "green", "warning": "yellow", "fault": "red"}


@click.command("doctor")
@json_option
def doctor_command(as_json: bool) -> None:
    """Try the whole set-up, and give each fault its fix.

    It runs the hook and the MCP server just as each agent has them registered. The exit status
    is 1 if there is a fault.
    """
    folder, checks = None, []
    with suppress(OSError):  # the working folder may have been deleted
        folder = os.getcwd()
    for check in doctor.examine(memjog_home(), folder):
        checks.append(check)
        if not as_json:
            _print(check)
    faults = sum(check.status == "fault" for check in checks)
    if as_json:
        print_json(checks)
    elif faults:
        say(f"\n{counted(faults, 'fault')} to mend.")
    sys.exit(bool(faults))


def _print(check: Check) -> None:
    click.secho(f"{check.status:8}", fg=_COLOURS[check.status], nl=False)
    say(f"{check.name:12}{check.detail}")
    if check.fix:
        say(f"{'':20}Fix: {check.fix}", bold=True)
