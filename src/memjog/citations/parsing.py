"""What a text may be citing: paths, symbols and package scripts.

A citation is its kind, a space and its text, as in `path src/app.py`. These are candidates only: a word
that merely looks like one does no harm, since nothing is called gone that the project never had.
"""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

PATH, SYMBOL = "path", "symbol"
MAX_CITATIONS = 200
_MAX_TEXT = 100_000

_PIECE = r"(?s:```.*?(?:```|\Z))|`([^`\n]{1,300})`|\[\[[^\[\]\n]{0,300}\]\]|[^`\[]+|."
_URL = r"\b[a-z][a-z+]{1,10}://\S+|\bwww\.\S+"
_WORD = r"""[^\s"'`,;=|()“”‘’—→⇒，。、：（）]+"""
# Chinese, Japanese and Korean run a path together with the words around it.
_LATIN = r"(?:^|(?<=[\u3040-\ud7a3]))[A-Za-z0-9_.][!-~]*+(?=$|[\u3040-\ud7a3][^/]*$)"
_GLOB = r"[^*].*(?:/\*\*|[^*]\*)|\*\..*[^*]"
_SOURCE_FOLDER = r"(?:src|lib|apps?|packages|services|internal|pkg|cmd|scripts|docs|tests?|tools|bin)/.+"
_PATH = r"(?:[\w.@+\[\]-]+/)*[\w.@+\[\]-]+/?"
_TOOLS_FILE = (
    r"(?:Make|Docker|Container|Gem|Rake|Proc|Just|Vagrant|Jenkins|Brew|Pod|Pip|Caddy|Task|Fast|Tilt|Earth|Snake)file"
)
_FILE = rf"(?:.*/)?(?:[^/]*[^/.]\.(?:[a-z][a-z0-9]{{0,9}}|[RS])|\.[a-z][\w.-]+|{_TOOLS_FILE})"
_IDENTIFIER = r"(?<![\w$/-])[A-Za-z_]\w{2,80}+(?![/-]\w)(\()?"
_COMPOUND = r"[a-z0-9][A-Z]|[A-Za-z0-9]_[A-Za-z0-9]|[A-Z]{2}[a-z]{2}"
_OPTIONS = r"(?: +(?:(?:-C|-F|-w|--filter|--prefix|--cwd|--dir) +\S+|-[\w=-]+)){0,5}"
_SCRIPT = (
    rf"\b(npm|pnpm|yarn|bun|composer|deno|make|just|uv|poetry|pdm){_OPTIONS}"
    rf"( +(?:run-script|run|task))?{_OPTIONS} +(\w(?:[\w:./-]{{0,80}}\w)?)(?![\w=*<{{]|[:-][*<{{])"
)
_NEED_NO_VERB = ("pnpm", "yarn", "composer")
_KIND_OF_RUNNER = {"pnpm": "npm", "yarn": "npm", "bun": "npm", "uv": "python", "poetry": "python", "pdm": "python"}
_A_PROJECT = r"(?i)\b(?!(?:this|the|a|each|every|any)\b)[\w.-]{1,60}`? (?:repo|repository|project)\b"


def citations(text: str, root: str = "") -> list[str]:
    """Without repeats, paths and scripts first. A path that starts with `root` is made relative to it."""
    found = dict.fromkeys(_candidates(re.sub(_URL, " ", text[:_MAX_TEXT]), root))
    return sorted(found, key=lambda citation: citation.startswith(SYMBOL))[:MAX_CITATIONS]


def _candidates(text: str, root: str) -> Iterator[str]:
    root = root.replace("\\", "/").rstrip("/") + "/"
    for piece in re.finditer(_PIECE, text):
        if span := piece[1]:
            yield from _in_span(span.strip(), root)
            if re.fullmatch(r"\w[\w:-]*", span) and _is_called_a_script(text, *piece.span()):
                yield f"npm {span}"
        elif not piece[0].startswith("[["):
            is_code = piece[0].startswith("```")
            yield from _scripts(piece[0], is_code)
            yield from _words(piece[0], root, symbols=not is_code)


def _is_called_a_script(text: str, start: int, end: int) -> bool:
    return text.endswith("script ", 0, start) or text.startswith((" script", " npm script", " package script"), end)


