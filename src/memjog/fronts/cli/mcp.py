"""mcp."""

from __future__ import annotations

import gc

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
def mcp_command(tools: str, **target: str | None) -> None:
    """Serve memory as MCP tools, over stdin and stdout."""
    gc.disable()  # loading the SDK makes many objects and no garbage, and the host is waiting
    from memjog.fronts.mcp.dialects import DIALECTS
    from memjog.fronts.mcp.server import local_server, serve_stdio

    gc.freeze()
    gc.enable()
    serve_stdio(local_server(DIALECTS[tools], **target))
