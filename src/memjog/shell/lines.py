"""The commands of a shell line, in the order in which they would run."""

from __future__ import annotations

from memjog.memory.actions import FileChange
from memjog.shell import files, printing, wrappers
from memjog.shell.forms import forms
from memjog.shell.places import Place
from memjog.shell.syntax import is_stdout, parse
from memjog.shell.words import Allowance

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memjog.shell.flow import Flow, Known
    from memjog.shell.tree import Pipeline, Script, Stage, Word

_MOST_LAYERS = 12
_DECLARERS = ("export", "local", "declare", "readonly")


class Command:
    """A simple command. Its paths are joined with any `cd` before it, and have the line's own variables put in.

    A path may hold wildcards. The redirections of a block are a command with no words.
    """

    def __init__(self, line: Line, layers: list[list[Word]], text: str) -> None:
        self.line = line
        self.index = len(line.commands)
        self.text = text
        """Its whole pipeline as written, with here-documents."""
        self.forms = forms(layers)
        """The spellings that a glob is tried on: with and without each wrapper, and with no redirections."""
        self.words = tuple(word.text for word in layers[-1]) if layers else ()
        """The innermost program and its arguments, with quoted text in full."""
        self.program = wrappers.program(layers[-1]) if layers else ""
        self.reads: tuple[str, ...] = ()
        self.changes: tuple[FileChange, ...] = ()
        self.message_files: tuple[str, ...] = ()
        """Where a commit, tag or pull request takes its message from."""

    @property
    def writes(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(change.path for change in self.changes))

    def given(self, earlier: Command) -> set[str]:
        """Which of `ran`, `passed` and `failed` may be taken as true of an earlier command, if this one runs."""
        known = self.line.known_before(self)
        if not known:
            return {"ran"}
        bits = {"ran": known.may_have_run, "passed": known.passed, "failed": known.failed}
        return {outcome for outcome, commands in bits.items() if commands >> earlier.index & 1}

    def __repr__(self) -> str:
        return f"Command(forms={self.forms}, reads={self.reads}, changes={self.changes})"


def commands(line: str) -> list[Command]:
    """Every simple command that the line could run, for any text at all.

    What lies past the limits in `words` is not looked at.
    """
    return Line(line).commands


class Line:
    """A line's tree, and the commands found by walking it. Each step of the walk returns what it prints, if known."""

    def __init__(self, text: str) -> None:
        self._allowance = Allowance()
        self._place = Place("", {}, self._allowance)
        self._visited: list[Place] = []
        self._flow: Flow | None = None
        self.commands: list[Command] = []
        self.script = parse(text, self._allowance)
        self._script(self.script, None, 0)

    def known_before(self, command: Command) -> Known | None:
        if self._flow is None:
            from memjog.shell.flow import Flow

            self._flow = Flow(self.script)
        return self._flow.starts.get(command.index)

    def _script(self, script: Script, stdin: str | None, depth: int) -> str | None:
        outputs = [self._pipeline(pipeline, stdin, depth) for chain in script for pipeline in chain]
        return None if None in outputs else "".join(filter(None, outputs))

    def _subshell(self, script: Script, stdin: str | None, depth: int, place: Place) -> str | None:
        outer, self._place = self._place, place
        output = self._script(script, stdin, depth)
        self._place = outer
        return output

    def _pipeline(self, pipeline: Pipeline, stdin: str | None, depth: int) -> str | None:
        text, place = pipeline.text(), self._place
        listed: list[files.Listed] = []
        for stage in pipeline.stages:
            for script in stage.substitutions:
                self._subshell(script, None, depth + 1, place)
            stdin = printing.written(stage.stdin) if stage.stdin else None if stage.inputs else stdin
            if stage.kind:
                stdin, listed = self._block(stage, stdin, text, depth), []
            else:
                stdin, listed = self._simple(stage, stdin, listed, text, depth)
            if stdin is not None and any(is_stdout(operator) for operator, _ in stage.outputs):
                stdin = ""
            if len(pipeline.stages) > 1 or pipeline.background:
                self._place = place
        return None if pipeline.joiner == "||" else stdin

    def _block(self, block: Stage, stdin: str | None, text: str, depth: int) -> str | None:
        place = self._place
        if block.kind == "for" and block.words[2:]:
            place.assign(block.words[0].text, [word.text for word in block.words[2:]])
        outputs = [self._script(part, stdin, depth + 1) for part in block.parts]
        if block.kind in ("(", "function"):
            self._place = place
        output = outputs[0] if block.kind in ("(", "{") else None
        self._add(block, Command(self, [], text), place, output)
        return output

    def _simple(
        self, stage: Stage, stdin: str | None, listed: list[files.Listed], text: str, depth: int
    ) -> tuple[str | None, list[files.Listed]]:
        """`listed` are the files whose names come down the pipe. Those that this command lists are returned too."""
        layers = _layers(stage.words)
        command = Command(self, layers, text)
        if not layers:
            self._add(stage, command, self._place, "")
            return "", []
        inner = self._place
        for layer in layers:
            inner = inner.within(wrappers.folder(layer))
        calls = [(wrappers.program(layer), [word.text for word in layer[1:]]) for layer in layers]
        reads, changes = files.touched(calls, stdin, listed)
        command.reads, command.changes = tuple(inner.paths(reads)), tuple(inner.changes(changes))
        messages = files.message_files(*calls[-1])
        command.message_files = tuple(inner.paths(messages + (stage.inputs if "-" in messages else [])))
        output = printing.printed(command.program, layers[-1][1:], stdin)
        copied = command.reads[0] if command.program == "cat" and len(command.words) == 2 and command.reads else ""
        self._add(stage, command, self._place, output, copied)
        for layer in layers:
            if script := wrappers.script(layer, stage.stdin.text if stage.stdin else stdin):
                stage.inner = parse(script, self._allowance, depth + 3)  # reading it again is dearer than a block
                self._subshell(stage.inner, None, depth + 3, inner)
                break
        self._move(command.words)
        self._assign(layers)
        return output, files.listed(*calls[-1], output)

    def _add(self, stage: Stage, command: Command, place: Place, output: str | None, copied: str = "") -> None:
        """Give the command its redirections, and list it unless it does nothing."""
        changes = list(command.changes)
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
            self._place = self._visited.pop() if self._visited else self._place
        else:
            self._visited.append(self._place)
            self._place = self._place.within(target)

    def _assign(self, layers: list[list[Word]]) -> None:
        """Variables set in front of a command are that command's alone, and are passed over."""
        if len(layers) == 1 and (layers[0][0].text in _DECLARERS or wrappers.is_assignment(layers[0][0])):
            for word in filter(wrappers.is_assignment, layers[0]):
                name, _, value = word.text.partition("=")
                self._place.assign(name, [value])


def _layers(words: list[Word]) -> list[list[Word]]:
    layers: list[list[Word]] = []
    while words and len(layers) < _MOST_LAYERS:
        layers.append(words)
        words = wrappers.unwrapped(words)
    return layers
