"""A scope as a folder of Markdown files."""

from __future__ import annotations

import os
import time
from contextlib import ExitStack, contextmanager
from zlib import crc32

from memjog.errors import DeniedError, InvalidError
from memjog.store.files import is_inside, modified_at, patiently

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Iterator
    from typing import BinaryIO

    from memjog.store.reading import Loaded
    from memjog.store.spellings import Spellings

# A file's times move in ticks, so one that changed this recently could change again unnoticed.
_TICK_NS = 20_000_000
STAMP_RANGE = 1 << 40  # so that millions of stamps add up within an SQLite integer
_NEWEST = 16


@contextmanager
def _entries(folder: str) -> Iterator[Iterator[os.DirEntry[str]]]:
    """Through a descriptor where the system allows, which spares it walking the whole path for each file."""
    with ExitStack() as stack:
        if os.scandir in os.supports_fd:
            descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
            stack.callback(os.close, descriptor)
            yield stack.enter_context(os.scandir(descriptor))
        else:
            yield stack.enter_context(os.scandir(folder))


class Scan:
    """A stamp for each file, by its path in the scope, that differs whenever the file has changed.

    `folders` holds the modification time of each folder, which tells of added and removed files
    at a fraction of a scan's cost. `problems` says why a file or folder cannot be read.
    A scope that `has_links`, hard or symbolic, has files that can change by way of some other folder.
    """

    def __init__(self) -> None:
        self.stamps: dict[str, int] = {}
        self.folders: dict[str, int] = {}
        self.problems: dict[str, str] = {}
        self.has_links = False
        self._newest = [(0, "")] * _NEWEST
        self._settled = time.time_ns() - _TICK_NS
        self._future = self._settled + 60_000_000_000  # a wrong clock must not keep a file in doubt for ever

    def add(self, file: str, stat: os.stat_result) -> None:
        if stat.st_nlink > 1:
            self.has_links = True
        changed = stat.st_ctime_ns
        if changed > self._newest[0][0]:
            self._newest[0] = changed, file
            self._newest.sort()
        doubt = self._settled < changed < self._future and self._settled
        name = crc32(file.encode("utf-8", "surrogatepass"))
        self.stamps[file] = hash((name, stat.st_mtime_ns, changed, stat.st_size, doubt)) % STAMP_RANGE

    def add_folder(self, folder: str) -> None:
        changed = modified_at(folder)
        self.folders[folder] = -1 if self._settled < changed < self._future else changed

    def refuse(self, file: str, problem: str) -> None:
        self.problems[file] = problem
        self.stamps[file] = crc32(f"{file}{problem}".encode("utf-8", "surrogatepass"))

    @property
    def newest(self) -> list[str]:
        """The few files that were changed last, which is where to look first for what is new."""
        return [file for changed, file in self._newest if changed and file in self.stamps]

    @property
    def digest(self) -> int:
        return sum(self.stamps.values())


