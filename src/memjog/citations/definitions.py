"""Whether source text defines a symbol or a package script, told without a parser for each language."""

from __future__ import annotations

import json
import re

from memjog.citations.parsing import SYMBOL

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterator

_MAX_LINE = 400
_NOT_CODE = (
    *(".md", ".mdc", ".markdown", ".rst", ".txt", ".adoc", ".log", ".patch", ".diff", ".csv", ".tsv", ".jsonl"),
    *(".lock", "-lock.json", "-lock.yaml", ".sum", ".map", ".min.js", ".svg", ".po", "changelog", "readme", "news"),
    *(".png", ".jpg", ".jpeg", ".gif", ".webp", ".ico", ".pdf", ".zip", ".gz", ".jar", ".woff", ".woff2", ".pyc"),
)
_MANIFESTS = {
    "package.json": "npm",
    "composer.json": "composer",
    "deno.json": "deno",
    "pyproject.toml": "python",
    "makefile": "make",
    "gnumakefile": "make",
    "justfile": "just",
    ".justfile": "just",
}
_COMMENT = r"\s*(?:#(?!define|\[|\w+\s*[(=;])|//|/\*|\*(?:\s|$)|--\s|<!--)"
_KEYWORD = (
    r"\b(?:def|defp|defmodule|class|function\*?|func(?: ?\([^()]*\))?|fn|fun(?: <[^<>]*>)?|sub|type|typealias"
    r"|interface|struct|enum|union|trait|protocol|object|record|module|macro_rules!|define"
    r"|(?i:(?:table|view)(?: if not exists)?))\s+(?:\w+\.)?(\w+)"
)
_VARIABLE = r"\b(?:const|let|var|val|static|final|readonly|export)\s+(?:[\w<>\[\]?]+\s+){0,3}(\w+)\s*[=:;]"
_ASSIGNED = r"(?:\s*(?=[A-Z]|self\.|this\.)(?:self\.|this\.)?)?(\w+)\s*(?::[^=]*)?:?=(?!=)"
_MEMBER = r"\s+([A-Z][A-Z0-9]*_[A-Z0-9_]+)\s*(?:[,;:(]|$)"
_METHOD = (
    r"\s*(?!(?:if|else|for|while|switch|catch|return|await|new)\b)(?:[\w<>\[\],.*&:?]+\s+){0,6}[*&]?(?:\w+::)?"
    r"(\w+)\s*\([^()\"']*\)\s*(?::[^={]*|throws [\w, ]+|const\s*)?(?:\{|=>)"
)
# The brace may stand on the next line, and so may the parameters.
_MODIFIED = (
    r"\s*(?:public|private|protected|internal|override|async) +(?!with |for )"
    r"(?:[\w<>\[\],.?]+ +){0,5}?(\w+)\??\s*[(=:;{]"
)
_FIELD = r"\s+(\w+)\??: (?:int|str|bool|float|bytes|list|dict|tuple|Optional|string|number|boolean)\b[^,]*$"
_RULE = r"(?m)^(?![\t#.])@?([\w./-][\w./ -]*+)[^:=\n]*+:(?!=|:=)"
_RECIPE = r"(?m)^(?:alias +(?=\S+ *:=)|@?(?=[^\n]*:(?!=)))(\w[\w-]*)"
_SHAPES = (_ASSIGNED, _MEMBER, _METHOD, _MODIFIED, _FIELD)


def is_code(path: str) -> bool:
    """A name that lives on only in prose, a lock file or memory itself is gone all the same."""
    return not path.lower().endswith(_NOT_CODE) and ".memjog/" not in path


def manifest_kind(path: str) -> str:
    """The kind of script that the file defines, if any."""
    name = path.rpartition("/")[2].lower()
    return "make" if name.endswith(".mk") else _MANIFESTS.get(name, "")


def defined_in(line: str) -> Iterator[str]:
    """The symbols that a line of code defines."""
    if len(line) > _MAX_LINE or re.match(_COMMENT, line) or re.match(r"\s*(?:import|from|use|using)\b", line):
        return
    yield from re.findall(_KEYWORD, line)
    if "require(" not in line:
        yield from re.findall(_VARIABLE, line)
    for shape in _SHAPES:
        if found := re.match(shape, line):
            yield found[1]


def symbols_in(text: str, wanted: Collection[str]) -> dict[str, bool]:
    """Those of the symbols that occur outside comments, and whether each is defined here."""
    if len(wanted) < 50:
        occurring = {name for name in wanted if name in text}
    else:
        occurring = {word for word in set(re.findall(r"\w+", text)) if word in wanted}
    found: dict[str, bool] = {}
    if not occurring:
        return found
    for line in text.splitlines():
        if len(occurring) < 5 and not any(name in line for name in occurring):
            continue
        names = occurring.intersection(re.findall(r"\w+", line))
        if names and not re.match(_COMMENT, line):
            defined = names.intersection(defined_in(line))
            found |= {name: name in defined for name in names}
            occurring -= defined
    return found


def scripts_in(kind: str, text: str) -> set[str]:
    """The scripts of a whole manifest. Of one that is broken for the moment, whatever may be a script."""
    try:
        if kind in ("npm", "composer", "deno"):
            return set(json.loads(text.lstrip("\ufeff")).get("tasks" if kind == "deno" else "scripts", ()))
        if kind == "python":
            import tomllib

            whole = tomllib.loads(text)
            tables = [whole.get("project", {}), *(whole.get("tool", {}).get(tool, {}) for tool in ("poetry", "pdm"))]
            return {name for table in tables for name in table.get("scripts", ())}
    except (ValueError, AttributeError, TypeError, RecursionError):
        pass
    return scripts_in_part(kind, text)


def scripts_in_part(kind: str, text: str) -> set[str]:
    """The scripts that some lines of a manifest seem to define. A version number marks a dependency."""
    if kind == "make":
        return {target for targets in re.findall(_RULE, text) for target in targets.split()}
    if kind == "just":
        return set(re.findall(_RECIPE, text))
    if kind == "python":
        return set(re.findall(r"""(?m)^["']?([\w-]+)["']?\s*=\s*["'][\w.]+:\w""", text))
    return set(re.findall(r'"([\w:./-]+)"\s*:\s*"(?![\d^~<>=*]|latest|workspace:|catalog:|npm:)', text))


def holds(citation: str, text: str) -> bool:
    """Whether the file in which a symbol or script was seen still has it."""
    kind, _, name = citation.partition(" ")
    return name in (symbols_in(text, [name]) if kind == SYMBOL else scripts_in(kind, text))


def defines(citation: str, file: str, text: str) -> bool:
    """Whether a file is the one that defines a symbol or script, and does not merely use it."""
    kind, _, name = citation.partition(" ")
    if kind == SYMBOL:
        return is_code(file) and symbols_in(text, [name]).get(name, False)
    return manifest_kind(file) == kind and name in scripts_in(kind, text)
