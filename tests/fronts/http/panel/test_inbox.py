"""Settling proposals."""

from tests.fronts.http.panel.steps import button, expect, field, press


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
    dialog.locator("textarea").fill("Orders are in Postgres")
    expect(field(dialog, "Description")).to_have_value("")
    expect(dialog).to_contain_text("it still says mysql")
    field(dialog, "Name").fill("other")
    press(dialog, "Accept")
    expect(page.get_by_role("alert")).to_contain_text("is another memory")
    field(dialog, "Name").fill("orders")
    press(dialog, "Accept")
    expect(page.locator(".verdict")).to_have_text("Accepted")
    assert memjog.read("other").body == "Unrelated"
    assert "orders: Orders are in Postgres" in memjog.context().text
    assert "MySQL" not in memjog.context().text


def test_a_proposal_is_headed_by_all_that_it_touches(visit, memjog):
    for name in ("one", "two", "three"):
        memjog.save(f"Note {name}", name=name)
    memjog.for_model().move("one", "first")
    memjog.for_model().clear()
    expect(visit("inbox").locator(".proposal h2")).to_have_text(["one → first", "3 memories"])
