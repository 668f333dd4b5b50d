"""Giving applications access to memory over HTTP, and taking it away."""

from __future__ import annotations

import builtins
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from memjog.api.access import Access
from memjog.errors import ConflictError, DeniedError, InvalidError, NotFoundError
from memjog.memory.parsing import now
from memjog.memory.text import shorten
from memjog.store import tokens
from memjog.store.tokens import PERMISSIONS, READ, Token
from memjog.store.workspace import as_label

WILDCARD = "*"


class Tokens:
    """For the person alone. A running server follows each change at its next request."""

    def __init__(self, access: Access) -> None:
        self._access = access

    def create(
        self,
        name: str,
        *,
        scopes: Sequence[str],
        allow: Sequence[str] = (READ,),
        projects: Sequence[str | os.PathLike[str]] = (),
    ) -> str:
        """Return the secret, which cannot be had again.

        A profile's or an agent's scope may end in `*`, as in `profile:customer-*`.
        `projects` registers the folders that its calls may name. Left out, that is the project
        here, if there is one. Naming a project opens none of its scopes.
        """
        self._access.workspace({}).require_person("create a token")
        if not name or as_label(name) != name:
            raise InvalidError(f"`{shorten(name, 80)}` cannot name a token: use up to 80 letters, digits, ., _ and -.")
        if not allow or set(allow) - set(PERMISSIONS):
            raise InvalidError(f"A token allows {' or '.join(PERMISSIONS)}, or both.")
        roots = tuple(dict.fromkeys(map(self._root, projects)))
        scopes, roots = tuple(dict.fromkeys(scopes)), roots or self._project_here()
        self._check_scopes(scopes, roots)
        secret = tokens.new_secret()
        with self._changing() as known:
            if any(token.name == name for token in known.values()):
                raise ConflictError(f"There is a token named {name} already. Revoke it, or choose another name.")
            token = Token(name, tuple(sorted(set(allow))), scopes, roots, now())
            known[tokens.hashed(secret)] = token
        return secret

    def list(self) -> builtins.list[Token]:
        self._check_unconfined()
        return sorted(tokens.load(self._access.storage).values(), key=lambda token: token.name)

    def revoke(self, name: str) -> Token:
        self._access.workspace({}).require_person("revoke a token")
        with self._changing() as known:
            digest = next((digest for digest, token in known.items() if token.name == name), None)
            if digest is None:
                raise NotFoundError(f"There is no token named `{shorten(name, 80)}`. `memjog token list` has them.")
            return known.pop(digest)

    @contextmanager
    def _changing(self) -> Iterator[dict[str, Token]]:
        storage = self._access.storage
        with storage.write_lock(self._access.caller.patience):
            storage.claim(tokens.TOKENS)
            known = tokens.load(storage)
            yield known
            tokens.keep(storage, known)

    def _root(self, folder: str | os.PathLike[str]) -> str:
        if project := self._access.workspace({"project": folder}).project:
            return project.root
        raise InvalidError(f"{folder} is not in a project: a folder with .git or .memjog. Name one that is.")

    def _project_here(self) -> tuple[str, ...]:
        project = self._access.workspace({}).project
        return (project.root,) if project else ()

    def _check_scopes(self, scopes: Sequence[str], roots: Sequence[str]) -> None:
        if not scopes:
            raise InvalidError("A token needs at least one scope, such as profile:support.")
        workspace = self._access.workspace({"project": roots[0] if roots else "", "session": "any"})
        for scope in scopes:
            if WILDCARD in scope:
                _check_wildcard(scope)
            elif workspace.storage.is_local and not roots and scope.rpartition("@")[2] in ("local", "project"):
                raise InvalidError(f"`{shorten(scope, 80)}` lies in a project. Run this in one, or give --project.")
            elif workspace.scope(scope).name != scope:
                raise InvalidError(f"A token cannot have `{shorten(scope, 80)}` alone. `session` gives every session.")

    def _check_unconfined(self) -> None:
        if self._access.caller.scopes is not None:
            raise DeniedError("An application cannot list the tokens. Ask the person to run `memjog token list`.")


def _check_wildcard(scope: str) -> None:
    kind, _, start = scope.removesuffix(WILDCARD).partition(":")
    if ":" not in scope or kind not in ("profile", "agent") or as_label(start) != start:
        raise InvalidError(
            f"A token cannot have `{shorten(scope, 80)}`. A `*` ends a profile or agent, as in profile:customer-*."
        )
