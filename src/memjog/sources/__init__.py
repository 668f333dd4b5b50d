"""Bringing other tools' memory in and taking memjog's out: import, link, overlay and export."""

LINE_OVERLAYS = "instructions/"
"""The subfolder of a scope's overlays that holds those on the lines of instruction files. See `line_scope`."""
