"""What a command prints, where the line itself tells."""

from __future__ import annotations

import re
from itertools import dropwhile, zip_longest

from memjog.shell.tree import Word

_SILENT = ("true", ":", "cd", "set", "export")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\\": "\\", "'": "'", '"': '"'}
_MOST_CHARACTERS = 1_000_000


def printed(program: str, arguments: list[Word], stdin: str | None) -> str | None:
    if program in _SILENT:
        return ""
    if program == "tee" or (program == "cat" and all(word.text == "-" for word in arguments)):
        return stdin
    if program == "print":  # zsh's `echo`
        program, arguments = "echo", list(dropwhile(lambda word: word.text in ("-r", "--"), arguments))
    if program not in ("echo", "printf") or any(written(word) is None for word in arguments):
        return None
    texts = [word.text for word in arguments]
    return echoed(texts) if program == "echo" else formatted(texts)


def written(word: Word) -> str | None:
    """The text with its variables as they are written; None if a whole line of it is left to one."""
    if word.expands and any(_is_expansion(line.strip()) for line in word.text.split("\n")):
        return None
    return word.text


def echoed(texts: list[str]) -> str:
    count = next((at for at, text in enumerate(texts) if text not in ("-n", "-e", "-E", "-ne", "-en")), len(texts))
    options, text = "".join(texts[:count]), " ".join(texts[count:])
    return (unescaped(text) if "e" in options else text) + ("" if "n" in options else "\n")


def formatted(texts: list[str]) -> str | None:
    """As by `printf`, which uses its format again while values are left. Widths are not applied."""
    template, *values = (texts[1:] if texts[:1] == ["--"] else texts) or [""]
    if template == "-v" or len(template) * len(values) > _MOST_CHARACTERS:
        return None
    pieces = re.split(r"(%%|%[-\d.]{0,9}[a-z])", unescaped(template))
    values.reverse()
    output = []
    while True:
        left = len(values)
        for text, conversion in zip_longest(pieces[::2], pieces[1::2], fillvalue=""):
            output += [text, _converted(conversion, values)]
        if len(values) in (0, left):
            return "".join(output)


def _converted(conversion: str, values: list[str]) -> str:
    """It takes its value from the end of the list."""
    if conversion in ("", "%%"):
        return conversion[1:]
    value = values.pop() if values else ""
    return unescaped(value) if conversion == "%b" else value


def unescaped(text: str) -> str:
    """The text with `\\n` and its kin put in, as by `printf`."""
    return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[0]), text) if "\\" in text else text


def _is_expansion(line: str) -> bool:
    return line.startswith("$(") or (line.startswith("$") and line.strip("${}").isidentifier())
