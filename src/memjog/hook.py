"""The name by which installed hooks start memjog. It must stay; the hook itself is `fronts.hook`."""

import gc
import sys

from memjog.store.cpython import import_quickly


def main() -> None:
    gc.disable()  # the process is over in milliseconds, and collecting would take a tenth of them
    import_quickly()
    from memjog.fronts import hook

    if sys.argv[2:]:
        from memjog.fronts.hook import options

        options.apply(sys.argv[1], sys.argv[2:])
    hook.main()


if __name__ == "__main__":
    main()
