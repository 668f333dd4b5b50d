"""Searching and reading past conversations."""

from tests.conversations.conftest import ran
from tests.fronts.http.panel.steps import expect, field, press


def test_a_passage_is_found_read_and_saved_whole(visit, memjog, talk):
    answer = "Webhooks arrive twice in staging. " + "The handler must be idempotent. " * 40 + "That is all."
    talk("s1", "Why was the customer charged again?", ran("make test"), f"> {answer}")
    talk("s2", "Rename the button", "> Done.", day=1, host="codex")
    page = visit("conversations")
    expect(page.locator(".row .badge")).to_have_text(["codex", "claude"])
    page.keyboard.type("/customer charged\n")
    expect(page.locator(".row")).to_have_count(1)
    expect(page.locator(".deed")).to_contain_text("make test")
    press(page.locator(".said.agent"), "Save this as a memory")
    expect(field(page, "Text")).to_have_value(answer)
    press(page, "Save")
    expect(page.locator(".toast")).to_contain_text("Saved")
    assert [memory.body for memory in memjog.list()] == [answer]
    page.locator(".said.person p").select_text()
    page.evaluate("getSelection().extend(getSelection().anchorNode.firstChild, 7)")
    press(page.locator(".said.person"), "Save this as a memory")
    expect(field(page, "Text")).to_have_value("Why was")


def test_it_says_when_recall_is_off(visit, memjog):
    memjog.configure("recall", False)
    expect(visit("conversations").locator(".rows")).to_contain_text("memjog config recall true")
