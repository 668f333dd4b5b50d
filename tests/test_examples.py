import runpy
from pathlib import Path


def test_the_agent_loop_refuses_a_commit_until_the_tests_have_passed(capsys):
    runpy.run_path(str(Path(__file__).parents[1] / "examples" / "agent_loop.py"), run_name="__main__")
    _, refused, tested, committed = capsys.readouterr().out.split("$ ")
    assert "Run make test before you commit" in refused and "1 file changed" not in refused
    assert "12 passed" in tested and "1 file changed" in committed
