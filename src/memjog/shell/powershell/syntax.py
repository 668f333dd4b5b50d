"""A PowerShell script as a tree. Any text gives one: what is never closed ends with the text."""

from __future__ import annotations

import re

from memjog.shell.limits import MAX_DEPTH, Allowance
from memjog.shell.powershell import cmdlets, conditions
from memjog.shell.powershell.values import (
    Element,
    ScriptBlock,
    Value,
    as_words,
    assigned,
    block,
    expression,
    joined,
    like,
    script_of,
    scripts_in,
    some_of,
    unknown,
    value_of,
    variable_or_text,
)
from memjog.shell.powershell.words import Operands, variable_name
from memjog.shell.tree import UNKNOWN_OUTPUT, Pipeline, Script, Word

_KEYWORD = re.compile(r"(?::\w+\s+)?([a-zA-Z]+)(?=[\s({;})]|$)")
_NUMBER = r"(?:0x[\da-f]+|\d[\d.]*)(?:[kmgt]b|[ld])?(?![\w.\\/])"
_OPENS_AN_EXPRESSION = re.compile(rf"""[$(@\['"‘’“”!,{{+-]|{_NUMBER}""", re.IGNORECASE)
_ASSIGNMENT = re.compile(r"(?:\[[\w.\[\]]{1,80}\]\s*)?\$\{?([\w:]+)\}?[^\S\n]*([-+*/%]|\?\?)?=")
_REDIRECTION = re.compile(r"([1-6*]?)(>>?)(&[12])?")
_CALL = re.compile(r"&(?!&)|\.(?=[\s{$('\"])")
_PIPE = re.compile(r"\s*\|(?!\|)")
_LOOP_HEAD = re.compile(r"\(\s*\$(\w+)\s+in\b", re.IGNORECASE)
_FILE_METHOD = re.compile(r"\[(?:System\.)?IO\.(File|Directory|Path)\]::(\w+)\(", re.IGNORECASE)
_REST_OF_LINE = re.compile(r"[^\n|]*")
_NAME = re.compile(r"[^\s(){};]+")
_GROUPED_JUMP = re.compile(r"\$\(\s*(?=(?:exit|return|throw)\b)", re.IGNORECASE)
_STEPS_PER_PIPELINE = 5
_ENDS = (";", "\n", "|", "&", ")", "}")
_LOOPS = ("while", "for")
_FUNCTIONS = ("function", "filter", "trap")
_RUN_ONCE = ("do", "begin", "process", "end")
_JUMPS = ("exit", "return", "throw", "break", "continue")
_DECLARATIONS = ("switch", "param", "class", "enum", "using")
_ON_ERROR, _PROGRAMS_THROW = "erroractionpreference", "psnativecommanduseerroractionpreference"


def parse(source: str, allowance: Allowance, depth: int = 0) -> Script:
    """The script's tree, as far as the allowance lasts."""
    return _Parser(source, allowance, depth).script_until("") if depth <= MAX_DEPTH else []


def _is_text(word: Word) -> bool:
    """A string is, though it has variables in it."""
    return word.quoted or not word.expands


