"""What PowerShell's commands take and give, as far as the line tells."""

from __future__ import annotations

import re

from memjog.shell.tree import UNKNOWN_OUTPUT, Pipeline, Script, Stage, Word

Value = list[Word]
"""The items of an array, or one alone."""


class Element(Stage):
    """A stage of a pipeline, with the `value` that it sends on if that is known. Files are sent as wildcards."""

    def __init__(self, kind: str = "") -> None:
        super().__init__(kind)
        self.value: Value | None = None
        self.lists_files = False

    def stand_in(self, *words: str | Word) -> Element:
        """Have it read as this POSIX command, though no glob is tried on that."""
        self.words, self.is_stand_in = as_words(*words), True
        return self


class ScriptBlock(Word):
    """`{ ... }` as a value. Whatever takes it may run it or not."""

    def __init__(self, body: Script) -> None:
        super().__init__(UNKNOWN_OUTPUT)
        self.body, self.bare, self.expands = body, "", True
        self.scripts = [script_of(block("function", body))]


def as_words(*words: str | Word) -> list[Word]:
    return [Word(word) if isinstance(word, str) else word for word in words]


def like(word: Word, text: str) -> Word:
    """A word with other text, and none of the commands that this one holds."""
    copy = Word(text)
    copy.quoted, copy.expands = word.quoted, word.expands
    copy.bare = text if word.bare == word.text else word.bare
    return copy


def variable_or_text(text: str) -> Word:
    word = Word(text)
    word.expands = text.startswith("$")
    return word


def some_of(files: Value) -> Value:
    """Those that pass a test which only running it would tell. What a wildcard stood for is then not known."""
    return [like(word, re.sub(r"\*+", UNKNOWN_OUTPUT, word.text).removeprefix("./")) for word in files]


def joined(value: Value, separator: str, end: str = "") -> Word:
    word = Word(separator.join(item.text for item in value) + end)
    word.quoted, word.expands = any(item.quoted for item in value), any(item.expands for item in value)
    word.scripts = scripts_in(value)
    return word


def unknown(scripts: list[Script]) -> Word:
    """What only running these would tell."""
    word = Word(UNKNOWN_OUTPUT)
    word.bare, word.expands, word.scripts = "", True, scripts
    return word


def scripts_in(value: Value) -> list[Script]:
    return [script for word in value for script in word.scripts]


def value_of(script: Script) -> Value:
    """What a script in parentheses comes to. The first item holds the commands that are run for it."""
    if script[1:]:  # as in an array with an item on each line
        items = [value_of([chain]) for chain in script]
        is_plain = not any(word.scripts for item in items for word in item)
        return [word for item in items for word in item] if is_plain else [unknown([script])]
    last = script[0][0].stages[-1] if len(script) == 1 and len(script[0]) == 1 else None
    if not isinstance(last, Element) or not last.value or last.outputs:
        return [unknown([script])]
    value = [like(word, word.text) for word in last.value]
    is_literal = last.is_stand_in and not last.spellings and len(script[0][0].stages) == 1
    value[0].scripts = last.substitutions if is_literal else [script]
    return value


def block(kind: str, *parts: Script) -> Element:
    element = Element(kind)
    element.parts = list(parts)
    return element


def expression(scripts: list[Script]) -> Element:
    """Something that may come out either way, and that keeps to itself what these print."""
    element = Element("((")
    element.words, element.substitutions = [assigned("_", unknown(scripts))], scripts
    return element


def assigned(name: str, value: Word) -> Word:
    word = like(value, f"{name}={value.text}")
    word.bare, word.scripts = f"{name}=", value.scripts
    return word


def script_of(*stages: Stage) -> Script:
    """These, one after another."""
    script = []
    for stage in stages:
        pipeline = Pipeline("", "")
        pipeline.stages.append(stage)
        script.append([pipeline])
    return script
