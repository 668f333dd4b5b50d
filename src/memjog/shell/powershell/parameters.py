"""A cmdlet's arguments, bound to its parameters as PowerShell binds them."""

from __future__ import annotations

from memjog.shell.powershell.values import Element, Value, like
from memjog.shell.tree import Word

_COMMON_VALUED = "ErrorAction|EA WarningAction|WA InformationAction ProgressAction ErrorVariable|EV OutVariable|OV"
_COMMON_SWITCHES = "WhatIf Confirm Verbose Debug"


class Parameters:
    """A `signature` has three parts with `;` between: those that go by position, others with a value, and switches.

    One parameter's names are joined by `|`, and it goes by the first. One that ends in `...` takes all that is left.
    The arguments `fit` if each has found its parameter, and `spelt_out` has them with those names in full.
    """

    def __init__(self, signature: str, arguments: list[Value], previous: Element | None) -> None:
        positional, valued, switches = signature.split(";")
        self._switches = f"{switches} {_COMMON_SWITCHES}".split()
        self._own = f"{positional.replace('...', '')} {valued} {switches}".split()
        self._values: dict[str, Value] = {}
        self.fit = True
        self.spelt_out: list[Word] = []
        self.previous = previous
        self.is_piped = previous is not None
        self.is_piped_files = previous is not None and previous.lists_files
        self.piped = previous.value or [] if previous else []
        self._place(positional.split(), self._bind_named(arguments))

    def has(self, name: str) -> bool:
        return name in self._values

    def get(self, name: str) -> Value:
        return self._values.get(name, [])

    def text(self, name: str) -> str:
        return "".join(word.text for word in self.get(name)[:1])

    def _bind_named(self, arguments: list[Value]) -> list[Value]:
        """Returns the arguments that have no name."""
        unnamed, rest = [], iter(arguments)
        for argument in rest:
            written, colon, attached = argument[0].text.partition(":")
            if not (argument[0].bare[:1] == "-" and argument[0].bare[1:2].isalpha()):
                unnamed.append(argument)
                self.spelt_out += argument
                self.fit &= not argument[0].bare.startswith("--")
                continue
            names = self._meant_by(written[1:].lower())
            value = [like(argument[0], attached), *argument[1:]] if attached else []
            if not value and (colon or (names and names not in self._switches)):
                value = next(rest, [])
            self.fit &= bool(names)
            if names in self._switches and attached == "$false":
                continue
            self._values[names.partition("|")[0]] = value
            spelt = next((name for name in names.split("|") if name.lower().startswith(written[1:].lower())), "")
            self.spelt_out += [Word(f"-{spelt}" if spelt else written), *value]
        return unnamed

    def _meant_by(self, start: str) -> str:
        """The names of the one parameter that is called so, or begins so; the cmdlet's own before the common ones."""
        common = f"{_COMMON_VALUED} {_COMMON_SWITCHES}".split()
        exact = [names for names in self._own + common if start in names.lower().split("|")]
        own = [names for names in self._own if f"|{start}" in f"|{names.lower()}"]
        found = exact or own or [names for names in common if names.lower().startswith(start)]
        return found[0] if len(found) == 1 else ""

    def _place(self, positional: list[str], unnamed: list[Value]) -> None:
        for names in positional:
            name = names.removesuffix("...").partition("|")[0]
            if unnamed and name not in self._values:
                taken = len(unnamed) if names.endswith("...") else 1
                self._values[name] = [word for argument in unnamed[:taken] for word in argument]
                del unnamed[:taken]
        self.fit &= not unnamed
