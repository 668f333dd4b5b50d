"""Claude Code."""

from memjog.hosts.facts import Facts, Folder, ShellVariables

facts = Facts(
    title="Claude Code",
    programs=("claude",),
    settings=Folder("~/.claude", "CLAUDE_CONFIG_DIR"),
    shell=ShellVariables(
        ("CLAUDECODE", "CLAUDE_CODE_SESSION_ID", "CLAUDE_CODE_EXECPATH"),
        ("CLAUDE_CODE_SESSION_ID",),
        precedence=-1,
        in_hooks=("CLAUDECODE", "CLAUDE_CODE_SESSION_ID"),
    ),
    instructions=("CLAUDE.md",),
    answers_person=True,
)
