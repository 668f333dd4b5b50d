"""The name by which installed hooks start memjog. It must stay; the hook itself is `fronts.hook`."""

from memjog.fronts.hook import main

__all__ = ["main"]

if __name__ == "__main__":
    main()
