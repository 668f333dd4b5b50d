"""A script cut into simple commands: their words, redirections and here-documents."""

from __future__ import annotations

import re

from memjog.shell.substitutions import Allowance, Substitutions

TOP_LEVEL = "$(top)"

_KNOWN_OUTPUT = {"pwd": "$PWD", "git rev-parse --show-toplevel": TOP_LEVEL}
_BLANKS = r"(?:[ \t\r]|\\\r?\n)*+(?:#[^\n]*+)?"
_OPERATOR = r"\d{0,3}(?:<<<|<<-?|<[&>]|>[>&|]|[<>](?!\())|&>>?|;;&?|;&|&&|\|[|&]?|[;&\n()]"
_BARE = r"""[^ \t\r\n;&|()<>'"`$\\]+"""
_IN_QUOTES = r"""(?:[^"`$\\]++|\$(?![({]))++"""
_PARAMETER = r"""\$\{(?:[^{}`$\n]|\$(?!\()){0,200}+\}"""
_UNTIL = r"(?s)((?:[^{0}\\]++|\\.)*+){0}?"
_CASE_PATTERN = r"(?:\s|#[^\n]{0,200}\n){0,200}+(?!esac\b)\(?[^()\n;]{1,500}+\)"
_ARITHMETIC = r"\((?:[^()]|\([^()]{0,200}+\)){0,200}+\)\)"
_KEYWORDS = frozenset(("!", "{", "}", "if", "then", "elif", "else", "fi", "while", "until", "do", "done"))
_HEADS = ("for", "select", "case", "esac", "function")


class Word:
    """A word without its quotes. `bare` is the part before its first quote or substitution."""

    __slots__ = ("bare", "quoted", "text")

    def __init__(self, text: str, bare: str | None = None, quoted: bool = False) -> None:
        self.text = text
        self.bare = text if bare is None else bare
        self.quoted = quoted


class Simple:
    """A simple command as written."""

    __slots__ = ("closer", "inputs", "loop", "outputs", "scripts", "stdin", "words")

    def __init__(self) -> None:
        self.words: list[Word] = []
        self.loop: list[str] = []  # of a `for`, its variable and then the values
        self.inputs: list[str] = []
        self.outputs: list[str] = []
        self.stdin: str | None = None  # a here-document or here-string
        self.scripts: list[str] = []  # the insides of its substitutions
        self.closer = ""  # the operator after it, such as `|`, or a parenthesis


def scan(script: str, allowance: Allowance) -> list[Simple]:
    """The simple commands of any text, in order, as far as the allowance lasts."""
    return _Scanner(script, allowance).scan()


