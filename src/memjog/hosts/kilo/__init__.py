"""Kilo, which is opencode under other names."""

from memjog.hosts.facts import Facts, Folder, ShellVariables

facts = Facts(
    title="Kilo",
    programs=("kilo", "kilocode"),
    settings=Folder("~/.config", "XDG_CONFIG_HOME", inside="kilo"),
    shell=ShellVariables(("KILO",), precedence=1, in_hooks=("KILO", "OPENCODE")),  # it sets opencode's mark too
    instructions=("AGENTS.md",),
)
