"""pi."""

from memjog.hosts.facts import Facts, Folder, ShellVariables

facts = Facts(
    title="pi",
    programs=("pi",),
    settings=Folder("~/.pi/agent", "PI_CODING_AGENT_DIR"),
    shell=ShellVariables(("PI_CODING_AGENT", "PI_SESSION_ID"), ("PI_SESSION_ID",), in_hooks=("PI_CODING_AGENT",)),
    instructions=("AGENTS.md",),
    room=27_000,
    answers_person=True,
)
