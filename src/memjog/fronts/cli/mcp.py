"""mcp."""

from __future__ import annotations

from typing import Any

import click


@click.command("mcp")
@click.option(
    "--tools",
    type=click.Choice(["memjog", "fulcrum", "turbodev", "slicc", "fx"]),
    default="memjog",
    help="Offer this system's tool names and arguments.",
)
@click.option("--project", metavar="FOLDER", help="As if run in this folder.")
@click.option("--profile", metavar="NAME", help="With this profile's memory.")
@click.option("--agent", metavar="NAME", help="As this named agent.")
@click.option("--session", metavar="ID", help="With this session's memory.")
@click.option(
    "--briefing/--no-briefing",
    default=None,
    help="Send the briefing as the server's instructions. By default, only to an agent that memjog has no hook for.",
)
@click.option("--idle", is_flag=True, hidden=True, help="Offer no tools: a plugin's, beside that of `install`.")
def mcp_command(tools: str, idle: bool, **options: Any) -> None:
    """Serve memory as MCP tools, over stdin and stdout."""
    from memjog.fronts.mcp import stdio
    from memjog.fronts.mcp.dialects import DIALECTS
    from memjog.fronts.mcp.local import LocalAgent

    if (options["project"] or "").startswith("${"):  # an editor with no folder open leaves its variable unfilled
        options["project"] = None
    stdio.serve(() if idle else DIALECTS[tools], LocalAgent(**options))
