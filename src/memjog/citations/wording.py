"""What the words around a citation say of it: that it has gone, or that it may be history or only an example.

A memory that itself records a removal is right about it. Each function takes a text and the span of a citation in it.
"""

from __future__ import annotations

import re

_REACH = 120
"""How many characters on each side of a citation, within its line, may speak of it."""
_PAST = (
    r"(?:\b(?:removed|deleted|dropped|retired|renamed|moved|replaced|gone|superseded|obsolete"
    r"|eliminad[oa]s?|borrad[oa]s?|removid[oa]s?|exclu[ií]d[oa]s?|renom[be]r?ad[oa]s?"  # Spanish, Portuguese
    r"|supprimée?s?|renommée?s?|retirée?s?|rimoss[oaie]|eliminat[oaie]|rinominat[oaie]"  # French, Italian
    r"|entfernt|gelöscht|umbenannt|verwijderd|hernoemd|borttage[nt]|usunięt[yaeo]"  # German, Dutch, Swedish, Polish
    r"|silindi|kaldırıldı|dihapus|đã x[oó][aá]"  # Turkish, Indonesian, Vietnamese
    r"|удал[её]н[аоы]?|переименован[аоы]?|видален[оаи]й?)\b"  # Russian, Ukrainian
    r"|已?(?:删除?|刪除?|移除|废弃|廢棄|退役|改名|重命名)了?|削除(?:済み?|した|された)?|廃止|(?:삭제|제거)(?:됨|함|했다|되었다)?)"
)
_GONE_BEFORE = (
    rf"(?i)(?:(?!(?:gone|moved)\b){_PAST}|\b(?:replaces|formerly|previously|former|(?:renamed|moved) from"
    r"|used to (?:be|live)(?: in| called)?|there is no|no longer (?:uses?|ha(?:ve|s))|instead of(?= the old)))"
    r"[*_]{0,2}[:：]?[*_]{0,2}(?: the)?(?: old| unused| dead| legacy)? ?[(*]{0,2}$"
)
_GONE_AFTER = (
    r"(?i)[)*]{0,2}(?:"
    rf"(?:,? \w+)? (?:was|were|got|ha(?:s|ve) been|is|are|foi|fue|wurde|a été|был[ао]?)(?: since| later| now)? {_PAST}"
    r"|(?:,? \w+)? (?:no longer exists?|does not exist|doesn't exist)"
    rf"|[\s:：—–(（*はを을를이가-]{{0,6}}{_PAST}(?! ?[a-z`])"  # as in `a.py (removed)`
    rf"|\s?[:—–(-]{{1,2}} ?(?:[\w-]+ ){{0,4}}{_PAST}(?:$|[.,;)]| (?:in|on|by|since|as|for|to|from) )"
    r")"
)
_LIST_OF_GONE = rf"(?i)\W*(?:\w+ ){{0,2}}{_PAST}(?: \w+){{0,2}}[*_]*(?: \(.{{0,60}}\))?[*_]*(?:[:：]|$)"
_DATE = r"20\d\d-\d\d(?:-\d\d)?"
_DATES_OF_A_LOG = 3
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[-_ ]?(?:\d\d?,?[-_ ])?20\d\d"
_LOG_NAME = (
    r"(?i)(?<![^\W_])(?:history|changelog|journal|audit|(?:review|work|session|dev|decision)[-_ ]?logs?"
    r"|progress|active[-_ ]?context|fixes|analysis|findings|investigation|completed|plan|(?:phase|sprint)[-_ ]?\d+"
    rf"|{_DATE}|20\d\d[_.]?[01]\d[_.]?[0-3]\d|{_MONTH})(?![^\W_])"
)
_OUTPUT = r"(?i)\b(?:generat(?:es|ed)|outputs?|emits|produces)\b"
"""Before a bare name, a sign that it is made by the project, rather than being the file of that name that it had."""
_ARROW = r"`?\)? ?(?:→|⇒|-{1,2}>|=>) ?`?([\w./-]+)"
_HISTORY = (
    rf"(?i){_PAST}|→|->|~~|──|原|旧|舊|以前|\b(?:remov|delet|renam|deprecat|migrat(?:ed|ing) "
    r"|refactored|extracted|merged"
    r"|split|replac|dead\b|unused|legacy|old\b|former|previous|originally|no longer|used to|(?:was|were) (?:in|at)\b"
    r"|dangling|missing|broken|stale|non-?existent|(?:does|did)(?: not|n't) exist"
    r"|fixed|resolved|added\b|updated\b|changed\b|changes\b|implemented|created\b|problem\b|20\d\d-\d\d"
    r"|fix(?:es)?\b|completed|recent)|✅|\[x\]|\b(?:avoid|instead of|rather than"
    r"|e\.g\.|examples?\b|template|such as|typical|propos|planned|would\b"
    r"|(?:do not|don't|never) (?:re-?)?(?:create|add|introduce|commit|use))"
)


