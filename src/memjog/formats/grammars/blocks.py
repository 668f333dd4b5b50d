"""Markdown as a person keeps notes in it: headings, and under them bullets and paragraphs.

It is more forgiving than CommonMark, where one unclosed fence would swallow every later note.
"""

from __future__ import annotations

import re

from memjog.memory.text import one_line, shorten

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_HEADING = r" {0,3}(#{1,6})(?:\s+|(?<=##)(?=[^\W\d]))(\S.*)"
_BULLET = r"([ \t]*)(?:[-*+–—]|\d{1,9}[.)])(?:\s+|$)|([ \t]*)[•◦▪‣·●]\s*"
_FENCE = r"[ \t]*(`{3,}(?=[^`]*$)|~{3,})"
_CLAIM = r"\w (?:is|are|uses?|runs|needs|has|must|never|always) \S+ \S|\w\. \w"
_RULE = r" {0,3}(?:-{3,}|\*{3,}|_{3,}|={3,})\s*"
_NEGATION = r"(?i:never|not|don['’]?ts?|no|avoid|forbidden|prohibited|banned|anti-?patterns?)(?![\w-])"
_TITLE = r"""(?ix) [*_]*
    (?: (?!(?: the|an?|in|to|on|of|all|no|not|never|always|is|are|has
             | (?:avoid|keep|use|need|prefer|follow|obey|write|read|update|check|add)s? )\s)
        [^\W\d][\w'’.-]* \s ){0,3}
    (?: memory | memories | notes | index | handbook | instructions | guidelines | conventions | rules | export )
    (?: \s (?:for|of|from) (?:\s[\w-]+){1,2} )?
    (?: [\s,(—–-]+ (?:exported\s)? \d{4}[\d\s:/-]* \)? )? [*_]*"""


class Block:
    """`kind` is `heading`, `bullet` or `text`. `headings` are those above it, as (level, text), or its own last."""

    def __init__(self, kind: str, lines: list[str], headings: tuple[tuple[int, str], ...]) -> None:
        self.kind, self.lines, self.headings = kind, lines, headings
        self.context: list[str] = []
        """The headings that belong with a fact: not the file's title, nor those that are facts themselves."""

    @property
    def text(self) -> str:
        return "\n".join(self.lines).strip()


def heading_of(line: str) -> tuple[int, str] | None:
    if not (found := re.match(_HEADING, line)):
        return None
    text = found[2].rstrip()
    bare = text.rstrip("#")
    return len(found[1]), bare.rstrip() if bare[-1:].isspace() else text  # but C# keeps its mark


def fenced(lines: list[str]) -> set[int]:
    """The numbers of the lines that follow the opening of a code fence, up to its closing one."""
    marks = [(number, found[1]) for number, line in enumerate(lines) if (found := re.match(_FENCE, line))]
    closers = {number for number, mark in marks if lines[number].strip() == mark}
    longest, can_close = {"`": 0, "~": 0}, set()
    for number, mark in reversed(marks):
        if longest[mark[0]] >= len(mark):
            can_close.add(number)
        if number in closers:
            longest[mark[0]] = max(longest[mark[0]], len(mark))
    inside = _armoured(lines)
    start, opening = 0, ""
    for number, mark in marks:
        if not opening and number in can_close:
            start, opening = number, mark
        elif opening and number in closers and mark.startswith(opening):
            inside.update(range(start + 1, number + 1))
            opening = ""
    return inside


def _armoured(lines: list[str]) -> set[int]:
    """A private key may hold a blank line, and split there its second half would pass for harmless."""
    inside: set[int] = set()
    start = None
    for number, line in enumerate(lines):
        if start is not None and "-----END " in line:
            inside.update(range(start + 1, number + 1))
            start = None
        elif "-----BEGIN " in line and "-----END " not in line:
            start = number
    return inside


def blocks(text: str, *, lead_ins: bool = False) -> list[Block]:
    """A bullet keeps what is nested under it. With `lead_ins`, so does a paragraph that ends in a colon."""
    lines = text.split("\n")
    code, found = fenced(lines), [Block("heading", [], ())]
    indent, margin, gap, leads = 0, 0, 0, False
    for number, line in enumerate(lines):
        last, depth = found[-1], _depth(line)
        bullet = None if number in code else re.match(_BULLET, line)
        if number in code:
            last.lines.append(line[min(depth, margin) :])
        elif not line.strip():
            gap += 1
            continue
        elif last.kind == "bullet" and depth >= indent + 2:
            last.lines += [""] * gap + [line[min(len(line) - len(line.lstrip()), margin) :]]
        elif heading := heading_of(line) or _underlined(last, line, gap):
            if not heading_of(line):
                found.pop()
            found.append(Block("heading", [heading[1]], (*(h for h in last.headings if h[0] < heading[0]), heading)))
        elif re.fullmatch(_RULE, line):
            found.append(Block("heading", [], last.headings))
        elif bullet and not (lead_ins and last.kind == "text" and (leads or last.lines[-1].rstrip("* ")[-1:] == ":")):
            found.append(Block("bullet", [line[bullet.end() :]], last.headings))
            indent, margin = depth, bullet.end()
        elif last.kind != "heading" and (not gap or bullet or number + 1 in code or (leads and depth)):
            last.lines += [""] * gap + [line]
            leads = leads or bool(bullet)
        else:
            found.append(Block("text", [line], last.headings))
            margin = 0
        gap, leads = 0, leads and found[-1] is last
    return [block for block in found if block.text]


