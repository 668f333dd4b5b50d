"""The disposable cache of what the files say, and all of its SQL."""
