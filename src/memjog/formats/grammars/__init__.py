"""The shapes that several tools share. Each module's `read` gives the entries of one file."""
