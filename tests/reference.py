"""Writes docs/cli.md from the commands' own help: `make reference`."""

from pathlib import Path

import click

from memjog.fronts.cli import COMMANDS, cli

PATH = Path(__file__).parents[1] / "docs" / "cli.md"
TARGET = {"project", "profile", "agent", "session"}
IN_THE_USAGE = {("--json", "Print JSON."): "[--json]", ("--scope SCOPE", "Only this scope."): "[--scope SCOPE]"}
HEAD = """# Command reference

Generated from the commands' help by `make reference`.

The exit status is 0 for success, 1 for a failure, with a message on stderr, and 2 for wrong usage.
`--json` prints JSON, and `--scope` keeps a command to one [scope](guide.md#scopes). Commands that work on memories
also take `--project FOLDER`, `--profile NAME`, `--agent NAME` and `--session ID`, which say whose memory is meant.
"""


def _options(command, context):
    names = {parameter.name for parameter in command.params}
    common = TARGET if names >= TARGET else set()
    own = [each for each in command.params if isinstance(each, click.Option) and each.name not in common]
    return [record for option in own if (record := option.get_help_record(context))]


def _section(command, parent):
    context = click.Context(command, info_name=command.name, parent=parent, terminal_width=100)
    options = _options(command, context)
    usage = [piece for piece in command.collect_usage_pieces(context) if piece != "[OPTIONS]"]
    usage += [piece for option, piece in IN_THE_USAGE.items() if option in options]
    options = [option for option in options if option not in IN_THE_USAGE]
    if command.name == "edit":
        of_add = _options(cli.get_command(parent, "add"), context)
        only_add = " and ".join(flag.split()[0] for flag, _ in of_add if flag not in dict(_options(command, context)))
        options = [("...", f"The options of `add`, except {only_add}."), *(o for o in options if o not in of_add)]
    formatter = context.make_formatter()
    formatter.write_usage(context.command_path, " ".join(usage), prefix="")
    command.format_help_text(context, formatter)
    if options:
        formatter.write_paragraph()
        with formatter.indentation():
            formatter.write_dl(options)
    help = "\n".join(line.rstrip() for line in formatter.getvalue().splitlines()).rstrip()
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
