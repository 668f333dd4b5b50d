"""Running `re` in a process of its own, which ends itself when a search takes too long.

A process that has answered is kept for the next search, so a server starts one for each thread that needs it at most.
"""

from __future__ import annotations

import atexit
import marshal
import os
import subprocess
import sys
from contextlib import suppress

_PROGRAM = """
import faulthandler, itertools, marshal, re, signal, sys, time

signal.signal(signal.SIGINT, signal.SIG_IGN)  # it ends when its input does
while size := int.from_bytes(sys.stdin.buffer.read(8)):
    pattern, flags, texts, most, seconds = marshal.loads(sys.stdin.buffer.read(size))
    if hasattr(signal, "setitimer"):
        signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    else:  # Windows has only the clock on the wall, which also runs while other programs do
        faulthandler.dump_traceback_later(seconds + 0.5, exit=True)
    started, compiled = time.process_time(), re.compile(pattern, flags)
    found = [[match.span() for match in itertools.islice(compiled.finditer(text), most)] for text in texts]
    answer = marshal.dumps((found, time.process_time() - started))
    if hasattr(signal, "setitimer"):
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    faulthandler.cancel_dump_traceback_later()
    sys.stdout.buffer.write(len(answer).to_bytes(8) + answer)
    sys.stdout.buffer.flush()
"""
_MOST_IDLE = 4

_idle: dict[int, list[subprocess.Popen[bytes]]] = {}
"""By the id of the process that started them, since one that is forked must not talk to its parent's."""


def search(
    pattern: str, flags: int, texts: list[str], most: int, seconds: float
) -> tuple[list[list[tuple[int, int]]], float]:
    """The first matches in each text, and the seconds that they took. Raises TimeoutError."""
    idle = _idle.setdefault(os.getpid(), [])
    try:
        process = idle.pop()
    except IndexError:
        process = _start()
    try:
        found, spent = marshal.loads(_ask(process, marshal.dumps((pattern, flags, texts, most, seconds))))
    except BaseException:
        _end(process)
        raise
    if len(idle) < _MOST_IDLE:
        idle.append(process)
    else:
        _end(process)
    return found, spent


def _start() -> subprocess.Popen[bytes]:
    command = [sys.executable, "-I", "-S", "-c", _PROGRAM]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)


def _ask(process: subprocess.Popen[bytes], question: bytes) -> bytes:
    assert process.stdin and process.stdout
    with suppress(OSError):  # a process that has ended gives no answer
        process.stdin.write(len(question).to_bytes(8) + question)
        process.stdin.flush()
    size = int.from_bytes(process.stdout.read(8))
    if not size:
        raise TimeoutError
    return process.stdout.read(size)


def _end(process: subprocess.Popen[bytes]) -> None:
    with suppress(OSError), process:
        process.kill()


@atexit.register
def _end_all() -> None:
    for process in _idle.pop(os.getpid(), []):
        _end(process)
