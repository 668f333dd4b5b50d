"""Which key goes to which server. A maker's key is for the maker's own server, and any other has a setting."""

from __future__ import annotations

import os
import re
from urllib.parse import urlsplit

from memjog.errors import InvalidError
from memjog.store.settings import Settings

NONE = "none"
"""As a setting, that the server needs no key. As a key, a stand-in for the one that the SDKs insist on."""
_OWN_SERVERS = {"anthropic": "api.anthropic.com", "openai": "api.openai.com"}


def check(settings: Settings) -> None:
    name = settings.extract_key_variable
    if name and not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]{0,63}", name):
        raise InvalidError("`extract_key_variable` is the name of an environment variable, not the key. Set it anew.")
    if name not in ("", NONE) and not os.environ.get(name):
        raise InvalidError("The variable that `extract_key_variable` names is not set. Set it where your agent starts.")


def in_turn(settings: Settings) -> list[str | None]:
    """The keys to try. None leaves it to the SDK, which takes the maker's key from the environment.

    Release 0.1.0 gave that key to any server. So that such a set-up goes on working, a server that refuses to answer
    without one still gets it.
    """
    if name := settings.extract_key_variable:
        return [NONE if name == NONE else os.environ[name]]
    if not _makers_variable(settings):
        return [NONE]
    return [NONE, None] if _is_another_server(settings) else [None]


def variable(settings: Settings) -> str:
    """What to check if a key is refused."""
    if settings.extract_key_variable or (_is_another_server(settings) and not _makers_variable(settings)):
        return "`extract_key_variable`, and the key in the variable that it names"
    return f"{_service(settings).upper()}_API_KEY"


def warning(settings: Settings) -> str:
    name = _makers_variable(settings)
    if not name or settings.extract_key_variable or not _is_another_server(settings):
        return ""
    return (
        f"{name} is sent to the server at `extract_base_url` if that asks for a key. Say which variable holds that"
        f" server's key with `memjog config extract_key_variable NAME`, or give `{NONE}` if it needs none."
    )


def _service(settings: Settings) -> str:
    return settings.extract_model.partition("/")[0]


def _makers_variable(settings: Settings) -> str:
    names = {"anthropic": ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"), "openai": ("OPENAI_API_KEY",)}
    return next(filter(os.environ.get, names.get(_service(settings), ())), "")


def _is_another_server(settings: Settings) -> bool:
    url = urlsplit(settings.extract_base_url)
    return bool(settings.extract_base_url) and (url.scheme, url.hostname) != ("https", _OWN_SERVERS[_service(settings)])
