"""A script as a tree: chains of pipelines, whose stages are simple commands or blocks that hold scripts.

Any text gives a tree. What is never closed ends with the text, and a closer that nothing opened is passed over.
"""

from __future__ import annotations

from memjog.shell.limits import MAX_DEPTH, Allowance
from memjog.shell.posix.words import Scanner
from memjog.shell.tree import UNKNOWN_OUTPUT, HereDocument, Pipeline, Script, Stage, Word

_LOOPS = ("for", "select", "foreach", "repeat")
_OPENERS = ("(", "{", "if", "while", "until", "case", "function", *_LOOPS)
_CLOSERS = ("", ")", "}", "then", "elif", "else", "fi", "do", "done", "esac", ";;", ";&", ";;&")


def parse(source: str, allowance: Allowance, depth: int = 0) -> Script:
    """The script's tree, as far as the allowance lasts."""
    return _Parser(source, allowance, depth).script_until("") if depth <= MAX_DEPTH else []


def _arithmetic(text: str) -> Stage:
    """`(( rc != 0 ))` and its kin stand in for the test that they are like."""
    name, *comparison = text.split() or [""]
    is_variable = name.startswith("$") or name.isidentifier()
    if not is_variable or comparison not in ([], ["==", "0"], ["!=", "0"], [">", "0"]):
        return Stage("((")
    variable, test = Word(f"${name.removeprefix('$')}"), Stage()
    variable.expands = test.is_stand_in = True
    test.words = [Word("["), variable, Word("-eq" if "==" in comparison else "-ne"), Word("0"), Word("]")]
    return test


class _Parser(Scanner):
    def __init__(self, source: str, allowance: Allowance, depth: int) -> None:
        super().__init__(source, allowance, depth)
        self._ahead: Word | str | None = None
        self._taken_to = 0
        self._documents: list[HereDocument] = []
        self._open_braces = 0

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
            script.append(self._chain())
            if self._sign() == "{":  # the body of zsh's `if [[ -f a ]] { ... }`
                return script

    def _chain(self) -> list[Pipeline]:
        chain = [self._pipeline("")]
        while joiner := self._accept("&&", "||"):
            self._skip("\n")
            chain.append(self._pipeline(joiner))
        if self._accept("&"):
            for pipeline in chain:
                pipeline.background = True
        return chain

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
            start = self.position
            if kind == "(" and self.skip_arithmetic():
                return _arithmetic(self.source[start + 1 : self.position - 2])
            if self.depth < MAX_DEPTH:  # deeper blocks are read as if their commands stood outside them
                return self._block(kind)
        stage = Stage()
        stage.words = timed
        while not self._meets_a_brace(stage):
            if isinstance(self._peek(), Word):
                self._add_word(stage)
            elif self._peek() == "(" and stage.words and stage.words[-1].text.endswith("="):
                self._array(stage)
            elif self._peek() == "(" and len(stage.words) == 1 and self.source.startswith(")", self.position):
                return self._block("function") if self.depth < MAX_DEPTH else stage
            elif not self._redirect(stage):
                break
        return stage

    def _meets_a_brace(self, stage: Stage) -> bool:
        """zsh needs no `;` before the brace that ends a block, nor between a condition and its block."""
        if self._sign() == "}":
            return self._open_braces > 0
        return self._sign() == "{" and bool(stage.words) and stage.words[-1].text == "]]"

    def _add_word(self, stage: Stage) -> None:
        word = self._take()
        stage.words.append(word if isinstance(word, Word) else Word(word))
        stage.substitutions += stage.words[-1].scripts
        if len(stage.words) == 1 and stage.words[0].bare == "[[":  # in which `&&` and `>` are no operators
            while stage.words[-1].text != "]]" and self._peek() not in ("", ";", "\n"):
                self._add_word(stage)

    def _array(self, stage: Stage) -> None:
        """Its items are kept as `name={a,b}`, which stands for each of them."""
        assignment = stage.words[-1]
        if assignment.text == "=":  # zsh's `=(...)` is a file with a command's output
            assignment.text = UNKNOWN_OUTPUT
            self._take()
            stage.substitutions.append(self.substitution() if self.depth < MAX_DEPTH else [])
            return
        items = self._words_in_parentheses()
        stage.substitutions += [script for word in items for script in word.scripts]
        listed = ",".join(word.text for word in items)
        assignment.text += f"{{{listed}}}" if items[1:] else listed

    def _words_in_parentheses(self) -> list[Word]:
        words = []
        while self._peek() not in (")", ""):
            token = self._take()
            if isinstance(token, Word):
                words.append(token)
        self._take()
        return words

    def _redirect(self, stage: Stage) -> bool:
        operator = self._peek()
        if isinstance(operator, Word) or ("<" not in operator and ">" not in operator):
            return False
        self._take()
        target = self._peek()
        if not isinstance(target, Word):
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
        block = Stage("for" if kind in _LOOPS else kind)
        self.depth += 1
        if kind == "function":
            self._function(block)
        elif kind == "case":
            self._case(block)
        elif kind == "if":
            self._branches(block)
        elif kind in ("(", "{"):
            block.parts.append(self._enclosed(")" if kind == "(" else "}"))
            if self._accept("always") and self._accept("{"):  # zsh's `finally`
                block.parts[0] += self._enclosed("}")
        else:
            self._loop(block, kind)
        self.depth -= 1
        while self._redirect(block):
            pass
        return block

    def _enclosed(self, closer: str) -> Script:
        outer = self._open_braces
        self._open_braces += closer == "}"
        script = self._script()
        self._open_braces = outer
        self._accept(closer)
        return script

    def _branches(self, block: Stage) -> None:
        block.parts.append(self._script())
        if self._sign() != "{":
            while self._accept("then", "elif", "else"):
                block.parts.append(self._script())
            self._accept("fi")
            return
        while self._accept("{"):
            block.parts.append(self._enclosed("}"))
            if self._accept("elif"):
                block.parts.append(self._script())
            elif not self._accept("else"):
                return

    def _loop(self, block: Stage, keyword: str) -> None:
        if keyword == "repeat":
            self._take()
        elif keyword in _LOOPS:
            self._loop_head(block)
        else:
            block.parts.append(self._script())
        self._skip(";", "\n")
        if self._accept("do"):
            block.parts.append(self._enclosed("done"))
        elif self._sign() not in _CLOSERS:  # zsh takes one command, or one block, with no `do`
            block.parts.append([self._chain()])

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
        if len(block.words) == 1 and self._accept("("):  # zsh's `for name (a b)`
            block.words += [Word("in"), *self._words_in_parentheses()]
            block.substitutions += [script for word in block.words for script in word.scripts]

    def _case(self, block: Stage) -> None:
        while isinstance(self._peek(), Word) and not self._accept("in"):
            self._add_word(block)
        while True:
            self._skip("\n", ";;", ";&", ";;&")
            if self._accept("esac") or self._sign() == "":
                return
            while self._take() not in (")", ""):
                pass
            block.parts.append(self._script())
