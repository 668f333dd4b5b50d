"""PowerShell's arguments and the operands of its expressions: bare words, strings, variables and groups."""

from __future__ import annotations

import re

from memjog.shell.limits import MAX_DEPTH, Allowance
from memjog.shell.powershell.values import ScriptBlock, Value, like, scripts_in, unknown, value_of
from memjog.shell.tree import UNKNOWN_OUTPUT, Script, Word

# PowerShell takes curly quotes for straight ones.
_SINGLE, _DOUBLE = "'‘’‚‛", '"“”„'
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "0": ""}
_BLANKS = re.compile(r"[^\S\n]+|`\r?\n|<#(?s:.*?)(?:#>|\Z)|#.*")
_BARE = re.compile(rf"[^\s;&|(){{}},`${_SINGLE}{_DOUBLE}]*")
_IN_SINGLE_QUOTES = re.compile(rf"((?:[^{_SINGLE}]+|[{_SINGLE}]{{2}})*+).?")
_IN_DOUBLE_QUOTES = re.compile(rf"[^`${_DOUBLE}]*")
_IN_HERE_STRING = re.compile(r"(?:[^`$\n]+|\n(?!\"@))*+")
_VARIABLE = re.compile(r"\$(?:\{([^}\n]{1,200})\}|((?:\w+:(?!:))?\w+|\?))")
_SPLAT = re.compile(r"@(\w+)(?![^\s;|&)}])")
_MEMBER = re.compile(r"(?:\??\.|::)\w+")
_SYMBOL = re.compile(r"\+\+|--|-\w+|[\w.]+|\S")
_WHOLE_PATHS = (".fullname", ".path")
_RENAMED = {"home": "HOME", "env:userprofile": "HOME", "pwd": "PWD", "psitem": "_"}
_LONGEST_TYPE = 400
_CHARACTERS_PER_STEP = 100


def variable_name(written: str) -> str:
    """As the POSIX tree has it. Case does not count, and nor does a scope such as `script:`."""
    name = _RENAMED.get(written.lower(), written.lower())
    scope, _, rest = name.rpartition(":")
    return rest.upper() if scope == "env" else rest


