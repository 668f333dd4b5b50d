"""Keeping a person's private scopes the same on their machines, through a git remote.

git only stores and carries: its repository is bare, and no memory folder is ever a work tree. Each
file is merged against the version that this machine and the remote last had in common.
"""
