"""Factory Droid."""

from memjog.hosts.facts import Facts, Folder, ShellVariables

SESSION_VARIABLE = "MEMJOG_DROID_SESSION"
"""Droid leaves no mark in its shell, so the hook has it set this one."""

facts = Facts(
    title="Factory Droid",
    programs=("droid",),
    settings=Folder("~", "FACTORY_HOME_OVERRIDE", inside=".factory"),
    shell=ShellVariables((SESSION_VARIABLE,), (SESSION_VARIABLE,), in_hooks=(SESSION_VARIABLE,)),
    instructions=("AGENTS.md", "CLAUDE.md"),
    client="factory",
    answers_person=True,
)
