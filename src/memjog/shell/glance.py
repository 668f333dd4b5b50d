"""What can be told of a line without parsing it, which costs as much as the rest of the hook."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memjog.memory.actions import Shell

_BETWEEN_WORDS = dict.fromkeys(map(ord, ";|&<>()`=\"'"), " ")
_OTHER_SHELLS = {"pwsh", "powershell", "PowerShell", "cmd"}
_SEARCHERS = {"rg", "ag", "find", "xargs"}
_GREPS = {"grep", "egrep", "fgrep", "ggrep", "zgrep"}
_BETWEEN_COMMANDS = dict.fromkeys(map(ord, ";|&(){}`"), "\n")
_HARMLESS_REDIRECTIONS = ("2>&1", ">&2", ">/dev/null", "> /dev/null")
_ONLY_READ = {"cat", "cd", "echo", "grep", "head", "jq", "ls", "pwd", "rg", "tail", "true", "wc", "which"}
_ONLY_READ |= {"git diff", "git log", "git show", "git status", "gh api", "gh pr diff", "gh pr list", "gh pr view"}


def only_reads(line: str, shell: Shell) -> bool:
    """Whether the line is sure to write no file. Text in quotes is split too, which can only make it look less sure."""
    for redirection in _HARMLESS_REDIRECTIONS:
        line = line.replace(f"{redirection} ", " ").removesuffix(redirection)
    if shell != "posix" or ">" in line or "--output" in line or "--pre" in line:
        return False
    commands = (part.split(None, 3) for part in line.translate(_BETWEEN_COMMANDS).split("\n"))
    return all(any(" ".join(words[:count]) in _ONLY_READ for count in (1, 2, 3)) for words in commands if words)


def spells_all_out(line: str, shell: Shell) -> bool:
    """Whether the line's text holds the name of each program that it runs. PowerShell's `del` is also `rm`."""
    return shell == "posix" and program_names(line).isdisjoint(_OTHER_SHELLS)


def may_search(line: str) -> bool:
    """Whether a POSIX line could search through a folder, and so read files that it does not name."""
    words = program_names(line)
    if words.isdisjoint(_GREPS):
        return not words.isdisjoint(_SEARCHERS)
    is_recursive = any(word.startswith("-") and "r" in word.lower() for word in words)
    return is_recursive or not words.isdisjoint(("git", "recurse", *_SEARCHERS))


def program_names(line: str) -> set[str]:
    """Each word, as it would be named if it were a program."""
    words = line.translate(_BETWEEN_WORDS).replace("\\", "/").split()
    return {word.rpartition("/")[2].removesuffix(".exe") for word in words}
