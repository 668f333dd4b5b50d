"""Writing files whole or not at all, and private to the person."""

from __future__ import annotations

import errno
import os
import time
from contextlib import suppress

from memjog.errors import InvalidError, UnavailableError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import TypeVar

    T = TypeVar("T")

STAGED = ".memjog-staged-"
_FLUSHERS = 8
_PAUSES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.4, 0.6, 0.6)
"""Seconds between tries at a file that is held open. A virus scanner has let go by the end, and an editor will not."""
_HELD_OPEN = (5, 32, 33)
"""Windows's codes for access denied, which replacing an open file gives, and for a sharing and a lock violation."""


class HeldOpenError(UnavailableError, PermissionError):
    def __init__(self, path: str) -> None:
        super().__init__(
            f"Another program, such as an editor or a virus scanner, has {path} open, and Windows lets nobody else"
            " change it meanwhile. Close it there, and try again."
        )


class TooLargeError(InvalidError, OSError):
    def __init__(self, path: str, limit: int) -> None:
        super().__init__(f"{path} is larger than the limit of {limit >> 20} MiB. Mend it, or move it away.")


def patiently(path: str, attempt: Callable[[], T]) -> T:
    """Do something to a file, and try again for two seconds while Windows refuses because it is open elsewhere."""
    for pause in _PAUSES:
        try:
            return attempt()
        except PermissionError as error:
            if not _is_held_open(path, error):
                raise
        time.sleep(pause)
    raise HeldOpenError(path)


def _is_held_open(path: str, error: PermissionError) -> bool:
    """`open` gives no code of Windows's own. A folder or a read-only file is denied in the same way."""
    if isinstance(error, HeldOpenError):
        return False  # it has had its wait
    may_be = os.name == "nt" or getattr(error, "winerror", None) in _HELD_OPEN
    return may_be and os.path.isfile(path) and os.access(path, os.W_OK)


def memjog_home() -> str:
    return os.path.abspath(os.path.expanduser(os.environ.get("MEMJOG_HOME") or "~/.memjog"))


def is_inside(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or lies under it, going by their spelling alone."""
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def make_folder(path: str, *, private: bool = True) -> None:
    """Like `os.makedirs`, which would leave the folders on the way open to everyone."""
    if not os.path.isdir(path):
        parent = os.path.dirname(path)
        if parent != path:
            make_folder(parent, private=private)
        try:
            os.mkdir(path, 0o700 if private else 0o777)
        except FileExistsError:
            if not os.path.isdir(path):
                raise


def create_private(path: str) -> None:
    """Make sure that the file exists, so that SQLite does not create it open to everyone."""
    if not os.path.exists(path):
        make_folder(os.path.dirname(path))
        # Exclusive, since closing a file that SQLite has open here would drop SQLite's locks on it.
        with suppress(FileExistsError):
            os.close(os.open(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))


def stage(path: str, data: bytes, *, private: bool = True, durable: bool = True) -> str:
    """Write the data beside `path`, ready for `os.replace`, and return where."""
    folder = os.path.dirname(path)
    make_folder(folder, private=private)
    staged = os.path.join(folder, STAGED + os.urandom(8).hex())
    mode = 0o600 if private else 0o666
    try:
        with open(staged, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            if not private and os.path.exists(path):
                os.chmod(staged, os.stat(path).st_mode & 0o777)
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
    except BaseException:
        remove(staged)
        raise
    return staged


def write(path: str, data: bytes, *, private: bool = True, durable: bool = True) -> None:
    """Replace the file in one step. One that is not `private` keeps its permissions."""
    staged = stage(path, data, private=private, durable=durable)
    try:
        patiently(path, lambda: os.replace(staged, path))
    except OSError:
        remove(staged)
        raise
    if durable:
        sync_folder(os.path.dirname(path))


def sync_files(paths: Sequence[str]) -> None:
    """Make these files' contents survive a power cut. A disk commits many flushes at once if they wait together."""

    def sync_each(some: Sequence[str]) -> None:
        for path in some:
            _sync(path)

    if len(paths) < _FLUSHERS:
        sync_each(paths)
        return
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(_FLUSHERS) as pool:
        list(pool.map(sync_each, (paths[start::_FLUSHERS] for start in range(_FLUSHERS))))


def sync_folder(folder: str) -> None:
    """Make a rename survive a power cut. Windows and some file systems have no such call."""
    with suppress(OSError):
        _sync(folder)


def _sync(path: str) -> None:
    mode = os.O_RDWR if os.name == "nt" else os.O_RDONLY  # Windows flushes only for a writer
    descriptor = patiently(path, lambda: os.open(path, mode))
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def append(path: str, data: bytes) -> None:
    """Add to a private file, or start one, without disturbing another program that is adding to it too."""
    make_folder(os.path.dirname(path))

    def open_privately(name: str, flags: int) -> int:
        return patiently(path, lambda: os.open(name, flags, 0o600))

    with open(path, "ab", buffering=0, opener=open_privately) as file:
        written = file.write(data)
        if written < len(data):
            file.truncate(file.tell() - written)
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), path)
        os.fsync(file.fileno())


def read(path: str, limit: int = 256 << 20) -> bytes | None:
    """None if there is no such file."""
    try:
        with open(path, "rb", buffering=0) as file:
            if os.fstat(file.fileno()).st_size > limit:
                raise TooLargeError(path, limit)
            return file.read()
    except (FileNotFoundError, NotADirectoryError):
        return None


def remove(path: str) -> bool:
    """Returns whether it was there."""
    with suppress(FileNotFoundError):
        patiently(path, lambda: os.unlink(path))
        return True
    return False


def modified_at(path: str) -> int:
    """In nanoseconds; 0 if there is no such file or folder."""
    try:
        return os.stat(path).st_mtime_ns
    except OSError:
        return 0


def children(folder: str) -> list[str]:
    """The names in a folder that are not hidden, sorted; none if it is missing."""
    try:
        return sorted(name for name in os.listdir(folder) if not name.startswith("."))
    except (FileNotFoundError, NotADirectoryError):
        return []
