"""PowerShell's cmdlets as the POSIX commands that they are like, so that one rule holds for both shells."""

from __future__ import annotations

import posixpath
import re

from memjog.shell import cmd
from memjog.shell.powershell.parameters import Parameters
from memjog.shell.powershell.values import Element, Value, as_words, joined, like, some_of
from memjog.shell.tree import TOP_LEVEL, Word

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    Meaning = Callable[[Element, Parameters], None]

# Outside Windows these are the system's own programs, so they are cmdlets only if their arguments fit one.
_ALSO_PROGRAMS = ("cat", "cp", "kill", "ls", "mkdir", "mv", "rm", "rmdir", "sleep", "tee")
_ANY_DEPTH = "/**/"


def interpret(element: Element, name: Word, arguments: list[Value], previous: Element | None) -> None:
    """Give the element the words of a command, and whatever else that comes to."""
    written = [name, *(word for argument in arguments for word in _as_passed(argument))]
    if name.text.lower() in ("cd..", "cd\\"):  # these are functions
        name, arguments = Word("cd"), [as_words(name.text[2:])]
    cmdlet = _NAMES.get(name.text.lower())
    if cmdlet:
        _, signature, meaning = _CMDLETS[cmdlet]
        given = Parameters(signature, arguments, previous)
        if given.fit or name.text.lower() not in _ALSO_PROGRAMS:
            element.spellings = [written, as_words(cmdlet, *given.spelt_out)]
            element.words = element.spellings[1]
            if not given.has("WhatIf"):
                meaning(element, given)
            return
    element.spellings = [written]
    element.words = [_program(name), *(word if word.quoted else _path(word) for word in written[1:])]
    cmd.interpret_program(element)
    if element.words[0].text == "exit":  # after `||` it is no keyword, but a program that is not found
        element.stand_in("false")
    if [word.text for word in element.words] == ["git", "rev-parse", "--show-toplevel"]:
        element.value = [Word(TOP_LEVEL)]


def interpret_method(element: Element, method: str, arguments: Value) -> None:
    """Likewise for a method of .NET's `File`, `Directory` or `Path`, named as in `file.delete`."""
    path, others = _path(arguments[0]), arguments[1:]
    if method.startswith(("file.writeall", "file.appendall")):
        element.stdin = joined(others[:1], "") if method.endswith("text") else joined(others, "\n", "\n")
        element.stand_in("cat").outputs.append((">" if "write" in method else ">>", path.text))
    elif method.startswith(("file.read", "file.opentext")):
        element.stand_in("cat", path)
    elif method in ("path.combine", "path.join", "path.getfullpath"):
        element.stand_in("true").value = [_path(joined(arguments, "/"))]
    elif method.endswith(".delete"):
        element.stand_in("rm", "-r", path)
    elif method.endswith((".copy", ".move")):
        element.stand_in("cp" if method.endswith("copy") else "mv", path, *map(_path, others[:1]))
    else:
        element.stand_in("test", path)


def is_program(element: Element) -> bool:
    """Whether it is one that sets `$LASTEXITCODE`, as cmdlets do not."""
    return len(element.spellings) == 1 and not _is_cmdlet(element.spellings[0][0].text)


def keeps_the_status(element: Element) -> bool:
    """Whether a program that fails earlier in the pipeline fails all of it. `Select-Object -First` stops it instead."""
    return not is_program(element) and [word.text for word in element.words[:1]] != ["head"]


def starts_a_process(element: Element) -> bool:
    """Neither the status nor the output of that comes back to the line."""
    return any(spelling[0].text == "Start-Process" for spelling in element.spellings)


def _is_cmdlet(name: str) -> bool:
    return name.lower() in ("%", "foreach", "sort", "measure", "ft", "fl") or bool(re.match(_VERB, name))


def _as_passed(argument: Value) -> list[Word]:
    """A program is given the bare `a,b` as one word."""
    return [joined(argument, ",")] if argument[1:] and not any(word.quoted for word in argument) else argument


def _program(name: Word) -> Word:
    """Windows finds a program whatever its case."""
    path = name.text.replace("\\", "/")
    return like(name, path if "/" in path or _is_cmdlet(path) else path.lower())


def _path(word: Word) -> Word:
    if "\\" not in word.text:
        return word
    path = like(word, word.text.replace("\\", "/"))
    path.scripts = word.scripts
    return path


