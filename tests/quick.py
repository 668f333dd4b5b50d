"""The pytest plugin behind `make quick`, which runs the library's tests of single cases, in process.

It leaves out what takes most of the suite's time: starting programs, loading the servers' frameworks, generating cases
and building large inputs. Such tests are known by their folder or by what they use, so a new one needs no mark.
Of a test that makes a repository for each of its cases, only the first case is run.
"""

from hypothesis import is_hypothesis_test

SLOW_FOLDERS = {"agents", "fronts", "platforms", "released", "sync"}
SLOW_FILES = {"test_docs.py", "test_semantic.py"}
SLOW_FIXTURES = {"run", "commit", "hook", "model", "program", "postgres"}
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
    kept, left_out, seen = [], [], set()
    for item in items:
        is_further_case = item.function in seen and "project" in item.fixturenames
        (left_out if is_further_case or is_slow(item) else kept).append(item)
        seen.add(item.function)
    config.hook.pytest_deselected(items=left_out)
    items[:] = kept
