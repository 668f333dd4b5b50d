"""Gemini CLI."""

from memjog.hosts.facts import Facts, Folder, ShellVariables

facts = Facts(
    title="Gemini CLI",
    programs=("gemini",),
    settings=Folder("~", "GEMINI_CLI_HOME", inside=".gemini"),
    shell=ShellVariables(("GEMINI_CLI",), ("GEMINI_SESSION_ID",)),
    instructions=("GEMINI.md",),
    room=27_000,
    answers_person=True,
)
