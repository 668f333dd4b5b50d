"""What to make of files that are gone from a scope although memjog did not remove them."""

from __future__ import annotations

from collections.abc import Collection
from typing import Literal

from memjog.memory.listing import LISTING, Listing

Choice = Literal["send", "restore"]
"""The person's word on a mass removal."""

_FEW = 3
_MANY = 10


def is_lost(missing: Collection[str], known: Collection[str], here: Collection[str], listing: Listing) -> bool:
    """Whether the folder is not the one that was synced, but a new one in its place.

    Someone who deletes memories by hand leaves MEMORY.md behind, with their lines in it.
    """
    if not missing or any(file in here for file in known if file != LISTING):
        return False
    return (LISTING in known and LISTING not in here) or (len(missing) > 1 and not any(map(listing.find, missing)))


def is_mass_removal(missing: int, known: int) -> bool:
    return missing >= _MANY or (missing > _FEW and 2 * missing >= known)
