"""What `install`, and `memjog` with nothing saved, tell a newcomer."""

from __future__ import annotations

from memjog.api import Memjog
from memjog.api.first_look import first_look
from memjog.fronts.cli.output import say


def print_first_look(memjog: Memjog, *, if_nothing: str) -> None:
    look = first_look(memjog)
    if look.found:
        say("Found here, for memjog to start from:")
    for phrase in look.found:
        say(f"  {phrase}")
    say(f"Next: {look.next_step or if_nothing}", bold=True)
