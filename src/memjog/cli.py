"""The name by which an installed `memjog` script starts. It must stay; the CLI itself is `fronts.cli`."""

from memjog.fronts.cli import main

__all__ = ["main"]
