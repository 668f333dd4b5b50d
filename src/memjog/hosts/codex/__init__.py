"""Codex."""

from memjog.hosts.facts import Facts, Folder, ShellVariables

facts = Facts(
    title="Codex",
    programs=("codex",),
    settings=Folder("~/.codex", "CODEX_HOME"),
    shell=ShellVariables(
        ("CODEX_THREAD_ID", "CODEX_SESSION_ID", "CODEX_SANDBOX"), ("CODEX_SESSION_ID", "CODEX_THREAD_ID")
    ),
    instructions=("AGENTS.override.md", "AGENTS.md"),
    answers_person=True,
    command="$memjog",
)
