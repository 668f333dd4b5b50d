"""Whether a command only asks for help or a version, or is a dry run."""

from __future__ import annotations

from itertools import takewhile

from memjog.memory.options import TAKE_VALUES, Dialect
from memjog.shell import wrappers
from memjog.shell.forms import shown_arguments

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memjog.shell.tree import Word

_DRY_RUNS = ("--dry-run", "--dryrun", "--dry-run=client", "--dry-run=server", "--dry-run=true")
# The other ways in which some programs say it.
_DRY_RUNS_OF = {
    "ansible-playbook": "--check --syntax-check",
    "apt": "-s --simulate",
    "apt-get": "-s --simulate",
    "git add": "-n",
    "git clean": "-n",
    "git mv": "-n",
    "git prune": "-n",
    "git push": "-n",
    "git rm": "-n",
    "git worktree": "-n",
    "just": "-n",
    "make": "-n --just-print --recon",
    "pytest": "--co --collect-only",
    "rsync": "-n",
}
# Elsewhere `-h` may be a host, or ask for sizes that people can read.
_TAKE_SHORT_HELP = ("cargo", "gh", "git", "go", "kubectl", "make", "npm", "pip", "pnpm", "pytest", "uv", "yarn")
# To these, a word after the first operand is another operand (as with macOS's tools), or is part of another command.
_OPTIONS_COME_FIRST = (
    *("cat", "cp", "head", "ln", "mv", "rm", "sed", "tail", "tee", "touch"),
    *("bash", "sh", "ssh", "zsh", "docker exec", "docker run"),
)
_HAVE_NO_HELP = ("echo", "printf", "find", "eval", "test", "[", "[[")
_NPM_SCRIPTS = ("npm run", "npm run-script", "npm start", "npm test")


def is_inert(layers: list[list[Word]]) -> bool:
    """A tool's own options are in a layer of their own, as in `make -n deploy`."""
    program = wrappers.program(layers[-1])
    if program in _HAVE_NO_HELP:
        return False
    verb = " ".join([program, *(word.text for word in layers[-1][1:2])])
    own = [shown_arguments(layer) for layer in layers if layer[1:] and wrappers.program(layer) == program]
    return any(_says_so(program, verb, arguments) for arguments in own)


def _says_so(program: str, verb: str, arguments: list[str]) -> bool:
    if arguments in (["--version"], ["-V"]) or (arguments[0] == "help" and program in TAKE_VALUES.keys() - {"make"}):
        return True
    if not any(word.startswith("-") for word in arguments):
        return False
    if "-whatif" in map(str.lower, arguments):
        return True
    options = _options(program, verb, arguments)
    if "--help" in options or "-help" in options or ("-h" in options and program in _TAKE_SHORT_HELP):
        return verb != "git grep" or "-h" not in options
    if verb in _NPM_SCRIPTS:  # npm keeps a `--dry-run` for itself and runs the script, unless it follows `--`
        options = set(arguments[arguments.index("--") :]) if "--" in arguments else set()
    own = _DRY_RUNS_OF.get(verb) or _DRY_RUNS_OF.get(program, "")
    return "--no-dry-run" not in options and not options.isdisjoint([*_DRY_RUNS, *own.split()])


def _options(program: str, verb: str, arguments: list[str]) -> set[str]:
    """With any value after `=`. One that follows an option which takes a value is that value."""
    if program in _OPTIONS_COME_FIRST or verb in _OPTIONS_COME_FIRST:
        rest = arguments[1:] if verb in _OPTIONS_COME_FIRST else arguments
        arguments = list(takewhile(lambda word: word.startswith("-"), rest))
    words = [program, *arguments]
    found, _ = Dialect(words).read(words)
    return {option.name if option.value is None else f"{option.name}={option.value}" for option in found}
