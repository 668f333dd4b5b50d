"""Which files a program reads and writes, as far as its arguments tell."""

from __future__ import annotations

import posixpath

from memjog.memory.actions import FileChange

_GREP = "-e -f -m -A -B -C -d -D --regexp --file --max-count --context --include --exclude --exclude-dir"
_RIPGREP = f"{_GREP} -g -t -T -j -r -E -M --glob --iglob --type --type-not --replace --max-depth --sort --color"

# Each table gives a program's options that take a value.
_READERS = {
    **dict.fromkeys(("cat", "tac", "rev", "zcat", "more", "view", "cmp", "comm", "paste", "base64"), ""),
    **dict.fromkeys(("vi", "vim", "nvim", "nano"), "-c -u"),
    **dict.fromkeys(("bat", "batcat"), "-l -r -H --language --line-range --style --theme"),
    **dict.fromkeys(("head", "tail"), "-n -c --lines --bytes"),
    **dict.fromkeys(("hexdump", "xxd", "od", "strings"), "-n -s -l -t -A -N -j"),
    "column": "-s -c -o",
    "cut": "-b -c -d -f",
    "diff": "-U -C -x -I --label --exclude",
    "fold": "-w",
    "less": "-p -x",
    "nl": "-b -n -s -v -w -i",
    "sort": "-k -t -o -S -T --output",
    "uniq": "-f -s -w",
}
# These take a pattern or program first, unless an option supplies it.
_FILTERS = {
    **dict.fromkeys(("grep", "egrep", "fgrep", "zgrep"), _GREP),
    **dict.fromkeys(("awk", "gawk", "mawk"), "-F -v -f -i"),
    **dict.fromkeys(("sed", "gsed"), "-e -f -l --expression --file"),
    **dict.fromkeys(("perl", "ruby"), "-e -E -I -M -m -r"),
    **dict.fromkeys(("jq", "yq"), "-f --indent --arg --argjson --slurpfile --rawfile"),
    "ag": "-A -B -C -G -m",
    "rg": _RIPGREP,
}
_COPIERS = {
    **dict.fromkeys(("cp", "mv", "ln"), "-t -S --target-directory"),
    "install": "-t -m -o -g --target-directory --mode",
    "scp": "-i -P -o -F -J",
    "rsync": "-e -f --exclude --include --filter",
}
_DOWNLOADERS = {"curl": "-o --output", "wget": "-O --output-document"}
_PATCH = "-p -i -d -o -r -F --input --directory --output"
_SCRIPT_OPTIONS = ("-e", "-f", "--regexp", "--expression", "--file")
_EDITORS = ("sed", "gsed", "perl", "ruby", "yq")
_TAKE_TWO = ("--arg", "--argjson", "--slurpfile", "--rawfile")
_FIND_NAMES = ("-name", "-iname")
# With any other test, such as `-mtime` or `-not`, the line does not tell which files `find` means.
_FIND_PLAIN = (*_FIND_NAMES, "-type", "-o", "-or", "-depth", "-mindepth", "-print", "-print0", "-delete")
_GIT_SHOWS_NO_TEXT = ("--stat", "--name-only", "--name-status", "--numstat", "--shortstat", "--quiet", "--check")
_MOST_LISTED = 200

Listed = tuple[str, bool]
"""A path that a program such as `find` names, and whether it names all that is inside it too."""

Touched = tuple[list[str], list[FileChange]]


def touched(calls: list[tuple[str, list[str]]], stdin: str | None, piped: list[Listed]) -> Touched:
    """The paths that a command reads, and its changes. `calls` are its programs and arguments, outermost first."""
    name, arguments = calls[-1]
    outer = dict(calls[:-1])
    if name == "find" and "-delete" in arguments:
        return [], [FileChange(path, "remove", folder=whole) for path, whole in _found(arguments)]
    if sourced := outer.get("source") or outer.get("."):
        return sourced[:1], []
    if "find" not in outer and "xargs" not in outer:
        return _touched(name, arguments, stdin)
    mark = "{}" if "find" in outer else "".join(_values(_parsed(outer["xargs"][:3], "-I -n -P")[0], "-I"))
    reads, changes = _touched(name, [argument for argument in arguments if not mark or mark not in argument], None)
    for path, whole in _found(outer["find"]) if "find" in outer else piped:
        given = [argument.replace(mark, path) for argument in arguments] if mark else [*arguments, path]
        read, changed = _touched(name, given, None)
        reads += read
        changes += [change.but(folder=True) if whole and change.path == path else change for change in changed]
    return reads, list(dict.fromkeys(changes))


