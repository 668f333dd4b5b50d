"""The script that runs within the namespaces: it serves the model, runs the agent and writes result.json."""

import json
import re
import shlex
import subprocess
import sys
import time
from pathlib import Path

from model_server import ScriptedModel
from programs import PORT


def main(job_path):
    job = json.loads(job_path.read_text())
    with ScriptedModel(job["steps"], PORT, toolless_is_side=not job["toolless"]) as model:
        started = time.time()
        result = (_interactive if job["keys"] else _headless)(job, job_path.parent)
        result["seconds"] = round(time.time() - started, 1)
        time.sleep(job["linger"])
        result.update(requests=model.requests, unused_steps=model.steps)
        job_path.with_name("result.json").write_text(json.dumps(result))


def _headless(job, scratch):
    # Files rather than pipes: a detached child would hold a pipe open.
    out, err = scratch / "stdout", scratch / "stderr"
    with out.open("w") as stdout, err.open("w") as stderr:
        try:
            code = subprocess.run(job["argv"], stdout=stdout, stderr=stderr, timeout=job["timeout"]).returncode
        except subprocess.TimeoutExpired:
            code = None
    return {
        "returncode": code,
        "timed_out": code is None,
        "stdout": out.read_text(errors="replace"),
        "stderr": err.read_text(errors="replace"),
    }


def _interactive(job, scratch):
    def tmux(*words):
        command = ["tmux", "-f", "/dev/null", "-S", str(scratch / "tmux"), *words]
        return subprocess.run(command, capture_output=True, text=True).stdout

    tmux("new-session", "-d", "-x", "150", "-y", "60", shlex.join(job["argv"]) + '; echo "HOST-EXITED $?"; sleep 600')
    deadline, screens, timed_out = time.time() + job["timeout"], [], False
    for action in job["keys"]:
        if "wait" in action:
            while not re.search(action["wait"], screen := tmux("capture-pane", "-p")):
                if timed_out := time.time() > deadline:
                    break
                time.sleep(0.3)
            screens.append(f"--- waited for {action['wait']!r}\n" + re.sub(r"\n\s*\n+", "\n", screen))
            if timed_out:
                break
        elif "type" in action:
            tmux("send-keys", "-l", action["type"])
            time.sleep(0.8)  # an immediate Enter is taken as part of a paste
            tmux("send-keys", "Enter")
        elif "key" in action:
            tmux("send-keys", action["key"])
        time.sleep(action.get("sleep", 0.5))
    exited = re.search(r"HOST-EXITED (\d+)", tmux("capture-pane", "-p"))
    return {"returncode": exited and int(exited[1]), "timed_out": timed_out, "stdout": "\n".join(screens), "stderr": ""}


if __name__ == "__main__":
    main(Path(sys.argv[1]))
