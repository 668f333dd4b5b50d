"""The reader of bash, zsh and their kin."""
