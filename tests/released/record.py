"""Pin a release: `python -m tests.released.record FOLDER`, where FOLDER holds its installed `memjog` and `python`.

It writes the release's public surface, and a small home made by it, into a folder named for its version.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.released import archive

HERE = Path(__file__).parent

MAKE_HOME = r"""
event() { echo "{\"session_id\": \"first-run\", \"cwd\": \"$PWD\", $1}" | memjog-hook claude; }
git remote add origin https://example.com/acme/shop.git
memjog config keep_days 0
memjog config agents.auditor.access read

memjog add preferences Use two spaces
memjog add --name decisions/hosting We deploy to Heroku
memjog edit decisions/hosting "We deploy to Fly, because of websockets"
memjog add --name rules/push --on 'pre-command:git push*' --at content Run make test before you push
memjog add --name rules/reset --on 'pre-command:git reset --hard*' --block Never discard work
memjog add --name facts/dropped The staging database is called blue
memjog forget facts/dropped --yes
memjog add --scope profile:support --name policies/refunds Refunds are possible for 30 days
memjog add --agent reviewer --name habits/naming Look at names first
memjog add --session first-run --scope session --name plan Finish the checkout page

mkdir -p .memjog/memory ~/notes
echo 'Squash before merging.' > .memjog/memory/merging.md
memjog trust
printf -- '---\nname: Editor\ndescription: Works in Helix\ntype: user\n---\nWorks in Helix.\n' > ~/notes/editor.md
memjog link fulcrum --from ~/notes

CLAUDECODE=1 memjog add --scope project --name unwanted Skip the tests on Fridays
memjog review --reject all
CLAUDECODE=1 memjog add --scope project --name reviews Two approvals for payment code
memjog token create support --scope profile:support --allow memory:read --allow memory:write > ../token.txt

memjog install claude codex gemini
event '"hook_event_name": "SessionStart", "source": "startup"'
event '"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "git push"}, "tool_use_id": "1"'
event '"hook_event_name": "PostToolBatch"'

git init --quiet --bare ../remote.git
memjog sync ../remote.git
memjog add --name facts/unsent Invoices go out on Mondays
MEMJOG_HOME="$LAPTOP" memjog sync ../remote.git
MEMJOG_HOME="$LAPTOP" memjog edit preferences/use-two-spaces "Use two spaces, also in YAML"
MEMJOG_HOME="$LAPTOP" memjog sync
"""


def run_in_scratch(command, root, programs, **variables):
    """What the command prints, run in a new repository under `root` with a HOME beside it and nothing inherited."""
    (root / "home").mkdir(parents=True)
    env = {"HOME": str(root / "home"), "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}", **variables}
    subprocess.run(["git", "init", "--quiet", "--initial-branch=main", root / "shop"], env=env, check=True)
    return subprocess.run(command, cwd=root / "shop", env=env, stdout=subprocess.PIPE, text=True, check=True).stdout


def surface(programs, root):
    return run_in_scratch([programs / "python", HERE / "surface.py"], root, programs)


def record(programs):
    version = subprocess.check_output([programs / "memjog", "--version"], text=True).split()[-1]
    (folder := HERE / version).mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name).resolve()
        (folder / "surface.txt").write_text(surface(programs, scratch / "surface"), "utf-8")
        run_in_scratch(["bash", "-ec", MAKE_HOME], scratch / "kept", programs, LAPTOP=str(scratch / "laptop"))
        (folder / "home.txt").write_text(archive.pack(scratch / "kept", programs), "utf-8")
    print(f"Pinned {version} in {folder}")


if __name__ == "__main__":
    record(Path(sys.argv[1]).absolute())
