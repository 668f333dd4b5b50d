"""What a running agent hears when something that it was told stops holding."""

import pytest

from memjog import Memjog
from memjog.store.caller import Caller


@pytest.fixture
def agent(memjog):
    return Memjog(caller=Caller("agent", "claude"))


@pytest.mark.slow
@pytest.mark.parametrize("category", ["decisions", "preferences"])
def test_a_reversal_reaches_an_agent_that_has_the_old_line(memjog, hook, category):
    memjog.save("Pull requests are squash-merged", name=f"{category}/squash")
    hook("SessionStart", source="startup")
    memjog.save("Rebase and merge", name=f"{category}/rebase", replaces="squash")
    text = hook("UserPromptSubmit", prompt="land it").text
    assert f"Replaced since this context began, so no longer in force: {category}/squash." in text
    assert text.count("Rebase and merge") == 1
    memjog.save("Something else")
    assert hook("UserPromptSubmit", prompt="go on").text == ""


def test_an_agent_that_never_had_the_old_line_hears_nothing(memjog, hook):
    hook("SessionStart", source="startup")
    memjog.save("Pull requests are squash-merged", name="squash")
    memjog.save("Rebase and merge", replaces="squash")
    assert hook("UserPromptSubmit", prompt="land it").text == ""


def test_a_rejected_proposal_is_taken_back(memjog, agent, hook):
    proposal = agent.save("The team deploys on Fridays", name="fridays", scope="project").proposal
    assert "Fridays" in hook("SessionStart", source="startup").text
    memjog.inbox.reject(proposal)
    assert "no longer in force: fridays." in hook("UserPromptSubmit", prompt="go on").text


@pytest.mark.slow
@pytest.mark.parametrize("text", [None, "The team deploys on Mondays"])
def test_an_accepted_proposal_is_given_again_only_if_its_words_were_changed(memjog, agent, hook, text):
    proposal = agent.save("The team deploys on Fridays", name="fridays", scope="user").proposal
    hook("SessionStart", source="startup")
    memjog.inbox.accept(proposal, text=text)
    told = hook("UserPromptSubmit", prompt="the team deploys on Fridays?").text
    assert "no longer" not in told
    assert text in told if text else not told
