"""Commands that are given a whole script to run, as `bash -c` and `pwsh -Command` are."""

from __future__ import annotations

from itertools import dropwhile

from memjog.shell.wrappers import SHELLS, given_to_shell, program, unwrapped

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memjog.shell.tree import Word

_OTHER_LANGUAGES = {"cmd": "cmd", "powershell": "powershell", "pwsh": "powershell"}
_SCRIPT_OPTIONS = {"flock": "-c", "nix-shell": "--run", "npx": "-c", "script": "-c", "su": "-c"}


def script(words: list[Word], stdin: str | None) -> str | None:
    """The text that the command runs as a shell script, if it is a shell or the like."""
    name, texts = program(words), [word.text for word in words[1:]]
    if name in _OTHER_LANGUAGES:
        return _given_to_cmd(words[1:]) if name == "cmd" else _given_to_powershell(texts, stdin)
    if name == "eval":
        return " ".join(texts)
    if name == "watch":
        watched = unwrapped(words)
        return watched[0].text if len(watched) == 1 and watched[0].quoted else None
    option = _SCRIPT_OPTIONS.get(name)
    if option and option in texts[:-1] and (name != "npx" or texts[0] == option):
        return texts[texts.index(option) + 1]
    return given_to_shell(words, stdin) if name in SHELLS else None


def language(words: list[Word]) -> str:
    """That of the `script` which the command runs."""
    return _OTHER_LANGUAGES.get(program(words), "posix")


def _given_to_cmd(arguments: list[Word]) -> str | None:
    """Git Bash needs `//c` for `/c`."""
    rest = list(dropwhile(lambda word: word.text.lower() not in ("/c", "//c", "/k", "//k"), arguments))[1:]
    if len(rest) == 1:
        return rest[0].text
    return " ".join(f'"{word.text}"' if " " in word.text else word.text for word in rest) or None


def _given_to_powershell(texts: list[str], stdin: str | None) -> str | None:
    """Its options may be cut short. A file with its arguments reads as a command too."""
    rest = iter(texts)
    for text in rest:
        option = text.lower().lstrip("-") if text.startswith("-") else ""
        if not option:
            return stdin if text == "-" else " ".join([text, *rest])
        if "command".startswith(option) or "file".startswith(option):
            script = " ".join(rest)
            return stdin if script == "-" else script
        if option == "ec" or "encodedcommand".startswith(option):
            return _decoded(next(rest, ""))
        if option.startswith(("ex", "ep", "wo", "wd", "wi", "inp", "ou", "conf", "set")):
            next(rest, "")
    return stdin


def _decoded(text: str) -> str | None:
    import base64

    try:
        return base64.b64decode(text).decode("utf-16-le")
    except ValueError:
        return None
