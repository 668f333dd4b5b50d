"""config, trust and completion."""

from __future__ import annotations

import json

import click
from click.shell_completion import get_completion_class

from memjog.api import Memjog
from memjog.fronts.cli.options import json_option, pass_memjog
from memjog.fronts.cli.output import print_json, say, warn
from memjog.memory.text import counted
from memjog.store.settings import settings_path


@click.command("config")
@click.argument("words", metavar="[KEY [VALUE]]", nargs=-1)
@click.option("--unset", is_flag=True, help="Put KEY back to its default.")
@json_option
@pass_memjog
def config_command(memjog: Memjog, words: tuple[str, ...], unset: bool, as_json: bool) -> None:
    """Show or change the settings.

    \b
    memjog config approval always
    memjog config scopes.user ~/.fulcrum/memory
    memjog config agents.reviewer.access read
    memjog config profiles.acme.folders ~/acme/api,~/acme/web
    """
    from memjog.store.configuration import is_known

    if words[:1] in (("get",), ("set",), ("unset",), ("list",)):  # as git and npm spell it
        unset, words = unset or words[0] == "unset", words[1:]
    if len(words) > 2 or (unset and len(words) != 1):
        raise click.UsageError("Give a key to see it, a key and a value to set it, or a key and --unset.")
    key = words[0] if words else None
    if key and (unset or len(words) == 2):
        memjog.configure(key, None if unset else words[1])
    values = memjog.settings(key)
    if as_json:
        return print_json(values)
    if not key:
        say(f"# {settings_path(memjog.home)}", dim=True)
    for name, value in values.items():
        say(f"{name} is not set" if value is None else f"{name} = {json.dumps(value, ensure_ascii=False)}")
        if not is_known(name):
            warn(f"There is no setting `{name}`, so it has no effect.")
    return None


@click.command("trust")
@click.option("--revoke", is_flag=True, help="Stop trusting it.")
@json_option
@pass_memjog
def trust_command(memjog: Memjog, revoke: bool, as_json: bool) -> None:
    """Let agents have the memories that came with this checkout."""
    names = memjog.trust(revoke=revoke)
    if as_json:
        print_json({"trusted": not revoke, "memories": names})
    elif revoke:
        say("This checkout is no longer trusted.")
    else:
        say(f"Trusted this checkout and its worktrees, with {counted(len(names), 'memory')}.")
        say("What a later pull adds or changes will be announced once.")


@click.command("completion")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion_command(ctx: click.Context, shell: str) -> None:
    """Print the script for shell completion.

    For bash or zsh, add `eval "$(memjog completion SHELL)"` to its rc file.
    """
    completion = get_completion_class(shell)
    assert completion
    click.echo(completion(ctx.find_root().command, {}, "memjog", "_MEMJOG_COMPLETE").source())
