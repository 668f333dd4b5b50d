"""Programs that run another command, and how to find that command among their arguments."""

from __future__ import annotations

from itertools import dropwhile

from memjog.memory.options import NODE_OPTIONS, TAKE_VALUES, UV_OPTIONS
from memjog.shell.arguments import Arguments
from memjog.shell.tree import Word

SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "ash", "fish")

# A wrapper's options that take a value, and the number of operands before the command.
_WRAPPERS = {
    ".": ("", 0),
    "arch": ("-arch -e -d", 0),
    "builtin": ("", 0),
    "bunx": (NODE_OPTIONS, 0),
    "busybox": ("", 0),
    "caffeinate": ("-t -w", 0),
    "chronic": ("", 0),
    "command": ("", 0),
    "coproc": ("", 0),
    "corepack": ("", 0),
    "cross-env": ("", 0),
    "doas": ("-u -C", 0),
    "dotenv": ("-e -f -v -c", 0),
    "dotenv-cli": ("-e -v -c", 0),
    "env": ("-u --unset -C --chdir", 0),
    "exec": ("-a", 0),
    "flock": ("-w --timeout -E", 1),
    "ionice": ("-c -n", 0),
    "nice": ("-n --adjustment", 0),
    "nocorrect": ("", 0),
    "noglob": ("", 0),
    "nohup": ("", 0),
    "npx": (NODE_OPTIONS, 0),
    "pnpx": (NODE_OPTIONS, 0),
    "sandbox-exec": ("-f -n -p -D", 0),
    "script": ("-t -T -c --command", 1),
    "setsid": ("", 0),
    "source": ("", 0),
    "stdbuf": ("-i -o -e", 0),
    "strace": ("-e -o -p -s", 0),
    "sudo": ("-u --user -g --group -h --host -p --prompt -C -D --chdir -R -r -t -T -U", 0),
    "taskset": ("", 1),
    "time": ("-f --format -o --output", 0),
    "timeout": ("-k --kill-after -s --signal", 1),
    "unbuffer": ("", 0),
    "uvx": (UV_OPTIONS, 0),
    "watch": ("-n --interval", 0),
    "winpty": ("", 0),
    "wsl": ("-d --distribution -u --user --cd", 0),
    "xargs": ("-a --arg-file -d --delimiter -E -I -J -L -n --max-args -P --max-procs -s", 0),
    "xcrun": ("-sdk --sdk -toolchain --toolchain -f --find -find", 0),
    "xvfb-run": ("-n -s -f -e", 0),
}

# The subcommands that run a command.
_RUNNERS = {
    "bun": "x run",
    "bundle": "exec",
    "conda": "run",
    "coverage": "run",
    "dotenv": "run",
    "hatch": "run",
    "mamba": "run",
    "micromamba": "run",
    "npm": "exec x",
    "pdm": "run",
    "pipenv": "run",
    "pipx": "run",
    "pixi": "run",
    "pnpm": "exec dlx",
    "poetry": "run",
    "rye": "run",
    "uv": "run tool",
    "yarn": "exec dlx run",
}
# These set up an environment, and run what follows a marker.
_MARKERS = {
    **dict.fromkeys(("aws-vault", "devbox", "doppler", "dotenvx", "infisical", "mise", "op"), ("--",)),
    "nix": ("-c", "--command"),
}
# Any other word after `pnpm`, `yarn` or `bun` may be an installed program.
_PACKAGE_VERBS = "add create i init install link ls patch publish remove rm run test unlink up update"
_GNU_ON_A_MAC = ("gcat", "gcp", "gfind", "ghead", "gmv", "grm", "gsed", "gtail", "gtimeout", "gxargs")
_ENDINGS = (".exe", ".cmd", ".bat", ".ps1")
_FOLDER_OPTIONS = {
    "bun": "--cwd",
    "cargo": "-C",
    "env": "-C --chdir",
    "git": "-C --work-tree",
    "go": "-C",
    "make": "-C --directory",
    "npm": "-C --prefix",
    "pnpm": "-C --dir",
    "poetry": "-C --directory",
    "sudo": "-D --chdir",
    "uv": "--directory",
    "yarn": "--cwd",
}


def program(words: list[Word]) -> str:
    """The name of the program that the words run, without its folder, its version or an ending such as `.exe`."""
    name = words[0].text.replace("\\", "/").rpartition("/")[2].removeprefix("=")  # zsh's `=git` is git's path
    if name.lower().endswith(_ENDINGS):
        name = name[:-4].lower()
    if name in _GNU_ON_A_MAC:
        return name[1:]
    plain = name.rstrip("0123456789.")
    if plain in ("python", "py", "pip"):
        return "pip" if plain == "pip" else "python"
    return name if is_assignment(words[0]) else name.partition("@")[0] or name


def is_assignment(word: Word) -> bool:
    name, equals, _ = word.bare.partition("=")
    return bool(equals) and name.removesuffix("+").isidentifier()


