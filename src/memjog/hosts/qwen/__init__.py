"""Qwen Code."""

from memjog.hosts.facts import Facts, Folder, ShellVariables

facts = Facts(
    title="Qwen Code",
    programs=("qwen",),
    settings=Folder("~/.qwen", "QWEN_HOME"),
    shell=ShellVariables(("QWEN_CODE",), ("QWEN_CODE_SESSION_ID",)),
    instructions=("QWEN.md", "AGENTS.md"),
    answers_person=True,
)
