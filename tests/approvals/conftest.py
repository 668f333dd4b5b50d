import pytest

from memjog import Memjog
from memjog.store.caller import Caller


@pytest.fixture
def agent(memjog):
    return Memjog(caller=Caller("agent", "codex"))
