"""Made-up stores of any size, and timing whole processes, for the benchmarks."""

import itertools
import json
import os
import random
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import time
from contextlib import contextmanager, nullcontext
from pathlib import Path

COMMON_WORD = "service"
CATEGORIES = ("preferences", "decisions", "architecture", "facts")
# A child's peak memory starts from its parent's, so a small go-between starts it and reports.
_PEAK = (
    "import os, sys; pid = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ);"
    "used = os.wait4(pid, 0)[2]; print(used.ru_utime + used.ru_stime, used.ru_maxrss, file=sys.stderr)"
)


class Store:
    """A scratch home whose `user` scope holds `size` notes of about 300 characters, and a repository.

    Words are drawn from 20,000 by Zipf's law. One note in twenty has a surface, and the others have `COMMON_WORD`.
    A folder that already holds such a store is used as it is.
    """

    def __init__(self, folder, size):
        self.home, self.project = Path(folder, "home"), Path(folder, "shop")
        self.folder = self.home / ".memjog" / "memory"
        self.environment = {"PATH": os.environ["PATH"], "HOME": str(self.home), "LANG": "C.UTF-8"}
        self._random = random.Random(1)
        syllables = [c + v for c in "bdfgklmnprstvz" for v in "aeiou"]
        self._words = ["".join(self._random.choices(syllables, k=3)) for _ in range(20_000)]
        self._weights = list(itertools.accumulate(1 / rank for rank in range(20, 20_020)))
        subprocess.run(["git", "init", "-q", self.project], check=True)
        if (self.folder / "MEMORY.md").exists():
            self._random.seed()  # or each run would save the same texts again
            return
        lines = [self._write(number) for number in range(size)]
        (self.folder / "MEMORY.md").write_text("".join(lines), encoding="utf-8")
        time.sleep(0.1)  # the index reads a file again while its time is still the current tick

    def words(self, count):
        return " ".join(self._random.choices(self._words, cum_weights=self._weights, k=count))

    def _write(self, number):
        title, description = self.words(3), self.words(9)
        file = f"{CATEGORIES[number % 4]}/{title.replace(' ', '-')}-{number}.md"
        event, match = (("read", f"area{number}/**"), ("pre-command", f"tool{number} run*"))[number // 20 % 2]
        surface = f'surfaces:\n  - {{on: {event}, match: "{match}"}}\n' if number % 20 == 0 else ""
        (self.folder / file).parent.mkdir(parents=True, exist_ok=True)
        body = self.words(42) if surface else f"{self.words(41)} {COMMON_WORD}"
        text = f"---\nname: {title}\ndescription: {description}\ntype: project\n{surface}---\n{body}\n"
        (self.folder / file).write_text(text, encoding="utf-8")
        return f"- [{title}]({file}) — {description}\n"

    def payload(self, event, session, **fields):
        return json.dumps({"hook_event_name": event, "session_id": session, "cwd": str(self.project), **fields})

    def run(self, command, stdin=""):
        """Seconds from start to exit."""
        started = time.perf_counter()
        self._run(command, stdin)
        return time.perf_counter() - started

    def measure(self, command, stdin=""):
        """CPU seconds, and the peak resident megabytes. Linux only."""
        seconds, kilobytes = self._run([sys.executable, "-S", "-c", _PEAK, *command], stdin).stderr.split()[-2:]
        return float(seconds), int(kilobytes) / 1024

    def _run(self, command, stdin):
        done = subprocess.run(
            command, input=stdin, env=self.environment, cwd=self.project, capture_output=True, text=True, check=True
        )
        log = self.home / ".memjog" / "errors.log"
        if log.exists() or "memjog: " in done.stderr:
            raise SystemExit(done.stderr or log.read_text(encoding="utf-8"))
        return done


@contextmanager
def store_of(size, keep=None):
    """A store that is deleted afterwards, or one in the folder `keep` that later runs use again, index and all."""
    with nullcontext(Path(keep, str(size)).resolve()) if keep else tempfile.TemporaryDirectory() as folder:
        yield Store(folder, size)


def program(name):
    return shutil.which(name, path=sysconfig.get_path("scripts"))


def print_table(headings, rows):
    print("| " + " | ".join(headings) + " |\n|---|" + "--:|" * (len(headings) - 1))
    for row in rows:
        print("| " + " | ".join(row) + " |")
