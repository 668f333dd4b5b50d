"""The reader of Windows's cmd: plain commands with `&`, `&&`, `||` and `|` between them."""

from __future__ import annotations

import posixpath
import re
from itertools import dropwhile

from memjog.shell.limits import MAX_DEPTH, Allowance
from memjog.shell.tree import Pipeline, Script, Stage, Word

_TOKEN = r'&&|\|\||\d?>&\d|\d?>>?|[&|<()\n]|(?:"[^"]*"?|\^.?|[^\s"^&|<>()]+)+'
_SWITCH = r"(?:/\w{1,4}|(?:/\w){2,4})(?::.*)?"
# The POSIX program that each command is like, and the options that its switches stand for.
_BUILT_IN: dict[str, tuple[str, dict[str, str]]] = {
    **dict.fromkeys(("cd", "chdir"), ("cd", {})),
    **dict.fromkeys(("del", "erase", "rd", "rmdir"), ("rm", {"/s": "-r", "/q": "-f", "/f": "-f"})),
    **dict.fromkeys(("ren", "rename", "move"), ("mv", {})),
    "copy": ("cp", {}),
    "dir": ("ls", {}),
    "md": ("mkdir", {}),
    "type": ("cat", {}),
}
_PROGRAMS = {
    "findstr": ("grep", {"/s": "-r", "/m": "-l", "/v": "-v", "/i": "-i"}),
    "robocopy": ("cp", {"/e": "-r", "/s": "-r", "/mir": "-r", "/l": "--dry-run"}),
    "xcopy": ("cp", {"/e": "-r", "/s": "-r", "/l": "--dry-run"}),
}


def parse(source: str, allowance: Allowance, depth: int = 0) -> Script:
    """The line's tree, as far as the allowance lasts. Parentheses are passed over."""
    script: Script = []
    stage, redirection, joiner, open_groups = None, "", "", 0
    for found in re.finditer(_TOKEN, source):
        allowance.steps -= 2
        if allowance.steps <= 0 or depth > MAX_DEPTH:
            break
        opens = found[0] == "(" and not (stage and stage.words and stage.words[0].text.lower() in ("echo", "rem"))
        closes = found[0] == ")" and open_groups > 0
        if opens or closes or found[0] in ("&", "&&", "||", "|", "\n"):
            open_groups += opens - closes
            if stage or not opens:
                stage, joiner = None, found[0] if script else ""
            continue
        stage = stage or _new_stage(script, joiner, source, found.start())
        script[-1][-1].end = found.end()
        redirection = _add(stage, found[0], redirection)
    for stage in (stage for chain in script for pipeline in chain for stage in pipeline.stages):
        _interpret(stage)
    return script


def split(arguments: str) -> list[Word]:
    """A program's arguments, from the one string that Windows gives it."""
    return [_word(token) for token in re.findall(r'(?:"[^"]*"?|[^\s"]+)+', arguments)]


def interpret_program(stage: Stage) -> None:
    """If it runs one of Windows's own programs, give it the words of the POSIX command that this is like."""
    _translate(stage, _PROGRAMS)


def _new_stage(script: Script, joiner: str, source: str, start: int) -> Stage:
    if joiner not in ("&&", "||", "|"):
        script.append([])
    if joiner != "|":
        script[-1].append(Pipeline(joiner if script[-1] else "", source))
        script[-1][-1].start = start
    script[-1][-1].stages.append(Stage())
    return script[-1][-1].stages[-1]


def _add(stage: Stage, token: str, redirection: str) -> str:
    """Takes and returns the redirection that waits for its file, if any."""
    if re.fullmatch(r"\d?>>?|<|\d?>&\d", token):
        return "" if "&" in token else token.removeprefix("1")
    word = _word(token)
    if redirection == "<":
        stage.inputs.append(word.text)
    elif redirection:
        stage.outputs.append((redirection, "/dev/null" if word.text.lower() == "nul" else word.text))
    else:
        stage.words.append(word)
    return ""


def _word(token: str) -> Word:
    text, variables = re.subn(r"%(\w+)%", _variable, token.replace('"', "").replace("^", "").replace("\\", "/"))
    word = Word(text)
    word.expands = variables > 0
    word.quoted = '"' in token
    if word.quoted:
        word.bare = token.partition('"')[0]
    return word


def _variable(found: re.Match[str]) -> str:
    return "${PWD}" if found[1].upper() == "CD" else f"${{{found[1].upper()}}}"


def _interpret(stage: Stage) -> None:
    texts = [word.text.lower().removeprefix("@") for word in stage.words[:3]]
    if texts[:2] == ["if", "exist"]:
        del stage.words[:3]
    elif texts == ["if", "not", "exist"]:
        del stage.words[:4]
    elif texts[:1] in (["call"], ["else"], ["do"]):
        del stage.words[0]
    elif texts == ["cd.."]:
        stage.words = [Word("cd"), Word("..")]
    elif not texts and stage.outputs:  # the redirection of a group, whose output is not known
        stage.words, stage.is_stand_in = [Word("cat")], True
        return
    elif texts[:1] == ["start"]:  # its switches and the title of its window come first
        stage.words = list(dropwhile(lambda word: not word.text or re.fullmatch(_SWITCH, word.text), stage.words[1:]))
    if stage.words:
        name = stage.words[0].text.removeprefix("@")
        stage.words[0] = Word(name if "/" in name else name.lower())
        stage.spellings = [stage.words]
        _translate(stage, _BUILT_IN | _PROGRAMS)


def _translate(stage: Stage, known: dict[str, tuple[str, dict[str, str]]]) -> None:
    name = stage.words[0].text.lower().removesuffix(".exe")
    if name not in known:
        return
    program, options = known[name]
    switches = [word for word in stage.words[1:] if re.fullmatch(_SWITCH, word.text)]
    given = [each for word in switches for each in re.findall(r"/\w+", word.text.lower().partition(":")[0])]
    flags = [options[switch] for switch in given if switch in options]
    operands = [word for word in stage.words[1:] if not re.fullmatch(_SWITCH, word.text)]
    if name == "findstr":
        operands = _searched(switches, operands, is_recursive="-r" in flags)
    elif name == "robocopy":  # it copies what is in one folder into another
        operands = [Word(f"{word.text}/{end}") for word, end in zip(operands, ("*", ""), strict=False)]
    elif name.startswith("ren") and len(operands) == 2:
        operands[1] = Word(posixpath.join(posixpath.dirname(operands[0].text), operands[1].text))
    stage.words = [Word(program), *map(Word, dict.fromkeys(flags)), *operands]


def _searched(switches: list[Word], operands: list[Word], *, is_recursive: bool) -> list[Word]:
    """The pattern and the files of `findstr`, as grep takes them."""
    literals = [Word(word.text[3:]) for word in switches if word.text.lower().startswith("/c:")]
    words = literals[:1] + operands
    if not is_recursive:
        return words
    places = [posixpath.split(word.text) for word in words[1:]]
    names = [Word(f"--include={name.replace('*.*', '*')}") for _, name in places]
    return [*names, *words[:1], *(Word(folder or ".") for folder, _ in places)]
