"""Which key goes to which server. A key is sent only to the server that it was named for.

A maker's variable, such as OPENAI_API_KEY, is for the server that the maker's SDK would call by itself. The one that
`extract_key_variable` names is for the server that the settings had when it was named, or else when it was first used.
"""

from __future__ import annotations

import os
import re

from memjog.errors import InvalidError
from memjog.extraction.queue import place
from memjog.store import files
from memjog.store.settings import Settings
from memjog.store.versions import RecordFormat

NONE = "none"
"""As a setting, that the server needs no key. As a key, a stand-in for the one that the SDKs insist on."""
_OWN_SERVERS = {"anthropic": "https://api.anthropic.com", "openai": "https://api.openai.com"}
_MAKERS_VARIABLES = {"anthropic": ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"), "openai": ("OPENAI_API_KEY",)}
_NAMED = RecordFormat({"variable": str, "server": str}, advice="Set `extract_key_variable` again.")


def check(home: str, settings: Settings) -> None:
    name = settings.extract_key_variable
    if name in ("", NONE):
        return
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]{0,63}", name):
        raise InvalidError("`extract_key_variable` is the name of an environment variable, not the key. Set it anew.")
    if not os.environ.get(name):
        raise InvalidError("The variable that `extract_key_variable` names is not set. Set it where your agent starts.")
    named, server = _NAMED.read(_path(home)), _server(settings)
    if named.get("variable") == name and named.get("server") != server:
        raise InvalidError(
            f"The key in {name} was named for {named.get('server')}, so it is not sent to {server}. Say which"
            f" variable holds this server's key with `memjog config extract_key_variable NAME`, or give `{NONE}`."
        )


def chosen(home: str, settings: Settings) -> str | None:
    """The key to send, once `check` has passed. None leaves it to the SDK, which takes the maker's variable."""
    name = settings.extract_key_variable
    if name not in ("", NONE):
        if _NAMED.read(_path(home)).get("variable") != name:
            _NAMED.write(_path(home), {"variable": name, "server": _server(settings)})
        return os.environ[name]
    has_makers_key = any(map(os.environ.get, _MAKERS_VARIABLES[_service(settings)]))
    return None if not name and has_makers_key and _is_usual_server(settings) else NONE


def note_named(home: str, settings: Settings) -> None:
    """The person has just set `extract_key_variable`. If they have named no server yet, they may be about to."""
    name = settings.extract_key_variable
    if settings.extract_base_url and name in os.environ:  # a key that was given by mistake is no variable's name
        _NAMED.write(_path(home), {"variable": name, "server": _origin(settings.extract_base_url)})
    else:
        files.remove(_path(home))


def withheld_headers(settings: Settings) -> list[str]:
    """Those that the SDK takes from the environment for its usual server, and that may hold a gateway's key."""
    if _is_usual_server(settings):
        return []
    custom = os.environ.get(f"{_service(settings).upper()}_CUSTOM_HEADERS", "").splitlines()
    return [*(line.partition(":")[0].strip() for line in custom), "OpenAI-Organization", "OpenAI-Project"]


def _is_usual_server(settings: Settings) -> bool:
    """Whether it is the one for which the maker's variables are meant."""
    return _server(settings) == _usual_server(settings)


def advice(settings: Settings) -> str:
    """For a server that has refused the call."""
    if settings.extract_key_variable:
        return "Check `extract_key_variable`, and the key in the variable that it names."
    if _is_usual_server(settings):
        return f"Check {_service(settings).upper()}_API_KEY."
    return "It was sent no key. Say which variable holds its key with `memjog config extract_key_variable NAME`."


def _service(settings: Settings) -> str:
    return settings.extract_model.partition("/")[0]


def _server(settings: Settings) -> str:
    return _origin(settings.extract_base_url) if settings.extract_base_url else _usual_server(settings)


def _usual_server(settings: Settings) -> str:
    service = _service(settings)
    return _origin(os.environ.get(f"{service.upper()}_BASE_URL") or _OWN_SERVERS[service])


def _origin(url: str) -> str:
    """Its scheme, host and port."""
    scheme, _, rest = url.strip().lower().partition("://")
    return f"{scheme}://{re.split('[/?#]', rest)[0].rpartition('@')[2]}"


def _path(home: str) -> str:
    return place(home, "key.json")
