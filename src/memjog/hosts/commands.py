"""The `/memjog` command: what a host's command file says, and finding the person's words in a prompt."""

from __future__ import annotations

import re

from memjog import hosts

DESCRIPTION = "Show, add to or review your memory"
HINT = (
    "show [SCOPE] | add [CATEGORY] TEXT | review | accept N | reject N | allow [NAME] | pause NAME | suggest [STAGE]"
    " | continue | clear [CATEGORY] | reload"
)
RESULT = "Result of the memjog command:"
PURPOSE = "the /memjog command"

_OPENING = "(The person typed the memjog command above."
BY_THE_MODEL = (
    "Use the memjog tools: list_memories for `show` or no words, save_memory for `add` (the first word may be the"
    " category; keep the rest as typed), delete_memory for `clear` once the person has confirmed the list,"
    " list_memories again for `reload`, `memjog handoff` in a shell for `continue`,"
    " and for `suggest` read_memory with the name memjog-suggest, whose steps you"
    " then follow. For any other word, tell the person to use `memjog` in a terminal."
    " Never put these words into a shell command."
)
INSTRUCTIONS = (
    f"{_OPENING} memjog's hook has already carried it out, and its result is in a memjog block with this message."
    " If that result gives you steps to take, take them. Otherwise pass it on, and do nothing else."
    f" Only if there is none: {BY_THE_MODEL})"
)


def review_command(host: str) -> str:
    """What the person types to see their proposals in this agent; empty if that takes a terminal."""
    facts = hosts.load(host).facts if host in hosts.HOSTS else None
    return f"{facts.command} review" if facts and facts.answers_person else ""


def typed_words(prompt: str) -> str | None:
    """What follows the command's name, whether or not the host has added the instructions; None for another prompt.

    The command of a plugin has the plugin's name in front.
    """
    typed = re.fullmatch(r"[/$]memjog(?::memjog)?(\s.*)?", prompt.partition(_OPENING)[0], re.DOTALL)
    return (typed[1] or "").strip() if typed else None
