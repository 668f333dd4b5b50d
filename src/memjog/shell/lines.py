"""The commands of a shell line, in the order in which they would run."""

from __future__ import annotations

import re

from memjog.memory.actions import FileChange
from memjog.shell import files, inner_scripts, printing, wrappers
from memjog.shell.command import Command, ParsedLine
from memjog.shell.files import Feed
from memjog.shell.inert import is_inert
from memjog.shell.limits import Allowance
from memjog.shell.places import Place
from memjog.shell.tree import is_stdout

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memjog.memory.actions import Shell
    from memjog.shell.effects import Switch
    from memjog.shell.tree import Pipeline, Script, Stage, Word

_MOST_LAYERS = 12
_DEPTH_OF_A_SHELL = 3  # reading a text again is dearer than a block
_USED_VARIABLE = r"[$@]\{?(?:\w+:)?(\w++)(?!\s*=[^=])"
_DECLARERS = ("export", "local", "declare", "readonly")


class Line(ParsedLine):
    """Finds a line's commands by walking its tree. Each step of the walk returns what it prints, if that is known."""

    def __init__(self, text: str, shell: Shell) -> None:
        self._allowance = Allowance()
        self._place = Place("", {}, self._allowance)
        self._visited: list[Place] = []
        self._assignments: dict[str, str] = {}  # as they are written, by the variable's name
        super().__init__(_parse(text, shell, self._allowance, 0))
        self._script(self.script, None, 0)

    def _script(self, script: Script, stdin: str | None, depth: int) -> str | None:
        outputs = [self._pipeline(pipeline, stdin, depth) for chain in script for pipeline in chain]
        return None if None in outputs else "".join(filter(None, outputs))

    def _subshell(self, script: Script, stdin: str | None, depth: int, place: Place) -> str | None:
        outer, self._place = self._place, place
        output = self._script(script, stdin, depth)
        self._place = outer
        return output

    def _pipeline(self, pipeline: Pipeline, stdin: str | None, depth: int) -> str | None:
        text, place = self._with_assignments(pipeline.text()), self._place
        feed = Feed(stdin, is_open=stdin is not None)
        for stage in pipeline.stages:
            for script in stage.substitutions:
                self._subshell(script, None, depth + 1, place)
            if stage.stdin or stage.inputs:
                feed = Feed(printing.written(stage.stdin) if stage.stdin else None, feed.listed)
            if stage.kind:
                feed = Feed(self._block(stage, feed.text, text, depth))
            else:
                feed = self._simple(stage, feed, text, depth)
            if feed.text is not None and any(is_stdout(operator) for operator, _ in stage.outputs):
                feed.text = ""
            if len(pipeline.stages) > 1 or pipeline.background:
                self._place = place
        return None if pipeline.joiner == "||" else feed.text

    def _block(self, block: Stage, stdin: str | None, text: str, depth: int) -> str | None:
        place = self._place
        if block.kind == "for" and block.words[2:]:
            place.assign(block.words[0].text, [word.text for word in block.words[2:]])
        outputs = [self._script(part, stdin, depth + 1) for part in block.parts]
        if block.kind in ("(", "function"):
            self._place = place
        output = outputs[0] if block.kind in ("(", "{") else None
        self._add(block, Command(self, block, [], text), place, output)
        return output

    def _simple(self, stage: Stage, feed: Feed, text: str, depth: int) -> Feed:
        """Returns what it feeds to the next stage."""
        layers = _layers(stage.words)
        command = Command(self, stage, layers, text)
        if not layers:
            self._add(stage, command, self._place, "")
            return Feed("")
        inner = self._place
        for folder in (folder for layer in layers for folder in wrappers.folders(layer)):
            inner = inner.within(folder)
        command.folder = inner.known_folder
        command.is_inert = is_inert(layers)
        if not command.is_inert:
            _note_files(command, layers, feed, stage.inputs, inner)
            _note_branches(command, inner)
        output = printing.printed(command.program, layers[-1][1:], feed.text)
        copied = command.reads[0] if command.program == "cat" and len(command.words) == 2 and command.reads else ""
        self._add(stage, command, self._place, output, copied)
        self._run_inner(stage, layers, stage.stdin.text if stage.stdin else feed.text, depth, inner)
        self._move(command.words)
        self._assign(layers, text)
        return Feed(output, files.listed(command.program, list(command.words[1:]), output))

    def _run_inner(self, stage: Stage, layers: list[list[Word]], stdin: str | None, depth: int, place: Place) -> None:
        """If the command is a shell or the like, walk the script that it is given."""
        for layer in layers:
            if script := inner_scripts.script(layer, stdin):
                language = inner_scripts.language(layer)
                stage.inner = _parse(script, language, self._allowance, depth + _DEPTH_OF_A_SHELL)
                stage.inner_options = [word.text for word in layer] if language == "posix" else []
                self._subshell(stage.inner, None, depth + _DEPTH_OF_A_SHELL, place)
                return

    def _add(self, stage: Stage, command: Command, place: Place, output: str | None, copied: str = "") -> None:
        """Give the command its redirections, and list it unless it does nothing."""
        changes = list(command.changes)
        if not command.words:
            command.folder = place.known_folder
        for operator, target in stage.outputs:
            text = output if is_stdout(operator) else None
            for path in place.paths([target]):
                if operator.endswith(">>"):
                    changes.append(FileChange(path, "append", text))
                else:
                    changes.append(FileChange(path, "put", text, source=copied if is_stdout(operator) else ""))
        command.changes = tuple(changes)
        command.reads = tuple(dict.fromkeys([*command.reads, *place.paths(stage.inputs)]))
        if command.words or command.reads or command.changes:
            stage.index = command.index
            self.commands.append(command)

    def _move(self, words: tuple[str, ...]) -> None:
        if words[0] not in ("cd", "pushd", "popd"):
            return
        target = next((word for word in words[1:] if word == "-" or word[:1] != "-"), "~")
        if words[0] == "popd" or target == "-":
            self._place = self._visited.pop() if self._visited else self._place.within("$OLDPWD")
        else:
            self._visited.append(self._place)
            self._place = self._place.within(target)

    def _assign(self, layers: list[list[Word]], text: str) -> None:
        """Variables set in front of a command are that command's alone, and are passed over."""
        if len(layers) == 1 and (layers[0][0].text in _DECLARERS or wrappers.is_assignment(layers[0][0])):
            for word in filter(wrappers.is_assignment, layers[0]):
                name, _, value = word.text.partition("=")
                self._place.assign(name, [value])
                self._assignments[name.lower()] = text

    def _with_assignments(self, text: str) -> str:
        """Those of the variables that it uses come before it, since a commit's message may be in one."""
        if not self._assignments:
            return text
        names = dict.fromkeys(name.lower() for name in re.findall(_USED_VARIABLE, text))
        used = dict.fromkeys(self._assignments[name] for name in names if name in self._assignments)
        self._allowance.copies -= sum(map(len, used))
        return "\n".join([*used, text]) if self._allowance.copies > 0 else text