class _Scanner:
    def __init__(self, script: str, allowance: Allowance) -> None:
        self.script = script
        self.allowance = allowance
        self.substitutions = Substitutions(script, allowance)
        self.position = 0
        self.simples = [Simple()]
        self.documents: list[tuple[Simple, Word, bool]] = []  # owner, delimiter, whether tabs are stripped

    def scan(self) -> list[Simple]:
        while self._take(_BLANKS) is not None and self._has_more():
            if operator := self._take(_OPERATOR):
                self._add_operator(operator.lstrip("0123456789"))
            else:
                self._add_word(self._word())
        for simple in self.simples:
            if simple.words and simple.words[0].bare in _HEADS:
                texts, simple.words = [word.text for word in simple.words], []
                simple.loop = [texts[1], *texts[3:]] if texts[0] == "for" and texts[3:] else []
        return self.simples

    def _has_more(self) -> bool:
        self.allowance.steps -= 1
        return self.position < len(self.script) and self.allowance.steps > 0

    def _take(self, pattern: str) -> str | None:
        """Consume what matches here, and return its last group or else all of it."""
        match = re.compile(pattern).match(self.script, self.position)
        if not match:
            return None
        self.position = match.end()
        return match[match.lastindex or 0]

    def _close(self, operator: str) -> None:
        self.simples[-1].closer = operator
        self.simples.append(Simple())

    def _add_word(self, word: Word) -> None:
        words = self.simples[-1].words
        head = words[0].bare if words else ""
        if word.text in _KEYWORDS and not word.quoted and (not words or head in ("time", "function")):
            words.clear()
            return
        words.append(word)
        if head == "case" and len(words) == 3:
            self._close(";")
            self._take(_CASE_PATTERN)

    def _add_operator(self, operator: str) -> None:
        words = self.simples[-1].words
        if words and words[0].text == "[[" and words[-1].text != "]]" and operator not in ";\n":
            words.append(Word(operator))
        elif "<" in operator or ">" in operator:
            self._take(_BLANKS)
            self._redirect(operator, self._word())
        elif operator != "(" or not self._skip_parentheses(words):
            self._close(operator)
            if operator == "\n":
                self._read_documents()
            elif operator.startswith((";;", ";&")):
                self._take(_CASE_PATTERN)

    def _skip_parentheses(self, words: list[Word]) -> bool:
        """Pass over parentheses that hold no commands: arithmetic, an array, or a function's empty pair."""
        if words and words[-1].text.endswith("="):
            while self._take(_BLANKS) is not None and self._has_more() and self._take(_OPERATOR) != ")":
                self._word()
            return True
        if self._take(r"[ \t]*\)") or (self.script.startswith("(", self.position) and self._take(_ARITHMETIC)):
            words.clear()
            return True
        return False

    def _redirect(self, operator: str, target: Word) -> None:
        simple = self.simples[-1]
        if operator == "<<<":
            simple.stdin = target.text
        elif operator.startswith("<<"):
            self.documents.append((simple, target, operator == "<<-"))
        elif operator == "<":
            simple.inputs.append(target.text)
        elif not (operator.endswith("&") and (target.text.rstrip("-") or "0").isdecimal()):
            simple.outputs.append(target.text)

    def _read_documents(self) -> None:
        for simple, delimiter, strips_tabs in self.documents:
            lines = []
            while self.position < len(self.script):
                end = self.script.find("\n", self.position) + 1 or len(self.script)
                line, self.position = self.script[self.position : end], end
                line = line.lstrip("\t") if strips_tabs else line
                if line.rstrip("\r\n") == delimiter.text:
                    break
                lines.append(line)
            simple.stdin = "".join(lines)
        self.documents.clear()

    def _word(self) -> Word:
        bare = self._take(_BARE) or ""
        pieces, quoted = [bare], False
        while self._has_more():
            opener = self.script[self.position : self.position + 2]
            if opener[0] in " \t\r\n;&|()<>" and opener not in ("<(", ">("):
                break
            quoted = quoted or opener[0] in "'\"" or opener in ("$'", '$"')
            quoted = quoted or (opener[0] == "\\" and opener[1:] not in "\r\n")
            pieces.append(self._piece(opener))
        return Word("".join(pieces), bare, quoted)

    def _piece(self, opener: str) -> str:
        if opener[0] == "'":
            return self._take(r"'([^']*+)'?") or ""
        if opener == "$'":
            self.position += 2
            return (self._take(_UNTIL.format("'")) or "").replace("\\n", "\n").replace("\\'", "'")
        if opener[0] == '"' or opener == '$"':
            self.position += opener.index('"') + 1
            return self._double_quoted()
        if opener[0] == "\\":
            return self._take(r"\\\r?\n()|\\(.?)") or ""
        return self._take(_BARE) or self._expansion()

    def _double_quoted(self) -> str:
        pieces = []
        while self._has_more() and not self._take('"'):
            if self.script[self.position] == "\\":
                pieces.append(self._take(r'\\\n()|\\([$`"\\])|\\') or "")
            else:
                pieces.append(self._take(_IN_QUOTES) or self._expansion())
        return "".join(pieces)

    def _expansion(self) -> str:
        """Consume a `$`, backtick or process substitution, and note any commands inside."""
        start, script = self.position, ""
        if self.script[start] == "`":
            self.position += 1
            script = (self._take(_UNTIL.format("`")) or "").replace("\\`", "`")
        elif self.script.startswith("(", start + 1):
            self.position += 2
            if not (self.script.startswith("(", self.position) and self._take(_ARITHMETIC)):
                self.position = self.substitutions.end(start)
                script = self.script[start + 2 : self.position].removesuffix(")")
        else:
            return self._take(_PARAMETER) or self._take(r"\$") or ""
        self.simples[-1].scripts.append(script)
        return _KNOWN_OUTPUT.get(script, "$()")
