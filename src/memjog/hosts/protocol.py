"""All that memjog needs to know of a host. Nothing imports this while the hook runs."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from memjog.hosts.facts import Facts
from memjog.hosts.recipes import Launch, Recipe
from memjog.hosts.transcripts.reader import Reader
from memjog.memory.actions import Action
from memjog.runs.events import Delivery, Event


class Host(Protocol):
    """The folder `hosts/NAME/`, as `hosts.load` gives it. Each member says which of its files holds it."""

    @property
    def facts(self) -> Facts:
        """In `__init__.py`: its title, folder of settings, variables and instruction files."""

    def decode(self, payload: Mapping[str, Any]) -> Event | None:
        """In `hook.py`: the event that a hook payload stands for; None if it is none of memjog's business."""

    def complete(self, event: Event, payload: Mapping[str, Any], home: str) -> Event:
        """In `hook.py`, if needed: the event with what only files or earlier events tell. `decode` opens no file."""

    def missed(self, event: Event, home: str) -> Sequence[Event]:
        """In `hook.py`, if needed: what has happened before this event, and the host did not tell."""

    def action(self, tool: str, arguments: Mapping[str, Any]) -> Action:
        """In `hook.py`: what a call of one of its tools does."""

    def reply(self, event: Event, payload: Mapping[str, Any], delivery: Delivery) -> Mapping[str, Any] | None:
        """In `hook.py`: what the hook prints."""

    def loads(self, path: str, folder: str) -> bool:
        """In `hook.py`: whether the host, working in `folder`, loads this instruction file by itself."""

    def recipe(self, folder: str, launch: Launch) -> Recipe:
        """In `recipe.py`: what `install` puts into its `folder` of settings, and how `doctor` tries that."""

    @property
    def reader(self) -> Reader | None:
        """The module `transcripts.py`, which reads its conversations; None if it has no such file."""
