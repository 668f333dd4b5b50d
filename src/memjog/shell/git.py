"""What git's commands do to files, to the current branch and to worktrees."""

from __future__ import annotations

import posixpath

from memjog.memory.actions import FileChange
from memjog.shell.arguments import Arguments
from memjog.shell.effects import NewWorktree, Switch
from memjog.shell.tree import TOP_LEVEL

_SHOW_NO_TEXT = "--stat --name-only --name-status --numstat --shortstat --quiet --check"
_NEW_BRANCH = {"checkout": "-b -B --orphan", "switch": "-c -C --create --force-create --orphan"}
_CURRENT_COMMIT = ("", "HEAD", "@")
_NO_BRANCH = Switch("")


def reads(verb: str, words: list[str]) -> list[str]:
    given = Arguments(words, "-L -n -S -G -e")
    if given.has(_SHOW_NO_TEXT):
        return []
    if verb == "blame":
        return given.operands[-1:]
    if verb in ("show", "cat-file"):
        return given.after_dashes or [operand.partition(":")[2] for operand in given.operands]
    if verb == "diff" or (verb == "log" and given.has("-p --patch")):
        return given.after_dashes or [operand for operand in given.operands if not _is_revision(operand)]
    return []


def restored(verb: str, words: list[str]) -> list[FileChange]:
    """The files that are given git's text for them. That is an edit like any other if it is another commit's text."""
    given = Arguments(words, "-s --source -b -B --orphan")
    source, paths = "", []
    if verb == "restore" and (given.has("-W --worktree") or not given.has("-S --staged")):
        source, paths = given.value("-s --source"), given.operands
    elif verb == "checkout" and not given.has(_NEW_BRANCH[verb]):
        source, paths = _checked_out(given)
    elif verb == "reset" and given.has("--hard") and "".join(given.operands) in _CURRENT_COMMIT:
        paths = [TOP_LEVEL]
    if source in _CURRENT_COMMIT:
        return [FileChange(path, "edit", folder=True, restores=True) for path in paths]
    return [FileChange(path, "edit") for path in paths]


def switch(program: str, words: list[str]) -> Switch | None:
    """How a command of `git`, `gh` or `glab` changes the current branch, if it does."""
    if program != "git":
        return _NO_BRANCH if _leaves_the_branch(Arguments(words, "-R --repo -b --body -t --subject")) else None
    verb, words = words[0], words[1:]
    if verb in _NEW_BRANCH:
        return _switched(verb, Arguments(words, _NEW_BRANCH[verb]))
    given = Arguments(words, "--onto -s -X -x --strategy --strategy-option --exec")
    operands = given.operands
    if verb == "branch" and given.has("-m -M --move") and operands:
        return Switch(operands[-1], renames="".join(operands[:-1]))
    if verb == "rebase" and len(operands) == 2:
        return _to(operands[1], is_sure=False)
    if verb == "stash" and operands[:1] == ["branch"] and operands[1:]:
        return Switch(operands[1])
    if verb == "symbolic-ref" and operands[:1] == ["HEAD"] and operands[1:]:
        return Switch(operands[1].removeprefix("refs/heads/"))
    return None


def new_worktree(words: list[str]) -> NewWorktree | None:
    if words[:2] != ["worktree", "add"]:
        return None
    given = Arguments(words[2:], "-b -B --reason")
    if not given.operands:
        return None
    folder, *start = given.operands
    if given.has("-d --detach"):
        return NewWorktree(folder, _NO_BRANCH)
    if start and not given.has("-b -B"):
        return NewWorktree(folder, _to(start[0], is_sure=False))
    return NewWorktree(folder, Switch(given.value("-b -B") or posixpath.basename(folder.rstrip("/"))))


def _switched(verb: str, given: Arguments) -> Switch | None:
    if given.has(_NEW_BRANCH[verb]):
        return Switch(given.value(_NEW_BRANCH[verb]))
    if given.has("-d --detach"):
        return _NO_BRANCH
    if len(given.operands) != 1 or given.after_dashes or given.has("-p --patch --ours --theirs"):
        return None
    (word,) = given.operands
    if given.has("-t --track"):
        return Switch(word.removeprefix("refs/").removeprefix("remotes/").partition("/")[2])
    if verb == "switch":
        return _to(word, is_sure=True)
    return None if word in _CURRENT_COMMIT or _can_only_be_a_path(word) else _to(word, is_sure=False)


def _to(word: str, *, is_sure: bool) -> Switch:
    if word in ("-", "@{-1}"):
        return Switch("", goes_back=True)
    is_no_name = word in ("HEAD", "FETCH_HEAD", "ORIG_HEAD") or any(sign in word for sign in ("~", "^", "@{"))
    return _NO_BRANCH if is_no_name else Switch(word, is_sure)


def _leaves_the_branch(given: Arguments) -> bool:
    match given.operands[:2]:
        case ["pr" | "mr", "checkout"] | ["co", _]:
            return True
        case ["pr", "merge" | "close"]:
            return given.has("-d --delete-branch")
        case ["issue", "develop"]:
            return given.has("-c --checkout")
    return False


def _checked_out(given: Arguments) -> tuple[str, list[str]]:
    """The commit that `git checkout` takes files from, and those files. Without `--` it goes by how the words look."""
    if given.after_dashes is not None:
        return "".join(given.before_dashes[:1]), given.after_dashes
    first, *others = given.operands or [""]
    if given.has("--ours --theirs"):
        return "MERGE_HEAD", given.operands
    if _can_only_be_a_path(first) or (posixpath.splitext(first)[1][1:2].isalpha() and not _is_revision(first)):
        return "", given.operands
    return first, others


def _can_only_be_a_path(word: str) -> bool:
    """Git allows no branch such a name."""
    return word.startswith((".", "/", ":")) or word.endswith("/") or "*" in word or "/." in word


def _is_revision(word: str) -> bool:
    is_range = ".." in word and "../" not in word
    return is_range or word in ("main", "master") or word.startswith(("HEAD", "origin/", "upstream/", "@", ":"))
