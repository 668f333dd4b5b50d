"""demo: a short scripted agent run through the real commands and the real hook, in a scratch home."""

from __future__ import annotations

import json
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import click

from memjog.errors import InvalidError, MemjogError
from memjog.fronts.cli.output import say
from memjog.store import git

_FILES = {
    "billing/invoice.py": "def total(lines): ...\n",
    "db/migrations/0001_orders.sql": "CREATE TABLE orders (id integer);\n",
    "scripts/seed.py": "print('seeded')\n",
}
_SAVES = (
    "add preferences Lead with the result, and keep replies short",
    "add decisions We deploy to Fly, not Vercel, because of websockets",
    "add --name facts/stripe-webhooks 'Stripe webhooks arrive twice in staging, so handlers must be idempotent'",
    "add --name facts/staging-database 'Staging runs on postgres://shop:hunter2@staging.example/shop'",
    "add --name facts/seed-data 'Run `scripts/seed.py` to fill a fresh database'",
    "add --name rules/money --on 'read:billing/**' --at content 'Money is integer cents, never a float'",
    "add --name rules/migrations --on 'write:db/migrations/**' 'Never write a migration by hand; run make migration'",
    "add --name rules/lint 'Lint must pass before a commit' --rule"
    """ '{on: pre-command, match: "git commit*", after: {wrote: "*.py"}, unless: {passed: "make lint*"}}'""",
)
# Whatever would make the commands below act as an agent, or reach outside the scratch home.
_KEPT_VARIABLES = ("PATH", "PYTHONPATH", "SYSTEMROOT", "TEMP", "TMP", "TMPDIR", "LANG", "LD_LIBRARY_PATH")


@click.command("demo")
@click.option("--keep", type=click.Path(file_okay=False, path_type=Path), help="Leave the scratch home in this folder.")
def demo_command(keep: Path | None) -> None:
    """Watch memjog at work, in a scratch home. Your own is not touched."""
    keep = keep and keep.expanduser()
    if keep and keep.exists() and any(keep.iterdir()):
        raise InvalidError(f"{keep} is not empty. Name a new folder.")
    with tempfile.TemporaryDirectory(prefix="memjog-demo-") as scratch:
        _play(_Stage((keep or Path(scratch)).resolve()))
    say("\nTo use it with your own agents: memjog install", bold=True)


def _play(stage: _Stage) -> None:
    _heading("Today, a person saves a few memories")
    for words in _SAVES:
        stage.type(words)

    _heading("Tomorrow, an agent starts in that repository")
    stage.send("The session starts.", "SessionStart", source="startup")
    prompt = "Why did the Stripe webhook handler charge twice in staging?"
    stage.send(f"The person asks: {prompt}", "UserPromptSubmit", prompt=prompt)
    stage.call("The agent reads billing/invoice.py.", "PostToolUse", "Read", file_path="billing/invoice.py")
    migration = {"file_path": "db/migrations/0002_events.sql", "content": "CREATE TABLE events (id text);"}
    stage.call("It is about to write db/migrations/0002_events.sql.", "PreToolUse", "Write", **migration)
    stage.call("It sends the same call again.", "PreToolUse", "Write", **migration)

    _heading("A rule catches a breach, and is silent once it is kept")
    stage.call("The agent edits billing/invoice.py.", "PostToolUse", "Edit", file_path="billing/invoice.py")
    commit = "git commit -am 'Round the total'"
    stage.call(f"It is about to run: {commit}", "PreToolUse", "Bash", command=commit)
    stage.call("It tries the same again.", "PreToolUse", "Bash", command=commit)
    stage.call("It runs make lint, which passes.", "PostToolUse", "Bash", command="make lint")
    stage.call("It commits.", "PreToolUse", "Bash", command=commit)

    _heading("Afterwards, the person can see why")
    stage.type("why")

    _heading("Later, scripts/seed.py is renamed, and memjog notices")
    git.run(str(stage.project), "mv", "scripts/seed.py", "scripts/fixtures.py")
    stage.type("check")


def _heading(text: str) -> None:
    say(f"\n== {text}", fg="cyan", bold=True)


class _Stage:
    """A scratch home with a small repository in it."""

    def __init__(self, home: Path) -> None:
        self.project = home / "shop"
        self._environment = {name: os.environ[name] for name in _KEPT_VARIABLES if name in os.environ}
        self._environment |= {"HOME": str(home), "USERPROFILE": str(home)}
        for name, text in _FILES.items():
            (self.project / name).parent.mkdir(parents=True, exist_ok=True)
            (self.project / name).write_text(text, encoding="utf-8")
        identity = ("-c", "user.name=Demo", "-c", "user.email=demo@example.com")
        for arguments in (["init"], ["add", "."], [*identity, "commit", "-m", "Start the shop"]):
            git.run(str(self.project), *arguments)

    def type(self, words: str) -> None:
        say(f"$ memjog {words}", bold=True)
        say(self._run("memjog", shlex.split(words)).rstrip())

    def call(self, story: str, event: str, tool: str, **arguments: str) -> None:
        self.send(story, event, tool_name=tool, tool_input=arguments)

    def send(self, story: str, event: str, **fields: object) -> None:
        """Tell the hook of an event as Claude Code would, and show what the model would be given."""
        payload = {"hook_event_name": event, "session_id": "demo", "cwd": str(self.project), **fields}
        reply = json.loads(self._run("memjog.hook", ["claude"], json.dumps(payload)) or "{}")
        output = reply.get("hookSpecificOutput", {})
        say(f"\n{story}", bold=True)
        if denial := output.get("permissionDecisionReason"):
            say(f"  memjog stops the call:\n{_indented(denial)}", fg="yellow")
        elif context := output.get("additionalContext"):
            say(f"  memjog gives the model:\n{_indented(context)}", fg="green")
        else:
            say("  memjog says nothing, and the agent goes on.", dim=True)

    def _run(self, module: str, arguments: list[str], stdin: str = "") -> str:
        done = subprocess.run(
            [sys.executable, "-P", "-m", module, *arguments],
            input=stdin,
            cwd=self.project,
            env=self._environment,
            capture_output=True,
            encoding="utf-8",
            timeout=120,
        )
        if done.returncode and not done.stdout:
            raise MemjogError(f"The demo failed at `{shlex.join(arguments)}`: {done.stderr.strip()}")
        return done.stdout


def _indented(text: str) -> str:
    return "\n".join(f"  | {line}" for line in text.splitlines())
