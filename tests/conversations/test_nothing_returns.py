"""Whatever the person does, in whatever order, what they took away is in no reply, no question and no file.

Each conversation and memory holds a word of its own, by which it is followed.
"""

import itertools
import os
import random
import re
import shutil
from dataclasses import dataclass

import pytest

from memjog import Memjog
from tests.conversations.conftest import ran, told_by

SEEDS = range(int(os.environ.get("MEMJOG_TEST_SEEDS", "3")))
STEPS = 24


@dataclass
class Talk:
    session: str
    project: str
    day: int
    steps: list
    words: set
    path: object = None


def sentence(word):
    return f"The {word} contract pays well every year."


class World:
    def __init__(self, seed, home, talk, git):
        self.random, self.home, self.write_talk, self.git = random.Random(seed), home, talk, git
        self.numbers = itertools.count(100)
        self.roots = {name: self.repository(home / name) for name in ("shop", "diary")}
        self.desk, self.laptop = Memjog(project=""), Memjog(home.parent / "laptop", project="")
        git("init", "-q", "--bare", home.parent / "remote.git")
        self.talks, self.memories, self.erased, self.excluded = [], set(), set(), set()
        self.forgotten_days = set()

    def repository(self, root):
        self.git("init", "-q", root)
        return root

    def add(self, project, day, steps, words):
        talk = Talk(f"s{next(self.numbers)}", project, day, steps, words)
        talk.path = self.write_talk(talk.session, *steps, day=day, folder=self.roots[project])
        os.utime(talk.path)
        self.talks.append(talk)

    def live(self):
        return [talk for talk in self.talks if talk.path.exists()]

    def converse(self):
        day = next(self.numbers)
        steps = [f"What of talk{day}?", f"> About talk{day}.", ran(f"echo talk{day}", f"talk{day}", fails=True)]
        for word in self.random.sample(sorted(self.memories), min(2, len(self.memories))):
            steps += [sentence(word), ran(f"echo '{sentence(word)}'"), f"> So: {sentence(word).upper()}"]
        self.add(self.random.choice(list(self.roots)), day, steps, {f"talk{day}"})

    def fork(self):
        for talk in self.pick(self.live()):
            self.fork_of(talk)

    def fork_of(self, talk):
        word = f"talk{next(self.numbers)}"
        self.add(talk.project, talk.day, [*talk.steps, f"And {word}?"], {*talk.words, word})

    def forget(self):
        for talk in self.pick(self.live()):
            self.desk.conversations.forget(talk.session)
            self.forgotten_days.add(talk.day)
            self.sometimes(self.fork_of, talk)

    def sweep(self):
        for talk in self.pick(self.live()):
            os.utime(talk.path, (1e9, 1e9))
            if talk.project not in self.excluded:
                Memjog(project=self.roots[talk.project]).conversations.search()
            talk.path.unlink()

    def save(self):
        word = f"memo{next(self.numbers)}"
        self.desk.save(sentence(word), name=f"m{next(self.numbers)}")
        self.memories.add(word)
        self.sometimes(self.sync)

    def purge(self):
        for memory in self.pick(self.desk.list()):
            self.sometimes(self.rename_the_memories)
            self.desk.upkeep.purge(memory.name)
            self.erased.add(memory.body.split()[1])

    def rename_the_memories(self):
        for memory in self.laptop.list():
            self.laptop.move(memory.name, f"m{next(self.numbers)}")
        self.laptop.sync.run(self.home.parent / "remote.git")

    def sync(self):
        for machine in self.random.sample([self.desk, self.laptop], 2):
            machine.sync.run(self.home.parent / "remote.git")

    def exclude(self):
        self.excluded ^= {"diary"}
        self.desk.configure("recall_exclude", str(self.roots["diary"]) if self.excluded else None)

    def move(self):
        """Another repository takes its place."""
        name = self.random.choice(["shop", "diary"])
        old = self.roots[name]
        self.roots[name] = old.rename(self.home / f"{name}{next(self.numbers)}")
        if name not in self.excluded:
            self.roots.setdefault("rival", self.repository(old))

    def set_the_archive(self):
        self.desk.configure("recall_archive", self.random.choice([None, True, False]))

    def lose_the_cache(self):
        shutil.rmtree(self.home / ".memjog/cache", ignore_errors=True)

    def sometimes(self, act, *arguments):
        if self.random.random() < 0.7:
            act(*arguments)

    def pick(self, things):
        return self.random.sample(things, min(1, len(things)))

    def check(self):
        forgotten = {word for talk in self.talks if talk.day in self.forgotten_days for word in talk.words}
        hidden = {word for talk in self.talks if talk.project in self.excluded for word in talk.words}
        for project, root in self.roots.items():
            memjog = Memjog(project=root)
            told = words_in(told_by(memjog.for_model()) + repr(memjog.list()))
            own = {word for talk in self.talks if talk.project == project for word in talk.words}
            live = {word for talk in self.live() if talk.project == project for word in talk.words}
            assert told <= (own | self.memories) - forgotten - hidden - self.erased
            assert told >= live - forgotten - hidden
        for path in (self.home / ".memjog").rglob("*"):
            if path.is_file():
                allowed = hidden if path.parent.name == "archive" else set()
                assert not words_in(path.read_text("latin-1")) & (forgotten | self.erased | hidden - allowed), path


def words_in(text):
    return set(re.findall(r"(?:talk|memo)\d{3}", text.lower()))


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS)
def test_nothing_that_was_taken_away_returns_and_nothing_else_is_lost(seed, home, talk, git):
    world = World(seed, home, talk, git)
    often = [world.converse, world.save, world.sync, world.forget, world.purge, world.exclude, world.move]
    seldom = [world.fork, world.sweep, world.rename_the_memories, world.set_the_archive, world.lose_the_cache]
    for act in [world.converse, world.save, *world.random.sample([*often, *often, *often, *seldom], STEPS)]:
        print(act.__name__)
        act()
        world.check()
