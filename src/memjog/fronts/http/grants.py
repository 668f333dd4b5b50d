"""Who a request comes from, and the library as that caller."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field

from memjog.api import Memjog
from memjog.api.access import Target, open_storage
from memjog.api.tokens import WILDCARD
from memjog.errors import DeniedError, InvalidError, MemjogError
from memjog.store import files, tokens
from memjog.store.caller import Caller
from memjog.store.project import find_root, known_projects
from memjog.store.settings import load_settings
from memjog.store.tokens import PERMISSIONS, WRITE, Token


@dataclass(frozen=True)
class Grant:
    """What the bearer of one secret may do. `projects` gives the roots of those that it may name."""

    home: str
    caller: Caller
    allow: Collection[str]
    projects: Callable[[], Collection[str]]
    database: str = field(default="", repr=False)

    def require(self, permission: str) -> None:
        if permission not in self.allow:
            raise DeniedError(f"This token does not allow {permission}. Ask the person for one that does.")

    def target(self, project: str | None, profile: str | None, agent: str | None, session: str | None) -> Target:
        """Every key is set, so that nothing falls back on the server's own folder or environment."""
        profile = self._sole("profile") if profile is None else profile
        agent = self._sole("agent") if agent is None else agent
        folder = self._registered(project) if project else ""
        return {"project": folder, "profile": profile, "agent": agent, "session": session or ""}

    def memjog(
        self,
        project: str | None = None,
        profile: str | None = None,
        agent: str | None = None,
        session: str | None = None,
        *,
        named: Iterable[object] = (),
        for_model: bool = False,
    ) -> Memjog:
        """The library for one call, whose arguments may have `named` scopes beyond those of its target.

        A wildcard opens only the scopes that the call names. So one customer's `undo` or `history` never meets
        another's steps, and a model that works for one cannot name its way to another.
        """
        try:
            load_settings(self.home)
        except InvalidError as error:  # the server's fault and not the request's, so it is not told to an application
            raise MemjogError(str(error)) from None
        caller, target = self.caller, self.target(project, profile, agent, session)
        if caller.scopes is not None:
            wanted = _scopes_of(target["profile"], target["agent"])
            opened = self._covered(wanted if for_model and wanted else [*wanted, *named])
            caller = Caller(caller.role, caller.host, read_only=caller.read_only, scopes=(*caller.scopes, *opened))
        memjog = Memjog(self.home, database=self.database, caller=caller, **target)
        return memjog.for_model() if for_model else memjog

    def _covered(self, scopes: Iterable[object]) -> list[str]:
        """Those that a wildcard stands for. It stands for the rest of a name, so never for `@local` or `@project`."""
        starts = tuple(scope.removesuffix(WILDCARD) for scope in self.caller.scopes or () if scope.endswith(WILDCARD))
        return [scope for scope in scopes if isinstance(scope, str) and scope.startswith(starts) and "@" not in scope]

    def _sole(self, kind: str) -> str:
        """The token's profile or agent, if it has just one."""
        scopes = (scope.partition("@")[0].partition(":") for scope in self.caller.scopes or ())
        names = {name for its_kind, _, name in scopes if its_kind == kind}
        return names.pop() if len(names) == 1 and not min(names).endswith(WILDCARD) else ""

    def _registered(self, folder: str) -> str:
        """The refusal is the same whether or not the folder exists."""
        if self.database:
            return folder  # which the library refuses, with the reason
        if os.path.isabs(folder) and folder.isprintable():
            real, roots = os.path.realpath(folder), self.projects()
            if any(files.is_inside(real, root) for root in roots) and find_root(real, self.home) in roots:
                return real
        raise DeniedError(
            "That folder is not registered as a project for this token. Give the absolute path of one that is;"
            " the person registers it with `memjog token create --project FOLDER`."
        )


def _scopes_of(profile: str | None, agent: str | None) -> list[str]:
    return [f"{kind}:{name}" for kind, name in (("profile", profile), ("agent", agent)) if name]


class Keys:
    """The secrets that open one server: the applications', which are stored, and the person's, which are not."""

    def __init__(self, home: str, project: str = "", database: str = "") -> None:
        """`project` is one that the person may name although memjog has kept nothing for it yet."""
        self.home, self.project, self._database = home, project, database
        self.storage = open_storage(home, database)
        self._lasting: set[str] = set()
        self._once: set[str] = set()

    def for_person(self, *, once: bool = False) -> str:
        """A new secret, which ends with this process or, with `once`, with its first use."""
        secret = tokens.new_secret()
        (self._once if once else self._lasting).add(tokens.hashed(secret))
        return secret

    def grant(self, secret: str) -> Grant | None:
        digest = tokens.hashed(secret)
        if digest in self._lasting or digest in self._once:
            self._once.discard(digest)
            return Grant(self.home, Caller("person", "panel"), PERMISSIONS, self._persons_projects, self._database)
        token = tokens.find(self.storage, digest)
        return self._of_application(token) if token else None

    def _of_application(self, token: Token) -> Grant:
        caller = Caller("application", token.name, read_only=WRITE not in token.allow, scopes=token.scopes)
        return Grant(self.home, caller, token.allow, lambda: token.projects, self._database)

    def _persons_projects(self) -> list[str]:
        roots = [self.project, *(project.root for project in known_projects(self.home) if self.storage.is_local)]
        return list(dict.fromkeys(filter(None, roots)))
