"""The hashes of purged texts that had been synced. They travel too, so that no other machine sends such a text back.

Each has a count, which is odd while the text is purged and even once the person has saved it again. Two machines'
records are merged by taking the higher count.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping

from memjog.store.versions import RecordFormat

FILE = "purged.json"
FORMAT = RecordFormat({"counts": dict}, advice="Delete it: the next sync brings the remote's.")


def purge_mark(fingerprint: str) -> str:
    """In history, it tells a text that was purged from one that was only forgotten or rejected."""
    return f"purged:{fingerprint}"


def counts_in(record: Mapping[str, Mapping[str, object]]) -> dict[str, int]:
    return {fingerprint: count for fingerprint, count in record.get("counts", {}).items() if isinstance(count, int)}


def read(home: str) -> dict[str, int]:
    return counts_in(FORMAT.read(_path(home)))


def write(home: str, counts: Mapping[str, int]) -> None:
    """The caller holds the write lock."""
    FORMAT.write(_path(home), {"counts": dict(sorted(counts.items()))})


def record(home: str, fingerprints: Iterable[str]) -> None:
    counts = read(home)
    for fingerprint in fingerprints:
        count = counts.get(fingerprint, 0)
        counts[fingerprint] = count if count % 2 else count + 1
    write(home, counts)


def _path(home: str) -> str:
    return os.path.join(home, "sync", FILE)
