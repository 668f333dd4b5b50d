import pytest

from tests.agents.model_server import text_of
from tests.agents.programs import PROGRAMS


@pytest.mark.parametrize("host", PROGRAMS)
def test_a_script_drives_the_agents_own_tools(agent, project, host):
    (project / "a.py").write_text("x = 'first'\n")
    both = {"together": [{"read": "a.py"}, {"shell": "echo ran > ran.txt"}]}
    result = agent(host, [both, {"say": "FINAL"}])
    assert "FINAL" in result["stdout"], result["stderr"]
    assert "'first'" in text_of(result["requests"][-1])
    assert (project / "ran.txt").read_text() == "ran\n"
