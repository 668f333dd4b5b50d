"""The project's commit messages, which git itself searches."""

from __future__ import annotations

import math
import re

from memjog.conversations.passages import cleaned
from memjog.conversations.privacy import Unwanted
from memjog.conversations.ranking import Query, start_of
from memjog.conversations.refs import OF_COMMIT
from memjog.conversations.results import Excerpt, ExcerptLine, Recalled, timestamp
from memjog.errors import NotFoundError
from memjog.index.terms import words
from memjog.memory.periods import Period
from memjog.memory.text import shorten
from memjog.search import snippets
from memjog.store import git

_MOST_COMMITS = 2_000
"""Of those that share a word with the query, the latest."""


def search(
    root: str, query: Query, path: str, period: Period, limit: int, unwanted: Unwanted
) -> list[tuple[float, Recalled]]:
    """Best first, each after the share of the query that it has."""
    options = ["-i", "-F", *(f"--grep={start_of(word)}" for word in query.words)]
    options += [f"--since=@{max(0, int(period.since))} +0000"] if math.isfinite(period.since) else []
    options += [f"--until=@{max(0, int(period.until))} +0000"] if math.isfinite(period.until) else []
    options += [f"-{_MOST_COMMITS if query.words else limit}", "--", f":(literal){path or '.'}"]
    found = []
    for id, at, message in _log(root, *options):
        sequence, aliases = words(message, characters=True)
        is_match = not query.phrase or f" {query.phrase} " in f" {' '.join(sequence)} "
        coverage = query.coverage({*sequence, *aliases})
        if is_match and (coverage or not query.words):
            found.append((coverage, at, id, message))
    best = sorted(found, key=lambda each: each[:2], reverse=True)[:limit]
    return [(share, _recalled(root, id, at, _fit(message, unwanted), query)) for share, at, id, message in best]


def excerpt(root: str, ref: str, unwanted: Unwanted) -> Excerpt:
    id = ref.removeprefix(OF_COMMIT)
    found = _log(root, "-1", id, "--") if root and re.fullmatch(r"[0-9a-f]{4,64}", id) else []
    if not found:
        raise NotFoundError(f"There is no commit `{shorten(id, 64)}` in this project.")
    whole_id, at, message = found[0]
    text = _fit(message, unwanted)
    return Excerpt(_recalled(root, whole_id, at, text, Query("")), [ExcerptLine("commit", text, timestamp(at), ref)])


def _log(root: str, *options: str) -> list[tuple[str, float, str]]:
    """Nothing for a repository with no commits, or a project that is none."""
    output = git.run(root, "log", "-z", "--format=%H %ct %B", *options, ok=(0, 128)).decode(errors="replace")
    return [(id, float(at), message) for id, at, message in (each.split(" ", 2) for each in output.split("\0") if each)]


def _fit(message: str, unwanted: Unwanted) -> str:
    return unwanted.masked(cleaned(message, "commit"))


def _recalled(root: str, id: str, at: float, message: str, query: Query) -> Recalled:
    snippet, title = snippets.in_text(message, query.words), shorten(message.partition("\n")[0], 80)
    ref, resume = OF_COMMIT + id[:12], f"git show {id[:12]}"
    return Recalled(id, "git", root, timestamp(at), title, snippet.text, ref, "", resume, "commit", snippet.spans)
