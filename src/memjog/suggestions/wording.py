"""Surfaces that a memory's own words call for, found with no model.

A wrong surface interrupts for nothing in every run, so only plain cases count: what the memory opens with, and what it
forbids. Whatever it merely mentions, in a story or a list, is passed over.
"""

from __future__ import annotations

import glob
import os
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from memjog.citations.parsing import PATH, SYMBOL, citations
from memjog.citations.project_files import ProjectFiles, ending_in
from memjog.memory.record import Memory, Surface

CitedFiles = Mapping[str, str]
"""From a citation to the project's file or folder that it means."""
Proposed = Iterator[tuple[Surface, str]]
"""Each with its reason."""

_LONGEST_TEXT, _LONGEST_OPENING = 20_000, 400
_MOST_FILES_IN_A_SUBJECT = 2
_WORDS_IN_A_LABEL = 15
_SECONDS = 60

_CODE_BLOCK = r"(?ms)^ *(```|~~~).*?(?:^ *\1|\Z)"
_STORY = r"(?is)\W*(?:why|background|context|history|origin|example|incident)\b\W*?:"
_SENTENCE_END = r"(?<=[.!?])[*_]*\s+(?=[A-Z`*_])|\n(?=\s*(?:[-*+#|]|\d+\.))"
_ITEM = r"(?:[-*+|]|\d+\.) "
_ASIDE = r"(?i)\([^()]*\)(?!`)|(?<=\s)(?:see|e\.g\.|for example|such as|unlike)\s.*"

_TOOLS = "git gh docker kubectl helm terraform npm pnpm yarn bun npx uv pip poetry cargo go make just prisma alembic"
_COMMAND = rf"(?:{_TOOLS.replace(' ', '|')}|\./[\w./-]+)(?: [^`\n]+)?"
_LOOKING = r"git (?:status|log|diff|show|grep|blame|rev-parse|ls-files)\b"
# "Never" gives an order only at the start of a clause: "the job never runs `make`" tells a fact.
_CLAUSE_START = r"(?:^|[:;,.—–(|-] ?|\b(?:and|but|so|you|must|should) )\W{0,6}"
_NEVER = _CLAUSE_START + r"(?:never|don't|do not|must not|avoid)\W{0,6}?(?: \w+ly)?"
_SPAN = r"`[^`\n]+`"
_SPANS = r"((?:`[^`\n]+`(?:,? n?or |, | ?/ ?)?)+)"
_FORBIDDEN_COMMANDS = rf"(?i){_NEVER}((?: (?:run|running|use|using|call|calling|a|plain|bare))*) {_SPANS}"
_EDITING = r" (?:hand-)?(?:edit|chang|touch|modif)[\w-]*"
_TROUBLE = r" (?:is (?:slow|flaky|broken)|fails|hangs|crashes|needs|requires|silently|does not|doesn't)\b"
_GLOB = r"`(\w[\w.-]*)(/[\w./-]*\*[\w./*-]*)`"
_GIT_IN_PROSE = {
    rf"{_NEVER} force[- ]push": "git push --force*",
    rf"{_NEVER} push\b|\bbefore (?:every |each |any |you )?push(?:ing)?\b": "git push*",
    rf"{_NEVER} commit\b|\bbefore (?:every |each |any |you )?commit(?:ting)?\b|\bcommit messages?\b": "git commit*",
}
# Read in most runs, whatever the work: notes, settings, and folders that hold most of the project.
_EVERYDAY = r"(?i)(?:.*\.mdc?|package\.json|\.env.*|\.gitignore|\.(?:claude|cursor)/.*|(?:[^/]+|.*/src)/\*\*?)"
# "Backend: `api/`" and "Added app.py" tell nothing to one who has just read that.
_LABEL_OR_LOG = r"[^.]*: |`[^`]+` [-–—]+ |\W*[A-Z][a-z]+ed\b"
# What is to be run, or used from elsewhere, matters to one who has not opened it.
_TOOL_OR_HELPER = rf"(?i)\brun {_SPAN}|\b(?:use|import) [^.\n]{{0,40}}?\bfrom {_SPAN}"


def cited_files(memories: Sequence[Memory], root: str) -> CitedFiles:
    """Where the project has the paths that these cite, and the symbols that they open with. No cache is asked."""
    texts = [f"{memory.preview}\n{memory.body[:_LONGEST_TEXT]}" for memory in memories] if root else []
    paths = {cited.partition(" ")[2] for text in texts for cited in citations(text, root) if cited.startswith(PATH)}
    project, found = ProjectFiles(root, time.monotonic() + _SECONDS), {}
    with suppress(TimeoutError):
        for path, places in ending_in(paths, project.files if paths else ()).items():
            if path in places or len(places) == 1:  # a name that several files have means none of them
                found[f"{PATH} {path}"] = places[0]
        for symbol, file, is_defined in project.symbols({symbol for text in texts for symbol in _leading_symbol(text)}):
            if is_defined:
                found[f"{SYMBOL} {symbol}"] = file
    return found


