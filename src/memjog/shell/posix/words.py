"""A script cut into words and operators, with its quoting undone and its here-documents read.

Regular expressions are few and tiny here, because the hook compiles them anew on every call.
"""

from __future__ import annotations

import re

from memjog.shell.limits import MAX_DEPTH, Allowance
from memjog.shell.printing import unescaped
from memjog.shell.tree import TOP_LEVEL, UNKNOWN_OUTPUT, HereDocument, Script, Word

_KNOWN_OUTPUT = {"pwd": "$PWD", "git rev-parse --show-toplevel": TOP_LEVEL}
_REDIRECTIONS = ("<<<", "<<-", "&>>", "<<", "<&", "<>", ">>", ">&", ">|", "&>", "<", ">")
_OPERATORS = frozenset((*_REDIRECTIONS, ";;&", ";;", ";&", "&&", "||", "|&", ";", "&", "|", "(", ")", "\n"))
_OF_ZSH = {">>!": ">>", ">>|": ">>", ">!": ">", "&!": "&", "&|": "&"}
_LONGEST_EXPANSION = 400
_LONGEST_QUALIFIER = 30
_SPECIAL = re.compile(r"""[ \t\r\n;&|()<>'"`$\\]""")
_SPECIAL_IN_QUOTES = re.compile(r'["`$\\]')


