"""Keep what a release stores: `python -m tests.released.record FOLDER [NAME]`.

FOLDER holds the release's installed programs. This writes a small home and a dump of a PostgreSQL database, both made
by them, under NAME, which is by default the release's version.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from memjog.store.postgres.trial import TrialServer, programs_folder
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

memjog add --name rules/lint --rule '{on: pre-command, match: "git commit*", unless: {passed: "make lint*"}}' Lint first
memjog add --name rules/drop --rule '{on: pre-command, match: "dropdb *"}' Never drop a database
memjog allow rules/drop
memjog add --name facts/queue --cue rabbitmq Jobs go through the broker
printf -- '- Use pnpm, never npm\n- Keep functions short\n' > AGENTS.md
memjog edit AGENTS/use-pnpm-never-npm --rule '{on: pre-command, match: "npm *"}'
memjog edit Editor --cue kakoune --rule '{on: pre-command, match: "nano *"}'

mkdir -p ~/.claude/projects/shop
said() {
  printf '{"type": "user", "cwd": "%s", "timestamp": "2026-03-14T09:30:00", "message": {"content": "%s"}}\n' \
    "$PWD" "$2" > ~/.claude/projects/shop/$1.jsonl
}
said archived "Sessions are cached in Redis"
said forgotten "The offsite is in Lisbon"
memjog config recall_archive true
memjog recall
memjog recall --forget forgotten
rm ~/.claude/projects/shop/archived.jsonl

memjog install claude codex gemini
event '"hook_event_name": "SessionStart", "source": "startup"'
event '"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "git push"}, "tool_use_id": "1"'
event '"hook_event_name": "PostToolBatch"'
event '"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_input": {"command": "make lint"}'

git init --quiet --bare ../remote.git
memjog sync ../remote.git
memjog add --name facts/unsent Invoices go out on Mondays
MEMJOG_HOME="$LAPTOP" memjog sync ../remote.git
MEMJOG_HOME="$LAPTOP" memjog edit preferences/use-two-spaces "Use two spaces, also in YAML"
MEMJOG_HOME="$LAPTOP" memjog sync
"""

MAKE_DATABASE = r"""
memjog add --scope profile:support --name policies/refunds Refunds are possible for 14 days
memjog edit --profile support policies/refunds Refunds are possible for 30 days
memjog add --session first-run --scope session --name plan Finish the checkout page
CLAUDECODE=1 memjog add --scope user --name reviews Two approvals for payment code
memjog token create support --scope profile:support > /dev/null
python -c "import memjog; memjog.Memjog(database='$MEMJOG_DATABASE_URL', session='first-run').deliver('boot')"
"""


def run_in_scratch(script, root, programs, **variables):
    """Run it in a new repository under `root`, with a HOME beside it and nothing inherited."""
    (root / "home").mkdir(parents=True)
    env = {"HOME": str(root / "home"), "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}", **variables}
    subprocess.run(["git", "init", "--quiet", "--initial-branch=main", root / "shop"], env=env, check=True)
    subprocess.run(["bash", "-ec", script], cwd=root / "shop", env=env, stdout=subprocess.DEVNULL, check=True)


def made_home(programs, scratch):
    run_in_scratch(MAKE_HOME, scratch / "kept", programs, LAPTOP=str(scratch / "laptop"))
    return archive.pack(scratch / "kept", programs)


def made_database(programs, scratch):
    with tempfile.TemporaryDirectory() as folder:
        server = TrialServer(folder)
        server.start()
        try:
            run_in_scratch(MAKE_DATABASE, scratch / "service", programs, MEMJOG_DATABASE_URL=server.url())
            command = [Path(programs_folder(), "pg_dump"), "--inserts", "--no-owner", server.url()]
            dump = subprocess.check_output(command, text=True)
        finally:
            server.stop()
    return "".join(line for line in dump.splitlines(keepends=True) if not line.startswith(("\n", "--", "\\")))


def record(programs, name=""):
    programs = Path(programs).absolute()
    name = name or subprocess.check_output([programs / "memjog", "--version"], text=True).split()[-1]
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder).resolve()
        (HERE / "homes" / f"{name}.txt").write_text(made_home(programs, scratch), "utf-8")
        (HERE / "databases" / f"{name}.sql").write_text(made_database(programs, scratch), "utf-8")


if __name__ == "__main__":
    record(*sys.argv[1:])