def listed(name: str, arguments: list[str], output: str | None) -> list[Listed]:
    """The files whose names a command prints, for an `xargs` after it."""
    if name == "find":
        return _found(arguments)
    if name == "ls":
        return [(path, False) for path in _parsed(arguments, "")[1] if "*" in path]
    if name == "git" and arguments[:1] == ["ls-files"]:
        options, operands = _parsed(arguments[1:], "")
        return [(path, options.keys() <= {"-z"}) for path in operands]
    if name in ("grep", "rg"):
        return [(path, False) for path in _filtered(name, arguments)[0] if path != "."]
    return [(path, False) for path in (output or "").split(maxsplit=_MOST_LISTED)[:_MOST_LISTED]]


def message_files(name: str, arguments: list[str]) -> list[str]:
    """The files that a commit, tag, issue or pull request takes its text from; `-` is the standard input."""
    if name == "git" and arguments[:1] in (["commit"], ["tag"], ["merge"], ["notes"]):
        return _values(_parsed(arguments, "-F --file -m --message -C -c")[0], "-F --file")
    if name in ("gh", "glab") and arguments[:1] not in (["api"], ["workflow"]):
        named = "-F --body-file --notes-file"
        return _values(_parsed(arguments, f"{named} -b --body -t --title")[0], named)
    return []


def _touched(name: str, arguments: list[str], stdin: str | None) -> Touched:
    if name in _READERS:
        options, operands = _parsed(arguments, _READERS[name])
        outputs = _values(options, "-o --output") if name == "sort" else []
        return [path for path in operands if not path.startswith("+")], [FileChange(path, "put") for path in outputs]
    if name in _FILTERS:
        reads, edited = _filtered(name, arguments)
        return reads, [FileChange(path, "edit") for path in edited]
    if name in _COPIERS:
        return _copied(name, arguments)
    if name == "dd":
        settings = {key: value for key, _, value in (argument.partition("=") for argument in arguments)}
        return _values(settings, "if"), [FileChange(path, "put") for path in _values(settings, "of")]
    if name == "git" and arguments:
        return _read_by_git(arguments[0], arguments[1:]), _changed_by_git(arguments[0], arguments[1:], stdin)
    return [], _changed(name, arguments, stdin)


def _changed(name: str, arguments: list[str], stdin: str | None) -> list[FileChange]:
    if name in ("rm", "unlink", "trash", "shred"):
        options, operands = _parsed(arguments, "-n -s" if name == "shred" else "")
        is_recursive = name == "trash" or bool(_values(options, "-r -R --recursive"))
        return [FileChange(path, "remove", folder=is_recursive) for path in operands]
    if name in ("tee", "sponge"):
        options, operands = _parsed(arguments, "")
        return [FileChange(path, "append" if _values(options, "-a --append") else "put", stdin) for path in operands]
    if name == "touch":
        return [FileChange(path, "append", "") for path in _parsed(arguments, "-d -r -t --date --reference")[1]]
    if name == "truncate":
        return [FileChange(path, "edit") for path in _parsed(arguments, "-s -r --size --reference")[1]]
    if name in _DOWNLOADERS:
        paths = _values(_parsed(arguments, _DOWNLOADERS[name])[0], _DOWNLOADERS[name])
        return [FileChange(path, "put") for path in paths]
    if name in ("apply_patch", "applypatch"):
        return _patched(arguments[0] if arguments else stdin, {})
    if name == "patch":
        options, operands = _parsed(arguments, _PATCH)
        named = [FileChange(path, "edit") for path in _values(options, "-o --output") or operands[:1]]
        folder = "".join(_values(options, "-d --directory"))
        changes = [] if "--dry-run" in options else named or _patched(stdin, options)
        return [change.but(path=posixpath.join(folder, change.path)) for change in changes]
    return []


def _patched(patch: str | None, options: dict[str, str]) -> list[FileChange]:
    from memjog.shell.patches import file_changes

    changes = file_changes(patch or "")
    return [FileChange(change.path, "edit") for change in changes] if _values(options, "-R --reverse") else changes


def _found(arguments: list[str]) -> list[Listed]:
    tests = next((at for at, word in enumerate(arguments) if word.startswith(("-", "(", "!"))), len(arguments))
    starts, words = arguments[:tests][:_MOST_LISTED] or ["."], arguments[tests:]
    words = words[: next((at for at, word in enumerate(words) if word.startswith("-exec")), len(words))]
    names = [name for option, name in zip(words, words[1:], strict=False) if option in _FIND_NAMES][:8]  # noqa: RUF007
    if all(word in _FIND_PLAIN for word in words if word.startswith(("-", "!"))):
        return [(f"{start}/**/{name}", False) for start in starts for name in names] or [(s, True) for s in starts]
    return [(start, False) for start in starts if start != "."]


