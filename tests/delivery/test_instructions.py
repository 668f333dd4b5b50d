import os

import pytest


@pytest.fixture(autouse=True)
def files(home, project, write):
    for path in (home / ".codex/AGENTS.md", project / "AGENTS.md", project / "CLAUDE.md", project / "web/AGENTS.md"):
        write(path, f"Rules of {path.parent.name}")
    write(project / "web/src/app.ts", "")


def test_they_are_listed_from_the_global_to_the_narrowest(run):
    listed = run("instructions", "web/src/new.ts", "--json").json
    assert [(file["level"], file["trusted"]) for file in listed] == [
        ("global", True),
        ("project", False),
        ("project", False),
        ("nested", False),
    ]


def test_the_briefing_points_to_what_the_host_does_not_load(memjog):
    assert "not trusted (`memjog trust`): AGENTS.md." in memjog.context(host="claude").text
    memjog.trust()
    text = memjog.context(host="claude").text
    assert "AGENTS.md, AGENTS.md." in text
    assert "CLAUDE.md" not in text
    assert "Rules of shop" in memjog.context(instructions=True).text


@pytest.mark.parametrize(("event", "text"), [("read", "web/src/app.ts"), ("command", "cat web/src/app.ts")])
def test_a_nested_one_is_pointed_to_on_the_first_touch(memjog, event, text):
    memjog.trust()
    assert "web" not in memjog.deliver("boot", session="run").text
    shown = os.path.join("web", "AGENTS.md")
    assert [shown in memjog.deliver(event, text, session="run").text for _ in range(2)] == [True, False]
