"""Cursor."""

from memjog.hosts.facts import Facts, Folder, ShellVariables

facts = Facts(
    title="Cursor",
    programs=("cursor", "cursor-agent"),
    settings=Folder("~/.cursor"),
    shell=ShellVariables(("CURSOR_AGENT",), precedence=-2, in_hooks=("CURSOR_AGENT",)),
    tried=False,
    silence="{}\n",  # it refuses a call whose hook prints anything but JSON
)
