"""Usage: python -m tests.platforms wine|mac-disk|windows|macos [OPTIONS FOR PYTEST]

Runs the tests that `chosen` names for that place, and lets none skip. Those that fail are run once more, since
memjog gives up on some work after a time, and Wine and the imitated disk can stall for that long.
"""

import json
import subprocess
import sys
from pathlib import Path

from tests.platforms.chosen import CHOSEN, NOT_UNDER_WINE

SOME_FAILED = 1


def main(place, *options):
    pytest = [sys.executable, "-m", "pytest", "-q", "--tb=short", "--no-skips", "-p", "tests.platforms.this_system"]
    pytest += ["-o", f"cache_dir=.pytest_cache/{place}", *options]
    if place == "wine":
        pytest += [f"--deselect=tests/{test}" for test in NOT_UNDER_WINE]
    chosen = [f"tests/{test}" for test in CHOSEN[place]]
    failures = Path(f".pytest_cache/{place}/v/cache/lastfailed")
    status = subprocess.run([*pytest, "--cache-clear", *chosen]).returncode
    if status == SOME_FAILED and failures.exists():
        print("Running those that failed once more.", flush=True)
        status = subprocess.run([*pytest, *json.loads(failures.read_bytes())]).returncode
    return status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
