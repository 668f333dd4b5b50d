"""Searching and reading past conversations."""

from tests.conversations.conftest import ran
from tests.fronts.http.panel.steps import expect, field, press


def test_a_passage_is_found_read_and_saved_whole(visit, memjog, talk):
    answer = "Webhooks arrive **twice**.\n\n- " + "The handler must be idempotent. " * 60 + "That is all."
    talk("s1", "Why was the customer charged again?", ran("make test"), f"> {answer}")
    talk("s2", "Rename the button", "> Done.", day=1, host="codex")
    page = visit("conversations")
    expect(page.locator(".row .badge")).to_have_text(["codex", "claude"])
    page.keyboard.type("/customer charged\n")
    expect(page.locator(".row")).to_have_count(1)
    expect(page.locator(".deed")).to_contain_text("make test")
    expect(page.locator(".said.agent .prose strong")).to_have_text("twice")
    expect(page.locator(".said.agent .prose li")).to_contain_text("idempotent. That is all.")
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


def test_the_reader_follows_the_list_after_paging_and_both_follow_the_transcripts(visit, talk):
    talk("long", "Plan the release", *(f"> Part {number}. " + "And so on. " * 900 for number in range(12)))
    talk("short", "Rename the button", "> Done.", day=1)
    page = visit("conversations", open="long")
    page.get_by_role("link", name="Later").click()
    expect(page.get_by_role("link", name="Earlier")).to_be_attached()
    expect(page.locator(".passages > [aria-current] header")).to_be_in_viewport()
    expect(page.locator(".row[aria-current]")).to_contain_text("Plan the release")
    page.locator(".row", has_text="Rename the button").click()
    expect(page.locator(".said .prose")).to_have_text(["Rename the button", "Done."])
    talk("short", "Rename the button", "> Done.", "And the link", "> That too.", day=1)
    talk("new", "Fix the cart", "> Fixed.", day=2)
    expect(page.locator(".said .prose").last).to_have_text("That too.")
    expect(page.locator(".row").first).to_contain_text("Fix the cart")


def test_what_the_person_typed_is_shown_as_they_typed_it(visit, talk):
    typed = "Fix __init__.py and <b>src/**/*.ts</b> in C:\\a\\_b\n# a comment\n    indented"
    talk("s1", typed, "> Done.")
    assert visit("conversations", open="s1").locator(".said.person .prose").inner_text() == typed
