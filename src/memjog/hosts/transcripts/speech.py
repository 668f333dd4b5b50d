"""Telling what someone said from what hosts and hooks record in their name."""

from __future__ import annotations

import re
from collections.abc import Collection

from memjog.conversations.types import Turn

_TAGS = (
    "memjog",
    # Claude Code
    "system-reminder|[a-z]{1,10}-notification|teammate-message|persisted-output|[a-z-]{1,30}-hook",
    "(?:local-)?command-[a-z]{1,10}|bash-(?:input|stdout|stderr)|ide_[a-z_]{1,20}",
    # Codex
    "environment_context|user_instructions|user_shell_command|subagent_notification|turn_aborted|hook_prompt",
    # Gemini
    "(?:hook|session|loaded|untrusted)_context|state_snapshot",
    # pi
    "skill",
)
_TAG = rf"(?:<|&lt;)(/?)({'|'.join(_TAGS)})(?: [^<>\n]{{0,500}}?)?(?:>|&gt;)"
_EVENT = r"(?:Stop|Notification|Setup|(?:[A-Z][a-z]{1,20}){2,4})(?::\S{1,200})?"
_NOT_THE_PERSON = (
    r"The conversation history before this point was compacted|<summary>|# AGENTS\.md instructions"
    r"|Base directory for this skill:|Caveat: The messages below|\[Request interrupted by user|\[SYSTEM NOTIFICATION"
    rf"|{_EVENT} hook (?:feedback|additional context|(?:blocking )?error|success|stopped continuation)"
    r"\b[^\n:]{0,200}:"
    rf"|(?:Operation stopped|{_EVENT} operation blocked) by hook"
    r"|/(?:btw|side|model|effort|resume)(?:\s|$)|/compact$|[/$]memjog(?:[:\s]|$)"
)
_RECAP = r"This session is being continued from|Another language model started to solve"
_WRAPPER = r"</?(?:untrusted_context|tool_use_error|persisted-output)>"


def person(text: str) -> Turn | None:
    """A message that is recorded in the person's role."""
    if not text or re.match(r"\s*<[a-z]{1,10}-notification>", text):  # what follows the tag is the host's too
        return None
    text = _unframed(text)
    if re.match(_RECAP, text):
        return Turn("summary", text)
    return Turn("person", text) if text and not re.match(_NOT_THE_PERSON, text) else None


def agent(text: str) -> Turn | None:
    text = text and _unframed(text)
    return Turn("agent", text) if text else None


def summary(text: str) -> Turn | None:
    text = _unframed(re.sub(r"</?state_snapshot>", "", text))
    return Turn("summary", text) if text else None


def answers(pairs: Collection[tuple[object, object]]) -> list[Turn]:
    """The agent's questions, and then the person's answers to them."""
    given = [(str(question), answer) for question, answer in pairs if isinstance(answer, str) and answer]
    turns = agent("\n".join(question for question, _ in given)), person("\n".join(answer for _, answer in given))
    return [turn.but(interjected=True) for turn in turns if turn]


def listed_answers(output: str) -> list[tuple[str, str]]:
    """Each question with its answer, from the sentence in which Claude Code and opencode give them to the model."""
    if not output.startswith("User has answered your questions:"):
        return []
    return re.findall(r'"([^\n]{1,2000}?)"="(.*?)"(?=, "|\. You can now|\.?$)', output[:20_000], re.DOTALL)


def feedback(words: str) -> list[Turn]:
    """What the person typed on rejecting or approving a call."""
    turn = person(words)
    return [turn.but(interjected=True)] if turn else []


def title(text: str) -> list[Turn]:
    return [Turn("title", text)] if text else []


def output(text: str) -> str:
    """What a tool gave, without what hooks added to it."""
    return _unframed(re.sub(_WRAPPER, "", text)) if "<" in text or "&lt;" in text else text.strip()


def is_our_refusal(output: str) -> bool:
    """For hosts that record a call which a hook refused as one that failed, with the hook's words as its output."""
    return output.lstrip().removeprefix("Error: ").startswith("<memjog>")


def is_too_soon(seconds: float) -> bool:
    """Whether a prompt that came this long after an answer is a hook's: time to run a program, but not to type."""
    return 0.005 < seconds < 0.95


def _unframed(text: str) -> str:
    """Without the tagged blocks. A tag that is never closed was cut short if it starts a line, else only mentioned."""
    tags = list(re.finditer(_TAG, text)) if "<" in text or "&lt;" in text else []
    last_close = {tag[2]: tag.start() for tag in tags if tag[1]}
    kept, start, inside = [], 0, ""
    for tag in tags:
        if inside and tag[1] and tag[2] == inside:
            start, inside = tag.end(), ""
        elif not inside and not tag[1]:
            starts_a_line = not tag.start() or text[tag.start() - 1] == "\n"
            if starts_a_line or last_close.get(tag[2], -1) > tag.start():
                kept.append(text[start : tag.start()])
                inside = tag[2]
    return "".join([*kept, "" if inside else text[start:]]).strip()
