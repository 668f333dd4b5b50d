"""The commands of a shell line, each with the spellings that a glob is tried on."""

from __future__ import annotations

import re

from memjog.shell import files, wrappers
from memjog.shell.places import Place
from memjog.shell.substitutions import Allowance
from memjog.shell.syntax import Simple, Word, scan

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

MAX_DEPTH = 12
MAX_STEPS = 40_000  # about two for each word

_HIDDEN = '""'
# Here even a single quoted word is text to print or search for, and no part of the command.
_TEXT_PROGRAMS = ("echo", "printf", "grep", "egrep", "fgrep", "rg", "ag", "sed", "awk", "jq", "memjog")
_TEXT_OPTION = r"-[a-z]{0,3}m|-S|--(?:message|title|body|grep|description|notes)=?"
_DECLARERS = ("export", "local", "declare", "readonly")


class Command:
    """A simple command. Its paths are joined with any `cd` before it, and have the line's own variables put in.

    `words` are the innermost program and its arguments, with quoted text in full.
    """

    __slots__ = ("forms", "reads", "words", "writes")

    def __init__(
        self, forms: tuple[str, ...], reads: tuple[str, ...], writes: tuple[str, ...], words: tuple[str, ...]
    ) -> None:
        self.words = words
        self.forms = forms
        self.reads = reads
        self.writes = writes

    def __repr__(self) -> str:
        return f"Command(forms={self.forms}, reads={self.reads}, writes={self.writes})"


def commands(line: str) -> list[Command]:
    """Every simple command that the line would run, for any text at all.

    A form has no redirections, and shows quoted text as `""`; a plain word that merely has quotes around
    it stays. What lies past MAX_DEPTH nested scripts or MAX_STEPS is not looked at.
    """
    allowance = Allowance(MAX_STEPS)
    return list(_script_commands(line, Place("", {}, allowance), 0, allowance))


def _script_commands(script: str, place: Place, depth: int, allowance: Allowance) -> Iterator[Command]:
    if depth > MAX_DEPTH:
        return
    outer: list[Place] = []  # where to return to at the end of each open subshell
    visited: list[Place] = []
    piped = None
    for simple in scan(script, allowance):
        for inner in simple.scripts:
            yield from _script_commands(inner, place, depth + 1, allowance)
        stdin = piped if simple.stdin is None else simple.stdin
        layers = _layers(simple.words)
        yield from _simple_commands(simple, layers, stdin, place, depth, allowance)
        if layers or simple.closer != "\n":
            piped = _printed(layers[-1], stdin) if layers and simple.closer == "|" else None
        if layers and simple.closer not in ("|", "&"):
            place = _place_after(layers[-1], place, visited)
        _assign(simple, layers, place)
        if simple.closer == "(":
            outer.append(place)
        elif simple.closer == ")" and outer:
            place = outer.pop()


def _simple_commands(
    simple: Simple, layers: list[list[Word]], stdin: str | None, place: Place, depth: int, allowance: Allowance
) -> Iterator[Command]:
    inner = place
    for layer in layers:
        inner = inner.within(wrappers.folder(layer))
    reads, writes = place.paths(simple.inputs), place.paths(simple.outputs)
    if layers:
        arguments = [word.text for word in layers[-1][1:]]
        read, written = files.touched(wrappers.program(layers[-1]), arguments, stdin)
        reads, writes = inner.paths(read) + reads, inner.paths(written) + writes
    if layers or reads or writes:
        words = tuple(word.text for word in layers[-1]) if layers else ()
        yield Command(_unique(_forms(layers)), _unique(reads), _unique(writes), words)
    for layer in layers:
        if script := wrappers.script(layer, stdin):
            yield from _script_commands(script, inner, depth + 1, allowance)
            break


def _layers(words: list[Word]) -> list[list[Word]]:
    layers: list[list[Word]] = []
    while words and len(layers) < MAX_DEPTH:
        layers.append(words)
        words = wrappers.unwrapped(words)
    return layers


def _forms(layers: list[list[Word]]) -> list[str]:
    texts = _text_words(layers[-1]) if layers else set()
    forms = []
    for layer in layers:
        head, *arguments = (_shown(word, word in texts) for word in layer)
        heads = [head]
        if not wrappers.is_assignment(layer[0]):
            path = layer[0].text
            names = [path.removeprefix("./"), path.rpartition("/")[2], wrappers.program(layer)]
            names += [f"./{path}"] if path[:1].isalnum() and ("/" in path or path.endswith(".sh")) else []
            heads += [name for name in names if _is_one_word(name)]
        forms += [" ".join([name, *arguments]) for name in dict.fromkeys(heads)]
    return forms


def _text_words(words: list[Word]) -> set[Word]:
    if wrappers.program(words) in _TEXT_PROGRAMS:
        return set(words[1:])
    if [word.text for word in words[:2]] == ["git", "grep"]:
        return set(words[2:])
    return {
        word
        for before, word in zip(words, words[1:], strict=False)  # noqa: RUF007
        if word.quoted and (re.fullmatch(_TEXT_OPTION, before.text) or re.fullmatch(_TEXT_OPTION, word.bare))
    }


def _shown(word: Word, is_text: bool) -> str:
    if _is_one_word(word.text) and not (is_text and word.quoted):
        return word.text
    return word.bare + _HIDDEN


def _is_one_word(text: str) -> bool:
    return text.split(maxsplit=1) == [text]


def _printed(words: list[Word], stdin: str | None) -> str | None:
    """What the command sends down a pipe, where the line itself tells."""
    name, texts = wrappers.program(words), [word.text for word in words[1:]]
    if name in ("echo", "printf"):
        return " ".join(text for text in texts if text not in ("-e", "-n", "%s", "%s\\n")).replace("\\n", "\n")
    return stdin if name in ("cat", "tee") else None


def _place_after(words: list[Word], place: Place, visited: list[Place]) -> Place:
    name = words[0].text
    if name not in ("cd", "pushd", "popd"):
        return place
    target = next((word.text for word in words[1:] if word.text == "-" or word.text[:1] != "-"), "~")
    if name == "popd" or target == "-":
        return visited.pop() if visited else place
    visited.append(place)
    return place.within(target)


def _assign(simple: Simple, layers: list[list[Word]], place: Place) -> None:
    """Variables set in front of a command are that command's alone, and are passed over."""
    if simple.loop:
        place.assign(simple.loop[0], simple.loop[1:])
    elif len(layers) == 1 and (layers[0][0].text in _DECLARERS or wrappers.is_assignment(layers[0][0])):
        for word in filter(wrappers.is_assignment, layers[0]):
            name, _, value = word.text.partition("=")
            place.assign(name, [value])


def _unique(texts: list[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(texts))