def _filtered(name: str, arguments: list[str]) -> tuple[list[str], list[str]]:
    options, operands = _parsed(arguments, _FILTERS[name], "i" if name in _EDITORS[:4] else "")
    is_scripted = any(option in options for option in _SCRIPT_OPTIONS) or (name == "perl" and "-E" in options)
    if name in ("jq", "yq"):
        is_scripted = "-f" in options
    if name in _EDITORS and operands[:1] == [""]:  # the empty suffix of BSD's `sed -i ''`
        del operands[0]
    if name == "yq" and operands[:1] in (["e"], ["eval"]):
        del operands[0]
    paths = operands if is_scripted or "--files" in options else operands[1:]
    if name.endswith("awk"):
        paths = [path for path in paths if "=" not in path]
    in_place = name in _EDITORS and any(option in options for option in ("-i", "--in-place", "--inplace"))
    if in_place or options.get("-i") == "inplace":
        return [], paths
    if "--files" in options or (name in ("perl", "ruby") and "-n" not in options and "-p" not in options):
        return [], []
    return paths, []


def _copied(name: str, arguments: list[str]) -> Touched:
    options, sources = _parsed(arguments, _COPIERS[name])
    folders = _values(options, "-t --target-directory") if name != "rsync" else []
    if not sources or (not folders and len(sources) < 2) or (name == "rsync" and _values(options, "-n --dry-run")):
        return [], []
    target = folders[0] if folders else sources.pop()
    inside = [(source, posixpath.join(target, posixpath.basename(source.rstrip("/")))) for source in sources]
    copies = [(sources[0], target)]
    if folders or len(sources) > 1 or posixpath.basename(target) in ("", ".", ".."):
        copies = inside
    elif "." in posixpath.basename(sources[0])[1:] and "." not in posixpath.basename(target):  # probably a folder
        copies += inside
    changes = [FileChange(path, "put", source="" if name == "ln" else source) for source, path in copies]
    if name == "mv":
        return [], changes + [FileChange(source, "remove", folder=True) for source in sources]
    return [] if name == "ln" else sources, changes


def _read_by_git(verb: str, arguments: list[str]) -> list[str]:
    options, operands = _parsed(arguments, "-L -n -S -G -e")
    paths = arguments[arguments.index("--") + 1 :] if "--" in arguments else []
    if any(option in options for option in _GIT_SHOWS_NO_TEXT):
        return []
    if verb == "blame":
        return operands[-1:]
    if verb in ("show", "cat-file"):
        return paths or [operand.partition(":")[2] for operand in operands]
    if verb == "diff" or (verb == "log" and _values(options, "-p --patch")):
        return paths or [operand for operand in operands if not _is_revision(operand)]
    return paths if verb == "grep" else []


def _is_revision(word: str) -> bool:
    is_range = ".." in word and "../" not in word
    return is_range or word in ("main", "master") or word.startswith(("HEAD", "origin/", "upstream/", "@", ":"))


def _changed_by_git(verb: str, arguments: list[str], stdin: str | None) -> list[FileChange]:
    options, operands = _parsed(arguments, "-s --source -e --exclude")
    if any(option in options for option in ("-n", "--dry-run", "--cached", "--check", "--stat")):
        return []
    if verb == "mv":
        return _copied("mv", arguments)[1]
    if verb == "rm":
        return _changed("rm", arguments, None)
    if verb == "clean":  # it spares tracked files, so on the whole project it says nothing of any one folder
        return [FileChange(path, "remove", folder=True) for path in operands if path != "."]
    if verb == "restore" and ("--staged" not in options or "--worktree" in options):
        return [FileChange(path, "edit") for path in operands]
    if verb == "checkout" and "--" in arguments:
        return [FileChange(path, "edit") for path in arguments[arguments.index("--") + 1 :]]
    return _patched(stdin, options) if verb in ("apply", "am") else []


def _parsed(arguments: list[str], valued: str, suffixed: str = "") -> tuple[dict[str, str], list[str]]:
    """Options with their values, and operands. A `suffixed` letter's value can only be joined to it."""
    takes_value = valued.split()
    options: dict[str, str] = {}
    operands: list[str] = []
    rest = iter(arguments)
    for argument in rest:
        if argument == "--":
            operands.extend(rest)
        elif argument.startswith("--"):
            option, equals, value = argument.partition("=")
            options[option] = next(rest, "") if option in takes_value and not equals else value
            if option in _TAKE_TWO:
                next(rest, "")
        elif argument.startswith("-") and argument != "-":
            for at, letter in enumerate(argument[1:20], 2):
                options[f"-{letter}"] = ""
                if f"-{letter}" in takes_value:
                    options[f"-{letter}"] = argument[at:] or next(rest, "")
                if f"-{letter}" in takes_value or letter == suffixed:
                    break
        else:
            operands.append(argument)
    return options, operands


def _values(options: dict[str, str], names: str) -> list[str]:
    return [options[name] for name in names.split() if name in options]