def _paths(given: Parameters, name: str = "Path") -> list[Word]:
    """Less those that are no files, such as `Env:CI`."""
    return [_path(word) for word in given.get(name) if not re.match(r"\w{2,}:", word.text)]


def _chosen(given: Parameters) -> list[Word]:
    """The files that a cmdlet is given or is piped, narrowed by its filters."""
    paths = _paths(given) or [_path(word) for word in given.piped]
    names = [word.text for word in given.get("Filter") + given.get("Include")]
    between = _ANY_DEPTH if given.has("Recurse") else "/"
    if names:
        folders = {path: (path.text.removesuffix("*") or ".").rstrip("/") for path in paths}
        paths = [like(path, folder + between + name) for path, folder in folders.items() for name in names]
    return some_of(paths) if given.has("Exclude") else paths


def _flags(given: Parameters, **letters: str) -> list[str]:
    return [flag for name, flag in letters.items() if given.has(name)]


def _remove(element: Element, given: Parameters) -> None:
    element.words = as_words("rm", *_flags(given, Recurse="-r", Force="-f"), *_chosen(given))


def _copy(element: Element, given: Parameters) -> None:
    target = _paths(given, "Destination") or as_words(".")
    element.words = as_words("cp", *_flags(given, Recurse="-r", Force="-f"), *_chosen(given), *target)


def _move(element: Element, given: Parameters) -> None:
    target = _paths(given, "Destination") or as_words(".")
    element.words = as_words("mv", *_flags(given, Force="-f"), *_chosen(given), *target)


def _rename(element: Element, given: Parameters) -> None:
    element.words = as_words("mv")
    for path, name in zip(_chosen(given)[:1], _paths(given, "NewName"), strict=False):
        element.words += [path, like(name, posixpath.join(posixpath.dirname(path.text), posixpath.basename(name.text)))]


def _create(element: Element, given: Parameters) -> None:
    paths, kind = _paths(given), given.text("ItemType").lower()
    if given.has("Name"):
        paths = [like(name, posixpath.join(given.text("Path"), name.text)) for name in _paths(given, "Name")]
    if kind.startswith("d"):
        element.words = as_words("mkdir", "-p", *paths)
    elif kind.startswith(("s", "h", "j")):
        element.words = as_words("ln", "-s", *_paths(given, "Value"), *paths)
    elif given.has("Value") or given.is_piped:
        _write_to(element, paths, given.get("Value"), ">", "")
    else:
        element.words = as_words("touch", *paths)


def _write(element: Element, given: Parameters) -> None:
    appends = given.has("Append") or element.words[0].text == "Add-Content"
    line_end = "" if given.has("NoNewline") else "\n"
    _write_to(element, _paths(given), given.get("Value"), ">>" if appends else ">", line_end)


def _write_to(element: Element, paths: list[Word], value: Value, operator: str, line_end: str) -> None:
    element.stand_in("cat").outputs += [(operator, path.text) for path in paths]
    if value:
        element.stdin = joined(value, line_end, line_end)


def _export(element: Element, given: Parameters) -> None:
    element.outputs += [(">>" if given.has("Append") else ">", path.text) for path in _paths(given)]


def _clear(element: Element, given: Parameters) -> None:
    element.stand_in("true").outputs += [(">", path.text) for path in _chosen(given)]


def _read(element: Element, given: Parameters) -> None:
    element.words = as_words(*_part(given, "TotalCount", "Tail") or ["cat"], *_chosen(given))


def _select(element: Element, given: Parameters) -> None:
    if not given.has("Skip") and not given.has("Property") and _part(given, "First", "Last"):
        element.stand_in(*_part(given, "First", "Last"))
    shown = {word.text.lower() for word in given.get("Property") + given.get("ExpandProperty")}
    search = given.previous.words if given.previous else []
    if search and search[0].text == "grep" and shown and shown <= {"path", "filename", "linenumber"}:
        search.insert(1, Word("-l"))


def _sift(element: Element, given: Parameters) -> None:
    element.value, element.lists_files = some_of(given.piped), given.is_piped_files


def _sort(element: Element, given: Parameters) -> None:
    if given.is_piped_files:
        element.value, element.lists_files = given.piped, True


def _part(given: Parameters, first: str, last: str) -> list[str]:
    if given.has(first):
        return ["head", "-n", given.text(first)]
    return ["tail", "-n", given.text(last)] if given.has(last) else []


