"""The pytest plugin behind `make quick`, which runs the library's tests of single cases, in process.

It leaves out what takes most of the suite's time: starting programs, loading the servers' frameworks, generating cases
and building large inputs. Such tests are known by their folder or by what they use, so a new one needs no mark.
"""

from hypothesis import is_hypothesis_test

SLOW_FOLDERS = {"agents", "fronts", "released", "sync"}
SLOW_FILES = {"test_docs.py", "test_semantic.py"}
SLOW_FIXTURES = {"run", "hook", "model", "program", "postgres"}
SLOW_NAMES = {"subprocess", "multiprocessing"}
LARGE = 300
"""A test that names a number this large nearly always makes that many of something."""


def pytest_ignore_collect(collection_path):
    return collection_path.name in SLOW_FOLDERS | SLOW_FILES or None


def is_slow(item):
    code = item.function.__code__
    return (
        is_hypothesis_test(item.function)
        or not SLOW_FIXTURES.isdisjoint(item.fixturenames)
        or not SLOW_NAMES.isdisjoint(code.co_names)
        or any(isinstance(constant, int) and constant >= LARGE for constant in code.co_consts)
    )


def pytest_collection_modifyitems(config, items):
    config.hook.pytest_deselected(items=[item for item in items if is_slow(item)])
    items[:] = [item for item in items if not is_slow(item)]
