"""Which files a program reads and writes, as far as its arguments tell."""

from __future__ import annotations

import posixpath
from itertools import dropwhile, pairwise, takewhile

from memjog.memory.actions import FileChange, TextSearch
from memjog.shell import searches
from memjog.shell.arguments import Arguments
from memjog.shell.effects import Effects

# Each table gives a program's options that take a value.
_READERS = {
    **dict.fromkeys(("cat", "tac", "rev", "zcat", "more", "view", "cmp", "comm", "paste"), ""),
    **dict.fromkeys(("vi", "vim", "nvim", "nano"), "-c -u"),
    **dict.fromkeys(("bat", "batcat"), "-l -r -H --language --line-range --style --theme"),
    **dict.fromkeys(("head", "tail"), "-n -c --lines --bytes"),
    **dict.fromkeys(("hexdump", "xxd", "od", "strings"), "-n -s -l -t -A -N -j"),
    "base64": "-w -b -o --output",
    "column": "-s -c -o",
    "cut": "-b -c -d -f",
    "diff": "-U -C -x -I --label --exclude",
    "fold": "-w",
    "less": "-p -x",
    "nl": "-b -n -s -v -w -i",
    "sort": "-k -t -o -S -T --output",
    "uniq": "-f -s -w",
}
# These take a script first, unless an option supplies it.
_FILTERS = {
    **dict.fromkeys(("awk", "gawk", "mawk"), "-F -v -f -i"),
    "sed": "-e -f -l --expression --file",
    **dict.fromkeys(("perl", "ruby"), "-e -E -I -M -m -r"),
    **dict.fromkeys(("jq", "yq"), "-f --indent --arg --argjson --slurpfile --rawfile"),
}
_COPIERS = {
    **dict.fromkeys(("cp", "mv", "ln"), "-t -S --target-directory"),
    "ditto": "--arch --bom",
    "install": "-t -m -o -g --target-directory --mode",
    "scp": "-i -P -o -F -J",
    "rsync": "-e -f --exclude --include --filter",
}
_REMOVERS = {"rm": "", "unlink": "", "trash": "", "shred": "-n -s"}
_DOWNLOADERS = {"curl": "-o --output", "wget": "-O --output-document"}
_PATCH = "-p -i -d -o -r -F --input --directory --output"
_SCRIPT_OPTIONS = {"jq": "-f", "yq": "-f", "perl": "-e -E"}
_IN_PLACE = {"sed": "-i -I --in-place", "perl": "-i", "ruby": "-i", "yq": "-i --inplace"}
_FIND_MODES = ("-E", "-H", "-L", "-P", "-s", "-x")
_FIND_NAMES = ("-name", "-iname")
# With any other test, such as `-mtime` or `-not`, the line does not tell which files `find` means.
_FIND_PLAIN = (*_FIND_NAMES, "-type", "-o", "-or", "-depth", "-mindepth", "-print", "-print0", "-delete")
_MOST_LISTED = 200
_MOST_NAMES = 8

Listed = tuple[str, bool]
"""A path that a program such as `find` names, and whether it names all that is inside it too."""


class Feed:
    """What comes to a command's standard input: whether anything does, its `text` if known, and the files it names."""

    def __init__(self, text: str | None = None, listed: list[Listed] | None = None, *, is_open: bool = True) -> None:
        self.text, self.listed, self.is_open = text, listed or [], is_open


def touched(calls: list[tuple[str, list[str]]], feed: Feed) -> Effects:
    """`calls` are a command's programs with their arguments, outermost first."""
    name, words = calls[-1]
    outer = dict(calls[:-1])
    if name == "find" and "-delete" in words:
        return Effects(changes=[FileChange(path, "remove", folder=whole) for path, whole in _found(words)])
    if sourced := outer.get("source") or outer.get("."):
        return Effects(sourced[:1])
    if "find" in outer:
        return _for_each(name, words, "{}", _found(outer["find"]))
    if "xargs" in outer:
        return _for_each(name, words, Arguments(outer["xargs"][:3], "-I -n -P").value("-I"), feed.listed)
    return _touched(name, words, feed)


