"""Asking through a host's own program, which has the person's login, and leaving no process behind."""

from __future__ import annotations

import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import IO

from memjog.extraction.one_shot import Program
from memjog.extraction.questions import Answer, ModelError, Question, excerpt, timed_out
from memjog.runs import frame
from memjog.store import files
from memjog.store.programs import end_on_windows, on_path

_MAX_OUTPUT_BYTES = 2_000_000


def ask(program: Program, question: Question, folder: str, timeout: float) -> Answer:
    name, *arguments = program.command
    path = on_path(name)
    if not path:
        raise ModelError(f"`{name}` is not on the PATH. Install it, or set another `extract_model`.", 0)
    files.make_folder(folder)
    for file, text in program.files.items():
        files.write(os.path.join(folder, file), text.encode(), durable=False)
    # Files and not pipes, which a child that was left behind would hold open.
    with tempfile.TemporaryFile() as stdin, tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        stdin.write(_prompt(question).encode())
        stdin.seek(0)
        try:
            process = subprocess.Popen(
                [path, *arguments],
                stdin=stdin,
                stdout=stdout,
                stderr=stderr,
                cwd=folder,
                env={**os.environ, **program.environment, "PWD": folder, "MEMJOG_HOOKS_OFF": "1"},
                start_new_session=True,
            )
        except OSError as error:
            raise ModelError(f"{path} cannot be run ({error.strerror}). Install it again.", 0) from None
        try:
            _wait(process, name, (stdout, stderr), timeout)
        finally:
            _end(process)
        answer, complaint = _text(stdout), _text(stderr)
    if process.returncode:
        said = excerpt(answer.strip() or "\n".join(complaint.strip().splitlines()[-2:]))
        raise ModelError(f"`{name}` failed with status {process.returncode}: {said}. Check that it is logged in.")
    return Answer(re.sub(r"＠|\\u[fF]{2}20", "@", answer))


def _prompt(question: Question) -> str:
    """Framed as ours, so that it is never mined where the host records it. A host would attach any `@path`."""
    return frame.framed([frame.defused(f"{question.instructions}\n\n{question.text}").replace("@", "＠")])


def _wait(process: subprocess.Popen[bytes], name: str, outputs: Sequence[IO[bytes]], timeout: float) -> None:
    deadline = time.monotonic() + timeout
    while process.poll() is None:
        if time.monotonic() > deadline:
            raise timed_out(f"`{name}`", timeout)
        if sum(os.fstat(output.fileno()).st_size for output in outputs) > _MAX_OUTPUT_BYTES:
            raise ModelError(f"`{name}` printed far more than an answer, and was stopped. Try it by hand.")
        time.sleep(0.02)


def _text(output: IO[bytes]) -> str:
    output.seek(0)
    return output.read(_MAX_OUTPUT_BYTES).decode(errors="replace")


def _end(process: subprocess.Popen[bytes]) -> None:
    """Kill its process group, and those of its descendants that have left the group."""
    if sys.platform == "win32":
        end_on_windows(process.pid)
    else:
        groups = _groups_under(process.pid) if process.poll() is None else {process.pid}
        for group in groups:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(group, signal.SIGKILL)
    process.wait()


def _groups_under(leader: int) -> set[int]:
    children: dict[int, list[tuple[int, int]]] = {}
    with suppress(OSError, ValueError, subprocess.SubprocessError):
        table = subprocess.run(["ps", "-A", "-o", "pid=", "-o", "ppid=", "-o", "pgid="], capture_output=True, timeout=5)
        for row in table.stdout.splitlines():
            pid, parent, group = map(int, row.split())
            children.setdefault(parent, []).append((pid, group))
    family = [(leader, leader)]
    for pid, _ in family:
        family += children.pop(pid, [])
    return {group for _, group in family}
