"""Plugging memjog into a host, and out again. Nothing here is on the hook's path."""