class _Parser(Operands):
    def __init__(self, source: str, allowance: Allowance, depth: int) -> None:
        super().__init__(source, allowance, depth)
        self._truths = {"?"}  # the variables that hold whether a command succeeded, and not its exit code
        self._programs_throw = False

    def script_until(self, closer: str) -> Script:
        script: Script = []
        while True:
            self.skip_blanks(";", "\n")
            if not self.has_more() or (closer and self.accept(closer)):
                return script
            if not self.accept(")", "}", "|", "&&"):
                script.append(self._chain())

    def table(self) -> Script:
        script: Script = []
        while True:
            self.skip_blanks(";", "\n", ")", "|", "&")
            if not self.has_more() or self.accept("}"):
                return script
            self.value(is_argument=False)
            self.skip_blanks()
            if self.accept("="):
                self.skip_blanks("\n")
                script += script_of(expression(scripts_in(value_of([self._chain()]))))

    def _chain(self) -> list[Pipeline]:
        chain = [self._pipeline("")]
        while joiner := self.accept("&&", "||"):
            self.skip_blanks("\n")
            chain.append(self._pipeline(joiner))
        is_whole = not chain[-1].stages[-1].kind  # after a block, `&` calls the next command
        if is_whole and self.accept("&"):
            for pipeline in chain:
                pipeline.background = True
        return chain

    def _pipeline(self, joiner: str) -> Pipeline:
        pipeline = Pipeline(joiner, self.source)
        pipeline.start = self.position
        self.allowance.steps -= _STEPS_PER_PIPELINE
        statement = None if joiner else self._statement()
        elements = [statement or self._element(None)]
        while self.take(_PIPE) and self.has_more():
            self.skip_blanks("\n")
            elements.append(self._element(elements[-1]))
        pipeline.stages += elements
        pipeline.end = pipeline.start + len(self.source[pipeline.start : self.position].rstrip())
        pipeline.background = cmdlets.starts_a_process(elements[0])
        pipeline.fails_with_any = all(map(cmdlets.keeps_the_status, elements[1:]))
        pipeline.sets_exit_code = any(map(cmdlets.is_program, elements))
        self.skip_blanks()
        return pipeline

    def _element(self, previous: Element | None) -> Element:
        if self.take(_GROUPED_JUMP):  # as in `make || $(exit 1)`
            return block("{", self.nested(")"))
        if self.take(_CALL):
            self.skip_blanks()
        elif _OPENS_AN_EXPRESSION.match(self.source, self.position):
            return self._expression()
        return self._command(previous)

    def _command(self, previous: Element | None) -> Element:
        element, outer = Element(), self.known.get("_")
        if previous:
            self._set("_", previous.value)
        arguments = self._operands(element, are_arguments=True)
        if previous:
            self._set("_", outer)
        element.substitutions += [script for argument in arguments for script in scripts_in(argument)]
        if not arguments:
            return element
        name, *others = arguments
        if isinstance(name[0], ScriptBlock):
            return self._called(name[0].body, element)
        if name[0].text.lower() in ("iex", "invoke-expression") and others and _is_text(others[-1][0]):
            return self._called(parse(others[-1][0].text, self.allowance, self.depth + 3), element)
        cmdlets.interpret(element, name[0], others, previous)
        if name[0].text.lower() == "write-error" and self._stops_at_errors():
            element.stand_in("exit", "1")
        return element

    def _called(self, body: Script, call: Element) -> Element:
        """A script that is called succeeds even if its last program fails."""
        element = block("{", body + script_of(expression([])))
        element.outputs = call.outputs
        return element

    def _operands(self, element: Element, *, are_arguments: bool) -> list[Value]:
        """Up to the end of the element, which is given its redirections."""
        operands: list[Value] = []
        self.skip_blanks()
        while self.has_more() and not self.at(*_ENDS):
            start = self.position
            if redirection := self.take(_REDIRECTION):
                self._redirect(element, redirection)
            elif are_arguments and self.accept("--%"):  # the rest of the line is taken as it is
                operands += [[Word(text)] for text in self._rest_of_line().split()]
            elif not are_arguments and self.accept("="):
                operands.append([unknown([self._right_side()])])
            else:
                operands.append(self.value(is_argument=are_arguments))
            is_operator = not are_arguments and re.fullmatch(r"-[a-zA-Z]+|[+*/%.]", self.source[start : self.position])
            self.position = max(self.position, start + 1)
            self.skip_blanks(*(["\n"] if is_operator else []))
        return operands

    def _rest_of_line(self) -> str:
        found = self.take(_REST_OF_LINE)
        return found[0] if found else ""

    def _redirect(self, element: Element, redirection: re.Match[str]) -> None:
        stream, operator, merged = redirection.groups()
        self.skip_blanks()
        if merged or self.at(*_ENDS):
            return
        target = self.value(is_argument=True)[0]
        element.substitutions += target.scripts
        path = "/dev/null" if target.text.lower() in ("$null", "nul") else target.text.replace("\\", "/")
        element.outputs.append(({"1": "", "*": "&"}.get(stream, stream) + operator, path))

    def _expression(self) -> Element:
        element = Element()
        if assignment := self.take(_ASSIGNMENT):
            return self._assignment(variable_name(assignment[1]), is_whole=not assignment[2])
        method = self.take(_FILE_METHOD)
        given = value_of(self.nested(")")) if method else []
        operands = self._operands(element, are_arguments=False)
        element.substitutions += [script for operand in (given, *operands) for script in scripts_in(operand)]
        if method:
            cmdlets.interpret_method(element, f"{method[1]}.{method[2]}".lower(), given)
        elif len(operands) == 1:
            element.stand_in("printf", r"%s\n", *operands[0]).value = operands[0]
        else:
            element.kind, element.words = "((", expression(element.substitutions).words
        return element

    def _assignment(self, name: str, *, is_whole: bool) -> Element:
        """It is not whole if it builds on the old value, as `+=` does."""
        right = self.position
        value = value_of(self._right_side())
        test = conditions.as_test(self.source[right : self.position], self._truths)
        if not is_whole:
            value = [unknown(scripts_in(value))]
        self._set(name, value)
        if name == _PROGRAMS_THROW:
            self._programs_throw = value[0].text == "$true"
        if name in (_PROGRAMS_THROW, _ON_ERROR):
            return Element().stand_in("set", "-e" if self._programs_throw and self._stops_at_errors() else "+e")
        if is_whole and len(test) == 3 and name not in self.known:  # such as `$?`, or `$LASTEXITCODE -eq 0`
            value = [variable_or_text(test[0])] if value[0].text == UNKNOWN_OUTPUT else value
            self._truths = self._truths | {name} if test[1] == "-eq" else self._truths - {name}
        element = Element().stand_in(assigned(name, joined(value, " ")))
        element.substitutions = scripts_in(value)
        return element

    def _stops_at_errors(self) -> bool:
        return [word.text.lower() for word in self.known.get(_ON_ERROR, [])] == ["stop"]

    def _right_side(self) -> Script:
        self.skip_blanks("\n")
        if self.depth >= MAX_DEPTH:
            return []
        self.depth += 1
        script = [self._chain()]
        self.depth -= 1
        return script

    def _set(self, name: str, value: Value | None) -> None:
        if value and all(_is_text(word) or word.text.startswith(("$HOME", "$PWD")) for word in value):
            self.known[name] = [like(word, word.text) for word in value]
        else:
            self.known.pop(name, None)

    # Statements that begin with a keyword

    def _statement(self) -> Element | None:
        keyword = self._keyword("if", "foreach", "try", *_LOOPS, *_FUNCTIONS, *_RUN_ONCE, *_JUMPS, *_DECLARATIONS)
        if keyword == "if":
            return self._branches()
        if keyword == "foreach":
            return self._loop()
        if keyword == "try":
            return self._attempt()
        if keyword in _JUMPS:
            return self._jump(keyword)
        if keyword in _RUN_ONCE:
            body = self._body()
            return block("{", body + self._condition()) if self._keyword("while", "until") else block("{", body)
        if keyword in _LOOPS:
            return block("while", script_of(expression(self._head())), self._body())
        if keyword in _FUNCTIONS:
            return block("function", script_of(expression(self._head())) + self._body())
        return self._declaration(keyword) if keyword else None

    def _keyword(self, *wanted: str) -> str:
        """Take the next word if it is one of these, though it be on a later line."""
        start = self.position
        self.skip_blanks("\n")
        found = self.take(_KEYWORD)
        if found and found[1].lower() in wanted:
            return found[1].lower()
        self.position = start
        return ""

    def _head(self) -> list[Script]:
        """Pass over what stands before a block, and give the commands in its parentheses."""
        scripts = []
        self.skip_blanks("\n")
        while self.has_more() and not self.at("{", "}", ")", ";"):
            if self.accept("("):
                scripts += scripts_in(value_of(self.nested(")")))
            else:
                self.take(_NAME)
            self.skip_blanks("\n")
        return scripts

    def _body(self) -> Script:
        self.skip_blanks("\n")
        return self.nested("}") if self.accept("{") else []

    def _branches(self) -> Element:
        element = block("if", self._condition(), self._body())
        while self._keyword("elseif"):
            element.parts += [self._condition(), self._body()]
        tests = [condition[0][0].stages[0] for condition in element.parts[::2]]
        element.keeps_status = not any(test.kind or test.substitutions for test in tests)
        otherwise = [] if element.keeps_status else script_of(expression([]))
        element.parts.append(self._body() if self._keyword("else") else otherwise)
        return element

    def _condition(self) -> Script:
        """If it looks at a listing of files, then what it guards is done to only some of them."""
        self.skip_blanks("\n")
        start, used = self.position, len(self.used)
        scripts = scripts_in(value_of(self.nested(")"))) if self.accept("(") else []
        for name in set(self.used[used:]) & self.known.keys():
            self.known[name] = some_of(self.known[name])
        words = conditions.as_test(self.source[start : self.position], self._truths)
        if words == [conditions.UNTOLD]:
            return script_of(expression(scripts))
        test = Element().stand_in("[", *map(variable_or_text, words), "]")
        test.substitutions = scripts if conditions.UNTOLD in words else []
        return script_of(test)

    def _loop(self) -> Element:
        self.skip_blanks("\n")
        head = self.take(_LOOP_HEAD)
        element = block("for")
        if head:
            name, items = variable_name(head[1]), value_of(self.nested(")"))
            element.words, element.substitutions = as_words(name, "in", *items), scripts_in(items)
            self._set(name, items)
        element.parts.append(self._body())
        return element

    def _attempt(self) -> Element:
        """A program that fails throws nothing, so a `catch` tells nothing of how it went."""
        script = self._body()
        handlers = []
        while self._keyword("catch"):
            self._head()
            handlers.append(self._body())
        if handlers:
            script = script_of(block("try", script, *handlers))
        return block("{", script + self._body() if self._keyword("finally") else script)

    def _jump(self, keyword: str) -> Element:
        self.skip_blanks()
        has_value = self.has_more() and not self.at(*_ENDS) and keyword not in ("break", "continue")
        value = value_of(self._right_side()) if has_value else []
        if keyword in ("break", "continue"):
            self.take(_NAME)
            return expression([])
        status = {"throw": as_words("1"), "exit": value or as_words("0")}.get(keyword, [])
        element = Element().stand_in("exit", *status)
        element.substitutions = scripts_in(value)
        return element

    def _declaration(self, keyword: str) -> Element:
        """Their bare words are names, but their blocks and parentheses may hold commands."""
        if keyword == "using":
            self._rest_of_line()
            return expression([])
        if keyword == "param":
            self.skip_blanks()
            return expression(scripts_in(self.value(is_argument=False)))
        scripts = self._head()
        if self.accept("{"):
            self.skip_blanks(*_ENDS[:-1])
            while self.has_more() and not self.accept("}"):
                scripts += scripts_in(self.value(is_argument=False))
                self.skip_blanks(*_ENDS[:-1])
        return expression(scripts)
