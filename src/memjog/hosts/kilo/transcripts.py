"""Kilo: opencode's database, at ~/.local/share/kilo/kilo.db."""

from __future__ import annotations

import os

from memjog.conversations.types import Conversation
from memjog.hosts.opencode import transcripts as opencode


def paths(folder: str) -> list[str]:
    return opencode.database_paths("kilo")


def recognises(path: str) -> bool:
    return os.path.basename(path).startswith("kilo") and path.endswith(".db")


def conversations(path: str) -> list[Conversation]:
    return opencode.in_database(path, "kilo")
