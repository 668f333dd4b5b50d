"""Writes docs/cli.md from the commands' own help: `make reference`."""

from pathlib import Path

import click

from memjog.fronts.cli import COMMANDS, cli

PATH = Path(__file__).parents[1] / "docs" / "cli.md"
TARGET = ("project", "profile", "agent", "session")
HEAD = """# Command reference

Generated from the commands' help by `make reference`.

The exit status is 0 for success, 1 for a failure, with a message on stderr, and 2 for wrong usage.
Commands that work on memories also take `--project FOLDER`, `--profile NAME`, `--agent NAME` and
`--session ID`, which say whose memory is meant.
"""


def _section(command, parent):
    context = click.Context(command, info_name=command.name, parent=parent, terminal_width=100)
    formatter = context.make_formatter()
    command.format_usage(context, formatter)
    command.format_help_text(context, formatter)
    names = {parameter.name for parameter in command.params}
    own = [p for p in command.params if not (p.name in TARGET and names >= set(TARGET))]
    if records := [record for parameter in own if (record := parameter.get_help_record(context))]:
        with formatter.section("Options"):
            formatter.write_dl(records)
    help = "\n".join(line.rstrip() for line in formatter.getvalue().splitlines())
    text = f"\n### {context.command_path.removeprefix('memjog ')}\n\n```text\n{help}\n```\n"
    return text + "".join(_section(child, context) for child in getattr(command, "commands", {}).values())


def reference():
    root = click.Context(cli, info_name="memjog")
    return HEAD + "".join(
        f"\n## {heading}\n" + "".join(_section(cli.get_command(root, name), root) for name in names)
        for heading, names in COMMANDS.items()
    )


if __name__ == "__main__":
    PATH.write_text(reference(), encoding="utf-8")
