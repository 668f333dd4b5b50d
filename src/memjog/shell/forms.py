"""The spellings of a command that a glob is tried on."""

from __future__ import annotations

from itertools import pairwise

from memjog.shell import wrappers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memjog.shell.tree import Word

_HIDDEN = '""'
# After these, even a single quoted word is text to print or search for, and no part of the command.
_TEXT_PROGRAMS = ("echo", "printf", "grep", "egrep", "fgrep", "rg", "ag", "sed", "awk", "jq", "memjog")
_TEXT_OPTIONS = ("-S", "--message", "--title", "--body", "--grep", "--description", "--notes")
_TAKE_TARGETS = ("make", "gradle", "gradlew", "mvn", "mvnw")
_MOST_TARGETS = 8


def forms(layers: list[list[Word]]) -> tuple[str, ...]:
    """One or more for each layer of wrappers. Quoted text shows as `""`; a plain word in quotes stays."""
    texts = _text_words(layers[-1]) if layers else set()
    found = []
    for layer in layers:
        head, *arguments = (_shown(word, word in texts) for word in layer)
        heads, program = [head], wrappers.program(layer)
        if not wrappers.is_assignment(layer[0]):
            path = layer[0].text
            names = [path.removeprefix("./"), path.rpartition("/")[2], program]
            names += [f"./{path}"] if path[:1].isalnum() and ("/" in path or path.endswith(".sh")) else []
            heads += [name for name in names if _is_one_word(name)]
        for each in (arguments, *_shortened(program, arguments)):
            found += [" ".join([name, *each]) for name in dict.fromkeys(heads)]
    return tuple(dict.fromkeys(found))


def shown_arguments(words: list[Word]) -> list[str]:
    """The arguments as they stand in a form."""
    texts = _text_words(words)
    return [_shown(word, word in texts) for word in words[1:]]


def _shortened(program: str, arguments: list[str]) -> list[list[str]]:
    """`make fmt lint` also runs `make lint`, and `npm run test` is `npm test`."""
    if program in _TAKE_TARGETS:
        leading = range(1, min(len(arguments), _MOST_TARGETS))
        return [arguments[at:] for at in leading if not any(word.startswith("-") for word in arguments[: at + 1])]
    if arguments[:1] == ["run"] and (program in ("pnpm", "yarn") or (program == "npm" and arguments[1:2] == ["test"])):
        return [arguments[1:]]
    return []


def _text_words(words: list[Word]) -> set[Word]:
    if wrappers.program(words) in _TEXT_PROGRAMS:
        return set(words[1:])
    if [word.text for word in words[:2]] == ["git", "grep"]:
        return set(words[2:])
    titles = ("-t", "-b") if wrappers.program(words) in ("gh", "glab") else ()
    return {
        word
        for before, word in pairwise(words)
        if word.quoted and (before.text in titles or _takes_text(before.text) or _takes_text(word.bare))
    }


def _takes_text(option: str) -> bool:
    is_message = len(option) <= 5 and option.startswith("-") and option.endswith("m") and option[1:].isalpha()
    return is_message or option.removesuffix("=") in _TEXT_OPTIONS


def _shown(word: Word, is_text: bool) -> str:
    if _is_one_word(word.text) and not (is_text and word.quoted):
        return word.text
    return word.bare + _HIDDEN


def _is_one_word(text: str) -> bool:
    return text.split(maxsplit=1) == [text]
