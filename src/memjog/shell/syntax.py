"""A script as a tree: chains of pipelines, whose stages are simple commands or blocks that hold scripts.

Any text gives a tree. What is never closed ends with the text, and a closer that nothing opened is passed over.
"""

from __future__ import annotations

from memjog.shell.tree import HereDocument, Pipeline, Script, Stage, Word
from memjog.shell.words import MAX_DEPTH, Allowance, Scanner

_OPENERS = ("(", "{", "if", "for", "select", "while", "until", "case", "function")
_CLOSERS = ("", ")", "}", "then", "elif", "else", "fi", "do", "done", "esac", ";;", ";&", ";;&")


def parse(source: str, allowance: Allowance, depth: int = 0) -> Script:
    """The script's tree, as far as the allowance lasts."""
    return _Parser(source, allowance, depth).script_until("") if depth <= MAX_DEPTH else []


def is_stdout(operator: str) -> bool:
    """Whether a redirection in `Stage.outputs` takes the standard output."""
    return operator.startswith((">", "&>"))


class _Parser(Scanner):
    def __init__(self, source: str, allowance: Allowance, depth: int) -> None:
        super().__init__(source, allowance, depth)
        self._ahead: Word | str | None = None
        self._taken_to = 0
        self._documents: list[HereDocument] = []

    def substitution(self) -> Script:
        outer, self.unread = self.unread, []
        self.depth += 1
        script = self.script_until(")")
        self.depth -= 1
        self.unread = outer + self.unread
        return script

    def backticked(self, source: str) -> Script:
        return parse(source, self.allowance, self.depth + 1)

    def script_until(self, closer: str) -> Script:
        script = self._script()
        while self._take() not in (closer, ""):
            script += self._script()
        return script

    def _peek(self) -> Word | str:
        if self._ahead is None:
            self._ahead = self.token()
        return self._ahead

    def _take(self) -> Word | str:
        token, self._ahead = self._peek(), None
        self._taken_to = self.position
        return token

    def _sign(self) -> str | None:
        """The next token as an operator or keyword, if it could be one."""
        token = self._peek()
        if isinstance(token, str):
            return token
        return token.text if token.text and token.text == token.bare and not token.quoted else None

    def _accept(self, *signs: str) -> str:
        sign = self._sign()
        if sign is None or sign not in signs:
            return ""
        self._take()
        return sign

    def _skip(self, *signs: str) -> None:
        while self._accept(*signs):
            pass

    def _script(self) -> Script:
        """The chains up to the next closer, which is left for the caller."""
        script: Script = []
        while True:
            self._skip(";", "\n", "&", "&&", "||", "|", "|&")
            if self._sign() in _CLOSERS:
                return script
            chain = [self._pipeline("")]
            while joiner := self._accept("&&", "||"):
                self._skip("\n")
                chain.append(self._pipeline(joiner))
            if self._accept("&"):
                for pipeline in chain:
                    pipeline.background = True
            script.append(chain)

    def _pipeline(self, joiner: str) -> Pipeline:
        pipeline = Pipeline(joiner, self.source)
        opened = len(self._documents)
        pipeline.negated = bool(self._accept("!"))
        self._peek()
        pipeline.start = self.token_start
        pipeline.stages.append(self._stage())
        while self._accept("|", "|&"):
            self._skip("\n")
            pipeline.stages.append(self._stage())
        pipeline.end, pipeline.documents = self._taken_to, self._documents[opened:]
        return pipeline

    def _stage(self) -> Stage:
        timed = [Word("time")] if self._accept("time") else []
        while kind := self._accept(*_OPENERS):
            if kind == "(" and self.skip_arithmetic():
                return Stage("((")
            if self.depth < MAX_DEPTH:  # deeper blocks are read as if their commands stood outside them
                return self._block(kind)
        stage = Stage()
        stage.words = timed
        while True:
            if isinstance(self._peek(), Word):
                self._add_word(stage)
            elif self._peek() == "(" and stage.words and stage.words[-1].text.endswith("="):
                self._skip_array(stage)
            elif self._peek() == "(" and len(stage.words) == 1 and self.source.startswith(")", self.position):
                return self._block("function") if self.depth < MAX_DEPTH else stage
            elif not self._redirect(stage):
                return stage

    def _add_word(self, stage: Stage) -> None:
        word = self._take()
        stage.words.append(word if isinstance(word, Word) else Word(word))
        stage.substitutions += stage.words[-1].scripts
        if len(stage.words) == 1 and stage.words[0].bare == "[[":  # in which `&&` and `>` are no operators
            while stage.words[-1].text != "]]" and self._peek() not in ("", ";", "\n"):
                self._add_word(stage)

    def _skip_array(self, stage: Stage) -> None:
        while (token := self._take()) not in (")", ""):
            stage.substitutions += token.scripts if isinstance(token, Word) else []

    def _redirect(self, stage: Stage) -> bool:
        operator = self._peek()
        if isinstance(operator, Word) or ("<" not in operator and ">" not in operator):
            return False
        self._take()
        if not isinstance(target := self._peek(), Word):
            return True
        self._take()
        stage.substitutions += target.scripts
        if operator.endswith("<<<"):
            stage.stdin = target
            target.text += "\n"
        elif "<<" in operator:
            document = HereDocument(target, strips_tabs=operator.endswith("-"))
            stage.stdin = document.body
            self.unread.append(document)
            self._documents.append(document)
        elif operator.endswith("<"):
            stage.inputs.append(target.text)
        elif not (operator.endswith("&") and (target.text.rstrip("-") or "0").isdecimal()):
            stage.outputs.append((operator.removeprefix("1"), target.text))
        return True

    def _block(self, kind: str) -> Stage:
        block = Stage("for" if kind == "select" else kind)
        self.depth += 1
        if kind == "function":
            self._function(block)
        elif kind == "case":
            self._case(block)
        elif block.kind == "for":
            self._loop_head(block)
        else:
            block.parts.append(self._script())
        while self._accept(*{"if": ("then", "elif", "else"), "(": (), "{": ()}.get(kind, ("do",))):
            block.parts.append(self._script())
        self._accept({"(": ")", "{": "}", "if": "fi", "case": "esac", "function": ";"}.get(kind, "done"))
        self.depth -= 1
        while self._redirect(block):
            pass
        return block

    def _function(self, block: Stage) -> None:
        if isinstance(self._peek(), Word):
            self._take()
        if self._accept("("):
            self._accept(")")
        self._skip("\n")
        block.parts.append([[self._pipeline("")]])

    def _loop_head(self, block: Stage) -> None:
        if self._accept("("):
            self.skip_arithmetic()
        while isinstance(self._peek(), Word) and (len(block.words) > 1 or self._sign() != "do"):
            self._add_word(block)
        self._skip(";", "\n")

    def _case(self, block: Stage) -> None:
        while isinstance(self._peek(), Word) and not self._accept("in"):
            self._add_word(block)
        while True:
            self._skip("\n", ";;", ";&", ";;&")
            if self._sign() in ("esac", ""):
                return
            while self._take() not in (")", ""):
                pass
            block.parts.append(self._script())
