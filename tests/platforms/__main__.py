"""Usage: python -m tests.platforms wine|mac-disk|real [OPTIONS FOR PYTEST]

Runs the tests that `chosen` names for that place, and allows none to skip.
"""

import sys

import pytest

from tests.platforms.chosen import CHOSEN, LEFT_OUT


class ForThisSystem:
    """A test that says that it is for another system is left out. On Linux, CI lets no test say so."""

    def pytest_collection_modifyitems(self, config, items):
        others = [item for item in items if any(mark.args[0] for mark in item.iter_markers("skipif"))]
        config.hook.pytest_deselected(items=others)
        items[:] = [item for item in items if item not in others]


def main(place, *options):
    arguments = ["-q", "--tb=short", "--no-skips", *(f"tests/{test}" for test in CHOSEN[place])]
    arguments += [f"--deselect=tests/{test}" for test in LEFT_OUT.get(place, ())]
    return pytest.main([*arguments, *options], plugins=[ForThisSystem()])


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
