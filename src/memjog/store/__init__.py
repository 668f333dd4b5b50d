"""Where memories live: scopes, project identity, trust, the writer and history."""

from memjog.store.cpython import sqlite

__all__ = ["sqlite"]