def surfaces(memory: Memory, root: str, places: CitedFiles) -> Proposed:
    sentences = _sentences(memory.body[:_LONGEST_TEXT])
    opening = _opening(memory, sentences)
    orders = [*opening, *sentences]

    guarded = [_glob(root, file) for sentence in orders for file in _not_to_be_changed(sentence, places)]
    yield Surface("write", tuple(guarded)), "it has a rule about changing that"
    subjects = [pattern for pattern in _subjects(memory, "\n".join(opening), root, places) if pattern not in guarded]
    yield Surface("read", tuple(subjects)), "it is about that"

    held = [pattern for sentence in orders for pattern in _not_to_be_run(sentence)]
    held += [pattern for words, pattern in _GIT_IN_PROSE.items() if any(re.search(f"(?i){words}", s) for s in opening)]
    yield Surface("pre-command", tuple(held)), "it has a rule about running that"
    troubled = [_pattern(command) for command in re.findall(rf"`({_COMMAND})`{_TROUBLE}", "\n".join(opening))]
    yield Surface("command", tuple(p for p in troubled if p not in held)), "it tells how that command behaves"


def _sentences(body: str) -> list[str]:
    """Without code blocks, headings, and the paragraphs that tell how the memory came about."""
    paragraphs = re.split(r"\n\s*\n|^#+ .*", re.sub(_CODE_BLOCK, "", body), flags=re.MULTILINE)
    kept = (paragraph for paragraph in paragraphs if not re.match(_STORY, paragraph))
    return [" ".join(s.split()) for paragraph in kept for s in re.split(_SENTENCE_END, paragraph) if s.strip()]


def _opening(memory: Memory, sentences: list[str]) -> list[str]:
    """The preview and the first sentence, unless that is one item of a list or comes only after other matter."""
    first = sentences[0] if sentences else ""
    is_item = sum(bool(re.match(_ITEM, sentence)) for sentence in sentences[:2]) == 2
    leads = not is_item and first[:40] in " ".join(memory.body[:_LONGEST_OPENING].split())
    # A preview that was cut from the text may end in the middle of a name.
    parts = [] if memory.preview.endswith("…") else [memory.preview]
    if leads:
        parts.append(first)
    return [re.sub(_ASIDE, "", part[:_LONGEST_OPENING]) for part in parts if part]


def _subjects(memory: Memory, opening: str, root: str, places: CitedFiles) -> list[str]:
    """The files that the opening names, or else the one that defines its first word. Many of them make a survey."""
    if len(memory.body.split()) <= _WORDS_IN_A_LABEL and re.match(_LABEL_OR_LOG, memory.body):
        return []
    opening = re.sub(_TOOL_OR_HELPER, "", opening)
    cited = citations(re.sub(_SPAN, lambda span: "" if " " in span[0] else span[0], opening), root)
    files = [places[citation] for citation in cited if citation.startswith(PATH) and citation in places]
    globs = [top + rest for top, rest in re.findall(_GLOB, opening) if root and os.path.isdir(f"{root}/{top}")]
    if len({*files, *globs}) > _MOST_FILES_IN_A_SUBJECT:
        return []
    if not (files or globs):
        symbols = [f"{SYMBOL} {name}" for name in _leading_symbol(opening)]
        return [_glob(root, places[symbol]) for symbol in symbols if symbol in places]
    dwelt_on = (_glob(root, file) for file in files if _dwells_on(memory, os.path.basename(file)))
    return [pattern for pattern in (*dwelt_on, *globs) if not re.fullmatch(_EVERYDAY, pattern)]


def _dwells_on(memory: Memory, name: str) -> bool:
    """A longer text that is about a file has it in its preview, or comes back to it."""
    return len(memory.body) <= _LONGEST_OPENING or name in memory.preview or memory.body.count(name) > 1


def _leading_symbol(text: str) -> list[str]:
    """The symbol that the text starts with, as in "`Cart` is immutable", if it does."""
    cited = citations(re.split(r"\s", text, maxsplit=1)[0])
    return [citation.partition(" ")[2] for citation in cited if citation.startswith(SYMBOL)][-1:]


def _not_to_be_changed(sentence: str, places: CitedFiles) -> Iterator[str]:
    if not re.search(f"(?i){_NEVER}{_EDITING}", sentence):
        return
    for citation in citations(sentence):
        if not citation.startswith(PATH) or citation not in places:
            continue
        cited = re.escape(citation.partition(" ")[2])
        before = rf"{_NEVER}{_EDITING}(?: (?:the|any|anything|files?|generated|in|under)){{0,4}} `?(?:\./)?{cited}"
        after = rf"{cited}[^`]?`?[^`]{{0,60}}{_NEVER}{_EDITING}(?: (?:it|them|by hand|manually|directly)\b|\W*$)"
        if re.search(f"(?i){before}|{after}", sentence):
            yield places[citation]


def _not_to_be_run(sentence: str) -> Iterator[str]:
    for verb, listed in re.findall(_FORBIDDEN_COMMANDS, sentence):
        for span in re.findall(r"`([^`]+)`", listed):
            is_command = re.fullmatch(_COMMAND, span) or ("run" in verb.lower() and re.match(r"[a-z][\w-]+ \S", span))
            if is_command and not re.match(_LOOKING, span):
                yield _pattern(span)


def _pattern(command: str) -> str:
    """Up to its first placeholder, quotation or operator."""
    words = re.sub(r" [<\"'$\[{(|&;>].*| ?(?:…|\.\.\.(?:\s|$)).*", "", command)
    return words + ("*" if " " in words and not words.endswith(" .") else "")


def _glob(root: str, path: str) -> str:
    return glob.escape(path) + ("/**" if os.path.isdir(os.path.join(root, path)) else "")
