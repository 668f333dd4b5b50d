"""A linked source as a read-only scope."""

from __future__ import annotations

from zlib import crc32

from memjog.formats.source import TOPICS
from memjog.sources import LINE_OVERLAYS
from memjog.store.scope import Scan, Scope

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Iterator

    from memjog.formats.source import Source
    from memjog.store.reading import Loaded


class Linked(Scope):
    """It goes by the name of the scope that it is linked into, whose own memories shadow it."""

    def __init__(self, source: Source, into: Scope, *, repository: str) -> None:
        super().__init__(into.name, source.folder, project=into.project, repository=repository, address=into.address)
        self.source, self.origin = source.tool, source
        # Overlays that came with the repository must not act through a source that needs no trust.
        self._overlays = into.overlays() if repository or not into.repository else None

    @property
    def key(self) -> str:
        source = self.origin
        overlays = self._overlays.folder if self._overlays else ""
        return f"{source.tool}:{source.grammar}:{source.host}:{source.prefix}:{source.path}:{overlays}"

    def scan(self) -> Scan:
        scan = Scan()
        if self.origin.only:
            scan.add_folder(self.origin.path)  # for one file, its own time tells all
        for file, status in self.origin.walk():
            if isinstance(status, str):
                scan.refuse(file, status)
            elif file.endswith("/"):
                scan.add_folder(self.path(file))
            else:
                scan.add(file, status)
        if self.origin.grammar == TOPICS:
            # An index line is a memory of its own while its file is missing, so an index changes with its folder.
            names = crc32("/".join(scan.stamps).encode("utf-8", "surrogatepass"))
            scan.stamps |= {file: stamp ^ names for file, stamp in scan.stamps.items() if _is_index(file)}
        self._stamp_overlays(scan)
        return scan

    def _stamp_overlays(self, scan: Scan) -> None:
        """Make each file's stamp change with the overlays that could belong to its memories."""
        overlays = self._overlays.scan() if self._overlays else Scan()
        scan.folders |= overlays.folders
        if stamps := {file: stamp for file, stamp in overlays.stamps.items() if not file.startswith(LINE_OVERLAYS)}:
            loose = 0
            for file in self._loose(stamps, scan.stamps):
                loose ^= stamps[file]
            scan.stamps = {
                file: stamp ^ loose ^ stamps.get(self.origin.prefix + file, 0) for file, stamp in scan.stamps.items()
            }

    def _loose(self, overlays: Iterable[str], files: Iterable[str]) -> list[str]:
        """The overlays that are not named after one of the source's files."""
        return sorted(set(overlays).difference(self.origin.prefix + file for file in files))

    def hints(self, files: Iterable[str]) -> dict[str, str]:
        if self.origin.grammar != TOPICS:
            return {}
        from memjog.formats.entry import SourceFile
        from memjog.formats.grammars import indexes

        reader = SourceFile(self.origin, "")
        lines = {file: indexes.line_for(reader.other(file)) for file in files}
        return {file: line.hint for file, line in lines.items() if line}

    def load(self, files: Iterable[str], hints: dict[str, str]) -> Iterator[Loaded]:
        from memjog.sources import drafting
        from memjog.sources.overlays import Overlays

        loaded = drafting.as_linked(self.origin, files)
        found = self._overlays.scan() if self._overlays else Scan()
        readable = [f for f in found.stamps if f not in found.problems and not f.startswith(LINE_OVERLAYS)]
        if not (self._overlays and readable):
            return loaded
        loose = self._loose(readable, (file for file, _ in self.origin.walk()))
        return map(Overlays(self._overlays, readable, loose).laid_over, loaded)

    def loaded_by(self, host: str) -> Collection[str]:
        if not host or host != self.origin.host:
            return ()
        from memjog.sources import drafting

        return drafting.loaded_by_host(self.origin)


def _is_index(file: str) -> bool:
    return file[-9:].lower() == "memory.md"
