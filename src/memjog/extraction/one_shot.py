"""How a host's own program is asked one question. Each host says so beside its transcript reader."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from types import MappingProxyType

from memjog.memory.frozen import Frozen

ROLE = "Do what the message asks, and reply with nothing else."
"""To stand in for a host's own system prompt, which is long and about coding."""


class Program(Frozen):
    """How to have a host answer what comes on stdin, once, with no hooks and no tools.

    `files` are written to the folder that it runs in. `overhead` is the tokens that it adds to a question.
    """

    command: Sequence[str]
    environment: Mapping[str, str] = MappingProxyType({})
    files: Mapping[str, str] = MappingProxyType({})
    overhead: int = 0
