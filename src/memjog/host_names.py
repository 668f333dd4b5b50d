"""The coding agents that memjog plugs into. Each name is a folder in `hosts/`, which holds all else about it."""

HOSTS = [
    "claude",
    "codex",
    "gemini",
    "pi",
    "opencode",
    "cursor",
    "copilot",
    "qwen",
    "kilo",
    "droid",
]

INSTRUCTION_FILES = ("AGENTS.override.md", "AGENTS.md", "CLAUDE.md", "CLAUDE.local.md", "GEMINI.md", "QWEN.md")
"""What one host or another loads from any folder that it works in."""
ROOT_INSTRUCTION_FILES = (".claude/CLAUDE.md", ".github/copilot-instructions.md", ".cursorrules", ".windsurfrules")
"""What they load only from a project's root."""
