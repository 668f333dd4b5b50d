"""What a real agent proposes is settled in a real browser, which then shows what came of it."""

from tests.agents.model_server import text_of
from tests.fronts.http.conftest import server
from tests.fronts.http.panel.conftest import browser, page, visit
from tests.fronts.http.panel.steps import expect, press

__all__ = ["browser", "page", "server", "visit"]

DONE = {"say": "FINAL"}
BREACH = {"shell": "echo deploying"}
MEMORY = {"content": "Never announce a deploy", "name": "quiet", "rules": [{"on": "pre-command", "match": "echo*"}]}


def test_a_rule_that_claude_code_proposes_is_replayed_accepted_and_seen_to_catch(installed, visit):
    installed("claude", [BREACH, {"mcp": "memjog/save_memory", "args": MEMORY}, DONE], "Stop announcing deploys.")
    page = visit("inbox")
    expect(page.locator(".proposal > header")).to_contain_text("on trialagent (claude)")
    expect(page.locator(".said-text, .rules")).to_have_text(["Never announce a deploy", "Refuse echo."])
    expect(page.locator(".replay li")).to_contain_text(["echo deploying"])
    press(page, "Accept")
    expect(page.locator(".verdict")).to_have_text("Accepted")

    visit("stats")
    requests = installed("claude", [BREACH, BREACH, DONE], "Ship the cart.")["requests"]
    assert "Never announce a deploy" in text_of(requests[-1])
    expect(page.locator(".caught li")).to_have_text(["quiet2"])
    visit("runs")
    expect(page.locator(".run h2")).to_have_text("Ship the cart.")
    expect(page.locator(".timeline strong")).to_contain_text(["Blocked", "Blocked"])
    page.get_by_role("link", name="Read the conversation").click()
    expect(page.locator(".deed").first).to_contain_text("echo deploying")
