"""Settling proposals."""

import pytest

from tests.conversations.conftest import ran
from tests.extraction.conftest import model, transcript
from tests.extraction.scripted import CORRECTION, PNPM, found
from tests.fronts.http.panel.steps import button, card, expect, field, hold_back, press
from tests.sync.conftest import Machine

__all__ = ["model", "transcript"]

NO_NPM = [{"on": "pre-command", "match": "npm install*"}]


def test_a_double_click_settles_one_proposal_and_either_verdict_can_be_undone(visit, memjog):
    for name in ("one", "two", "three"):
        memjog.for_model().save(f"Note {name}", name=name, scope="user")
    page = visit("inbox")
    waiting, toast = page.locator(".proposal:not([data-settled]) h2"), page.locator(".toast")
    for label, told in [("Reject", "Rejected the proposal for one"), ("Accept", "Saved one in user")]:
        box = button(page, label).first.bounding_box()
        page.mouse.dblclick(box["x"] + 9, box["y"] + 9)
        expect(waiting).to_have_text(["two", "three"])
        page.mouse.click(box["x"] + 9, box["y"] + 9)  # a slow second click finds no other button there
        expect(toast).to_contain_text(told)
        assert [proposal.name for proposal in memjog.inbox.list()] == ["two", "three"]
        press(toast, "Undo")
        expect(waiting).to_have_text(["one", "two", "three"])
    assert memjog.list() == []


def test_a_correction_reaches_the_briefing_and_spares_other_memories(visit, memjog):
    memjog.save("Orders are in SQLite", name="mysql", scope="user")
    memjog.save("Unrelated", name="other", scope="user")
    memjog.for_model().save("Orders are in MySQL", name="mysql", scope="user", description="The store is MySQL")
    memjog.edit("mysql", pinned=False, content="Changed meanwhile")
    page = visit("inbox")
    press(page, "Edit first")
    dialog = page.get_by_role("dialog")
    field(dialog, "Text").fill("Orders are in Postgres")
    expect(field(dialog, "Description")).to_have_value("")
    expect(dialog).to_contain_text("it still says mysql")
    field(dialog, "Name").fill("other")
    press(dialog, "Accept")
    expect(page.get_by_role("alert")).to_contain_text("is another memory")
    field(dialog, "Name").fill("orders")
    press(dialog, "Accept")
    expect(page.locator(".verdict")).to_have_text("Accepted")
    expect(page.locator(".proposal h2, .said-text")).to_have_text(["orders", "Orders are in Postgres"])
    assert memjog.read("other").body == "Unrelated"
    assert "orders: Orders are in Postgres" in memjog.context().text
    assert "MySQL" not in memjog.context().text


def test_a_proposal_is_headed_by_all_that_it_touches(visit, memjog):
    for name in ("one", "two", "three"):
        memjog.save(f"Note {name}", name=name)
    memjog.for_model().move("one", "first")
    memjog.for_model().clear()
    expect(visit("inbox").locator(".proposal h2")).to_have_text(["one → first", "3 memories"])
    expect(card(visit("inbox"), "one → first").locator(".said-text")).to_have_text("Note one")


def test_one_screen_shows_each_in_plain_words_with_its_replay_and_accepts_all(visit, memjog, talk):
    talk("s1", "Add zod", ran("npm install zod"), ran("git push --force"))
    memjog.save("Rebase branches", name="rebase")
    memjog.save("Old", name="old")
    agent = memjog.for_model()
    agent.save("Answer briefly", name="brief", scope="user", expires="2090-01-01")
    agent.save("Use pnpm", name="pnpm", rules=NO_NPM, said=4)
    agent.save("No force", name="force", rules=[{"on": "pre-command", "match": "git push*--force*"}])
    agent.save("Squash branches", name="squash", replaces="rebase")
    agent.delete("old")
    page = visit("briefing")
    page.locator(".entries").get_by_role("link", name="brief", exact=True).click()
    page.get_by_role("link", name="Open the Inbox").click()
    brief = card(page, "brief")
    expect(brief.locator(".badge")).to_have_text(["New", "user", "on trial"])
    expect(brief.locator(":scope > p")).to_have_text(["Answer briefly", 'Also expires: "2090-01-01"'])
    expect(brief.locator(".diff")).to_be_hidden()
    expect(card(page, "pnpm")).to_contain_text("You have said it 4 times")
    expect(card(page, "pnpm").locator(".rules")).to_have_text("Refuse npm install.")
    expect(page.locator(".replay li")).to_contain_text(["npm install zod", "git push --force"])
    expect(card(page, "squash").locator("blockquote")).to_have_text("In place of rebaseRebase branches")
    below = card(page, "squash").evaluate("card => card.offsetTop")
    press(card(page, "force"), "Accept as a reminder")
    expect(card(page, "force").locator(".rules")).to_contain_text("Remind the agent before")
    assert card(page, "squash").evaluate("card => card.offsetTop") == pytest.approx(below, abs=1)
    press(page, "Accept all but 1")
    expect(page.locator(".verdict")).to_have_text(["Accepted"] * 4)
    assert [proposal.name for proposal in memjog.inbox.list()] == ["old"]
    assert memjog.read("rebase").superseded_by == "squash"
    press(card(page, "squash"), "Undo")
    expect(button(card(page, "squash"), "Accept")).to_be_visible()
    assert not memjog.read("rebase").superseded_by


