"""A file that a rule waits for may be written by a generator."""

import pytest

GENERATE = """python3 -c "open('api.pb.go', 'a').write('x')" """


@pytest.fixture(autouse=True)
def generated_code(rule, agent, project, write, git):
    write(project / "api.pb.go", "old\n")
    git("add", "-A")
    git("commit", "-qm", "Start")
    rule("{on: pre-command, match: 'git push*', after: {wrote: '*.proto'}, unless: {wrote: ['*.pb.go', NEWS.md]}}")
    agent.prompt()


def test_it_counts_from_the_turn_that_set_the_rule_off(agent):
    agent.really_run(GENERATE)
    agent.prompt()
    agent.write("api.proto")
    assert agent.run("git push").refused
    agent.really_run(GENERATE)
    assert not agent.run("git push").refused
    agent.prompt()
    assert not agent.run("git push").refused


@pytest.mark.parametrize("path", ["api.pb.go", "NEWS.md"])
def test_a_write_that_was_taken_back_does_not(agent, project, write, git, path):
    write(project / path, "old\n")
    git("add", "-A")
    git("commit", "-qm", "News", "--allow-empty")
    agent.prompt()
    agent.write("api.proto")
    agent.write(path)
    agent.really_run(f"git restore {path}")
    assert agent.run("git push").refused


def test_nor_does_another_runs_write(agent):
    other = type(agent)(agent.project)
    other.session = "other"
    agent.write("api.proto")
    other.write("api.pb.go")
    assert agent.run("git push").refused
