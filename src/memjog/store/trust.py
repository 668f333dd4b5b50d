"""Whether the memories that came with a checkout may be delivered."""

from __future__ import annotations

import os

from memjog.errors import MemjogError
from memjog.store import files
from memjog.store.versions import DamagedError, RecordFormat

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from memjog.store.project import Project

_ADVICE = "This repository's memory may be out of force. Run `memjog trust` here."
_GRANT = RecordFormat(advice=_ADVICE)
_KNOWN = RecordFormat({"revisions": list}, advice=_ADVICE)


class Trust:
    """`known` are the revisions that were written here or already announced.

    In a trusted checkout any other revision is announced once; in an untrusted one it is withheld.
    A record that cannot be read grants nothing, and `faults` has a sentence for it once it has been looked at.
    """

    def __init__(self, home: str, project: Project | None) -> None:
        self._home, self._project = home, project
        self._known: set[str] | None = None
        self.faults: dict[str, MemjogError] = {}

    @property
    def granted(self) -> bool:
        return self._applies() and bool(self._record(_GRANT, "json").get("trusted"))

    @property
    def known(self) -> set[str]:
        if self._known is None:
            record = self._record(_KNOWN, "known.json") if self._applies() else {}
            self._known = set(map(str, record.get("revisions", ())))
        return self._known

    def checked(self) -> dict[str, MemjogError]:
        """The `faults` of the records that decide what is in force. Once trust is granted, `known` does not."""
        _ = self.granted or self.known
        return self.faults

    def grant(self, revisions: Iterable[str]) -> None:
        """The project must be marked."""
        assert self._project
        self.learn(revisions)
        self._write(_GRANT, "json", {"trusted": True, "root": self._project.root})

    def revoke(self) -> None:
        if self._applies():
            files.remove(self._path("json"))
            files.remove(self._path("known.json"))
        self._known = None

    def learn(self, revisions: Iterable[str]) -> None:
        self._known = None  # another process may have added some
        if not self._applies():
            return
        new = set(revisions) - self.known
        if new or self._path("known.json") in self.faults:
            self.known.update(new)
            self._write(_KNOWN, "known.json", {"revisions": sorted(self.known)})

    def _record(self, format: RecordFormat, ending: str) -> dict[str, Any]:
        path = self._path(ending)
        try:
            return format.read(path)
        except MemjogError as error:
            self.faults[path] = error
        except OSError as error:
            self.faults[path] = MemjogError(f"{path} cannot be read: {error.strerror}.")
        return {}

    def _write(self, format: RecordFormat, ending: str, record: dict[str, Any]) -> None:
        """A damaged record is replaced, but not one that a newer release wrote."""
        self._record(format, ending)
        fault = self.faults.get(self._path(ending))
        if fault and not isinstance(fault, DamagedError):
            raise fault
        format.write(self._path(ending), record)

    def _applies(self) -> bool:
        project = self._project
        return bool(project and project.token and (not project.checkout or project.checkout.is_genuine))

    def _path(self, ending: str) -> str:
        assert self._project
        return os.path.join(self._home, "trust", f"{self._project.token}.{ending}")
