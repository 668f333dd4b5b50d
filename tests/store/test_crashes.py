"""A writer that dies at any point loses no acknowledged write and tears no file."""

import os
import random
import signal
import subprocess
import sys
import time

import pytest

from memjog import Memjog
from memjog.memory.listing import Listing

pytestmark = [pytest.mark.slow, pytest.mark.skipif(os.name != "posix", reason="needs SIGKILL")]

WRITER = """
import itertools, sys
from memjog import Memjog
memjog = Memjog(project="")
for number in itertools.count(int(sys.argv[1])):
    memjog.save(f"Version {number}\\n" + "filler " * 200 + f"\\nEnd {number}", name=f"notes/n{number % 25}")
    print(number, flush=True)
"""

# Dies at the nth call that touches the disk, so that every point of a write is tried and not only likely ones.
DYING_WRITER = """
import os, sys
from memjog import Memjog
left = int(sys.argv[1])
def dying(function):
    def call(*arguments):
        global left
        if (left := left - 1) < 0:
            os._exit(9)
        return function(*arguments)
    return call
memjog = Memjog(project="")
os.fsync, os.replace, os.unlink = map(dying, (os.fsync, os.replace, os.unlink))
memjog.move("old", "new")
"""


def test_killed_at_random_across_a_thousand_writes(user):
    chance, memjog, acknowledged = random.Random(7), Memjog(), {}
    start = count = 0
    while count < 1_000:
        with subprocess.Popen([sys.executable, "-c", WRITER, str(start)], stdout=subprocess.PIPE, text=True) as writer:
            lines = [writer.stdout.readline() for _ in range(chance.randint(1, 50))]
            time.sleep(chance.random() / 50)
            writer.send_signal(signal.SIGKILL)
            numbers = [int(line) for line in lines + writer.stdout.readlines() if line.endswith("\n")]
        acknowledged |= {f"notes/n{number % 25}": number for number in numbers}
        start, count = numbers[-1] + 2, count + len(numbers)
        versions = {memory.name: memory.body.split() for memory in memjog.list()}
        assert all(words[1] == words[-1] and len(words) == 204 for words in versions.values())
        assert all(int(versions[name][1]) >= number for name, number in acknowledged.items())
    memjog.save("The next writer tidies up", name="notes/last")
    assert set(Listing((user / "MEMORY.md").read_bytes()).hints()) == {f"{m.name}.md" for m in memjog.list()}
    assert not list(user.rglob(".*"))


def test_killed_at_each_point_of_a_move(tmp_path):
    for point in range(100):
        home = tmp_path / f"home-{point}"
        memjog = Memjog(home)
        memjog.save("Precious", name="old")
        done = subprocess.run(
            [sys.executable, "-c", DYING_WRITER, str(point)], env=os.environ | {"MEMJOG_HOME": str(home)}
        )
        (memory,) = memjog.list()
        assert memory.body == "Precious"
        if memory.name == "old":
            memjog.move("old", "new")
        memjog.undo()
        assert [memory.name for memory in memjog.list()] == ["old"]
        assert list(Listing((home / "memory" / "MEMORY.md").read_bytes()).hints()) == ["old.md"]
        if done.returncode == 0:
            break
    assert 4 < point < 99
