"""`memjog`. Each command's module is imported only when that command runs."""

from __future__ import annotations

import gc
import io
import os
import sys
from importlib import import_module

import click

from memjog import __version__
from memjog.errors import MemjogError
from memjog.fronts import restart_if_ascii
from memjog.memory.text import printable

COMMANDS = {
    "Start here": {
        "install": "install",
        "add": "write",
        "show": "read",
        "search": "search",
        "review": "review",
        "undo": "history",
    },
    "Set up": {
        "uninstall": "install",
        "doctor": "doctor",
        "demo": "demo",
        "config": "settings",
        "init": "teams",
        "trust": "settings",
        "completion": "settings",
    },
    "Write": {"edit": "write", "move": "remove", "forget": "remove", "clear": "remove"},
    "Read": {"list": "read", "read": "read", "scopes": "read", "reload": "search"},
    "Look back": {"recall": "recall", "handoff": "recall"},
    "See what agents get": {"context": "delivery", "why": "delivery", "instructions": "delivery"},
    "Work with rules": {"allow": "rules", "replay": "rules", "stats": "rules"},
    "Keep it right": {
        "check": "upkeep",
        "history": "history",
        "extract": "extract",
        "suggest": "suggest",
    },
    "Move it": {"import": "sources", "link": "sources", "unlink": "sources", "export": "sources", "sync": "sync"},
    "Serve it": {"mcp": "mcp", "serve": "serve", "ui": "serve", "token": "serve", "database": "database"},
}
"""For each heading of the help, its commands and the modules in which they are `<command>_command`."""
_MODULES = {name: module for commands in COMMANDS.values() for name, module in commands.items()}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        command: click.Command = getattr(import_module(f"{__name__}.{_MODULES[cmd_name]}"), f"{cmd_name}_command")
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in _MODULES and not ctx.resilient_parsing:
            from difflib import get_close_matches

            for close in get_close_matches(args[0], _MODULES, 1, 0.7):
                ctx.fail(f"No such command {args[0]!r}. Did you mean {close!r}?")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, names in COMMANDS.items():
            commands = [(name, self.get_command(ctx, name)) for name in names]
            with formatter.section(heading):
                formatter.write_dl([(f"{name:12}", c.get_short_help_str(80)) for name, c in commands if c])


@click.group(
    "memjog", cls=_Commands, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(__version__, message="memjog %(version)s")
@click.option("--json", "as_json", is_flag=True, hidden=True)
@click.pass_context
def cli(ctx: click.Context, as_json: bool) -> None:
    """One plain-Markdown memory for all your coding agents. With no command, it shows that memory."""
    ctx.default_map = {name: {"as_json": True} for name in _MODULES} if as_json else None
    if ctx.invoked_subcommand is None:
        from memjog.fronts.cli.read import show_command

        ctx.invoke(show_command, as_json=as_json)


def main() -> None:
    restart_if_ascii()
    gc.set_threshold(500_000)  # indexing makes many small objects and no cycles
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        # On Windows, click would put a variable's value, or a folder's files, in place of quoted text.
        cli(prog_name="memjog", windows_expand_args=False)
    except MemjogError as error:
        _fail(str(error))
    except OSError as error:
        _fail(f"{error.filename or 'A file'}: {error.strerror or error}. Check its permissions and the disk's space.")
    except Exception as error:
        if os.environ.get("MEMJOG_DEBUG"):
            raise
        _fail(f"Unexpected {type(error).__name__}: {error}. This is a bug; MEMJOG_DEBUG=1 shows where.")
    finally:
        gc.freeze()  # spares the interpreter a last collection on its way out


def _fail(message: str) -> None:
    click.echo(f"memjog: {printable(message)}", err=True)
    sys.exit(1)