def unwrapped(words: list[Word]) -> list[Word]:
    """The same command with one layer taken off, or nothing when none is left."""
    if is_assignment(words[0]):
        return next((words[at:] for at, word in enumerate(words) if not is_assignment(word)), [])
    name, arguments = program(words), words[1:]
    if name in TAKE_VALUES:
        inner = _unwrapped_tool(name, words)
        if inner or name not in _WRAPPERS:  # `dotenv` is both
            return inner
    if name in _WRAPPERS:
        only_looks_up = name == "command" and bool(arguments) and arguments[0].text in ("-v", "-V")
        valued, operands = _WRAPPERS[name]
        return [] if only_looks_up else _after_options(arguments, valued)[operands:]
    if name in _MARKERS:
        return next((arguments[at + 1 :] for at, word in enumerate(arguments) if word.text in _MARKERS[name]), [])
    if name == "direnv" and arguments and arguments[0].text == "exec":
        return arguments[2:]
    if name == "find":
        return _executed_by_find(arguments)
    if name == "python":
        return _run_by_python(words)
    if name in SHELLS and given_to_shell(words, None) is None and not _only_parses(words):
        return _after_options(arguments, "-o -O")
    return []


def folders(words: list[Word]) -> list[str]:
    """The folders that this layer's own options move to, one after another, as with `git -C`."""
    name = program(words)
    if name not in _FOLDER_OPTIONS:
        return []
    inner = unwrapped(words)
    if name == "git" and not inner:  # after its verb, `-C` means other things
        return []
    passed_on = set(inner)
    own = [word.text for word in words[1:] if word not in passed_on]
    return Arguments(own, _FOLDER_OPTIONS[name]).values(_FOLDER_OPTIONS[name])


def given_to_shell(words: list[Word], stdin: str | None) -> str | None:
    """The text that a POSIX shell is to run, unless that is in a file."""
    if _only_parses(words):
        return None
    operands = _after_options(words[1:], "-o -O --rcfile --init-file")
    options = [word.text for word in words[1 : len(words) - len(operands)]]
    if operands and any(option[1:].isalpha() and option[0] == "-" and "c" in option for option in options):
        return operands[0].text
    return stdin if not operands or "-s" in options else None


def _only_parses(shell: list[Word]) -> bool:
    return len(shell) > 1 and shell[1].text == "-n"


def _after_options(words: list[Word], valued: str) -> list[Word]:
    takes_value = valued.split()
    position = 0
    while position < len(words) and words[position].text.startswith("-"):
        text = words[position].text
        if text == "--":
            return words[position + 1 :]
        # In a cluster such as `-Eu root`, the last letter takes the value.
        valued_letters = [letter for letter in text[1:] if f"-{letter}" in takes_value]
        ends_in_one = text[1:].isalpha() and valued_letters == [text[-1]]
        position += 2 if text in takes_value or ends_in_one else 1
    return words[position:]


def _unwrapped_tool(name: str, words: list[Word]) -> list[Word]:
    valued, runners = TAKE_VALUES[name], _RUNNERS.get(name, "")
    rest = _after_options(words[1:], valued)
    if name in ("make", "cargo"):  # the 4 of `-j 4`, `ENV=prod` and `+nightly`
        rest = list(dropwhile(lambda word: word.text.isdigit() or word.text[:1] == "+" or is_assignment(word), rest))
    if not rest:
        return []
    if len(rest) < len(words) - 1:
        return [words[0], *rest]
    verb = rest[0].text
    if (name, verb) == ("docker", "compose"):
        inner = _after_options(rest[1:], TAKE_VALUES["docker-compose"])
        return [*words[:2], *inner] if len(inner) < len(rest) - 1 else []
    if (name, verb) == ("yarn", "workspace"):
        return [words[0], *rest[2:]]
    if verb == "tool" and name == "uv":
        return _after_options(rest[2:], valued) if rest[1:] and rest[1].text == "run" else []
    if verb in runners.split():
        return _after_options(rest[1:], valued)
    return rest if name in ("pnpm", "yarn", "bun") and verb not in _PACKAGE_VERBS.split() else []


def _executed_by_find(arguments: list[Word]) -> list[Word]:
    texts = [word.text for word in arguments]
    start = next((at + 1 for at, text in enumerate(texts) if text in ("-exec", "-execdir")), len(texts))
    end = next((at for at in range(start, len(texts)) if texts[at] in (";", "+")), len(texts))
    return arguments[start:end]


def _run_by_python(words: list[Word]) -> list[Word]:
    """First without the interpreter's own options, and then without the interpreter."""
    rest = _after_options(words[1:], "-W -X")
    options = [word.text for word in words[1 : len(words) - len(rest)]]
    if "-c" in options or "-" in options:
        return []
    for at, option in enumerate(options, 1):
        if option.startswith("-m"):
            module = [Word(option[2:])] if option[2:] else []
            return [words[0], *words[at:]] if at > 1 else [*module, *words[2:]]
    return [words[0], *rest] if options and rest else rest
