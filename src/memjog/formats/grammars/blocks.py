"""Markdown as a person keeps notes in it: headings, and under them bullets and paragraphs.

It is more forgiving than CommonMark, where one unclosed fence would swallow every later note.
"""

from __future__ import annotations

import re

from memjog.memory.text import one_line, printable, shorten

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_HEADING = r" {0,3}(#{1,6})(?:\s+|(?<=##)(?=[^\W\d]))(\S.*)"
_BULLET = r"([ \t]*)(?:[-*+–—]|\d{1,9}[.)])(?:\s+|$)|([ \t]*)[•◦▪‣·●]\s*"
_FENCE = r"[ \t]*(`{3,}(?=[^`]*$)|~{3,})"
_CLAIM = r"\w (?:is|are|uses?|runs|needs|has|must|never|always) \S+ \S|\w\. \w"
_RULE = r" {0,3}(?:-{3,}|\*{3,}|_{3,}|={3,})\s*"
_FIELD = r"[*_]{0,2}[^\W\d][\w /'’-]{0,30}[*_]{0,2}[:：][*_]{0,2}\s+(.+)"
_REFERS_BACK = r"(?:It|This|That|These|Those|They|Then|Also|Otherwise|Instead|However|Therefore|So|But),? [a-z]"
_LONGEST_SECTION = 16_000
_LONGEST_LABEL = 12
_PREFERENCES = r"(?i)\bpreferences?\b(?!\s+(?!and\b|of\b|for\b)\w)"
_NEGATION = r"(?i:never|not|don['’]?ts?|no|avoid|forbidden|prohibited|banned|anti-?patterns?)(?![\w-])"
_TITLE = r"""(?ix) [*_]*
    (?: (?!(?: the|an?|in|to|on|of|all|no|not|never|always|is|are|has
             | (?:avoid|keep|use|need|prefer|follow|obey|write|read|update|check|add)s? )\s)
        [^\W\d][\w'’.-]* \s ){0,3}
    (?: memory | memories | notes | index | handbook | instructions | guidelines | conventions | rules | export )
    (?: \s (?:for|of|from) (?:\s[\w-]+){1,2} )?
    (?: [\s,(—–-]+ (?:exported\s)? \d{4}[\d\s:/-]* \)? )? [*_]*"""


class Block:
    """`kind` is `heading`, `comment`, `bullet`, `text` or `section`, which is all that stands under one heading.

    `headings` are those above it, as (level, text), or its own last. `start` is the number of its first line.
    """

    def __init__(self, kind: str, lines: list[str], headings: tuple[tuple[int, str], ...], start: int = 0) -> None:
        self.kind, self.lines, self.headings, self.start = kind, lines, headings, start
        self.context: list[str] = []
        """The headings that belong with a fact: not the file's title, nor those that are facts themselves."""

    @property
    def text(self) -> str:
        return "\n".join(self.lines).strip()


def heading_of(line: str) -> tuple[int, str] | None:
    found = re.match(_HEADING, line)
    if not found:
        return None
    text = found[2].rstrip()
    bare = text.rstrip("#")
    return len(found[1]), bare.rstrip() if bare[-1:].isspace() else text  # but C# keeps its mark


def fenced(lines: list[str]) -> set[int]:
    """The numbers of the lines that follow the opening of a code fence, up to its closing one."""
    matches = (re.match(_FENCE, line) for line in lines)
    marks = [(number, found[1]) for number, found in enumerate(matches) if found]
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


def _comment_end(lines: list[str], start: int) -> int | None:
    """The last line of an HTML comment that starts here and stands alone, rather than heading a paragraph."""
    if not lines[start].lstrip().startswith("<!--"):
        return None
    end = next((n for n in range(start, min(start + 200, len(lines))) if "-->" in lines[n]), None)
    if end is None or not lines[end].rstrip().endswith("-->"):
        return None
    after = lines[end + 1].strip() if end + 1 < len(lines) else ""
    return end if not after or after.startswith("<!--") or heading_of(after) or re.match(_BULLET, after) else None


def blocks(text: str, *, lead_ins: bool = False) -> list[Block]:
    """A bullet keeps what is nested under it. With `lead_ins`, so does a paragraph that ends in a colon."""
    splitter = _Splitter(text.split("\n"), lead_ins=lead_ins)
    for number, line in enumerate(splitter.lines):
        splitter.take(number, line)
    return [block for block in splitter.found if block.text]


