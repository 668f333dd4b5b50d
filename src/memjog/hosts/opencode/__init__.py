"""opencode."""

from memjog.hosts.facts import Facts, Folder, OldHooks, ShellVariables

facts = Facts(
    title="opencode",
    programs=("opencode",),
    settings=Folder("~/.config", "XDG_CONFIG_HOME", inside="opencode"),
    shell=ShellVariables(("OPENCODE",)),
    instructions=("AGENTS.md",),
    room=27_000,
    old_hooks=OldHooks("plugins/memjog.js", ("pre-read", "tool", "stop", "passed"), holds="isWatched"),
)
