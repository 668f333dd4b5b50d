"""serve, ui and token."""

from __future__ import annotations

import signal
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import click

from memjog.errors import MemjogError
from memjog.fronts.cli.options import database_option, database_url, json_option, open_memjog
from memjog.fronts.cli.output import print_json, print_table, say, warn
from memjog.store.tokens import PERMISSIONS, READ

_PORTS = click.IntRange(0, 65535)
_PANEL_PORT = 6366
"""Tried first, since a browser keeps the panel's unsaved drafts for one port only."""


@click.command("serve")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=_PORTS, default=6365, show_default=True, help="0 is any free one.")
@click.option("--allow-host", "names", metavar="NAME", multiple=True, help="Another name that clients call it by.")
@click.option("--access-log/--no-access-log", default=True, help="Whether stderr gets a line for each request.")
@database_option
def serve_command(host: str, port: int, names: tuple[str, ...], access_log: bool, database: str | None) -> None:
    """Serve memory over HTTP and MCP, to applications with a token."""
    from memjog.fronts.http.app import build
    from memjog.fronts.http.grants import Keys
    from memjog.fronts.http.listener import Listener

    keys = Keys(open_memjog(database=database).home, database=database_url(database))
    listener = Listener(host, port)
    app = build(keys, [host, *names])
    if not listener.is_loopback:
        warn("Other machines can reach this server, and it does not encrypt. Put a proxy with TLS in front of it.")
    with _serving(access_log=access_log):
        say(f"Serving memory at {listener.url} (described at /openapi.json). Ctrl-C stops it.")
        listener.serve(app)


@click.command("ui")
@click.option("--port", type=_PORTS, default=0, help=f"By default {_PANEL_PORT}, or else any free one.")
@click.option("--project", metavar="FOLDER", help="As if run in this folder.")
@click.option("--no-open", is_flag=True, help="Only print the address.")
def ui_command(port: int, project: str | None, no_open: bool) -> None:
    """Open the Memory panel in your browser, signed in."""
    from memjog.fronts.http.app import build
    from memjog.fronts.http.grants import Keys
    from memjog.fronts.http.listener import Listener

    memjog = open_memjog(project)
    keys = Keys(memjog.home, memjog.overview.project(), database_url())
    try:
        listener = Listener("127.0.0.1", port or _PANEL_PORT)
    except MemjogError:
        listener = Listener("127.0.0.1", port)
    app = build(keys, with_mcp=False)
    say(f"The Memory panel is at {listener.url}/#token={keys.for_person()}")
    say("That address signs in as you, until Ctrl-C stops the panel.")
    if not no_open:
        # Other users can read a browser's command line, so the secret that goes there works only once.
        address = f"{listener.url}/#token={keys.for_person(once=True)}"
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
    with _serving(access_log=False):
        listener.serve(app)


@contextmanager
def _serving(*, access_log: bool) -> Iterator[None]:
    """SIGTERM counts as Ctrl-C. uvicorn finishes the requests that have begun, and then raises either again."""
    from memjog.fronts.http import logs

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with logs.to_stderr(access=access_log), suppress(KeyboardInterrupt):
        yield


@click.group("token")
def token_command() -> None:
    """Create, list and revoke the tokens of applications."""


@token_command.command("create")
@click.argument("name")
@click.option("--allow", type=click.Choice(PERMISSIONS), multiple=True, default=[READ], show_default=True)
@click.option(
    "--scope", "scopes", metavar="SCOPE", multiple=True, required=True, help="One that it may reach; it may end in *."
)
@click.option("--project", "projects", metavar="FOLDER", multiple=True, help="Register a project that it may name.")
@json_option
def create_command(
    name: str, allow: tuple[str, ...], scopes: tuple[str, ...], projects: tuple[str, ...], as_json: bool
) -> None:
    """Print a new token, this once. Each option can be repeated.

    The project here is registered for it, unless --project names one.
    """
    tokens = open_memjog().tokens
    secret = tokens.create(name, allow=allow, scopes=scopes, projects=projects)
    if as_json:
        print_json(next(token for token in tokens.list() if token.name == name).to_json() | {"token": secret})
    else:
        say(secret)


@token_command.command("list")
@json_option
def list_command(as_json: bool) -> None:
    """Show what each token may do."""
    tokens = open_memjog().tokens.list()
    if as_json:
        print_json(tokens)
    elif tokens:
        print_table((t.name, " ".join(t.allow), " ".join(t.scopes), " ".join(t.projects)) for t in tokens)
    else:
        say("No tokens. `memjog token create NAME --scope SCOPE` makes one.")


@token_command.command("revoke")
@click.argument("name")
@json_option
def revoke_command(name: str, as_json: bool) -> None:
    """End a token, at once."""
    token = open_memjog().tokens.revoke(name)
    if as_json:
        print_json(token)
    else:
        say(f"Revoked {token.name}.")