class Scanner:
    """Gives one token at a time: a Word, an operator, or "" at the end of the text or of the allowance."""

    def __init__(self, source: str, allowance: Allowance, depth: int) -> None:
        self.source, self.allowance, self.depth = source, allowance, depth
        self.position = 0
        self.token_start = 0
        self.unread: list[HereDocument] = []

    def substitution(self) -> Script:
        """The script from here to its closing parenthesis. Only the grammar can tell which one that is."""
        raise NotImplementedError

    def backticked(self, source: str) -> Script:
        raise NotImplementedError

    def token(self) -> Word | str:
        self._skip_blanks()
        start = self.position
        token = (self._operator() or self._word()) if self._has_more() else ""
        self.token_start = start
        if token == "\n":
            for document in self.unread:
                self._read_document(document)
            self.unread = []
        return token

    def skip_arithmetic(self) -> bool:
        """Just inside a parenthesis, pass over the `(...))` of arithmetic, if that is what follows."""
        if not self.source.startswith("(", self.position):
            return False
        depth = 0
        for at, character in enumerate(self.source[self.position : self.position + _LONGEST_EXPANSION], self.position):
            depth += (character == "(") - (character == ")")
            if depth == 0 and self.source.startswith("))", at):
                self.position = at + 2
                return True
            if depth == 0:
                return False
        self.allowance.steps -= _LONGEST_EXPANSION // 10
        return False

    def _has_more(self) -> bool:
        self.allowance.steps -= 1
        return self.position < len(self.source) and self.allowance.steps > 0

    def _skip_blanks(self) -> None:
        source, at = self.source, self.position
        while source.startswith((" ", "\t", "\r", "\\\n", "\\\r\n"), at):
            at = source.index("\n", at) + 1 if source[at] == "\\" else at + 1
        self.position = self._find("\n", at) if source.startswith("#", at) else at

    def _find(self, text: str, start: int) -> int:
        """Where the text next stands, or else the end."""
        found = self.source.find(text, start)
        return found if found >= 0 else len(self.source)

    def _operator(self) -> str:
        """A redirection comes with the number in front of it."""
        ahead = self.source[self.position : self.position + 6]
        rest = ahead.lstrip("0123456789")
        if rest.startswith(("<(", ">(")) or (rest != ahead and not rest.startswith(("<", ">"))):
            return ""
        number = ahead.removesuffix(rest)
        for operator in (rest[:3], rest[:2], rest[:1]):
            if operator in _OPERATORS or operator in _OF_ZSH:
                self.position += len(number + operator)
                return number + _OF_ZSH.get(operator, operator)
        return ""

    def _read_document(self, document: HereDocument) -> None:
        document.start = self.position
        delimiter, lines = document.delimiter.text, []
        while self.position < len(self.source):
            end = self._find("\n", self.position) + 1
            line = self.source[self.position : end]
            line = line.lstrip("\t") if document.strips_tabs else line
            if self.depth and line.startswith(f"{delimiter})"):  # bash lets a substitution close on this line
                self.position = self.source.index(delimiter, self.position) + len(delimiter)
                break
            self.position = end
            if line.rstrip("\r\n") == delimiter:
                break
            lines.append(line)
        document.end = self.position
        document.body.text = "".join(lines)

    def _until(self, special: re.Pattern[str]) -> str:
        found = special.search(self.source, self.position)
        start, self.position = self.position, found.start() if found else len(self.source)
        return self.source[start : self.position]

    def _until_unescaped(self, closer: str) -> str:
        start = self.position
        while self.position < len(self.source) and self.source[self.position] != closer:
            self.position += 2 if self.source[self.position] == "\\" else 1
        self.position += 1
        return self.source[start : self.position - 1]

    def _word(self) -> Word:
        word = Word(self._until(_SPECIAL))
        pieces = [word.bare]
        while self._has_more():
            opener = self.source[self.position : self.position + 2]
            if opener[0] == "(" and "*" in pieces[-1] and self._skip_qualifier():
                continue
            if opener[0] in " \t\r\n;&|()<>" and opener not in ("<(", ">("):
                break
            pieces.append(self._piece(opener, word))
        word.text = "".join(pieces)
        return word

    def _skip_qualifier(self) -> bool:
        """Pass over the `(.)` of zsh's `*(.)`, which narrows what the wildcard stands for."""
        inside, closed, _ = self.source[self.position : self.position + _LONGEST_QUALIFIER].partition(")")
        if closed and " " not in inside:
            self.position += len(inside) + 1
            return True
        return False

    def _piece(self, opener: str, word: Word) -> str:
        if opener[0] == "\\":
            if self.source.startswith(("\\\n", "\\\r\n"), self.position):
                self.position = self._find("\n", self.position) + 1
                return ""
            word.quoted = True
            self.position += 2
            return opener[1:]
        quote = opener.removeprefix("$")[:1]
        if quote not in ("'", '"'):
            return self._until(_SPECIAL) or self._expansion(word)
        word.quoted = True
        self.position += opener.index(quote) + 1
        if quote == '"':
            return self._double_quoted(word)
        if opener == "$'":
            return unescaped(self._until_unescaped("'"))
        start, self.position = self.position, self._find("'", self.position) + 1
        return self.source[start : self.position - 1]

    def _double_quoted(self, word: Word) -> str:
        pieces = [self._until(_SPECIAL_IN_QUOTES)]
        while self._has_more() and self.source[self.position] != '"':
            if self.source[self.position] == "\\":
                escaped = self.source[self.position + 1 : self.position + 2]
                if escaped != "\n":
                    pieces.append(escaped if escaped in '$`"\\' else f"\\{escaped}")
                self.position += 2
            else:
                pieces.append(self._expansion(word))
            pieces.append(self._until(_SPECIAL_IN_QUOTES))
        self.position += 1
        return "".join(pieces)

    def _expansion(self, word: Word) -> str:
        """Consume a `$`, backtick or process substitution, and note any commands inside."""
        start, word.expands = self.position, True
        self.position += 1
        if self.source[start] == "`":
            inside = self._until_unescaped("`").replace("\\`", "`")
            word.scripts.append(self.backticked(inside))
            return _KNOWN_OUTPUT.get(inside, UNKNOWN_OUTPUT)
        if self.source.startswith("(", self.position) and self.depth < MAX_DEPTH:
            self.position += 1
            if not self.skip_arithmetic():
                word.scripts.append(self.substitution())
            return _KNOWN_OUTPUT.get(self.source[start + 2 : self.position - 1], UNKNOWN_OUTPUT)
        if self.source.startswith("{", self.position):
            inside, closed, _ = self.source[self.position : self.position + _LONGEST_EXPANSION].partition("}")
            if closed and not any(sign in inside for sign in ("$(", "`", "\n", "${")):
                self.position += len(inside) + 1
        return self.source[start : self.position]
