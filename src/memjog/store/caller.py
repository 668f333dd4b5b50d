"""Who is asking."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection
    from typing import Literal

    Role = Literal["person", "application", "agent", "extraction"]


class Caller:
    """`host` names the agent's program or the application. With `scopes`, no other scope exists for it.

    An application that `relays` a model's tool calls needs no approval for them, but they keep a model's limits.
    `patience` is how many seconds it waits for another writer.
    """

    def __init__(
        self,
        role: Role = "person",
        host: str = "",
        *,
        read_only: bool = False,
        scopes: Collection[str] | None = None,
        relays: bool = False,
        patience: float = 60,
    ) -> None:
        self.role, self.host, self.read_only, self.scopes, self.relays = role, host, read_only, scopes, relays
        self.patience = patience

    @property
    def is_model(self) -> bool:
        return self.role in ("agent", "extraction")

    def __str__(self) -> str:
        return f"{self.role} ({self.host})" if self.host else self.role