class _Splitter:
    """Each line either goes on with the last block that was `found`, or begins another."""

    def __init__(self, lines: list[str], *, lead_ins: bool) -> None:
        self.lines, self._code, self._lead_ins = lines, fenced(lines), lead_ins
        self.found = [Block("heading", [], ())]
        self._indent = self._margin = 0
        """The columns of the last bullet's mark, and of its text."""
        self._blank_lines: list[str] = []
        self._has_list = False
        """Whether the last block is a paragraph that has led in to a list."""
        self._comment_end = -1

    def take(self, number: int, line: str) -> None:
        last = self.found[-1]
        if number <= self._comment_end:
            last.lines.append(line)
        elif number in self._code:
            last.lines.append(line[min(_depth(line), self._margin) :])
        elif not line.strip():
            self._blank_lines.append("")
            return
        elif last.kind == "bullet" and _depth(line) >= self._indent + 2:
            spaces = len(line) - len(line.lstrip())
            last.lines += [*self._blank_lines, line[min(spaces, self._margin) :]]
        elif block := self._divider(number, line) or self._prose(number, line):
            self.found.append(block)
            self._has_list = False
        self._blank_lines = []

    def _divider(self, number: int, line: str) -> Block | None:
        """The comment, heading or horizontal rule that the line begins, if it does."""
        last, comment_end = self.found[-1], _comment_end(self.lines, number)
        if comment_end is not None:
            self._comment_end = comment_end
            return Block("comment", [line], last.headings, number)
        marked = heading_of(line)
        if heading := marked or _underlined(last, line, len(self._blank_lines)):
            start = number if marked else self.found.pop().start
            above = [each for each in last.headings if each[0] < heading[0]]
            return Block("heading", [heading[1]], (*above, heading), start)
        return Block("heading", [], last.headings) if re.fullmatch(_RULE, line) else None

    def _prose(self, number: int, line: str) -> Block | None:
        """The bullet or paragraph that the line begins; None once it has been added to the last one instead."""
        last, bullet = self.found[-1], re.match(_BULLET, line)
        may_lead_in = self._lead_ins and last.kind == "text"
        leads_in = may_lead_in and (self._has_list or last.lines[-1].rstrip("* ").endswith(":"))
        if bullet and not leads_in:
            self._indent, self._margin = _depth(line), bullet.end()
            return Block("bullet", [line[bullet.end() :]], last.headings, number)
        belongs = bullet or number + 1 in self._code or (self._has_list and _depth(line))
        if last.kind in ("bullet", "text") and (belongs or not self._blank_lines):
            last.lines += [*self._blank_lines, line]
            self._has_list = self._has_list or bool(bullet)
            return None
        self._margin = 0
        return Block("text", [line], last.headings, number)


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


def facts(text: str, warnings: list[str], *, lead_ins: bool = False, phrases: bool = True) -> Iterator[Block]:
    """The blocks that say something. What is left out is named in `warnings`, once all have been taken.

    A heading says something if it is a sentence or, with `phrases`, a few words below the title with nothing under
    them. With `lead_ins`, a section whose parts would not make sense apart is one block.
    """
    found = blocks(text, lead_ins=lead_ins)
    warnings += [f"A comment is left out: {_quoted(block.text)}" for block in found if block.kind == "comment"]
    titles = _titles([block for block in found if block.kind != "comment"])
    found = list(_with_sections(found, text.split("\n"), titles)) if lead_ins else found
    found = [block for block in found if block.kind != "comment"]
    unused = {block.text.rstrip(":"): None for block in found if _is_worth_naming(block, titles)} if phrases else {}
    for block, following in zip(found, [*found[1:], None], strict=False):
        if block.kind != "heading" or _is_fact(block, following, phrases):
            fact = Block("text", block.lines, block.headings[:-1]) if block.kind == "heading" else block
            fact.context = _context(fact, titles)
            for heading in (*fact.context, fact.text.rstrip(":")):
                unused.pop(heading, None)
            yield fact
    warnings += [f"A heading that is part of no fact is left out: {_quoted(heading)}" for heading in unused]


