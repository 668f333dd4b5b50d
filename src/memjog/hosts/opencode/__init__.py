"""opencode."""

from memjog.hosts.facts import Facts, Folder, ShellVariables

facts = Facts(
    title="opencode",
    programs=("opencode",),
    settings=Folder("~/.config", "XDG_CONFIG_HOME", inside="opencode"),
    shell=ShellVariables(("OPENCODE",), in_hooks=("OPENCODE",)),
    instructions=("AGENTS.md",),
    room=27_000,
)
