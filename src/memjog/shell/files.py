"""Which files a program reads and writes, as far as its arguments tell."""

from __future__ import annotations

import posixpath

from memjog.shell.patches import patched_files

_GREP = "-e -f -m -A -B -C -d -D --regexp --file --max-count --context --include --exclude --exclude-dir"
_RIPGREP = f"{_GREP} -g -t -T -j -r -E -M --glob --iglob --type --type-not --replace --max-depth --sort --color"

# Each table gives a program's options that take a value.
_READERS = {
    **dict.fromkeys(("cat", "tac", "rev", "zcat", "more", "view", "cmp", "comm", "paste", "base64"), ""),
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
_WRITERS = {
    **dict.fromkeys(("rm", "unlink", "tee", "sponge", "trash"), ""),
    "shred": "-n -s",
    "touch": "-d -r -t --date --reference",
    "truncate": "-s -r --size --reference",
}
_COPIERS = {
    **dict.fromkeys(("cp", "mv", "ln"), "-t -S --target-directory"),
    "install": "-t -m -o -g --target-directory --mode",
    "rsync": "-e -f --exclude --include --filter",
}
_DOWNLOADERS = {"curl": "-o --output", "wget": "-O --output-document"}
_PATCH = "-p -i -d -o -r -F --input --directory --output"
_SCRIPT_OPTIONS = ("-e", "-f", "--regexp", "--expression", "--file")
_EDITORS = ("sed", "gsed", "perl", "ruby", "yq")
_TAKE_TWO = ("--arg", "--argjson", "--slurpfile", "--rawfile")


def touched(name: str, arguments: list[str], stdin: str | None) -> tuple[list[str], list[str]]:
    """The paths that the program reads, and those that it creates, changes or removes."""
    if name in _READERS:
        options, operands = _parsed(arguments, _READERS[name])
        outputs = _values(options, "-o --output") if name == "sort" else []
        return [operand for operand in operands if not operand.startswith("+")], outputs
    if name in _FILTERS:
        return _filtered(name, arguments)
    if name == "dd":
        settings = {key: value for key, _, value in (argument.partition("=") for argument in arguments)}
        return _values(settings, "if"), _values(settings, "of")
    if name == "git" and arguments[:1] in (["show"], ["blame"]):
        operands = _parsed(arguments[1:], "-L")[1]
        return operands[-1:] if arguments[0] == "blame" else [operand.partition(":")[2] for operand in operands], []
    if name == "git" and arguments:
        return [], _written_by_git(arguments[0], arguments[1:], stdin)
    return [], _written(name, arguments, stdin)


def _written(name: str, arguments: list[str], stdin: str | None) -> list[str]:
    if name in _WRITERS:
        return _parsed(arguments, _WRITERS[name])[1]
    if name in _COPIERS:
        return _copied(name, arguments)
    if name in _DOWNLOADERS:
        return _values(_parsed(arguments, _DOWNLOADERS[name])[0], _DOWNLOADERS[name])
    if name in ("apply_patch", "applypatch"):
        return patched_files(arguments[0] if arguments else stdin or "")
    if name == "patch":
        options, operands = _parsed(arguments, _PATCH)
        paths = _values(options, "-o --output") or operands[:1] or patched_files(stdin or "")
        folder = "".join(_values(options, "-d --directory"))
        return [] if "--dry-run" in options else [posixpath.join(folder, path) for path in paths]
    return []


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


def _copied(name: str, arguments: list[str]) -> list[str]:
    options, sources = _parsed(arguments, _COPIERS[name])
    folders = _values(options, "-t --target-directory") if name != "rsync" else []
    if not folders and len(sources) < 2:
        return []
    target = folders[0] if folders else sources.pop()
    written = [target]
    if folders or len(sources) > 1 or posixpath.basename(target) in ("", ".", ".."):
        written = [posixpath.join(target, posixpath.basename(source.rstrip("/"))) for source in sources]
    elif "." in posixpath.basename(sources[0])[1:] and "." not in posixpath.basename(target):  # probably a folder
        written.append(posixpath.join(target, posixpath.basename(sources[0])))
    return sources + written if name == "mv" else written


def _written_by_git(verb: str, arguments: list[str], stdin: str | None) -> list[str]:
    options, operands = _parsed(arguments, "-s --source")
    if any(option in options for option in ("-n", "--dry-run", "--cached", "--check", "--stat")):
        return []
    if verb == "mv":
        return _copied("mv", arguments)
    if verb == "rm" or (verb == "restore" and ("--staged" not in options or "--worktree" in options)):
        return operands
    if verb == "checkout" and "--" in arguments:
        return arguments[arguments.index("--") + 1 :]
    return patched_files(stdin or "") if verb in ("apply", "am") else []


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
