import re
from pathlib import Path

from tests.platforms.chosen import CHOSEN, NOT_UNDER_WINE

TESTS = Path(__file__).parents[1]


def test_each_name_is_that_of_a_test():
    for name in {*NOT_UNDER_WINE, *(name for names in CHOSEN.values() for name in names)}:
        file, _, test = name.partition("[")[0].partition("::")
        assert f"def {test}" in (TESTS / file).read_text("utf-8"), name


def test_every_file_with_a_test_for_windows_alone_is_run_under_wine():
    marked = [path for path in TESTS.rglob("test_*.py") if re.search(rb"mark\.windows\b", path.read_bytes())]
    assert marked
    assert {path.relative_to(TESTS).as_posix() for path in marked} <= set(CHOSEN["wine"])