def listed(name: str, words: list[str], output: str | None) -> list[Listed]:
    """The files whose names a command prints, for an `xargs` after it."""
    if name == "find":
        return _found(words)
    if name == "ls":
        return [(path, False) for path in Arguments(words).operands if "*" in path]
    if name == "git" and words[:1] == ["ls-files"]:
        given = Arguments(words[1:])
        return [(path, all(option == "-z" for option, _ in given.options)) for path in given.operands]
    if name in ("grep", "rg"):
        return [(path, False) for path in searches.named_paths(name, words) if path != "."]
    return [(path, False) for path in (output or "").split(maxsplit=_MOST_LISTED)[:_MOST_LISTED]]


def message_files(name: str, words: list[str]) -> list[str]:
    """The files that a commit, tag, issue or pull request takes its text from; `-` is the standard input."""
    if name == "git" and words[:1] in (["commit"], ["tag"], ["merge"], ["notes"]):
        return Arguments(words, "-F --file -m --message -C -c").values("-F --file")
    if name in ("gh", "glab") and words[:1] not in (["api"], ["workflow"]):
        named = "-F --body-file --notes-file"
        return Arguments(words, f"{named} -b --body -t --title").values(named)
    return []


def _for_each(name: str, words: list[str], mark: str, paths: list[Listed]) -> Effects:
    """Of a command that is run for each of some paths, which take the place of `mark` or else come last."""
    effects = _touched(name, [word for word in words if not mark or mark not in word], Feed())
    for path, is_whole in paths:
        own = _touched(name, [word.replace(mark, path) for word in words] if mark else [*words, path], Feed())
        effects.reads += own.reads
        effects.changes += [each.but(folder=True) if is_whole and each.path == path else each for each in own.changes]
        if is_whole and path in own.reads:
            effects.searches.append(TextSearch((path,)))
    effects.changes = list(dict.fromkeys(effects.changes))
    return effects


def _touched(name: str, words: list[str], feed: Feed) -> Effects:
    if name in searches.SEARCHERS:
        return searches.searched(name, words, is_fed=feed.is_open)
    if name in _READERS:
        given = Arguments(words, _READERS[name])
        outputs = given.values("-o --output") if name in ("sort", "base64") else []
        return Effects([path for path in given.operands if not path.startswith("+")], _put(outputs))
    if name in _FILTERS:
        return _filtered(name, words)
    if name in _COPIERS:
        return _copied(name, words)
    if name == "dd":
        settings = Arguments([f"--{word}" for word in words])
        return Effects(settings.values("--if"), _put(settings.values("--of")))
    if name == "git" and words:
        return _by_git(words[0], words[1:], feed)
    return Effects(changes=_changed(name, words, feed.text))


def _changed(name: str, words: list[str], stdin: str | None) -> list[FileChange]:
    if name in _REMOVERS:
        given = Arguments(words, _REMOVERS[name])
        is_recursive = name == "trash" or given.has("-r -R --recursive")
        return [FileChange(path, "remove", folder=is_recursive) for path in given.operands]
    if name in ("tee", "sponge"):
        given = Arguments(words)
        return [FileChange(path, "append" if given.has("-a --append") else "put", stdin) for path in given.operands]
    if name == "touch":
        return [FileChange(path, "append", "") for path in Arguments(words, "-d -r -t --date --reference").operands]
    if name == "truncate":
        return _edited(Arguments(words, "-s -r --size --reference").operands)
    if name in _DOWNLOADERS:
        return _put(Arguments(words, _DOWNLOADERS[name]).values(_DOWNLOADERS[name]))
    if name in ("apply_patch", "applypatch"):
        return _patched(words[0] if words else stdin, Arguments([]))
    if name == "patch":
        given = Arguments(words, _PATCH)
        changes = _edited(given.values("-o --output") or given.operands[:1]) or _patched(stdin, given)
        return [change.but(path=posixpath.join(given.value("-d --directory"), change.path)) for change in changes]
    return []