def _search(element: Element, given: Parameters) -> None:
    """What is piped to it is text, unless it is a listing of files."""
    flags = _flags(given, Quiet="-q", NotMatch="-v") + ([] if given.has("CaseSensitive") else ["-i"])
    paths = _chosen(given) if given.has("Path") or given.is_piped_files else []
    if paths and all(_ANY_DEPTH in path.text for path in paths):
        parts = [path.text.partition(_ANY_DEPTH) for path in paths]
        flags += ["-r", *dict.fromkeys(f"--include={name}" for _, _, name in parts)]
        paths = as_words(*dict.fromkeys(folder for folder, _, _ in parts))
    else:  # on Windows a leading dot hides nothing
        paths += [like(path, f"{path.text[:-1]}.*") for path in paths if posixpath.basename(path.text) == "*"]
    element.words = as_words("grep", *flags, *(word for each in given.get("Pattern") for word in ("-e", each)), *paths)


def _list(element: Element, given: Parameters) -> None:
    paths = _paths(given) or as_words(".")
    element.words = as_words("ls", *_paths(given))
    names = [word.text for word in given.get("Filter") + given.get("Include")]
    if given.has("Directory") or given.has("Name"):
        return
    element.value, element.lists_files = [], True
    for path in paths:
        folder, last = posixpath.split(path.text)
        names_files = "*" in last or bool(posixpath.splitext(last)[1])
        folder = (folder or ".") if names_files else path.text.rstrip("/")
        between = _ANY_DEPTH if given.has("Recurse") else "/"
        element.value += [like(path, folder + between + name) for name in names or [last if names_files else "*"]]
    if given.has("Exclude"):
        element.value = some_of(element.value)


def _get(element: Element, given: Parameters) -> None:
    element.value, element.lists_files = _chosen(given), True


def _join(element: Element, given: Parameters) -> None:
    element.value = [joined([*_paths(given)[:1], *_paths(given, "ChildPath")], "/")]


def _here(element: Element, _: Parameters) -> None:
    element.words, element.value = as_words("pwd"), as_words("$PWD")


def _print(element: Element, given: Parameters) -> None:
    if given.is_piped:
        element.stand_in("cat")
    else:
        element.words = as_words("echo", *_flags(given, NoNewline="-n"), *given.get("Object"))


def _discard(element: Element, _: Parameters) -> None:
    element.stand_in("cat").outputs.append((">", "/dev/null"))


def _pass_on(element: Element, _: Parameters) -> None:
    element.stand_in("cat")


def _tee(element: Element, given: Parameters) -> None:
    element.words = as_words("tee", *_flags(given, Append="-a"), *_paths(given))


def _download(element: Element, given: Parameters) -> None:
    method = ["-X", given.text("Method").upper()] if given.has("Method") else []
    output = [word for path in _paths(given, "OutFile") for word in ("-o", path)]
    element.words = as_words("curl", *method, *given.get("Uri"), *output)


def _start(element: Element, given: Parameters) -> None:
    folder = [word for path in _paths(given, "WorkingDirectory") for word in ("env", "-C", path)]
    arguments = cmd.split(joined(given.get("ArgumentList"), " ").text)
    element.words = as_words(*folder, *map(_program, given.get("Path")[:1]), *arguments)


def _stop(element: Element, given: Parameters) -> None:
    program = "pkill" if given.has("Name") else "kill"
    element.words = as_words(program, *_flags(given, Force="-9"), *given.get("Name"), *given.get("Id"))


def _same_as(*program: str) -> Meaning:
    def meaning(element: Element, given: Parameters) -> None:
        element.words = as_words(*program, *_paths(given))

    return meaning


