"""Other tools' memory: a module for each format, to find, read and write it."""
