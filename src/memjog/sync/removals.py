"""What to make of files that are gone from a scope although memjog did not remove them."""

from __future__ import annotations

from collections.abc import Collection
from typing import Literal

from memjog.memory.listing import Listing

Choice = Literal["send", "restore"]
"""The person's word on a mass removal."""

_FEW = 3
_MANY = 10


def is_lost(missing: Collection[str], kept: Collection[str], had_listing: bool, listing: Listing | None) -> bool:
    """Whether the folder is not the one that was synced, but a new one in its place.

    `kept` are the memories that are here as they were synced.
    Someone who deletes memories by hand leaves MEMORY.md behind, with their lines in it.
    """
    if kept or not missing:
        return False
    if listing is None:
        return had_listing or len(missing) > 1
    return len(missing) > 1 and not any(map(listing.find, missing))


def is_mass_removal(missing: int, known: int) -> bool:
    return missing >= _MANY or (missing > _FEW and 2 * missing >= known)
