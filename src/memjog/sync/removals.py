"""What to make of files that are gone from a scope although memjog did not remove them."""

from __future__ import annotations

from typing import Literal

Choice = Literal["send", "restore"]
"""The person's word on a mass removal."""

_FEW = 3
_MANY = 10


def is_mass_removal(missing: int, known: int, in_all_scopes: int) -> bool:
    return in_all_scopes >= _MANY or (missing > _FEW and 2 * missing >= known)