class Scope:
    """`project` is the id of the project that it belongs to, if any; `repository` is set if it is committed.

    A linked source is a subclass with a `source`, which is read through `scan`, `hints` and `load`.
    """

    source = ""
    is_overlays = False
    on_trial = False
    """Its memories are agents' proposals, which the person has not yet accepted."""

    def __init__(self, name: str, folder: str, *, project: str = "", repository: str = "", address: str = "") -> None:
        self.name, self.folder, self.project, self.repository = name, folder, project, repository
        self.address = address or name
        """The name under which it can be found again from another session."""

    @property
    def key(self) -> str:
        """What the index files it under."""
        return f"{self.source}:{self.folder}"

    @property
    def writable(self) -> bool:
        return self.name != "builtin" and not self.source

    def overlays(self) -> Scope:
        """Where cues, surfaces and rules are kept that lie over memories which are only linked into this scope.

        The folder is hidden, so that no release takes its files for this scope's memories.
        """
        folder, address = os.path.join(self.folder, ".overlays"), f"overlays:{self.address}"
        overlays = Scope(self.name, folder, project=self.project, repository=self.repository, address=address)
        overlays.is_overlays = True
        return overlays

    def path(self, file: str) -> str:
        return os.path.join(self.folder, *file.split("/"))

    def safe_path(self, file: str) -> str:
        """Where to read or replace the file, which must be inside the scope whatever links are on the way."""
        if self._is_direct(file):
            return self.path(file)
        path = os.path.realpath(self.path(file))
        if self._escapes() or not is_inside(path, os.path.realpath(self.folder)):
            raise DeniedError(f"{self.path(file)} is a link that leads outside the scope. Remove the link.")
        return path

    def _is_direct(self, file: str) -> bool:
        """Whether plainly no link is on the way, which is told much sooner than where one leads."""
        if os.name != "posix":  # a junction is no link to `islink`
            return False
        path = self.path(file)
        while path != (self.repository or self.folder):
            folder, _, name = path.rpartition("/")
            if name in ("", "..") or os.path.islink(path):
                return False
            path = folder
        return True

    def scan(self) -> Scan:
        scan = Scan()
        if self._escapes():
            scan.refuse("", "it is a link that leads outside the repository")
            return scan
        pending = [""]
        while pending:
            prefix = pending.pop()
            scan.add_folder(self.path(prefix))
            try:
                pending += self._scan_folder(scan, prefix)
            except FileNotFoundError:
                continue
            except OSError as error:
                scan.refuse(prefix, (error.strerror or "it cannot be opened").lower())
        return scan

    def _scan_folder(self, scan: Scan, prefix: str) -> list[str]:
        subfolders = []
        with _entries(self.path(prefix)) as entries:
            for entry in entries:
                name = entry.name
                if name[0] == ".":
                    continue
                if name[-3:] == ".md" and entry.is_file(follow_symlinks=False):
                    try:
                        scan.add(prefix + name, entry.stat())
                    except FileNotFoundError:
                        continue
                elif entry.is_symlink():
                    self._scan_link(scan, prefix + name)
                elif entry.is_dir():
                    subfolders.append(f"{prefix}{name}/")
                elif name[-3:] == ".md":
                    scan.refuse(prefix + name, "it is not a regular file")
                elif name[-3:].lower() == ".md":
                    scan.refuse(prefix + name, "its name must end in .md, in lower case")
        return subfolders

    def _scan_link(self, scan: Scan, file: str) -> None:
        if not file.endswith(".md") and not os.path.isdir(self.path(file)):
            return
        scan.has_links = True
        try:
            stat = os.stat(self.safe_path(file))
        except (DeniedError, OSError):
            scan.refuse(file, "it is a link that leads nowhere or outside the scope")
        else:
            if file.endswith(".md"):  # a linked folder's files are found where they really are
                scan.add(file, stat)

    def _escapes(self) -> bool:
        return bool(self.repository) and os.path.realpath(self.folder) != self.folder

    def digest(self) -> int | None:
        """What `scan().digest` would be, where that can be told without a scan. For a folder it cannot."""
        return None

    def latest(self, count: int) -> dict[str, int]:
        """The stamps of the files that were written last, where `digest` is known."""
        return {}

    def open(self, file: str) -> BinaryIO:
        """For a file that a scan has just found readable."""
        return open(self.safe_path(file), "rb")

    def read(self, file: str) -> bytes | None:
        """The file as it is now; None if there is none."""
        from memjog.store.reading import read_file, size_limit

        path = self.safe_path(file)
        try:
            return patiently(path, lambda: read_file(path, size_limit(file)))
        except (FileNotFoundError, NotADirectoryError):
            return None
        except InvalidError as error:
            raise InvalidError(f"{path} is left alone, because {error}. Mend or remove it by hand.") from None

    def exists(self, file: str) -> bool:
        return os.path.exists(self.path(file))

    def reaches(self, path: str) -> bool:
        """Whether a link from one of its files to this whole path leads to anything, in the scope or outside it."""
        return os.path.exists(path)

    def spellings(self) -> Spellings:
        from memjog.store.spellings import Spellings

        return Spellings.on_disk(self.folder)

    def hints(self, files: Iterable[str]) -> dict[str, str]:
        """What the MEMORY.md files among these say of each file."""
        from memjog.store import reading

        return reading.hints(self.read, files)

    def load(self, files: Iterable[str], hints: dict[str, str]) -> Iterator[Loaded]:
        """Each file's memories, with secrets redacted, or why it has none."""
        from memjog.store import reading

        return (reading.load(file, self.path(file), hints.get(file, ""), self.exists) for file in files)

    def loaded_by(self, host: str) -> Collection[str]:
        """The names that this host has put before the model itself."""
        return ()
