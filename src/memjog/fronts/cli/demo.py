"""demo: a scripted agent meets the real commands and the real hook, in a scratch home."""

from __future__ import annotations

import json
import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import click

from memjog.errors import InvalidError, MemjogError
from memjog.fronts.cli.output import say
from memjog.store import git

_INSTRUCTION = "Install packages with pnpm, never npm."
_CORRECTION = "Never amend a commit; make a new one."
_KEPT_VARIABLES = ("PATH", "PYTHONPATH", "SYSTEMROOT", "TEMP", "TMP", "TMPDIR", "LANG", "LD_LIBRARY_PATH")
"""Any other could make the commands act as an agent, or reach outside the scratch home."""


@dataclass(frozen=True)
class Part:
    """One part of the story. `shown` is what memjog shows the person, and `told` what it gives only to the model."""

    kind: Literal["heading", "typed", "agent", "shown", "told"]
    text: str


@click.command("demo")
@click.option("--keep", type=click.Path(file_okay=False, path_type=Path), help="Leave the scratch home in this folder.")
def demo_command(keep: Path | None) -> None:
    """Watch memjog at work, in a scratch home. Your own is not touched."""
    keep = keep and keep.expanduser()
    if keep and keep.exists() and any(keep.iterdir()):
        raise InvalidError(f"{keep} is not empty. Name a new folder.")
    say("The agent follows a script. Whatever memjog answers is real.")
    with tempfile.TemporaryDirectory(prefix="memjog-demo-") as scratch:
        for part in story((keep or Path(scratch)).resolve()):
            _print(part)
    say("\nTo use it with your own agents, run `memjog install`.", bold=True)


def story(home: Path) -> Iterator[Part]:
    """It is played as it is read, in `home`."""
    shop = _Shop(home)
    claude, codex = _Agent(shop, "claude"), _Agent(shop, "codex")

    yield Part("heading", "In Claude Code, turn what you have told agents into rules")
    yield from claude.hear("/memjog suggest")
    yield Part("agent", "reads CLAUDE.md and your past prompts, and proposes a rule")
    claude.save("use-pnpm", _INSTRUCTION, "npm install*", "--restates", "CLAUDE.md")
    yield from claude.hear("/memjog review")
    yield from claude.hear("/memjog accept all")

    yield Part("heading", "The agent forgets, and is caught")
    yield from claude.hear("Add zod to the project")
    yield from claude.attempt("npm install zod")
    yield from claude.attempt("pnpm add zod")

    yield Part("heading", "Correct it once")
    yield from claude.hear(_CORRECTION)
    yield Part("agent", "saves that, with a rule")
    claude.save("no-amend", _CORRECTION, "git commit *--amend*")
    yield Part("typed", "$ memjog review --accept all")
    yield Part("shown", shop.run("memjog", "review", "--accept", "all"))

    yield Part("heading", "Your other agents are held to it too. This is Codex")
    yield from codex.start()
    yield from codex.attempt("git commit --amend --no-edit")


def _print(part: Part) -> None:
    lines = part.text.splitlines()
    if part.kind == "heading":
        say(f"\n== {part.text}", fg="cyan", bold=True)
    elif part.kind == "typed":
        say(part.text, bold=True)
    elif part.kind == "agent":
        say(f"The agent {part.text}.")
    elif part.kind == "shown":
        say("\n".join(f"  {line}".rstrip() for line in lines), fg="yellow")
    else:
        say("\n".join(["  memjog tells the model:", *(f"  | {line}" for line in lines)]), dim=True)


class _Shop:
    """A scratch home with a small repository, and one past conversation in which an agent ran npm."""

    def __init__(self, home: Path) -> None:
        self.folder = home / "shop"
        self._environment = {name: os.environ[name] for name in _KEPT_VARIABLES if name in os.environ}
        self._environment |= {"HOME": str(home), "USERPROFILE": str(home)}
        self.folder.mkdir(parents=True)
        (self.folder / "CLAUDE.md").write_text(f"- {_INSTRUCTION}\n", encoding="utf-8")
        git.run(str(self.folder), "init")
        self._write_conversation(home / ".claude" / "projects" / "shop" / "earlier.jsonl")

    def run(self, module: str, *arguments: str, stdin: str = "", variables: dict[str, str] | None = None) -> str:
        done = subprocess.run(
            [sys.executable, "-P", "-m", module, *arguments],
            input=stdin,
            cwd=self.folder,
            env=self._environment | (variables or {}),
            capture_output=True,
            encoding="utf-8",
            timeout=120,
        )
        if done.returncode:
            raise MemjogError(f"The demo failed at `{shlex.join(arguments)}`: {done.stderr.strip()}")
        return done.stdout.strip()

    def _write_conversation(self, path: Path) -> None:
        call = {"type": "tool_use", "id": "1", "name": "Bash", "input": {"command": "npm install dayjs"}}
        result = {"type": "tool_result", "tool_use_id": "1", "content": "added 1 package"}
        messages = [("user", "Add dayjs"), ("assistant", [call]), ("user", [result])]
        common = {"cwd": str(self.folder), "timestamp": "2026-03-14T12:00:00Z"}
        records = [{"type": speaker, "message": {"content": content}, **common} for speaker, content in messages]
        path.parent.mkdir(parents=True)
        path.write_text("".join(f"{json.dumps(record)}\n" for record in records), encoding="utf-8")


class _Agent:
    """Calls the hook as Claude Code and Codex do. It runs none of the commands that it attempts."""

    def __init__(self, shop: _Shop, host: str) -> None:
        self._shop, self._host, self._session = shop, host, f"demo-{host}"

    def start(self) -> Iterator[Part]:
        yield from (part for part in self._send("SessionStart", source="startup") if part.kind == "told")

    def hear(self, prompt: str) -> Iterator[Part]:
        yield Part("typed", f"> {prompt}")
        yield from (part for part in self._send("UserPromptSubmit", prompt=prompt) if part.kind == "shown")

    def attempt(self, command: str) -> Iterator[Part]:
        answer = self._send("PreToolUse", tool_name="Bash", tool_input={"command": command})
        yield Part("agent", f"tries `{command}`" if answer else f"runs `{command}`")
        yield from answer

    def save(self, name: str, text: str, forbidden: str, *options: str) -> None:
        """From Claude Code's shell, so that it waits for approval as any agent's rule does."""
        rule = json.dumps({"on": "pre-command", "match": forbidden})
        shell = {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": self._session}
        self._shop.run("memjog", "add", text, "--name", name, "--rule", rule, *options, variables=shell)

    def _send(self, event: str, **fields: object) -> list[Part]:
        payload = {"hook_event_name": event, "session_id": self._session, "cwd": str(self._shop.folder), **fields}
        reply = json.loads(self._shop.run("memjog.hook", self._host, stdin=json.dumps(payload)) or "{}")
        output = reply.get("hookSpecificOutput", {})
        shown = reply.get("systemMessage") or reply.get("reason") or ""
        told = output.get("permissionDecisionReason") or output.get("additionalContext") or ""
        return [part for part in (Part("shown", shown), Part("told", told)) if part.text]
