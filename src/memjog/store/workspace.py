"""Who is asking, from where, and so which scopes they have."""

from __future__ import annotations

import os

from memjog.errors import DeniedError, InvalidError, MemjogError
from memjog.store import files, known_folders, links
from memjog.store.caller import Caller as Caller
from memjog.store.home import HomeStorage
from memjog.store.project import Project, file_label, find_root
from memjog.store.scope import Scope
from memjog.store.sessions import common_session
from memjog.store.settings import Settings, load_settings
from memjog.store.trial import TRIAL, TrialScope
from memjog.store.trust import Trust

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from contextlib import AbstractContextManager

    from memjog.store.storage import Storage

_SCOPE_FORMS = "session, local, project, user, builtin, profile:NAME, agent:NAME, agent:NAME@local, agent:NAME@project"


class Workspace:
    """The scopes of one caller in one place. With no `folder` there is no project.

    The `storage` is by default the home's own files. With another, the home keeps only settings and caches.
    A front gets one from `hosts.workspaces.open_workspace`, and the code under it gets others from `at`.
    """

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
        storage: Storage | None = None,
        global_instructions: Callable[[], dict[str, str]] = dict,
    ) -> None:
        self.home, self.folder, self.session = home, folder, session
        self.global_instructions = global_instructions
        self.caller, self.storage = caller or Caller(), storage or HomeStorage(home)
        self.settings = settings or load_settings(home)
        root = find_root(folder, home) if folder else None
        self.project = Project(root, home) if root else None
        self.trust = Trust(home, self.project)
        self.agent = agent and _checked("agent", agent)
        self._named_profile = profile and _checked("profile", profile)
        self.profile = self._named_profile or self._profile_by_folder()

    def at(self, folder: str) -> Workspace:
        """The same caller in another folder."""
        return Workspace(
            self.home,
            folder,
            profile=self._named_profile,
            agent=self.agent,
            session=self.session,
            caller=self.caller,
            settings=self.settings,
            storage=self.storage,
            global_instructions=self.global_instructions,
        )

    def settle(self) -> None:
        """Finish what a killed writer left half done, and follow a project that has moved."""
        self.storage.recover()
        if self.project:
            self.project.settle()

    @property
    def scopes(self) -> list[Scope]:
        """The scopes that apply, narrowest first. The builtin one is read only when it is asked for."""
        names = self._session_names()
        if self.agent and self.project:
            names += [f"agent:{self.agent}@local", f"agent:{self.agent}@project"]
        if self.agent:
            names.append(f"agent:{self.agent}")
        if self.project:
            names += ["local", "project"]
        if self.profile:
            names.append(f"profile:{self.profile}")
        return [self.scope(name) for name in [*names, "user"] if self.allows(name)]

    @property
    def delivered_scopes(self) -> list[Scope]:
        """Those that apply, and after them the proposals that are on trial for this caller, if there are any."""
        trial = self.scope(TRIAL) if self.project else None
        return [*self.scopes, trial] if trial and trial.scan().stamps else self.scopes

    def _session_names(self) -> list[str]:
        if not self.session:
            return []
        common = common_session(self.caller, self.session)
        if common and self.storage.has_folder(f"sessions/{file_label(common)}"):
            return ["session", f"session:{common}"]
        return ["session"]

    def every_scope(self) -> list[Scope]:
        """Those that apply, then those of other agents and profiles that have a folder."""
        names = [scope.name for scope in self.scopes] + list(self.settings.scopes)
        for kind in ("agent", "profile"):
            names += [f"{kind}:{label}" for label in self._labels(kind) if _is_label(label)]
        if self.project:
            local, shared = self._in_home("projects", self.project.id), os.path.join(self.project.root, ".memjog")
            for place, folder in (("local", local), ("project", shared)):
                labels = files.children(os.path.join(folder, "agents"))
                names += [f"agent:{label}@{place}" for label in labels if _is_label(label)]
        return [self.scope(name) for name in dict.fromkeys(names) if self.allows(name)]

    def _labels(self, kind: str) -> list[str]:
        """A confined caller's own are looked up one by one, since a service may have very many others."""
        if self.caller.scopes is None:
            return self.storage.children(f"{kind}s")
        named = sorted(name.removeprefix(f"{kind}:") for name in self.caller.scopes if name.startswith(f"{kind}:"))
        return [label for label in named if _is_label(label) and self.storage.has_folder(f"{kind}s/{label}")]

    def confinement(self) -> list[str] | None:
        """The addresses of the only scopes whose history the caller may see; None if it may see all."""
        return None if self.caller.scopes is None else [scope.address for scope in self.every_scope()]

    def write_lock(self) -> AbstractContextManager[object]:
        """Held by whatever changes a memory or a durable record."""
        return self.storage.write_lock(self.caller.patience)

    def allows(self, name: str) -> bool:
        """`name` is a scope's name or address. A confined caller reaches no session but its own."""
        name = name.removeprefix("overlays:")
        if name in (f"session:{self.session}", f"session:{common_session(self.caller, self.session)}"):
            name = "session"
        return self.caller.scopes is None or name in self.caller.scopes or name == "builtin"

    def scope(self, name: str) -> Scope:
        kind, colon, label = name.partition(":")
        if kind == "overlays" and label:
            return self.scope(label).overlays()
        if name == TRIAL:
            return self._trial_scope()
        if not self.allows(name):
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
        usual = f"{kind}s/{_checked(kind, label)}" if colon else "memory"
        if self.storage.is_local and name in self.settings.scopes:
            return Scope(name, self._expanded(self.settings.scopes[name]))
        return self.storage.scope(name, usual)

    def _trial_scope(self) -> Scope:
        project = self.project.id if self.project and self.settings.approval != "always" else ""
        return TrialScope(self.storage, project, lambda: {scope.address for scope in self.scopes})

    def _session_scope(self, session: str) -> Scope:
        if not session:
            raise InvalidError("The `session` scope needs a known session, and there is none here. Use `local`.")
        return self.storage.scope("session", f"sessions/{file_label(session)}", f"session:{session}")

    def _project_scope(self, name: str, place: str, *path: str) -> Scope:
        if not self.storage.is_local:
            raise InvalidError(
                f"The scope `{name}` belongs to a checkout, and memory in a database has none."
                " Use `user`, `profile:NAME` or `agent:NAME`."
            )
        project = self.project
        if not project:
            raise InvalidError(
                f"The scope `{name}` needs a project: a folder with .git or .memjog. Go to one, or use `user`."
            )
        if place == "project":
            folder = os.path.join(project.root, ".memjog", *path)
            return Scope(name, folder, project=project.id, repository=project.root)
        folder = self._in_home("projects", project.id, *path)
        if name == "local":
            for key, entry in self.settings.projects.items():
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
        if scope.on_trial:
            raise DeniedError(
                "What is on trial is a proposal, which only the person can accept or reject, in `memjog review`."
                " Nothing was changed."
            )
        if not scope.writable:
            raise DeniedError(f"{scope.folder} is read-only to memjog. Nothing was changed.")
        if self.agent and not self.owns(scope) and self.caller.scopes is None:
            raise DeniedError(
                f"The agent `{self.agent}` can change only its own scopes, not `{scope.name}`. A save that names no"
                " scope goes to its own; for anything else, tell the person."
            )

    def faults(self) -> list[str]:
        """A sentence for each setting, record or folder whose state may keep a memory from being in force here.

        It costs a few small reads, so the hook can ask on every call.
        """
        found = list(self.settings.faults)
        if not self.storage.is_local:
            return found
        if self.project:
            found += map(str, [*self.project.faults.values(), *self.trust.checked().values()])
            found += filter(None, [self.project.forerunner()])
        try:
            links.load(self.storage)
        except (MemjogError, OSError) as error:
            found.append(str(error))
        return found + [
            f"The folder of the `{scope.name}` scope, {scope.folder}, is missing, so none of its memories is in force."
            " Bring it back, or run `memjog sync` if you sync. To do without them, make it anew, empty."
            for scope in self.scopes
            if self._is_missing(scope)
        ]

    def _is_missing(self, scope: Scope) -> bool:
        """A folder that was never used is not."""
        if os.path.isdir(scope.folder):
            known_folders.note_seen(self.home, scope)
            return False
        is_placed = scope.name in self.settings.scopes or not files.is_inside(scope.folder, self.home)
        is_expected = is_placed or os.path.islink(scope.folder) or known_folders.is_missing(self.home, scope)
        return is_expected and not scope.repository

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
