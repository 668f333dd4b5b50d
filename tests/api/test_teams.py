import shlex
from pathlib import Path

import pytest
import yaml

from memjog import DeniedError, InvalidError, Memjog

RULE = {"on": "write", "match": "*.py", "content": r"eval\("}


def test_init_explains_the_folder_trusts_it_and_can_be_repeated(memjog, project):
    assert memjog.init().created
    readme = project / ".memjog/README.md"
    assert "memjog trust" in readme.read_text()
    readme.write_text("Our own words")
    assert "trust" not in memjog.save("We use Postgres", name="db", scope="project").message
    again = memjog.init()
    assert (again.created, again.memories, readme.read_text()) == (False, ("db",), "Our own words")
    assert [memory.name for memory in memjog.list()] == ["db"]


def test_init_is_refused_outside_a_repository_to_an_agent_and_through_a_link(memjog, project, home):
    with pytest.raises(InvalidError, match="git init"):
        Memjog(project=home).init()
    with pytest.raises(DeniedError):
        memjog.for_model().init()
    assert not (project / ".memjog").exists()
    (project / ".memjog").symlink_to(home)
    with pytest.raises(DeniedError, match="is a link"):
        memjog.init()
    assert not (home / "README.md").exists()


def test_saving_or_moving_to_an_untrusted_project_offers_trust(memjog):
    assert "memjog trust" in memjog.save("We use Postgres", scope="project").message
    assert "trust" not in memjog.save("We use Redis", name="cache").message
    assert "memjog trust" in memjog.move("cache", to_scope="project").message


@pytest.mark.slow
def test_the_hooks_before_a_commit_judge_what_is_staged_and_nothing_else(memjog, project, run, git, write):
    printed = yaml.safe_load(memjog.init().pre_commit)[0]["hooks"]
    shipped = yaml.safe_load((Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text())
    assert [hook["entry"] for hook in printed] == [hook["entry"] for hook in shipped]
    command = shlex.split(printed[1]["entry"])[1:]
    memjog.save("No eval here", scope="project", rules=[RULE])
    write(project / "a.py", "eval(x)\n")
    run(*command)
    git("add", "-A")
    write(project / "a.py", "mended = 'but not staged'\n")
    assert "No eval here" in run(*command, status=1).stdout
    git("commit", "-qm", "An old breach")
    git("checkout", "a.py")
    git("mv", "a.py", "b.py")
    run(*command)


def test_init_warns_if_git_would_not_commit_the_memories(memjog, project, write, run):
    assert memjog.init().warning == ""
    write(project / ".gitignore", ".*\n")
    assert "git ignores" in run("init").stderr