def _depth(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip(" \t"))].expandtabs(4))


def _underlined(last: Block, line: str, gap: int) -> tuple[int, str] | None:
    is_short = last.kind == "text" and len(last.lines) == 1 and not is_sentence(last.text)
    if is_short and not gap and re.fullmatch(r"={3,}\s*|-{3,}\s*", line):
        return 1 if line[0] == "=" else 2, last.text
    return None


def is_sentence(heading: str) -> bool:
    return heading.endswith((".", "!", "。"))


def unmarked_title(text: str) -> str:
    """The first line, if it only names the file, as `Team notes` does. In doubt it is a fact, so that none is lost."""
    first, _, rest = text[:1_000].lstrip().partition("\n")
    second = rest.partition("\n")[0]
    stands_alone = rest.strip() and (not second.strip() or heading_of(second) or re.match(_BULLET, second))
    return first.strip() if stands_alone and re.fullmatch(_TITLE, first.strip()) else ""


def facts(text: str, *, lead_ins: bool = False, phrases: bool = True) -> Iterator[Block]:
    """The blocks that say something.

    A heading does if it is a sentence or, with `phrases`, a few words below the title with nothing under them.
    """
    found = blocks(text, lead_ins=lead_ins)
    titles = _titles(found)
    for block, following in zip(found, [*found[1:], None], strict=False):
        if block.kind != "heading":
            block.context = _context(block, titles)
            yield block
            continue
        level = block.headings[-1][0]
        is_bare = not following or (following.kind == "heading" and following.headings[-1][0] <= level)
        is_claim = is_sentence(block.text) or (level == 1 and re.search(_CLAIM, block.text))
        is_phrase = level > 1 and len(block.text.split()) > (2 if level == 2 else 1)
        if is_claim or (phrases and is_bare and is_phrase):
            fact = Block("text", block.lines, block.headings[:-1])
            fact.context = _context(fact, titles)
            yield fact


def _titles(found: list[Block]) -> set[tuple[int, str]]:
    """The first top heading, and any others that stand with it before the text begins."""
    titles: set[tuple[int, str]] = set()
    for block in found:
        if titles and block.kind != "heading":
            break
        titles.update(heading for heading in block.headings if heading[0] == 1)
    return titles


def _context(block: Block, titles: set[tuple[int, str]]) -> list[str]:
    kept = block.headings if len(block.headings) == 1 else [h for h in block.headings if h[0] > 1]
    return [h[1].rstrip(":") for h in kept if h not in titles and not is_sentence(h[1])]


def standalone(block: Block) -> tuple[str, list[str]]:
    """Its text and context. Under `Never do`, a bullet alone would say the opposite, so it takes the heading in."""
    forbids = [
        heading
        for level, heading in block.headings
        if re.search(rf"\b{_NEGATION}" if level > 1 or heading in block.context else rf"^{_NEGATION}", heading)
    ]
    if forbids and not re.match(rf"\W*(?i:do\s|must\s)?{_NEGATION}", block.text):
        return f"{forbids[-1].rstrip(':')}: {block.text}", [each for each in block.context if each not in forbids[-1]]
    return block.text, block.context


def described(context: list[str], text: str) -> str | None:
    """A description that keeps a note's heading with it. Long lines are cut only once they are redacted."""
    from memjog.memory.parsing import DESCRIPTION_LENGTH, first_line
    from memjog.redaction import redact

    first = first_line(text)
    if first.rstrip("* ").endswith(":") and (items := text.partition("\n")[2]):  # it only leads in
        first = f"{first} {'; '.join(filter(None, map(first_line, items.splitlines())))}"
    elif first and not context:
        return None
    said = first or one_line(re.sub(r"<!--|-->", " ", text))  # a note that is all comment
    return shorten(redact(": ".join([*context, said]))[0], DESCRIPTION_LENGTH) or None
