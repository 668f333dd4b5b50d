import json
import os
import subprocess
import time
from itertools import count
from types import SimpleNamespace

import pytest

from memjog.fronts.hook import respond
from memjog.memory import values


class Agent:
    """Claude Code's payloads, through all of the hook but its process. What is let through really happens."""

    def __init__(self, project):
        self.project, self.session, self._ids = project, "run", count()

    def send(self, event, **fields):
        payload = {"hook_event_name": event, "session_id": self.session, "cwd": os.getcwd()} | fields
        reply = json.loads(respond("claude", json.dumps(payload).encode()) or "{}")
        output = reply.get("hookSpecificOutput", {})
        text = output.get("additionalContext") or output.get("permissionDecisionReason", "")
        decision = output.get("permissionDecision", "")
        refused = decision == "deny" or (event == "Stop" and bool(text))
        return SimpleNamespace(
            text=text, refused=refused, asked=decision == "ask", notice=reply.get("systemMessage", "")
        )

    def prompt(self, text="Go on"):
        return self.send("UserPromptSubmit", prompt=text)

    def stop(self, answer="Done."):
        return self.send("Stop", last_assistant_message=answer)

    def call(self, tool, effect=lambda: None, *, fails=False, output="", cwd=None, agent_id="", **arguments):
        call = {"tool_name": tool, "tool_input": arguments, "tool_use_id": f"t{next(self._ids)}"}
        call |= {"cwd": cwd or os.getcwd(), "agent_id": agent_id}
        before = self.send("PreToolUse", **call)
        if not before.refused:
            effect()
            ending = {"error": output} if fails else {"tool_response": {"stdout": output}}
            before.after = self.send("PostToolUseFailure" if fails else "PostToolUse", **call, **ending)
        return before

    def think(self):
        """The model is called again, and so reads what it was told."""
        self.send("PostToolBatch")

    def run(self, command, **ending):
        """The command is only said to have run."""
        return self.call("Bash", command=command, **ending)

    def really_run(self, command):
        def effect():
            time.sleep(0.02)  # as long as a hook's process takes to end, and the next to start
            subprocess.run(["sh", "-c", command], check=True, capture_output=True)
            time.sleep(0.02)

        return self.call("Bash", effect, command=command)

    def write(self, path, text="x\n", **ending):
        def effect():
            (self.project / path).parent.mkdir(parents=True, exist_ok=True)
            (self.project / path).write_text(text)

        return self.call("Write", effect, file_path=str(self.project / path), content=text, **ending)

    def edit(self, path, old, new):
        file = self.project / path

        def effect():
            file.write_text(file.read_text().replace(old, new, 1))

        return self.call("Edit", effect, file_path=str(file), old_string=old, new_string=new)

    def read(self, path):
        return self.call("Read", file_path=str(self.project / path))


@pytest.fixture
def agent(project):
    return Agent(project)


@pytest.fixture
def rule(memjog):
    """Save a memory with rules that are given as YAML."""

    def rule(*texts, name="the-rule", **fields):
        rules = [values.load(text) for text in texts]
        return memjog.save("The team agreed on this", name=name, rules=rules, ambient=False, **fields)

    return rule
