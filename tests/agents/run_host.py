"""Run a real coding agent against the scripted model, cut off from everything else.

    result = run_host("claude", hosts / "claude", home, project,
                      [{"read": "a.py"}, {"shell": "make"}, {"say": "done"}])
    assert "my marker" in text_of(result["requests"][-1])

The host and the model server share fresh network and PID namespaces (loopback only;
nothing outlives the run) and an environment built from nothing. The file system is NOT
isolated: scripted commands really run. Linux only; needs `unshare` and `ip`, plus
`tmux` for interactive runs.

Portable steps, translated to each host's own tools (model_server has the raw forms):

    {"read": path}    {"edit": path, "old": line, "new": line}    {"shell": command}
    {"mcp": "server/tool", "args": {...}}    {"say": text}    {"together": [step, step]}

Hook and MCP configuration already in HOME or the project is left in place.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.agents.programs import PROGRAMS

SYSTEM_PATH = ["/usr/bin", "/bin", "/usr/sbin", "/sbin"]


def run_host(
    host,
    install_dir,
    home,
    project,
    script,
    prompt="Do the task.",
    *,
    args=(),
    env=None,
    path=(),
    model=None,
    resume=False,
    trust=True,
    keys=None,
    command=None,
    toolless=False,
    timeout=120,
    linger=0,
):
    """Run one host once. Returns requests, returncode, stdout, stderr, timed_out, unused_steps, seconds.

    args      extra command-line arguments for the host
    env       extra environment variables (nothing is inherited)
    path      directories put first on PATH; gemini and pi need a `node` there
    resume    continue the latest session in this HOME
    trust     mark the project folder trusted first (Codex *hook* trust is separate)
    keys      drive the interactive UI instead of sending `prompt`: a list of {"wait": regex},
              {"type": line}, {"key": tmux key name}, {"sleep": seconds}; screens come back in stdout
    command   run the host with exactly these arguments instead, e.g. ["mcp", "list"]
    toolless  let requests that declare no tools consume steps (one-shot extraction calls)
    linger    seconds to keep the namespace up afterwards, for detached workers
    """
    import pwd  # not on Windows, where these tests are collected and skipped

    home, project = Path(home).resolve(), Path(project).resolve()
    if home == Path(pwd.getpwuid(os.getuid()).pw_dir).resolve():
        raise ValueError("give the host a scratch HOME, not your own")
    (home / "tmp").mkdir(parents=True, exist_ok=True)
    adapter = PROGRAMS[host](install_dir, home, project, model, trust)
    argv = adapter.argv(None if keys else prompt, list(args), resume)
    if command is not None:
        argv = argv[: argv.index(adapter.program) + 1] + list(command)
    steps = [adapter.step(step) for step in script]
    environment = {
        "PATH": os.pathsep.join([*map(str, path), *SYSTEM_PATH]),
        "HOME": str(home),
        "TMPDIR": str(home / "tmp"),
        "PWD": str(project),
        "SHELL": "/bin/bash",
        "LANG": "C.UTF-8",
        "TERM": "xterm-256color",
        **adapter.prepare(),
        **(env or {}),
    }
    with tempfile.TemporaryDirectory() as scratch:
        job = Path(scratch, "job.json")
        job.write_text(
            json.dumps(
                {"argv": argv, "steps": steps, "keys": keys, "toolless": toolless, "timeout": timeout, "linger": linger}
            )
        )
        unshare = ["unshare", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
        unshare += ["--map-root-user"] * (os.geteuid() != 0)
        subprocess.run(
            [
                shutil.which("env"),
                "-i",
                *(f"{k}={v}" for k, v in environment.items()),
                *unshare,
                # The shell stays as PID 1 so that orphans are reaped.
                "sh",
                "-c",
                'ip link set lo up && "$@"; exit $?',
                "sh",
                sys.executable,
                "-B",
                str(Path(__file__).resolve().with_name("inside.py")),
                str(job),
            ],
            cwd=project,
            stdin=subprocess.DEVNULL,
            check=True,
            timeout=timeout + linger + 30,
        )
        return json.loads(job.with_name("result.json").read_text())
