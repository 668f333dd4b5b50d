"""A program's arguments, sorted into options and operands in the way of GNU's tools."""

from __future__ import annotations

_TAKE_TWO = ("--arg", "--argjson", "--slurpfile", "--rawfile")
_LONGEST_BUNDLE = 20


class Arguments:
    """`valued` are the options that take a value, and `suffixed` the letters whose value can only be joined to them.

    Wherever several options are named, they are one string with spaces between. `after_dashes` are the operands that
    follow `--`, or None if there is no `--`.
    """

    def __init__(self, words: list[str], valued: str = "", suffixed: str = "") -> None:
        self.options: list[tuple[str, str]] = []
        self.operands: list[str] = []
        self.after_dashes: list[str] | None = None
        self._valued, self._suffixed, self._rest = valued.split(), suffixed, iter(words)
        for word in self._rest:
            if word == "--":
                self.after_dashes = list(self._rest)
                self.operands += self.after_dashes
            elif word.startswith("--"):
                self._read_long(word)
            elif word.startswith("-") and word != "-":
                self._read_bundle(word)
            else:
                self.operands.append(word)

    @property
    def before_dashes(self) -> list[str]:
        return self.operands[: len(self.operands) - len(self.after_dashes or ())]

    def has(self, names: str) -> bool:
        return bool(self.values(names))

    def values(self, names: str) -> list[str]:
        """One for each time that any of these is given, and empty where it has no value."""
        wanted = names.split()
        return [value for name, value in self.options if name in wanted]

    def value(self, names: str) -> str:
        """The last one, or ""."""
        return "".join(self.values(names)[-1:])

    def _read_long(self, word: str) -> None:
        name, equals, value = word.partition("=")
        if name in self._valued and not equals:
            value = next(self._rest, "")
        if name in _TAKE_TWO:
            next(self._rest, "")
        self.options.append((name, value))

    def _read_bundle(self, word: str) -> None:
        for end, letter in enumerate(word[1:_LONGEST_BUNDLE], 2):
            name = f"-{letter}"
            if name in self._valued:
                self.options.append((name, word[end:] or next(self._rest, "")))
                return
            self.options.append((name, ""))
            if letter in self._suffixed:
                return
