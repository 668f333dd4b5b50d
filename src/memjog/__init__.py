"""One plain-Markdown memory for all your coding agents."""