def _in_span(span: str, root: str) -> Iterator[str]:
    yield from _scripts(span, is_code=True)
    if re.fullmatch(r"[\w.-]+/[\w./()\[\] -]+\.\w{1,8}", span) and not re.search(r" [-./]|\.\w+ |\.\.|//", span):
        yield f"{PATH} {span.removeprefix('./')}"  # it may hold spaces or brackets
        if "(" in span:
            return
    yield from _words(span, root, symbols=True, quoted=True)
    if called := re.fullmatch(r"@?([A-Za-z_]\w*(?:(?:\.|::|#)[A-Za-z_]\w*)*)(\(.*\))?", span):
        *owners, last = re.split(r"\.|::|#", called[1])
        is_extension = owners and not called[2] and last.islower() and len(last) <= 5
        names = [] if is_extension else [last, *(owner for owner in owners if owner[0].isupper())]
        yield from (f"{SYMBOL} {name}" for name in names if len(name) > 2)


def _scripts(text: str, is_code: bool) -> Iterator[str]:
    for found in re.finditer(_SCRIPT, text):
        runner, verb, name = found.groups()
        kind = _KIND_OF_RUNNER.get(runner, runner)
        if kind in ("make", "just"):  # in prose these are English
            is_script = is_code or text[max(0, found.start() - 4) : found.start()].lower() in ("run ", "use ")
        else:
            is_script = bool(verb) or runner in _NEED_NO_VERB or f"{runner} {name}" in ("npm test", "npm start")
        if is_script:
            yield f"{kind} {name}"


def _words(text: str, root: str, *, symbols: bool, quoted: bool = False) -> Iterator[str]:
    for found in re.finditer(_WORD, text.replace("->", "  ")):
        word = found[0].rstrip(".:!?")
        if "*" in word and re.fullmatch(_GLOB, word):
            continue
        word = word.strip("*").rstrip(".:!?")
        is_called = text.startswith("()", found.end())
        if len(word) > 300 or (word.isalpha() and word[1:].islower() and not word.endswith("file")):
            if symbols and is_called and 2 < len(word) <= 80:
                yield f"{SYMBOL} {word}"
            continue
        place, inside = [*re.split(r"::?|#", word, maxsplit=1), ""][:2]  # as in app.py:12 and app.py::main
        path = _path(place, root, quoted)
        paths = [path] if quoted else [path, *_paths_among_cjk(place, root)]
        yield from (f"{PATH} {each}" for each in paths if each)
        if symbols:
            is_file = "/" in path or bool(re.search(r"\.[a-z0-9]{1,5}$", path))
            yield from _symbols(word, inside if is_file else word, is_called, is_file and quoted and "::" in word)


def _paths_among_cjk(word: str, root: str) -> list[str]:
    if word.isascii() or re.search(r"/[^!-~]", word):
        return []
    return [_path(part, root, quoted=False) for part in re.findall(_LATIN, word) if part != word]


def _symbols(word: str, part: str, is_called: bool, is_test_id: bool) -> Iterator[str]:
    """`part` is the word less any file's name. A name of one plain word counts only as a call or in a test's id."""
    if re.search(r"[/\\*]", part):
        return
    for name in re.finditer(_IDENTIFIER, f"{word}(" if is_called else part):
        if name[1] or is_test_id or re.search(_COMPOUND, name[0]):
            yield f"{SYMBOL} {name[0].rstrip('(')}"


def _path(word: str, root: str, quoted: bool) -> str:
    word = word.replace("\\", "/")
    if word[:1] + word[-1:] in ("<>", "__") and "." in word and not word.startswith("__"):
        word = word[1:-1]
    elif word.startswith("@") and re.search(r"/[^/]+\.[a-z]{1,5}$", word):  # a file as a prompt mentions it
        word = word[1:]
    quoted = quoted or word.startswith("./")
    word = (word.removeprefix(root) if root != "/" else word).removeprefix("./")
    if not re.fullmatch(_PATH, word) or ".." in word or word.startswith(("@", "-", ".git/", "./")):
        return ""
    is_folder = "/" in word and (quoted or word.endswith("/") or re.fullmatch(_SOURCE_FOLDER, word))
    return word.rstrip("/") if is_folder or (len(word) > 3 and re.fullmatch(_FILE, word)) else ""


def unambiguous(found: list[str], text: str) -> list[str]:
    """Of a text that may be about any project, the citations that would hardly fit two: paths through a folder."""
    if re.search(_A_PROJECT, text[:_MAX_TEXT]):
        return []
    return [citation for citation in found if citation.startswith(PATH) and "/" in citation]


def shown(citation: str) -> str:
    """As a sentence names it."""
    kind, _, text = citation.partition(" ")
    return f"`{text}`" if kind in (PATH, SYMBOL) else f"the {'target' if kind == 'make' else 'script'} `{text}`"
