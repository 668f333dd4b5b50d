"""Whether the memories that came with a checkout may be delivered."""

from __future__ import annotations

import os

from memjog.store import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from memjog.store.project import Project


class Trust:
    """`known` are the revisions that were written here or already announced.

    In a trusted checkout any other revision is announced once; in an untrusted one it is withheld.
    """

    def __init__(self, home: str, project: Project | None) -> None:
        self._home, self._project = home, project
        self._known: set[str] | None = None

    @property
    def granted(self) -> bool:
        return self._applies() and bool(files.read_record(self._path("json")).get("trusted"))

    @property
    def known(self) -> set[str]:
        if self._known is None:
            record = files.read_record(self._path("known.json")) if self._applies() else {}
            self._known = set(record.get("revisions", ()))
        return self._known

    def grant(self, revisions: Iterable[str]) -> None:
        """The project must be marked."""
        assert self._project
        self.learn(revisions)
        files.write_record(self._path("json"), {"trusted": True, "root": self._project.root})

    def revoke(self) -> None:
        if self._applies():
            files.remove(self._path("json"))
            files.remove(self._path("known.json"))
        self._known = None

    def learn(self, revisions: Iterable[str]) -> None:
        self._known = None  # another process may have added some
        if self._applies() and (new := set(revisions) - self.known):
            self.known.update(new)
            files.write_record(self._path("known.json"), {"revisions": sorted(self.known)})

    def _applies(self) -> bool:
        project = self._project
        return bool(project and project.token and (not project.checkout or project.checkout.is_genuine))

    def _path(self, ending: str) -> str:
        assert self._project
        return os.path.join(self._home, "trust", f"{self._project.token}.{ending}")
