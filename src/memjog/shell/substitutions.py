"""Where each `$(...)` and `<(...)` of a script ends: the one part of a line that takes a grammar."""

from __future__ import annotations

import re
import time

PARSE_SECONDS = 0.1
_CHUNK_BYTES = 256
_NODE_TYPES = ("command_substitution", "process_substitution", "arithmetic_expansion")
# With no quote, comment, `case`, here-document or parenthesis inside, the first `)` is the end.
_PLAIN = r"""[$<>]\((?:(?!case\b|<<)[^()'"`\\#{]){0,2000}+\)"""


class Substitutions:
    """The substitutions of one script. It is parsed at most once, and only for one that is not plain."""

    def __init__(self, script: str, allowance: Allowance) -> None:
        self._script = script
        self._allowance = allowance
        self._ends: dict[int, int] | None = None

    def end(self, start: int) -> int:
        """The offset just past the substitution that opens at `start`."""
        if plain := re.compile(_PLAIN).match(self._script, start):
            return plain.end()
        if self._ends is None:
            self._ends = parsed_ends(self._script, self._allowance)
        return self._ends.get(start) or _balanced_end(self._script, start, self._allowance)


class Allowance:
    """The work that one line may still cause, shared by all the scripts nested in it."""

    def __init__(self, steps: int) -> None:
        self.steps = self.expansions = steps
        self.parse_seconds = PARSE_SECONDS


def parsed_ends(script: str, allowance: Allowance) -> dict[int, int]:
    """The end of each whole substitution that the grammar finds in the time left, by its start."""
    if allowance.parse_seconds <= 0:
        return {}
    import tree_sitter
    import tree_sitter_bash

    # One byte for each character keeps the offsets those of the string.
    source = script.encode("ascii", "replace").replace(b"?", b"_")
    deadline = time.thread_time() + allowance.parse_seconds

    def read(offset: int, _point: object) -> bytes:
        # Recovery from errors can take quadratic time; an early end of input stops it.
        return source[offset : offset + _CHUNK_BYTES] if time.thread_time() < deadline else b""

    tree = tree_sitter.Parser(tree_sitter.Language(tree_sitter_bash.language())).parse(read)
    ends = {}
    nodes = [tree.root_node]
    while nodes:
        node = nodes.pop()
        if node.type in _NODE_TYPES and source[node.end_byte - 1 : node.end_byte] == b")":
            # Inside double quotes the node takes in the blanks before it.
            ends[source.find(b"(", node.start_byte) - 1] = node.end_byte
        nodes.extend(node.named_children)
    allowance.parse_seconds = deadline - time.thread_time()
    return ends


def _balanced_end(script: str, start: int, allowance: Allowance) -> int:
    """Where the parentheses balance: the best guess for what the grammar could not read."""
    depth = 0
    for token in re.compile(r"""[()]|\\.|'[^'\n]*+'|"[^"\n]*+\"""").finditer(script, start):
        depth += (token[0] == "(") - (token[0] == ")")
        allowance.steps -= 1
        if depth == 0 or allowance.steps <= 0:
            return token.end()
    return len(script)
