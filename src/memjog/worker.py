"""The name by which the hook starts the background worker. It must stay; the worker itself is `fronts.worker`."""

from memjog.fronts.worker import main

if __name__ == "__main__":
    main()