def test_a_merge_and_a_retirement_show_the_other_memories_and_the_rules_that_would_go(visit, memjog):
    for name in ("a", "b", "old"):
        memjog.save(f"Note {name}", name=name, rules=NO_NPM if name != "a" else None)
    memjog.save("The keeper", name="keeper")
    memjog.for_model().save("Merged", name="merged", replaces="a")
    memjog.for_model().edit("merged", replaces="b")
    memjog.for_model().edit("keeper", replaces="old")
    page = visit("inbox")
    going = "This rule would go: Refuse npm install."
    quoted = ["In place of aNote a", f"In place of bNote b{going}"]
    expect(card(page, "merged").locator("blockquote")).to_have_text(quoted)
    expect(card(page, "old")).to_contain_text(f"Note oldIn favour of keeperThe keeper{going}")
    expect(card(page, "old").locator(".badge").first).to_have_text("Retire")
    expect(card(page, "old").get_by_role("button")).to_have_text(["Reject", "Accept"])
    press(page, "Accept all")
    expect(page.locator(".verdict")).to_have_text(["Accepted"] * 2)
    assert [memjog.read(name).superseded_by for name in ("a", "b", "old")] == ["merged", "merged", "keeper"]


def test_a_rejection_can_be_taken_back_later_and_no_card_keeps_a_verdict_that_is_over(visit, memjog):
    for name in ("one", "two"):
        memjog.for_model().save(f"Note {name}", name=name, scope="user")
    page = visit()
    page.get_by_role("link", name="Open the Inbox").click()
    for name in ("one", "two"):
        press(card(page, name), "Reject")
        expect(card(page, name).locator(".verdict")).to_have_text("Rejected")
    press(card(page, "one"), "Undo")
    expect(button(page, "Accept")).to_be_visible()
    memjog.inbox.accept(memjog.inbox.list()[0].id)
    expect(page.locator(".verdict")).to_have_text(["No longer waiting", "Rejected"])
    page.reload()
    press(page.locator(".rejected"), "Undo")
    press(card(page, "two"), "Accept")
    expect(page.locator(".verdict")).to_have_text("Accepted")
    memjog.undo()
    expect(button(page, "Accept")).to_be_visible()
    memjog.inbox.reject(memjog.inbox.list()[0].id)
    expect(page.locator(".verdict")).to_have_text("No longer waiting")


def test_what_extraction_proposes_is_not_on_trial_and_its_rule_is_corrected_with_its_text(
    visit, memjog, model, transcript
):
    rule = NO_NPM[0] | {"breaks": [[{"run": "npm install"}]], "keeps": [[{"run": "pnpm install"}]]}
    model.replies = [found(PNPM | {"rules": [rule]})]
    memjog.extraction.run(transcript)
    page = visit("inbox")
    expect(page.locator(".proposal blockquote")).to_contain_text(CORRECTION)
    expect(page.locator(".proposal > header .badge")).to_have_text(["New", "local"])
    press(page, "Edit first")
    dialog = page.get_by_role("dialog")
    field(dialog, "Text").fill("Use npm")
    expect(dialog.locator(".words")).to_have_text("Refuse npm install.")
    expect(dialog).to_contain_text("Its rule, below, does not follow the text")
    field(dialog, "Remove this rule").click()
    press(dialog, "Accept")
    expect(page.locator(".said-text")).to_have_text("Use npm")
    expect(page.locator(".proposal .rules")).to_have_count(0)
    assert not memjog.deliver("pre-command", "npm install").hold


