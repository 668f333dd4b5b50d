"""The stage that finds, in all that the person has typed, what they should not have to say again."""

from __future__ import annotations

import time
from collections.abc import Iterator

from memjog.conversations.types import Turn
from memjog.hosts import past_conversations
from memjog.memory.text import one_line
from memjog.suggestions.stages.stage import Material, Portion, key_for

AIM = "look for what you keep repeating"
STEPS = """\
Below is what the person typed in this project's past conversations, a line for each message, newest conversation \
first. Find what they should not have to say again: what they said more than once, or gave as a standing order. Leave \
out what they later reversed, what concerned one task only, and what a memory or an instruction file already says. \
Keep count as you read, and save when a page says that this stage is over.
- For each, call save_memory once, with `content` (what to do, and why), `category`, `description`, `cues`, and \
`said`: the number of times that they said it. If a program could catch a breach, give `rules` too; \
read_memory `memjog-rules` says how. Give the scope `local`, unless it plainly holds in all of their projects.
- If it was already saved or in an instruction file, and they still had to say it, save a rule for it, with `said`."""

_LONGEST_MESSAGE, _HEAD, _TAIL = 600, 350, 150


def portions(material: Material) -> Iterator[Portion]:
    """A message is known by its time and text, so that one which a resumed conversation repeats counts once."""
    given: set[str] = set()
    for conversation, items in past_conversations.newest_first(material.catalog.workspace):
        read_to_its_end = key_for("history", conversation.host, conversation.session, conversation.modified)
        if read_to_its_end in material.had:
            continue
        typed = (item for item in items if isinstance(item, Turn) and item.speaker == "person")
        for number, turn in enumerate(typed):
            key = key_for("history", turn.at or (conversation.session, number), turn.text)
            if key not in material.had and key not in given:
                given.add(key)
                day = time.strftime("%Y-%m-%d", time.localtime(turn.at or conversation.modified))
                heading = f"{day}, to {conversation.host}, in conversation {conversation.session[:8]}"
                yield Portion(key, heading, f"- {_without_paste(one_line(turn.text))}")
        yield Portion(read_to_its_end)


def _without_paste(text: str) -> str:
    """What a person writes around a log or a file is at its start or its end."""
    if len(text) <= _LONGEST_MESSAGE:
        return text
    return f"{text[:_HEAD]} [{len(text) - _HEAD - _TAIL:,} characters cut] {text[-_TAIL:]}"