def says_gone(text: str, start: int, end: int) -> bool:
    """Whether the text itself says that the thing was removed or renamed."""
    before, after = _line_around(text, start, end)
    return bool(
        re.search(_GONE_BEFORE, before[-40:])
        or re.match(_GONE_AFTER, after)
        or (re.match(_LIST_OF_GONE, before) and re.search("[:：]", before) and not re.search(r"[.;] ", before))
        or (before.count("~~") % 2 and "~~" in after)
        or _is_renaming(text[start:end].strip("`"), after)
        or (before.strip() in ("-", "*", "+", "|") and re.match(_LIST_OF_GONE, _lead_in(text, start)))
    )


def may_be_history(text: str, start: int, end: int) -> bool:
    """Whether the thing may be named as history or as an example, so that its absence proves nothing."""
    before, after = _line_around(text, start, end)
    about = (before, after, _lead_in(text, start), *_sections(text, start))
    is_described = any(re.search(_HISTORY, words) for words in about)
    is_output = "/" not in text[start:end] and re.search(_OUTPUT, f"{_lead_in(text, start)} {before}")
    return bool(is_output) or is_described or _is_in_sample_document(text, start)


def is_log(names: str, text: str) -> bool:
    """Whether a memory tells what happened, rather than what holds. What it cites was there at the time."""
    return bool(re.search(_LOG_NAME, names)) or len(set(re.findall(_DATE, text))) >= _DATES_OF_A_LOG


def _is_in_sample_document(text: str, start: int) -> bool:
    """Whether it stands in a code fence that shows a piece of Markdown."""
    fences = re.findall(r"(?m)^[ \t]*```+(\w*)", text[:start])
    return len(fences) % 2 == 1 and fences[-1].lower() in ("markdown", "md")


def _line_around(text: str, start: int, end: int) -> tuple[str, str]:
    return text[max(0, start - _REACH) : start].rpartition("\n")[2], text[end : end + _REACH].partition("\n")[0]


def _lead_in(text: str, start: int) -> str:
    """The nearest heading, or line that ends in a colon, above the citation's own line."""
    above = reversed(text[max(0, start - 2_000) : start].split("\n")[:-1])
    return next((line[:_REACH] for line in above if line.startswith("#") or line.rstrip("* ").endswith(":")), "")


def _sections(text: str, start: int) -> list[str]:
    """The headings of the sections that the citation lies in, from the inside out. The title is none of them."""
    found, level = [], 7
    for marks, words in reversed(re.findall(r"(?m)^(#{2,6}) (.*)", text[max(0, start - 5_000) : start])):
        if len(marks) < level:
            level = len(marks)
            found.append(words[:_REACH])
    return found


def _is_renaming(name: str, after: str) -> bool:
    """Whether an arrow leads to a name like it. Between unlike names an arrow more often shows how data flows."""
    if not (arrow := re.match(_ARROW, after)):
        return False
    old, new = (re.sub(r"\.\w+$", "", each.rpartition("/")[2]) for each in (name, arrow[1]))
    shared = _shared_start(old, new) + _shared_start(old[::-1], new[::-1])
    return 2 * shared >= min(len(old), len(new)) > 0


def _shared_start(one: str, other: str) -> int:
    return next((n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other)))
