"""Any run of saves, hand edits, moves, removals, undos and syncs on two machines, against dictionaries."""

import itertools
from collections import Counter

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from memjog import ConflictError, NotFoundError
from memjog.memory.listing import entry

NAMES = ["a", "b", "sub/c"]
sides, names = st.integers(0, 1), st.sampled_from(NAMES)


class Side:
    """A machine, and what it should hold. Every text is new, so a text stands for a version; None is no file."""

    def __init__(self, real):
        self.real, self.texts, self.base = real, dict.fromkeys(NAMES), dict.fromkeys(NAMES)
        self.offered, self.steps = {}, []

    def step(self, changes):
        if before := {name: self.texts[name] for name, text in changes.items() if self.texts[name] != text}:
            self.steps.append(before)
            self.texts |= changes


class TwoMachines(RuleBasedStateMachine):
    def __init__(self, machines):
        super().__init__()
        self.sides, self.remote = [Side(real) for real in machines], dict.fromkeys(NAMES)
        self.fresh = (f"Text {number}" for number in itertools.count())
        machines[0].save("Never touched", name="anchor")
        for real in machines:
            real.synced()

    @rule(side=sides, name=names)
    def save(self, side, name):
        side, text = self.sides[side], next(self.fresh)
        side.real.save(text, name=name)
        side.step({name: text})

    @rule(side=sides, name=names)
    def edit_by_hand(self, side, name):
        side, path = self.sides[side], self.sides[side].real.user / f"{name}.md"
        side.texts[name] = next(self.fresh)
        path.parent.mkdir(exist_ok=True)
        path.write_text(side.texts[name])

    @rule(side=sides, name=names, to=names)
    def move(self, side, name, to):
        side = self.sides[side]
        if not side.texts[name] or (name != to and side.texts[to]):
            with pytest.raises((NotFoundError, ConflictError)):
                side.real.move(name, to)
        else:
            side.real.move(name, to)
            side.step({name: None} | {to: side.texts[name]})

    @rule(side=sides, name=names)
    def forget(self, side, name):
        if (side := self.sides[side]).texts[name]:
            side.real.delete(name)
            side.step({name: None})

    @rule(side=sides)
    def undo(self, side):
        if (side := self.sides[side]).steps:
            side.real.undo(force=True)
            side.texts |= side.steps.pop()

    @rule(side=sides)
    def sync(self, side):
        side, arrived = self.sides[side], {}
        latest = side.real.history(limit=1)
        side.real.synced()
        side.offered = {}
        for name in NAMES:
            ours, theirs, base = side.texts[name], self.remote[name], side.base[name]
            if theirs in (ours, base):
                self.remote[name] = side.base[name] = ours
            elif ours == base:
                arrived[name] = side.base[name] = theirs
            else:
                side.offered[name] = theirs
        side.step(arrived)
        if not arrived and side.real.history(limit=1) != latest:
            side.steps.append({})  # only MEMORY.md changed

    @rule(side=sides, accept=st.booleans())
    def choose(self, side, accept):
        side = self.sides[side]
        for proposal in side.real.inbox.list():
            side.base[proposal.name] = theirs = side.offered.pop(proposal.name)
            if accept:
                side.real.inbox.accept(proposal.id, force=True)
                side.step({proposal.name: theirs})
            else:
                side.real.inbox.reject(proposal.id)

    @invariant()
    def the_files_and_inboxes_are_as_modelled(self):
        for side in self.sides:
            assert side.real.texts() == {n: text for n, text in side.texts.items() if text} | {
                "anchor": "Never touched"
            }
            assert sorted(proposal.name for proposal in side.real.inbox.list()) == sorted(side.offered)
            assert set(Counter(entry(line)[0] for line in side.real.listing().splitlines()).values()) == {1}

    @rule(accept=st.booleans())
    def converge(self, accept):
        for side in (0, 1):
            self.sync(side)
            self.choose(side, accept)
            self.sync(side)
        self.sync(0)
        self.sync(1)  # the desk may have added the line for a file that was dropped in by hand
        desk, laptop = (side.real for side in self.sides)
        assert (desk.texts(), desk.listing()) == (laptop.texts(), laptop.listing())


def test_two_machines_follow_the_model(machines, tmp_path):
    folders = (tmp_path.resolve() / str(number) for number in itertools.count())
    quick = settings(max_examples=6, stateful_step_count=30, phases=[Phase.generate])  # shrinking takes minutes
    run_state_machine_as_test(lambda: TwoMachines(machines(next(folders))), settings=quick)
