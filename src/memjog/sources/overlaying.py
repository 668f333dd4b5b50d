"""Writing an overlay."""

from __future__ import annotations

import os
from dataclasses import fields, replace
from typing import Any

from memjog.errors import ConflictError
from memjog.memory.record import Memory
from memjog.memory.surfaces import checked_surfaces
from memjog.sources import overlays, subject
from memjog.store import saving
from memjog.store.draft import Draft
from memjog.store.outcome import Outcome
from memjog.store.writer import Batch

_NOT_FIELDS = ("content", "name", "category", "revision", "extra")


def is_overlay(draft: Draft, memory: Memory) -> bool:
    """Whether the draft sets what an overlay can hold, and leaves all else as the memory has it."""
    given = {f.name for f in fields(draft) if f.name not in _NOT_FIELDS and getattr(draft, f.name) is not None}
    if given == {"verified"} and draft.content is None:
        return overlays.has_lapsed(memory)
    others = given.difference(overlays.KEYS)
    is_kept = all((getattr(draft, key) or None) == (getattr(memory, key) or None) for key in others)
    has_its_text = draft.content is None or draft.content.strip() == memory.body.strip()
    return given != others and is_kept and has_its_text and not draft.extra


def lay_over(batch: Batch, memory: Memory, draft: Draft) -> Outcome:
    """Put the draft's cues, surfaces and rules over a linked memory. What its source gives it stays.

    Giving rules, or verifying the memory, ties the overlay to the text as it is now.
    """
    check_revision(memory, draft)
    folder = batch.scope(memory.scope).overlays()
    name = batch.spelling(folder, overlays.overlay_name(memory))
    old = batch.read(folder, name)
    source = overlays.without(memory, saving.described(folder, name, old)) if old else memory
    given: dict[str, Any] = {key: getattr(draft, key) for key in overlays.KEYS}
    notes: tuple[str, ...] = ()
    if draft.surfaces is not None:
        wanted = checked_surfaces(draft.surfaces)
        given["surfaces"] = [surface for surface in wanted if surface not in source.surfaces]
        if any(surface not in wanted for surface in source.surfaces):
            notes = (f"The surfaces that it has from {memory.source} stay.",)
    if draft.rules is not None:
        given["rules"] = [rule for rule in draft.rules if rule not in source.rules]
    change = Draft(name=name, **given)
    can_stop = given["rules"] or any(surface.holds for surface in given["surfaces"] or ())
    if old is None or draft.verified or can_stop:
        change = _tied_to(memory, change, saving.described(folder, name, old) if old else None)
    saved = saving.save(batch, folder, change)
    if any(getattr(saved.memory, key) for key in overlays.KEYS) or saved.memory.warnings:
        source = overlays.merged(source, saved.memory)
    else:
        batch.put(folder, name, None)
    if batch.read(folder, name) == old:
        return Outcome("unchanged", memory, saved.redactions, notes=notes)
    return Outcome("updated", source, saved.redactions, notes=(f"Its text stays in {memory.path}.", *notes))


def _tied_to(memory: Memory, change: Draft, overlay: Memory | None) -> Draft:
    """The change to the overlay, with all by which that knows the memory as it is now."""
    text = memory.body or memory.preview
    origin = {"tool": memory.origin.get("tool"), "file": os.path.basename(memory.path)}
    rules = overlay.rules if overlay and change.rules is None else change.rules
    surfaces = overlay.surfaces if overlay and change.surfaces is None else checked_surfaces(change.surfaces or ())
    about = subject.noted(rules or (), surfaces, text)
    if about["words"]:
        origin["subject"] = about
    return replace(change, content=overlays.start_of(text), description=memory.description, extra={"origin": origin})


def check_revision(memory: Memory, draft: Draft) -> None:
    """A linked memory's revision is not that of any one file."""
    if draft.revision and draft.revision != memory.revision:
        raise ConflictError(f"Conflict: {memory.name} has changed since that revision was read. Read it again.")