def _by_git(verb: str, words: list[str], feed: Feed) -> Effects:
    from memjog.shell import git

    given = Arguments(words, "-e --exclude")
    if verb == "grep":
        return searches.searched("git grep", words, is_fed=False)
    if verb == "mv":
        return _copied("mv", words)
    if verb == "rm" and not given.has("--cached"):
        return Effects(changes=_changed("rm", words, None))
    if verb == "clean":  # it spares tracked files, so on the whole project it says nothing of any one folder
        return Effects(changes=[FileChange(path, "remove", folder=True) for path in given.operands if path != "."])
    if verb in ("apply", "am") and not given.has("--cached --check --stat"):
        return Effects(changes=_patched(feed.text, given))
    return Effects(git.reads(verb, words), git.restored(verb, words))


def _patched(patch: str | None, given: Arguments) -> list[FileChange]:
    from memjog.shell.patches import file_changes

    changes = file_changes(patch or "")
    return _edited([change.path for change in changes]) if given.has("-R --reverse") else changes


def _found(words: list[str]) -> list[Listed]:
    words = list(dropwhile(lambda word: word in _FIND_MODES, words))
    starts = list(takewhile(lambda word: not word.startswith(("-", "(", "!")), words))
    tests = list(takewhile(lambda word: not word.startswith("-exec"), words[len(starts) :]))
    starts = starts[:_MOST_LISTED] or ["."]
    if not all(word in _FIND_PLAIN for word in tests if word.startswith(("-", "!"))):
        return [(start, False) for start in starts if start != "."]
    if names := [name for test, name in pairwise(tests) if test in _FIND_NAMES][:_MOST_NAMES]:
        return [(f"{start}/**/{name}", False) for start in starts for name in names]
    return [(start, True) for start in starts]


def _filtered(name: str, words: list[str]) -> Effects:
    in_place = _IN_PLACE.get(name, "")
    given = Arguments(words, _FILTERS[name], suffixed="iI" if in_place and name != "yq" else "")
    paths = given.operands
    if paths[:1] == [""] and in_place:  # the empty suffix of BSD's `sed -i ''`
        del paths[0]
    if name == "yq" and paths[:1] in (["e"], ["eval"]):
        del paths[0]
    if not given.has(_SCRIPT_OPTIONS.get(name, "-e -f --expression --file")):
        del paths[:1]
    if name.endswith("awk"):
        paths = [path for path in paths if "=" not in path]
    if given.has(in_place) or given.value("-i") == "inplace":
        return Effects(changes=_edited(paths))
    return Effects() if name in ("perl", "ruby") and not given.has("-n -p") else Effects(paths)


def _copied(name: str, words: list[str]) -> Effects:
    given = Arguments(words, _COPIERS[name])
    sources = given.operands
    folder = given.value("-t --target-directory") if name != "rsync" else ""
    if len(sources) < (1 if folder else 2):
        return Effects()
    target = folder or sources.pop()
    inside = [(source, posixpath.join(target, posixpath.basename(source.rstrip("/")))) for source in sources]
    copies = [(sources[0], target)]
    if folder or len(sources) > 1 or posixpath.basename(target) in ("", ".", ".."):
        copies = inside
    elif "." in posixpath.basename(sources[0])[1:] and "." not in posixpath.basename(target):  # probably a folder
        copies += inside
    if name == "ln":
        return Effects(changes=_put([path for _, path in copies]))
    changes = [FileChange(path, "put", source=source) for source, path in copies]
    if name == "mv":
        return Effects(changes=changes + [FileChange(source, "remove", folder=True) for source in sources])
    return Effects(sources, changes)


def _put(paths: list[str]) -> list[FileChange]:
    return [FileChange(path, "put") for path in paths]


def _edited(paths: list[str]) -> list[FileChange]:
    return [FileChange(path, "edit") for path in paths]
