"""What is typed survives everything but an explicit discard."""

import subprocess
from contextlib import contextmanager

from memjog import Memjog
from tests.conftest import program
from tests.fronts.http.panel.steps import button, expect, field, press


def test_escape_asks_even_after_a_refused_save(visit, memjog):
    page = visit()
    press(page, "New")
    field(page, "Text").fill("My words")
    field(page, "Expires").fill("soon")
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("is a date like")
    page.evaluate("document.activeElement.blur()")
    for _ in range(3):
        page.keyboard.press("Escape")
        expect(button(page, "Discard")).to_be_visible()
        page.keyboard.press("Escape")
        expect(button(page, "Discard")).to_have_count(0)
    page.keyboard.press("Escape")
    press(page, "Keep for later")
    press(page.locator("aside"), "My words")
    expect(field(page, "Expires")).to_have_value("soon")
    page.keyboard.press("Escape")
    press(page, "Discard")
    page.reload()
    expect(page.get_by_text("Nothing remembered yet")).to_be_visible()
    expect(page.locator("dialog, .draft")).to_have_count(0)


def test_a_collision_loses_neither_side_until_one_is_chosen(open_memory, memjog):
    memjog.save("The first text", name="note", title="Note")
    page = open_memory("note")
    press(page, "Edit")
    field(page, "Text").fill("My text")
    memjog.edit("note", "Their text", pinned=True)
    for _ in range(2):
        with page.expect_response(lambda reply: reply.request.method == "PATCH"):
            page.keyboard.press("Control+Enter")
        expect(page.locator(".versions pre")).to_contain_text(["Their text", "My text"])
        expect(page.locator(".versions > p").first).to_have_text("You did not change this.")
        expect(page.locator("form")).to_have_attribute("aria-busy", "false")
    assert memjog.read("note").body == "Their text"
    press(page, "Take theirs")
    expect(field(page, "Text")).to_have_value("Their text")
    press(page, "Open it")
    expect(field(page, "Text")).to_have_value("My text")
    press(page, "Save")
    press(page, "Save mine")
    expect(page.locator(".prose")).to_have_text("My text")
    expect(page.locator("dialog, .draft")).to_have_count(0)
    assert memjog.read("note").pinned


def test_a_draft_of_a_memory_that_was_forgotten_can_be_saved_anew(open_memory, memjog):
    memjog.save("The first text", name="note", cues=["a cue"], rules=[{"on": "pre-read", "match": ".env"}])
    page = open_memory("note")
    press(page, "Edit")
    field(page, "Text").fill("My text")
    old = memjog.delete("note").memory
    press(page, "Save")
    press(page, "Save it anew")
    expect(page.get_by_role("dialog")).to_have_count(0)
    new = memjog.read("note")
    assert (new.body, new.cues, new.rules) == ("My text", old.cues, old.rules)


def test_a_correction_of_a_proposal_is_a_draft_too(visit, memjog):
    memjog.for_model().save("To be edited", scope="user")
    page = visit("inbox")
    press(page, "Edit first")
    field(page, "Text").fill("Reworded")
    page.keyboard.press("Escape")
    press(page.get_by_role("dialog", name="Close this draft?"), "Cancel")
    page.reload()
    expect(field(page, "Text")).to_have_value("Reworded")
    press(page.get_by_role("dialog"), "Accept")
    expect(page.get_by_text("Nothing is waiting")).to_be_visible()
    assert [memory.body for memory in memjog.list()] == ["Reworded"]


def test_closing_a_drafts_old_form_never_touches_what_another_tab_has_made_of_it(visit, server):
    old = visit()
    for answer in ("Discard", "Keep for later"):
        press(old, "New")
        field(old, "Text").fill("Begun")
        with old.context.new_page() as new:
            new.goto(server.url)
            expect(field(new, "Text")).to_have_value("Begun")
            field(new, "Text").fill("Begun, and finished")
            press(old, "Cancel")
            press(old, answer)
            expect(old.locator("dialog")).to_have_count(0)
            new.reload()
            expect(field(new, "Text")).to_have_value("Begun, and finished")
            press(new, "Cancel")
            press(new, "Discard")
    expect(old.locator(".draft")).to_have_text(["Begun"])


@contextmanager
def panel_process(*options):
    command = [program("memjog"), "ui", "--no-open", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().split()[-1]
        finally:
            process.terminate()


def test_a_draft_and_its_project_outlive_a_restart(page, git, tmp_path):
    git("init", other := tmp_path / "blog")
    (blog := Memjog(project=str(other))).save("The blog's")
    with panel_process() as first:
        page.goto(first)
        field(page, "Project").select_option(label="blog")
        expect(page.locator(".row")).to_have_count(1)
        press(page, "New")
        field(page, "Text").fill("My words")
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("Run memjog ui again")
    origin = first.partition("/#")[0]
    with panel_process("--port", origin.rpartition(":")[2]) as second:
        press(page, "Save")
        expect(page.get_by_role("alert")).to_contain_text("Open the address that memjog ui printed")
        tab = page.context.new_page()
        tab.goto(second)
        expect(field(tab, "Text")).to_have_value("My words")
        expect(field(tab, "Project").locator(":checked")).to_have_text("blog")
        tab.close()
        page.goto(second)
        expect(page.locator(".status")).to_be_empty()
        press(page, "Save")
        expect(page.locator(".pane h1")).to_have_text("My words")
    assert blog.read("my-words").scope == "local"
