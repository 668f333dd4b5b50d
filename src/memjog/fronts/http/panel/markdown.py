"""A memory's Markdown as a tree of plain data, so that none of it ever reaches a browser's HTML parser.

A node is text, or a map with a `tag` and `children`. A link has either `url`, for the web, or
`memory`, the name of one. An image is only a link to it.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

Node = str | dict[str, Any]

LONGEST = 100_000
"""Past this many characters a text is shown plain, since parsing it would keep the reader waiting."""
_DEEPEST = 40
_BOXES = {"[ ] ": "☐ ", "[x] ": "☑ ", "[X] ": "☑ "}
_WIKI_LINK = re.compile(r"\[\[([^\[\]|#\n]{1,300})(?:#[^\[\]|\n]{0,300})?(?:\|([^\[\]\n]{0,300}))?\]\]")
_BARE_URL = re.compile(r"(https?://[^\s<>]*[^\s<>.,;:!?'\")\]])")


def tree(text: str, category: str = "") -> list[Node]:
    """`category` is the memory's own, from which its relative links start."""
    if len(text) > LONGEST:
        return [{"tag": "pre", "children": [text]}]
    return _nested(_parser().parse(text), category)


def memory_links(nodes: Sequence[Node]) -> Iterator[str]:
    for node in nodes:
        if isinstance(node, str):
            continue
        if "memory" in node:
            yield node["memory"]
        else:
            yield from memory_links(node["children"])


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    parser.inline.ruler.before("link", "wiki_link", _wiki_link)
    parser.parse("Its rules are compiled at their first use, which two threads must not race for.")
    return parser


def _wiki_link(state: StateInline, silent: bool) -> bool:
    found = _WIKI_LINK.match(state.src, state.pos, state.posMax)
    if not found:
        return False
    if not silent:
        token = state.push("wiki_link", "a", 0)
        token.content, token.info = found[2] or found[1], found[1].strip()
    state.pos = found.end()
    return True


def _nested(tokens: Sequence[Token], category: str) -> list[Node]:
    root: list[Node] = []
    path = [root]
    for token in tokens:
        if token.hidden:
            continue
        if token.nesting < 0:
            path.pop()
        elif token.nesting == 0:
            path[-1] += _leaves(token, category)
        elif len(path) > _DEEPEST:
            path.append(path[-1])
        else:
            node = _link(str(token.attrs["href"]), category) if token.tag == "a" else _element(token)
            path[-1].append(node)
            path.append(node["children"])
    return root


def _element(token: Token) -> dict[str, Any]:
    start = {"start": token.attrs["start"]} if "start" in token.attrs else {}
    return {"tag": token.tag, "children": [], **start}


def _leaves(token: Token, category: str) -> list[Node]:
    match token.type:
        case "inline":
            return _nested(_as_meant(token.children or []), category)
        case "wiki_link":
            return [{"tag": "a", "memory": token.info, "children": [token.content]}]
        case "image":
            return [_link(str(token.attrs["src"]), category) | {"children": [f"Image: {token.content or 'open'}"]}]
        case "fence" | "code_block":
            return [{"tag": "pre", "children": [token.content]}]
        case "code_inline" | "hr" | "hardbreak":
            return [{"tag": token.tag, "children": [token.content] if token.content else []}]
        case "softbreak":
            return ["\n"]
    return list(_with_bare_urls_linked(token.content))


def _with_bare_urls_linked(text: str) -> Iterator[Node]:
    for number, part in enumerate(_BARE_URL.split(text)):
        if number % 2:
            yield {"tag": "a", "url": part, "children": [part]}
        elif part:
            yield part


def _as_meant(inline: list[Token]) -> list[Token]:
    """Agents start a line with `**Why:**` and a task with `[ ]`, which CommonMark would run on and leave as it is."""
    tokens = [token for token in inline if token.type != "text" or token.content]
    for before, opening, label in zip(tokens, tokens[1:], tokens[2:], strict=False):
        if (before.type, opening.type) == ("softbreak", "strong_open") and label.content.endswith(":"):
            before.type = "hardbreak"
    if tokens and tokens[0].type == "text" and tokens[0].content[:4] in _BOXES:
        tokens[0].content = _BOXES[tokens[0].content[:4]] + tokens[0].content[4:]
    return tokens


def _link(address: str, category: str) -> dict[str, Any]:
    if address.lower().startswith(("http://", "https://", "mailto:")):
        return {"tag": "a", "url": address, "children": []}
    path = unquote(address.partition("#")[0])
    if path.endswith(".md") and ":" not in path:
        name = posixpath.normpath(posixpath.join(category, path)).removesuffix(".md")
        return {"tag": "a", "memory": name, "children": []}
    return {"tag": "span", "children": []}
