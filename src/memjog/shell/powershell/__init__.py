"""The reader of PowerShell. It gives the same tree as the POSIX one, with cmdlets as the commands that they are like.

It is written by hand because tree-sitter's grammars fail on lines as common as `git checkout -- .`.
"""
