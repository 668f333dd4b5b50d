"""Who is asking, from where, and so which scopes they have."""

from __future__ import annotations

import os

from memjog.errors import DeniedError, InvalidError
from memjog.store import files
from memjog.store.project import Project, file_label, find_root
from memjog.store.scope import Scope
from memjog.store.settings import Settings, load_settings
from memjog.store.trust import Trust

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection
    from typing import Literal

    Role = Literal["person", "application", "agent", "extraction"]

_SCOPE_FORMS = "session, local, project, user, builtin, profile:NAME, agent:NAME, agent:NAME@local, agent:NAME@project"


class Caller:
    """`host` names the agent's program or the application. With `scopes`, no other scope exists for it.

    An application that `relays` a model's tool calls needs no approval for them, but they keep a model's limits.
    """

    def __init__(
        self,
        role: Role = "person",
        host: str = "",
        *,
        read_only: bool = False,
        scopes: Collection[str] | None = None,
        relays: bool = False,
    ) -> None:
        self.role, self.host, self.read_only, self.scopes, self.relays = role, host, read_only, scopes, relays

    @property
    def is_model(self) -> bool:
        return self.role in ("agent", "extraction")

    def __str__(self) -> str:
        return f"{self.role} ({self.host})" if self.host else self.role


class Workspace:
    """The scopes of one caller in one place. With no `folder` there is no project."""

    def __init__(
        self,
        home: str,
        folder: str | None = None,
        *,
        profile: str = "",
        agent: str = "",
        session: str = "",
        caller: Caller | None = None,
        settings: Settings | None = None,
    ) -> None:
        self.home, self.folder, self.session = home, folder, session
        self.caller = caller or Caller()
        self.settings = settings or load_settings(home)
        root = find_root(folder, home) if folder else None
        self.project = Project(root, home) if root else None
        self.trust = Trust(home, self.project)
        self.agent = agent and _checked("agent", agent)
        self.profile = _checked("profile", profile) if profile else self._profile_by_folder()

    @property
    def scopes(self) -> list[Scope]:
        """The scopes that apply, narrowest first. The builtin one is read only when it is asked for."""
        agent, inside = self.agent and f"agent:{self.agent}", bool(self.project)
        names = [
            self.session and "session",
            *([f"{agent}@local", f"{agent}@project"] if agent and inside else []),
            agent,
            *(["local", "project"] if inside else []),
            self.profile and f"profile:{self.profile}",
            "user",
        ]
        return [self.scope(name) for name in names if name and self.allows(name)]

    def every_scope(self) -> list[Scope]:
        """Those that apply, then those of other agents and profiles that have a folder."""
        places = [("agent:{}", self._in_home("agents")), ("profile:{}", self._in_home("profiles"))]
        if self.project:
            places.append(("agent:{}@local", self._in_home("projects", self.project.id, "agents")))
            places.append(("agent:{}@project", os.path.join(self.project.root, ".memjog", "agents")))
        names = [scope.name for scope in self.scopes] + list(self.settings.scopes)
        names += [form.format(name) for form, folder in places for name in files.children(folder) if _is_label(name)]
        return [self.scope(name) for name in dict.fromkeys(names) if self.allows(name)]

    def allows(self, name: str) -> bool:
        allowed = self.caller.scopes
        return allowed is None or name in allowed or name == "builtin"

    def scope(self, name: str) -> Scope:
        kind, colon, label = name.partition(":")
        if kind == "overlays" and label:
            return self.scope(label).overlays()
        if not self.allows("session" if kind == "session" else name):
            raise DeniedError(f"This caller is confined to: {', '.join(sorted(self.caller.scopes or ()))}.")
        if kind == "session":
            return self._session_scope(label or self.session)
        if name == "builtin":
            return Scope(name, os.path.join(os.path.dirname(os.path.dirname(__file__)), "builtin"))
        if name in ("local", "project"):
            return self._project_scope(name, name, "memory")
        if kind == "agent" and label.endswith(("@local", "@project")):
            label, _, place = label.rpartition("@")
            return self._project_scope(name, place, "agents", _checked(kind, label))
        if name != "user" and not (colon and kind in ("agent", "profile")):
            raise InvalidError(f"There is no scope `{name[:80]}`. The scopes are {_SCOPE_FORMS}.")
        usual = self._in_home(f"{kind}s", _checked(kind, label)) if colon else self._in_home("memory")
        return Scope(name, self._expanded(self.settings.scopes.get(name, usual)))

    def _session_scope(self, session: str) -> Scope:
        if not session:
            raise InvalidError("The `session` scope needs a known session, and there is none here. Use `local`.")
        return Scope("session", self._in_home("sessions", file_label(session)), address=f"session:{session}")

    def _project_scope(self, name: str, place: str, *path: str) -> Scope:
        if not (project := self.project):
            raise InvalidError(
                f"The scope `{name}` needs a project: a folder with .git or .memjog. Go to one, or use `user`."
            )
        if place == "project":
            folder = os.path.join(project.root, ".memjog", *path)
            return Scope(name, folder, project=project.id, repository=project.root)
        folder = self._in_home("projects", project.id, *path)
        for key, entry in self.settings.projects.items() if name == "local" else ():
            if key == project.id or os.path.realpath(self._expanded(key)) == project.root:
                folder = self._expanded(entry.get("local") or folder)
        return Scope(name, folder, project=project.id)

    def default_scope(self, *, personal: bool = False) -> Scope:
        """Where a write goes that names no scope. `personal` is for who the person is and what they prefer."""
        if self.agent:
            name = f"agent:{self.agent}@local" if self.project else f"agent:{self.agent}"
        else:
            name = "local" if self.project and not personal else "user"
        return self.scope(name) if self.allows(name) or not self.scopes else self.scopes[0]

    def owns(self, scope: Scope) -> bool:
        """Whether the scope is one of the calling agent's own."""
        return bool(self.agent) and scope.name.partition("@")[0] == f"agent:{self.agent}"

    @property
    def is_read_only(self) -> bool:
        return self.caller.read_only or self.settings.agents.get(self.agent, {}).get("access") == "read"

    def check_may_write(self) -> None:
        if self.is_read_only:
            raise DeniedError("Memory is read-only for this caller. Nothing was changed.")

    def check_writable(self, scope: Scope) -> None:
        self.check_may_write()
        if not scope.writable:
            raise DeniedError(f"{scope.folder} is read-only to memjog. Nothing was changed.")
        if self.agent and not self.owns(scope) and self.caller.scopes is None:
            raise DeniedError(
                f"The agent `{self.agent}` can change only its own scopes, not `{scope.name}`. A save that names no"
                " scope goes to its own; for anything else, tell the person."
            )

    def require_person(self, action: str) -> None:
        if self.caller.role != "person" or self.caller.read_only:
            raise DeniedError(f"Only the person can {action}. Ask them to do it in their own terminal.")

    def _profile_by_folder(self) -> str:
        here = self.project.root if self.project else self.folder and os.path.realpath(self.folder)
        holding = [
            (len(path), name)
            for name, entry in self.settings.profiles.items()
            for path in (os.path.realpath(self._expanded(folder)) for folder in entry.get("folders", ()))
            if here and files.is_inside(here, path) and _is_label(name)
        ]
        return max(holding)[1] if holding else ""

    def _in_home(self, *path: str) -> str:
        return os.path.join(self.home, *path)

    def _expanded(self, folder: str) -> str:
        return os.path.normpath(os.path.join(self.home, os.path.expanduser(folder)))


def is_read_only_process() -> bool:
    """Whether MEMJOG_ACCESS forbids writing. A value that is not understood does."""
    return os.environ.get("MEMJOG_ACCESS", "").strip().lower() not in ("", "write")


def as_label(text: str) -> str:
    """A host's name for an agent, such as `plugin:reviewer`, as one that a scope can have."""
    return "".join(c if _is_label(f"x{c}") else "-" for c in text[:80]).lstrip(".")


def _is_label(text: str) -> bool:
    return 0 < len(text) <= 80 and text[0] != "." and all(c.isalnum() or c in "._-" for c in text)


def _checked(kind: str, label: str) -> str:
    if not _is_label(label):
        raise InvalidError(f"`{label[:80]}` cannot name {kind}s: use up to 80 letters, digits, dots, _ and -.")
    return label
