"""Whose a session is. An application picks its own ids, so two of its customers may well have the same one."""

from __future__ import annotations

from memjog.errors import InvalidError
from memjog.host_names import HOSTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memjog.store.caller import Caller


def session_key(caller: Caller, session: str, profile: str, agent: str) -> str:
    """What a session's notes and its run are kept under: its id, and then whoever owns it, as in `7@profile:acme`."""
    if not session:
        return ""
    owners = [f"profile:{profile}"] if profile else []
    if caller.scopes is None:
        # A coding agent's ids are unique, and its hook knows a run by the id alone.
        return session if caller.host in HOSTS else "@".join([session, *owners])
    if "@profile:" in session or "@agent:" in session:
        raise InvalidError("A session's id cannot hold `@profile:` or `@agent:`. Give the profile or agent by itself.")
    if agent:
        owners.append(f"agent:{agent}")
    if not all(scope in caller.scopes for scope in ["session", *owners]):
        owners.insert(0, caller.host)  # it has no right to that session, so it gets one of its own
    return "@".join([session, *owners])


def common_session(caller: Caller, key: str) -> str:
    """The session with the same id that nobody owns, whose notes an owned one has too; empty if there is none.

    A token for many customers gets none, so that a call which forgot to name its customer tells no other.
    """
    bare = key.partition("@profile:")[0].partition("@agent:")[0]
    serves_many = any(scope.endswith("*") for scope in caller.scopes or ())
    return "" if bare == key or serves_many else bare
