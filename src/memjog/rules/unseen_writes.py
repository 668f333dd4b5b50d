"""Whether a file that a rule waits for was written by a script or a generator, which no hook sees."""

from __future__ import annotations

import os
from itertools import takewhile

from memjog.rules.kinds.reads import FileRead
from memjog.rules.steps import StepLog
from memjog.rules.taken_back import text_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memjog.rules.rule import Patterns
    from memjog.rules.sites import Site


def has_unseen_write(site: Site, log: StepLog, patterns: Patterns, since: int) -> bool:
    """Whether such a file was written after that time, and is not as some run's own write found it or left it."""
    written = [path for path in _changed(site, log, patterns) if _written_at(path) > since]
    if not written:
        return False
    recent = takewhile(lambda run: run[1] * 1e9 > since, site.workspace.storage.runs.recorded(StepLog.key))
    logs = [log, *(StepLog.loaded(state) for _, _, state in recent)]
    return any(text_at(site.call.files, path) not in _texts_seen(path, logs) for path in written)


def _changed(site: Site, log: StepLog, patterns: Patterns) -> list[str]:
    """The files that match and that git shows as changed. One that is named in full may be ignored, or committed."""
    if not site.root:
        return []
    files, staging = site.call.files, site.staging_at(site.root)
    shown = staging.staged | staging.unstaged if staging else frozenset()
    named = (files.real(os.path.join(site.root, glob.lstrip("/"))) for glob in patterns.globs)
    paths = shown.union(path for path in named if path not in log.texts)
    return [path for path in paths if FileRead(path, files).matches(patterns)]


def _texts_seen(path: str, logs: list[StepLog]) -> set[int | None]:
    found = {log.texts[path] for log in logs if path in log.texts}
    return found | {after for log in logs for _, _, after, _ in log.writes.get(path, ())}


def _written_at(path: str) -> int:
    try:
        return os.stat(path).st_mtime_ns if os.path.isfile(path) else 0
    except OSError:
        return 0