_VERB = (
    r"(?i)(?:add|clear|compare|convert\w*|copy|expand|export|for(?:each|mat)|get|group|import|invoke|join|measure"
    r"|move|new|out|remove|resolve|select|set|sort|split|start|stop|test|wait|where|write)-[a-z]+$"
)
_PATH = "Path|LiteralPath|FilePath"
_FILTERS = "Filter Include Exclude"
_CONTENT = f"{_PATH} Value ; {_FILTERS} Encoding ; Force NoNewline PassThru"
_WEB = "Uri ; Method OutFile Headers Body ContentType TimeoutSec InFile UserAgent ; UseBasicParsing"
# Each one's aliases, its signature as `Parameters` takes it, and its meaning.
_CMDLETS: dict[str, tuple[str, str, Meaning]] = {
    "Add-Content": ("ac", _CONTENT, _write),
    "Clear-Content": ("clc", f"{_PATH} ; {_FILTERS} ; Force", _clear),
    "Convert-Path": ("cvpa", f"{_PATH} ; ; ", _get),
    "Copy-Item": ("copy cp cpi", f"{_PATH} Destination ; {_FILTERS} ; Recurse Force PassThru Container", _copy),
    "Export-Csv": ("epcsv", f"{_PATH} Delimiter ; Encoding InputObject ; Append Force NoTypeInformation", _export),
    "Format-Hex": ("fhx", f"{_PATH} ; Count Offset Encoding ; ", _read),
    "Get-ChildItem": (
        "dir gci ls",
        f"{_PATH} Filter ; Include Exclude Depth Attributes ; Recurse Force File Directory Name Hidden",
        _list,
    ),
    "Get-Content": (
        "cat gc type",
        f"{_PATH} ; {_FILTERS} TotalCount|First|Head Tail|Last Encoding Delimiter ReadCount ; Raw Force Wait",
        _read,
    ),
    "Get-Item": ("gi", f"{_PATH} ; {_FILTERS} ; Force", _get),
    "Get-Location": ("gl pwd", " ; ; ", _here),
    "Import-Csv": ("ipcsv", f"{_PATH} Delimiter ; Encoding Header ; ", _read),
    "Invoke-RestMethod": ("irm", _WEB, _download),
    "Invoke-WebRequest": ("iwr", _WEB, _download),
    "Join-Path": ("", f"{_PATH} ChildPath... ; ; Resolve", _join),
    "mkdir": ("md", f"{_PATH} ; ; Force", _same_as("mkdir", "-p")),
    "Move-Item": ("mi move mv", f"{_PATH} Destination ; {_FILTERS} ; Force PassThru", _move),
    "New-Item": ("ni", f"{_PATH} ; Name ItemType|Type Value|Target ; Force", _create),
    "Out-File": ("", f"{_PATH} Encoding ; Value|InputObject Width ; Append Force NoClobber NoNewline", _write),
    "Out-Host": ("oh", " ; ; Paging", _pass_on),
    "Out-Null": ("", " ; ; ", _discard),
    "Out-String": ("", " ; Width ; Stream", _pass_on),
    "Pop-Location": ("popd", " ; StackName ; PassThru", _same_as("popd")),
    "Push-Location": ("pushd", f"{_PATH} ; StackName ; PassThru", _same_as("pushd")),
    "Remove-Item": ("del erase rd ri rm rmdir", f"{_PATH} ; {_FILTERS} ; Recurse Force", _remove),
    "Rename-Item": ("ren rni", f"{_PATH} NewName ; ; Force PassThru", _rename),
    "Resolve-Path": ("rvpa", f"{_PATH} ; ; Relative", _get),
    "Select-Object": ("select", "Property ; First Last Skip ExpandProperty Index ; Unique", _select),
    "Select-String": (
        "sls",
        f"Pattern {_PATH} ; Include Exclude Context Encoding ; Quiet List NotMatch CaseSensitive SimpleMatch",
        _search,
    ),
    "Set-Content": ("", _CONTENT, _write),
    "Set-Location": ("cd chdir sl", f"{_PATH} ; StackName ; PassThru", _same_as("cd")),
    "Sort-Object": ("", "Property ; ; Descending Unique", _sort),
    "Start-Process": (
        "saps start",
        f"{_PATH} ArgumentList|Args ; WorkingDirectory WindowStyle Verb RedirectStandardOutput RedirectStandardError ;"
        " Wait NoNewWindow PassThru",
        _start,
    ),
    "Start-Sleep": ("sleep", "Path|Seconds ; Milliseconds ; ", _same_as("sleep")),
    "Stop-Process": ("kill spps", "Id ; Name ; Force PassThru", _stop),
    "Tee-Object": ("tee", f"{_PATH} ; Variable Encoding ; Append", _tee),
    "Where-Object": ("? where", "Property Value ; ; ", _sift),
    "Write-Host": ("", "Object... ; ForegroundColor BackgroundColor Separator ; NoNewline", _print),
    "Write-Output": ("echo write", "Object|InputObject... ; ; NoEnumerate", _print),
}
_NAMES = {name.lower(): cmdlet for cmdlet, (aliases, _, _) in _CMDLETS.items() for name in (cmdlet, *aliases.split())}
