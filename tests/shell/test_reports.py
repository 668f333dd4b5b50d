import tomllib
from pathlib import Path

import pytest

from memjog.shell import commands
from memjog.shell.results import results

OUTPUTS = tomllib.loads(Path(__file__).with_name("outputs.toml").read_text(encoding="utf-8"))
CASES = [
    pytest.param(case["output"], kind, id=f"{case['program']}-{kind}") for kind in OUTPUTS for case in OUTPUTS[kind]
]


@pytest.mark.parametrize(("output", "kind"), CASES)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_the_output_tells_how_a_check_went(output, kind, line_end):
    result = results(commands("./check 2>&1 | tail"), False, output.replace("\n", line_end))[0]
    assert (result.passed, result.failed) == (kind == "passed", kind == "failed")
