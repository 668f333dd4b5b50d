"""The applications' tokens, kept as hashes, each with what it may do and the projects registered for it."""

from __future__ import annotations

import hashlib
import secrets
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import lru_cache
from typing import Any

from memjog.store.storage import Storage
from memjog.store.versions import RecordFormat

READ, WRITE = PERMISSIONS = ("memory:read", "memory:write")
TOKENS = "tokens.json"
_FORMAT = RecordFormat(advice="Mend it, or delete it and create the tokens again.")


@dataclass(frozen=True)
class Token:
    """What one application may do. `projects` are the only folders that its calls may name."""

    name: str
    allow: tuple[str, ...]
    scopes: tuple[str, ...]
    projects: tuple[str, ...]
    created: str

    def to_json(self) -> dict[str, Any]:
        return {key: value if isinstance(value, str) else list(value) for key, value in asdict(self).items()}


def new_secret() -> str:
    return f"memjog_{secrets.token_hex(24)}"


def hashed(secret: str) -> str:
    """A fast hash will do, since a secret is random throughout and cannot be guessed from a list."""
    return hashlib.sha256(secret.encode("utf-8", "replace")).hexdigest()


def load(storage: Storage) -> dict[str, Token]:
    """By the hash of their secrets."""
    return dict(_parsed(storage.read(TOKENS), storage.path(TOKENS)))


def find(storage: Storage, digest: str) -> Token | None:
    """The record is read for every request, so that a revoked token is refused at once, but parsed only once."""
    return _parsed(storage.read(TOKENS), storage.path(TOKENS)).get(digest)


@lru_cache(maxsize=1)
def _parsed(data: bytes | None, where: str) -> Mapping[str, Token]:
    entries = _FORMAT.parse(data, where).get("tokens", {})
    try:
        return {digest: _token(entry) for digest, entry in entries.items()}
    except (AttributeError, KeyError, TypeError):
        raise _FORMAT.damaged(where) from None


def keep(storage: Storage, tokens: Mapping[str, Token]) -> None:
    """The caller holds the write lock, and has claimed `TOKENS`."""
    storage.keep(_FORMAT, TOKENS, {"tokens": {digest: token.to_json() for digest, token in tokens.items()}})


def _token(entry: Mapping[str, Any]) -> Token:
    lists = [entry[key] for key in ("allow", "scopes", "projects")]
    if not all(isinstance(items, list) and all(isinstance(item, str) for item in items) for items in lists):
        raise TypeError
    allow, scopes, projects = map(tuple, lists)
    return Token(str(entry["name"]), allow, scopes, projects, str(entry["created"]))
