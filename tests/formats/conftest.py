import re

import pytest


@pytest.fixture
def imported(memjog):
    """Import, and give the memories of one scope by name, each with its body."""

    def imported(format=None, path=None, *, into=None, **options):
        plan = memjog.sources.import_(format, path, apply=True, **options)
        assert plan.failures == []
        scope = into or options.get("scope")
        return {memory.name: memjog.read(memory.name, scope=memory.scope) for memory in memjog.list(scope=scope)}

    return imported


@pytest.fixture
def claude_store(home, project):
    """The folder of Claude Code's auto memory for the project."""
    return home / ".claude" / "projects" / re.sub(r"[^A-Za-z0-9]", "-", str(project)) / "memory"


@pytest.fixture
def topic():
    def topic(name, description, body, type="project"):
        return f"---\nname: {name}\ndescription: {description}\ntype: {type}\n---\n\n{body}\n"

    return topic


@pytest.fixture
def secret():
    return "ghp" + "_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