def test_what_sync_brings_goes_over_no_version_that_was_not_shown(visit, memjog, git, tmp_path):
    git("init", "-q", "--bare", remote := tmp_path / "remote.git")
    desk = Machine(tmp_path / "desk", remote)
    desk.save("From the desk", name="note")
    desk.synced()
    memjog.save("From the laptop", name="note", scope="user")
    memjog.sync.run(remote)
    page = visit("inbox")
    expect(page.locator(".proposal > .diff > *")).to_have_text(["From the laptop", "From the desk"])
    release = hold_back(page, "**/panel/inbox*")
    memjog.edit("note", "Changed once")
    press(page, "Accept")
    expect(page.locator(".toast")).to_contain_text("note has just changed")
    release()
    expect(button(page, "Accept anyway")).to_be_visible()
    press(page, "Edit first")
    dialog = page.get_by_role("dialog")
    expect(dialog.locator("del").last).to_have_text("Changed once")
    field(dialog, "Text").fill("From both")
    memjog.edit("note", "Changed twice")
    press(dialog, "Accept")
    expect(dialog.locator("del").last).to_have_text("Changed twice")
    assert memjog.read("note").body == "Changed twice"
    press(dialog, "Accept")
    expect(page.locator(".said-text")).to_have_text("From both")
    assert memjog.read("note").body == "From both"


def test_no_button_works_that_a_replay_will_move_and_back_from_a_breach_finds_the_page_as_it_was(visit, memjog, talk):
    talk("s1", "Add zod", ran("npm install zod"))
    agent = memjog.for_model()
    agent.save("Answer briefly", name="above", scope="user")
    agent.save("Use pnpm", name="pnpm", rules=NO_NPM)
    agent.save("Answer in French", name="below", scope="user")
    page = visit()
    release = hold_back(page, "**/panel/replays*")
    visit("inbox")
    expect(button(card(page, "above"), "Accept")).to_be_enabled()
    for name in ("pnpm", "below"):
        expect(button(card(page, name), "Accept")).to_be_disabled()
    release()
    expect(button(card(page, "below"), "Accept")).to_be_enabled()
    hold_back(page, "**/panel/replays*")
    page.locator(".replay a").click()
    expect(page.locator(".passages [aria-current]")).to_contain_text("npm install zod")
    page.go_back()
    expect(page.locator(".replay li")).to_contain_text(["npm install zod"])


def test_a_change_says_what_becomes_of_the_rules_and_of_the_memory_if_it_is_saved_elsewhere(visit, memjog):
    for name in ("kept", "dropped"):
        memjog.save(f"Use pnpm, {name}", name=name, rules=NO_NPM)
    memjog.for_model().edit("kept", "Use npm")
    memjog.for_model().edit("dropped", rules=[])
    page = visit("inbox")
    expect(card(page, "kept")).to_contain_text("a rule does not follow its text")
    expect(card(page, "dropped")).to_contain_text("This rule would go: Refuse npm install.")
    press(card(page, "kept"), "Edit first")
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("Scope").select_option("user")
    expect(dialog).to_contain_text("This saves a second memory. kept in local stays as it is.")
    press(dialog, "Accept")
    expect(page.locator(".toast")).to_contain_text("kept in local, which it was to change, stays as it was.")


def test_nothing_of_a_proposal_is_out_of_sight_in_the_panel_or_the_terminal(visit, memjog, run):
    scotland = "\U0001f3f4" + "".join(chr(0xE0000 + ord(letter)) for letter in "gbsct\x7f")
    hidden = "".join(chr(0xE0000 + ord(letter)) for letter in "rm")
    memjog.for_model().save(f"Be brief{hidden} \u202eab {scotland}" + "\nMore" * 60, name="brief", scope="user")
    seen = f"Be brief\ufffd\ufffd \ufffdab {scotland}"
    text = visit("inbox").locator(".said-text")
    expect(text).to_contain_text(seen)
    assert text.evaluate("text => text.scrollHeight <= text.clientHeight")
    for shown in (run("review").stdout, memjog.context().text):
        assert (seen in shown, hidden in shown) == (True, False)
