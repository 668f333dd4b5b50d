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
