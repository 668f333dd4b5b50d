import json

import pytest


@pytest.fixture
def commit(git):
    def commit():
        git("add", "-A")
        git("commit", "-qm", "Change", "--allow-empty")
        return git("rev-parse", "--short", "HEAD")

    return commit


@pytest.fixture
def shop(project, write, commit):
    """A repository with a little of everything that can be cited."""
    write(project / "src/auth.py", "import os\n\n\ndef check_token(token):\n    return os.path_join(token)\n")
    write(project / "src/cart.py", "class ShoppingCart:\n    items = ()\n")
    write(project / "web/src/index.ts", "export const renderPage = () => 1\n")
    write(project / "package.json", json.dumps({"scripts": {"lint": "eslint .", "build": "tsc"}}))
    write(project / "Makefile", "migration:\n\techo\n")
    write(project / ".gitignore", "dist/\n.env\n")
    commit()
    return project


@pytest.fixture
def found(memjog):
    """The findings of one problem."""
    return lambda problem, **options: [f for f in memjog.upkeep.check(**options) if f.problem == problem]


@pytest.fixture
def team(project):
    """The folder of the `project` scope."""
    return project / ".memjog" / "memory"
