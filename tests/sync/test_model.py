"""Any run of changes, kills, damage and syncs on two machines, against dictionaries.

Whatever happens, no text is lost, a step is made whole or not at all, and a block still denies.
"""

import itertools
import os
import shutil
import traceback
from collections import Counter, defaultdict

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from memjog import ConflictError, NotFoundError
from memjog.memory.listing import entry
from memjog.store.workspace import Workspace

pytestmark = [
    pytest.mark.skipif(os.name != "posix", reason="needs fork"),
    pytest.mark.filterwarnings("ignore:.*multi-threaded.*fork:DeprecationWarning"),
]

BLOCK = {"block": "Never drop the database"}
RECORDS = [
    *("sync/ledger.json", "sync/remote.json", "sync/repository.git/objects/*/*", "links.json", "folders/*"),
    *("checkouts/*", "trust/*", "shop/.git/memjog.json", "cache/index.db", "cache/rules/*"),
]
sides, names = st.integers(0, 1), st.sampled_from(["a", "b", "sub/c", "sub/d"])
kills = st.none() | st.integers(0, 12)


def by_name():
    return defaultdict(lambda: None)


def run_until_killed(action, point):
    """Run it in a process that dies, with no chance to tidy up, at its nth call that touches the disk."""
    if child := os.fork():
        assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) in (0, 9)
        return
    calls = itertools.count()

    def dying(function):
        return lambda *arguments, **options: os._exit(9) if next(calls) == point else function(*arguments, **options)

    os.fsync, os.replace, os.unlink = map(dying, (os.fsync, os.replace, os.unlink))
    try:
        action()
    except BaseException:  # noqa: BLE001 - the child must never return into pytest
        traceback.print_exc()
        os._exit(1)
    os._exit(0)


class Side:
    """A machine, and what it should hold. Every text is new, so a text stands for a version; None is no file."""

    def __init__(self, real):
        self.real, self.project = real, real.folder / "shop"
        self.texts, self.base, self.offered, self.steps = by_name(), by_name(), {}, []

    def latest(self):
        return [(step.id, step.undone) for step in self.real.history(limit=100)]

    def happens(self, action, kill):
        """Whether the action came about, as history tells. If it is killed, that may go either way."""
        if kill is None:
            action()
            return True
        before = self.latest()
        run_until_killed(action, kill)
        assert self.denies()
        return self.latest() != before

    def step(self, changes):
        if before := {name: self.texts[name] for name, text in changes.items() if self.texts[name] != text}:
            self.steps.append(before)
            self.texts |= changes

    def denies(self):
        return self.real.deliver("pre-command", "dropdb shop", project=self.project).hold