class Operands:
    """`known` has the values that the script has given its variables so far; `used` names those that were put in."""

    def __init__(self, source: str, allowance: Allowance, depth: int) -> None:
        self.source, self.allowance, self.depth = source, allowance, depth
        self.position = 0
        self.known: dict[str, Value] = {}
        self.used: list[str] = []

    def script_until(self, closer: str) -> Script:
        """The script from here to its closing bracket. Only the grammar can tell which one that is."""
        raise NotImplementedError

    def table(self) -> Script:
        """The commands among the values of a hash table, from just inside its brace."""
        raise NotImplementedError

    def has_more(self) -> bool:
        self.allowance.steps -= 1
        return self.position < len(self.source) and self.allowance.steps > 0

    def at(self, *texts: str) -> bool:
        return self.source.startswith(texts, self.position)

    def accept(self, *texts: str) -> str:
        found = next((text for text in texts if self.at(text)), "")
        self.position += len(found)
        return found

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        found = pattern.match(self.source, self.position)
        if found:
            self.position = found.end()
        return found

    def skip_blanks(self, *also: str) -> None:
        """Spaces, comments and continued lines."""
        while self.take(_BLANKS) or self.accept(*also):
            pass

    def nested(self, closer: str) -> Script:
        """From just inside a bracket. What lies too deep is read as if it stood outside."""
        if self.depth >= MAX_DEPTH:
            return []
        self.depth += 1
        script = self.table() if closer == "@}" else self.script_until(closer)
        self.depth -= 1
        return script

    def value(self, *, is_argument: bool) -> Value:
        """Items with commas between. Only an argument can be a bare word."""
        items = self._item(is_argument)
        while True:
            end = self.position
            self.skip_blanks()
            if not self.accept(",") or not self.has_more():
                self.position = end
                return items
            self.skip_blanks("\n")
            items += self._item(is_argument)

    def _item(self, is_argument: bool) -> Value:
        if opener := self.accept("(", "$(", "@(", "@{", "{"):
            return self._with_members(self._group(opener))
        if re.match(r"@['\"][^\S\n]*\n", self.source[self.position : self.position + 80]):
            return self._with_members([self._here_string()])
        if splat := self.take(_SPLAT):
            name = variable_name(splat[1])
            return self._known(name) if name in self.known else [unknown([])]
        variable = _VARIABLE.match(self.source, self.position)
        if variable and (not is_argument or self._stands_alone(variable.end())):
            self.position = variable.end()
            return self._with_members(self._variable(variable))
        if self.at(*_SINGLE, *_DOUBLE):
            string = self._word(is_bare=False)
            return self._with_members([string]) if self.at(".", "[") or not is_argument else [self._word(string)]
        if is_argument:
            return [self._word()]
        if not self._skip_square_brackets():
            self.take(_SYMBOL)
        return self._with_members([unknown([])])

    def _group(self, opener: str) -> Value:
        if opener == "{":
            return [ScriptBlock(self.nested("}"))]
        return [unknown([self.nested("@}")])] if opener == "@{" else value_of(self.nested(")"))

    def _stands_alone(self, end: int) -> bool:
        """Whether the variable that ends here is a whole argument, and not the start of one such as `$dir/a`."""
        following = self.source[end : end + 1]
        return not following.strip() or following in ";&|(){},[" or bool(_MEMBER.match(self.source, end))

    def _with_members(self, value: Value) -> Value:
        while self.has_more():
            member = self.take(_MEMBER)
            if member and self.accept("("):
                value = [unknown(scripts_in(value + value_of(self.nested(")"))))]
            elif member and member[0].lower() in _WHOLE_PATHS:
                continue
            elif member or self._skip_square_brackets():
                value = [unknown(scripts_in(value))]
            else:
                break
        return value

    def _skip_square_brackets(self) -> bool:
        """Pass over a type or an index."""
        if not self.at("["):
            return False
        depth = 0
        for end, character in enumerate(self.source[self.position : self.position + _LONGEST_TYPE], self.position + 1):
            depth += (character == "[") - (character == "]")
            if depth == 0:
                self.position = end
                return True
        self.allowance.steps -= _LONGEST_TYPE // 10
        return False

    def _variable(self, found: re.Match[str]) -> Value:
        name = variable_name(found[1] or found[2])
        if name not in self.known:
            word = Word(f"${{{name}}}" if found[1] else f"${name}")
            word.bare, word.expands = "", True
            return [word]
        return self._known(name)

    def _known(self, name: str) -> Value:
        self.used.append(name)
        self.allowance.steps -= sum(1 + len(word.text) // _CHARACTERS_PER_STEP for word in self.known[name])
        return [like(word, word.text) for word in self.known[name]]

    def _word(self, start: Word | None = None, *, is_bare: bool = True) -> Word:
        """A bare word, which may have strings and variables in it; or else one string alone."""
        word = start or Word(self._run(_BARE) if is_bare else "")
        pieces = [word.text]
        while self.at("`", "$", *_SINGLE, *_DOUBLE) and not self.at("`\n", "`\r") and self.has_more():
            pieces.append(self._quoted(word) or self._inserted(word))
            if not is_bare:
                break
            pieces.append(self._run(_BARE))
        word.text = "".join(pieces)
        return word

    def _run(self, pattern: re.Pattern[str]) -> str:
        found = self.take(pattern)
        return found[0] if found else ""

    def _quoted(self, word: Word) -> str:
        quote = self.accept(*_SINGLE, *_DOUBLE)
        if not quote:
            return ""
        word.quoted = True
        if quote in _SINGLE:
            found = self.take(_IN_SINGLE_QUOTES)
            return found[1].replace("''", "'") if found else ""
        pieces = [self._expandable(word, _IN_DOUBLE_QUOTES)]
        while self.accept(*_DOUBLE) and self.accept(*_DOUBLE):
            pieces.append(self._expandable(word, _IN_DOUBLE_QUOTES))
        return '"'.join(pieces)

    def _here_string(self) -> Word:
        word, quote = Word(""), self.source[self.position + 1]
        word.quoted = True
        start = self.source.index("\n", self.position)
        if quote == "'":
            end = self.source.find("\n'@", start)
            self.position = end if end >= 0 else len(self.source)
            text = self.source[start : self.position]
        else:
            self.position = start
            text = self._expandable(word, _IN_HERE_STRING)
        self.accept(f"\n{quote}@")
        word.text = text[1:].removesuffix("\r")
        return word

    def _expandable(self, word: Word, plain: re.Pattern[str]) -> str:
        pieces = [self._run(plain)]
        while self.at("`", "$") and self.has_more():
            pieces += [self._inserted(word), self._run(plain)]
        return "".join(pieces)

    def _inserted(self, word: Word) -> str:
        """What stands for an escape, a variable or `$(...)` inside a word, if one comes next."""
        if self.accept("`"):
            escaped = self.source[self.position : self.position + 1]
            self.position += len(escaped)
            return _ESCAPES.get(escaped, escaped)
        if self.accept("$("):
            value, otherwise = value_of(self.nested(")")), UNKNOWN_OUTPUT
        elif variable := self.take(_VARIABLE):
            value, otherwise = self._variable(variable), f"${{{variable_name(variable[1] or variable[2])}}}"
        else:
            return self.accept("$")
        word.scripts += scripts_in(value)
        word.expands |= len(value) != 1 or value[0].expands
        return value[0].text if len(value) == 1 else otherwise