def _parse(text: str, language: str, allowance: Allowance, depth: int) -> Script:
    if language == "powershell":
        from memjog.shell.powershell.syntax import parse
    elif language == "cmd":
        from memjog.shell.cmd import parse
    else:
        from memjog.shell.posix.syntax import parse
    return parse(text, allowance, depth)


def _note_files(command: Command, layers: list[list[Word]], feed: Feed, inputs: list[str], place: Place) -> None:
    calls = [(wrappers.program(layer), [word.text for word in layer[1:]]) for layer in layers]
    effects = files.touched(calls, feed)
    command.reads, command.changes = tuple(place.paths(effects.reads)), tuple(place.changes(effects.changes))
    command.searches = tuple(search.but(folders=tuple(place.paths(search.folders))) for search in effects.searches)
    messages = files.message_files(*calls[-1])
    command.message_files = tuple(place.paths(messages + inputs if "-" in messages else messages))


def _note_branches(command: Command, place: Place) -> None:
    if command.program not in ("git", "gh", "glab") or len(command.words) < 2:
        return
    from memjog.shell import git

    def filled_in(switch: Switch) -> Switch:
        return switch.but(branch=place.value(switch.branch), renames=place.value(switch.renames))

    arguments = list(command.words[1:])
    if switch := git.switch(command.program, arguments):
        command.switches_to = filled_in(switch)
    if added := git.new_worktree(arguments):
        folder = place.within(added.folder or "").known_folder
        command.adds_worktree = added.but(folder=folder, switch=filled_in(added.switch))


def _layers(words: list[Word]) -> list[list[Word]]:
    layers: list[list[Word]] = []
    while words and len(layers) < _MOST_LAYERS:
        layers.append(words)
        words = wrappers.unwrapped(words)
    return layers