class TwoMachines(RuleBasedStateMachine):
    def __init__(self, machines, git):
        super().__init__()
        self.sides, self.remote = [Side(real) for real in machines], by_name()
        self.fresh = (f"Text {number}" for number in itertools.count())
        machines[0].save(
            BLOCK["block"], name="block", surfaces=[{"on": "pre-command", "match": "dropdb*", "block": True}]
        )
        for side in self.sides:
            side.real.synced()
            git("init", "-q", side.project)
            side.real.trust(project=side.project)

    @rule(side=sides, name=names, kill=kills)
    def save(self, side, name, kill):
        side, text = self.sides[side], next(self.fresh)
        if side.happens(lambda: side.real.save(text, name=name), kill):
            side.step({name: text})

    @rule(side=sides, name=names)
    def edit_by_hand(self, side, name):
        side, path = self.sides[side], self.sides[side].real.user / f"{name}.md"
        side.texts[name] = next(self.fresh)
        path.parent.mkdir(exist_ok=True)
        path.write_text(side.texts[name])

    @rule(side=sides, name=names, to=names, kill=kills)
    def move(self, side, name, to, kill):
        side = self.sides[side]
        if not side.texts[name] or (name != to and side.texts[to]):
            with pytest.raises((NotFoundError, ConflictError)):
                side.real.move(name, to)
        elif side.happens(lambda: side.real.move(name, to), kill):
            side.step({name: None} | {to: side.texts[name]})

    @rule(side=sides, name=names, kill=kills)
    def forget(self, side, name, kill):
        if (side := self.sides[side]).texts[name] and side.happens(lambda: side.real.delete(name), kill):
            side.step({name: None})

    @rule(side=sides, kill=kills)
    def clear(self, side, kill):
        side = self.sides[side]
        cleared = [name for name, text in side.texts.items() if text and name.startswith("sub/")]
        if cleared and side.happens(lambda: side.real.clear("sub"), kill):
            side.step(dict.fromkeys(cleared))

    @rule(side=sides, kill=kills)
    def import_three(self, side, kill):
        side, texts = self.sides[side], {f"sub/{text[5:]}": text for text in itertools.islice(self.fresh, 3)}
        source = side.real.folder.parent / f"source-{next(self.fresh)[5:]}"
        (source / "sub").mkdir(parents=True)
        for name, text in texts.items():
            (source / f"{name}.md").write_text(text)
        if side.happens(lambda: side.real.sources.import_("claude", source, scope="user", apply=True), kill):
            side.step(texts)

    @rule(side=sides, kill=kills)
    def undo(self, side, kill):
        if (side := self.sides[side]).steps and side.happens(lambda: side.real.undo(force=True), kill):
            side.texts |= side.steps.pop()

    @rule(side=sides, kill=st.none() | st.integers(0, 30))
    def sync(self, side, kill):
        """One that is killed is tried again."""
        side, arrived = self.sides[side], {}
        steps = len(side.latest())
        if kill is not None:
            run_until_killed(side.real.synced, kill)
        side.real.synced()
        side.offered = {}
        for name in {*side.texts, *self.remote}:
            ours, theirs, base = side.texts[name], self.remote[name], side.base[name]
            if theirs in (ours, base):
                self.remote[name] = side.base[name] = ours
            elif ours == base:
                arrived[name] = side.base[name] = theirs
            else:
                side.offered[name] = theirs
        side.step(arrived)
        side.steps += [{}] * (len(side.latest()) - steps - bool(arrived))  # only MEMORY.md changed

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

    @rule(number=sides, name=names, kill=kills)
    def lose_the_folder_then_save_and_sync(self, number, name, kill):
        side = self.sides[number]
        shutil.rmtree(side.real.user)
        assert any("is missing" in fault for fault in Workspace(side.real.home).faults())
        side.texts, side.base = by_name(), by_name()
        self.save(number, name, None)
        self.sync(number, kill)
        side.steps = []  # undoing the refill would rightly remove the block

    @rule(side=sides, pattern=st.sampled_from(RECORDS))
    def damage(self, side, pattern):
        side = self.sides[side]
        if pattern == "sync/ledger.json":
            if side.offered:  # which proposals are sync's own is in that record
                return
            side.base = by_name()
        for path in side.real.folder.glob(pattern) if "*" in pattern else [side.real.folder / pattern]:
            path.unlink(missing_ok=True)
            path.touch()

    @invariant()
    def the_files_and_inboxes_are_as_modelled_and_the_block_denies(self):
        for side in self.sides:
            assert side.denies()
            assert side.real.texts() == {name: text for name, text in side.texts.items() if text} | BLOCK
            assert sorted(proposal.name for proposal in side.real.inbox.list()) == sorted(side.offered)
            assert set(Counter(entry(line)[0] for line in side.real.listing().splitlines()).values()) == {1}

    @rule(accept=st.booleans())
    def converge(self, accept):
        for side in (0, 1):
            self.sync(side, None)
            self.choose(side, accept)
            self.sync(side, None)
        self.sync(0, None)
        self.sync(1, None)  # the desk may have added the line for a file that was dropped in by hand
        desk, laptop = (side.real for side in self.sides)
        assert (desk.texts(), desk.listing()) == (laptop.texts(), laptop.listing())


def test_two_machines_follow_the_model(machines, git, tmp_path):
    folders = (tmp_path.resolve() / str(number) for number in itertools.count())
    quick = settings(max_examples=8, stateful_step_count=40, phases=[Phase.generate])  # shrinking takes minutes
    run_state_machine_as_test(lambda: TwoMachines(machines(next(folders)), git), settings=quick)
