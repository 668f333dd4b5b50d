"""Copilot CLI."""

from memjog.hosts.facts import Facts, Folder, ShellVariables

facts = Facts(
    title="Copilot CLI",
    programs=("copilot",),
    settings=Folder("~/.copilot", "COPILOT_HOME"),
    shell=ShellVariables(
        ("COPILOT_CLI", "COPILOT_AGENT_SESSION_ID"),
        ("COPILOT_AGENT_SESSION_ID",),
        precedence=-2,
        subagents_differ=True,
        in_hooks=("COPILOT_CLI",),
    ),
    instructions=("copilot-instructions.md",),
    command="$memjog",
)
