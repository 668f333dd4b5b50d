"""Checks that an action either keeps or breaks. One judge serves the hook, examples, the diff and the replay."""