def _is_fact(heading: Block, following: Block | None, phrases: bool) -> bool:
    level = heading.headings[-1][0]
    is_bare = not following or (following.kind == "heading" and following.headings[-1][0] <= level)
    is_claim = is_sentence(heading.text) or (level == 1 and re.search(_CLAIM, heading.text))
    is_phrase = level > 1 and len(heading.text.split()) > (2 if level == 2 else 1)
    return bool(is_claim or (phrases and is_bare and is_phrase))


def _is_worth_naming(block: Block, titles: set[tuple[int, str]]) -> bool:
    """A heading is, unless it is one word or a title that only names the file."""
    if block.kind != "heading" or len(block.text.split()) < 2:
        return False
    return block.headings[-1] not in titles or not re.fullmatch(_TITLE, block.text)


def _quoted(text: str) -> str:
    from memjog.redaction import redact

    return shorten(printable(redact(text)[0]), 200)  # redacted first, since half a secret is not recognised


def _with_sections(found: list[Block], lines: list[str], titles: set[tuple[int, str]]) -> Iterator[Block]:
    """The blocks, with those under a heading joined if they belong together."""
    starts = [number for number, block in enumerate(found) if block.kind == "heading"]
    yield from found[: starts[0] if starts else None]
    for start, end in zip(starts, [*starts[1:], len(found)], strict=False):
        heading, *under = found[start:end]
        parts = [block for block in under if block.kind != "comment"]
        is_named = heading.text.rstrip(":") in _context(heading, titles)
        if is_named and _belong_together(parts, lines):
            own = lines[parts[0].start : found[end].start if end < len(found) else None]
            while re.fullmatch(rf"\s*|{_RULE}", own[-1]):
                own.pop()
            if sum(map(len, own)) <= _LONGEST_SECTION:
                under = [Block("section", own, heading.headings, parts[0].start)]
        yield from (heading, *under)


def _belong_together(parts: list[Block], lines: list[str]) -> bool:
    """Whether they are numbered steps or the fields of one record, or one leans on the one before it."""
    steps = sum(bool(re.match(r"\s*\d+[.)]\s", lines[part.start])) for part in parts)
    matches = {part: re.match(_FIELD, part.text) for part in parts}
    fields = [(part, field[1]) for part, field in matches.items() if field]
    is_record = len(fields) > 1 and any(part.kind == "text" or _is_fragment(value) for part, value in fields)
    return steps > 1 or is_record or any(re.match(_REFERS_BACK, part.text) for part in parts[1:])


def _is_fragment(text: str) -> bool:
    return len(re.sub(r"`[^`]*`", "code", text).split()) < 3 and text.isascii()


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
    if heading := _forbidding_heading(block):
        return said_under(heading, block.text), [each for each in block.context if each not in heading]
    return block.text, block.context


def gist(block: Block) -> str:
    """What to name it by: its own words, after no more of a heading that forbids than it takes to say so."""
    heading = _forbidding_heading(block)
    negation = re.search(rf"\b{_NEGATION}", heading)
    if negation and len(heading.split()) > 3:
        heading = negation[0]
    return said_under(heading, block.text)


def is_preference(block: Block) -> bool:
    """Whether it stands under a heading such as `User Preferences`."""
    return any(re.search(_PREFERENCES, heading) for _, heading in block.headings)


def _forbidding_heading(block: Block) -> str:
    """A long heading, or a file's title, forbids only if it begins by doing so."""
    if re.match(rf"\W*(?i:do\s|must\s)?{_NEGATION}", block.text):
        return ""
    for level, heading in reversed(block.headings):
        is_label = (level > 1 or heading in block.context) and len(heading.split()) <= _LONGEST_LABEL
        if re.search(rf"\b{_NEGATION}" if is_label else rf"^\W*{_NEGATION}", heading):
            return heading
    return ""


def said_under(heading: str, text: str) -> str:
    return f"{heading.rstrip(':')}: {text}" if heading else text


def described(context: list[str], text: str) -> str | None:
    """A description that keeps a note's heading with it. Long lines are cut only once they are redacted."""
    from memjog.memory.parsing import DESCRIPTION_LENGTH, first_line
    from memjog.redaction import redact

    first = first_line(text)
    items = text.partition("\n")[2]
    if items and first.rstrip("* ").endswith(":"):  # it only leads in
        first = f"{first} {'; '.join(filter(None, map(first_line, items.splitlines())))}"
    elif first and not context:
        return None
    said = first or one_line(text)
    return shorten(redact(": ".join([*context, said]))[0], DESCRIPTION_LENGTH) or None
