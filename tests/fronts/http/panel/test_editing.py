"""Writing and changing memories: only what was meant is changed."""

import pytest

from tests.fronts.http.panel.steps import expect, field, press


def test_create_move_forget_and_undo_by_keyboard(visit, memjog):
    page = visit()
    page.keyboard.press("n")
    page.keyboard.type("Use pnpm")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".pane h1")).to_have_text("Use pnpm")
    page.keyboard.press("m")
    page.get_by_label("Name", exact=True).fill("decisions/pnpm")
    page.keyboard.press("Enter")
    expect(page.locator(".crumbs .name")).to_have_text("decisions/pnpm")
    page.keyboard.press("Delete")
    expect(page.locator(".toast")).to_contain_text("Forgot decisions/pnpm")
    memjog.save("Saved by another meanwhile", name="other")
    page.keyboard.press("u")
    expect(page.locator(".row")).to_have_count(2)
    page.keyboard.press("j")
    expect(page.locator(".row[aria-current]")).to_be_focused()
    assert [memory.name for memory in memjog.list()] == ["decisions/pnpm", "other"]


def test_moving_an_imported_memory_to_the_project_commits_no_path_of_this_machine(open_memory, memjog, project, write):
    notes = write(project.parent / "notes.md", "## facts\n- The port is 8081\n")
    memjog.sources.import_("turbodev", notes, scope="local", apply=True)
    (memory,) = memjog.list()
    assert str(notes) in str(memory.origin)
    page = open_memory(memory.name, memory.scope)
    press(page, "Move")
    page.get_by_role("dialog").get_by_label("Scope").select_option("project")
    press(page.get_by_role("dialog"), "Move")
    expect(page.locator(".crumbs .scope")).to_have_text("project")
    assert str(notes) not in (project / ".memjog" / "memory" / f"{memory.name}.md").read_text()


def test_new_never_changes_another_memory_unasked(visit, memjog):
    memjog.save("The first", name="ops/note")
    page = visit()
    press(page, "New")
    for label, text in {"Text": "The second", "Category": "ops/", "Name": "Note", "Expires": "2090-01-01"}.items():
        field(page, label).fill(text)
    page.keyboard.press("Control+Enter")
    question = page.get_by_role("dialog", name="Replace it?")
    expect(question).to_be_visible()
    page.keyboard.press("Control+Enter")
    press(question, "Cancel")
    field(page, "Name").fill("")
    field(page, "Text").fill("The first")
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("ops/note in local already says this")
    assert len(memjog.history()) == 1
    field(page, "Name").fill("note")
    press(page, "Save")
    press(question, "Replace")
    expect(page.locator(".facts")).to_contain_text("2090-01-01")


def test_a_surface_is_tried_before_it_is_saved(open_memory, memjog, user, write):
    file = write(user / "push.md", "---\nname: Push\n# a comment\nmine: kept\n---\nNever force-push\n")
    page = open_memory("push", "user")
    press(page, "Edit")
    press(page, "Add a surface")
    page.get_by_label("Event").select_option("pre-command")
    page.get_by_label("Patterns").fill("git push*--force*")
    page.get_by_label("Block").check()
    for command, verdict in [("echo 'git push --force'", "No surface fires"), ("cd x && git push --force", "Fires")]:
        page.get_by_label("Try it").fill(command)
        expect(page.locator(".trial small")).to_contain_text(verdict)
    press(page, "Save")
    expect(page.locator(".surfaces")).to_contain_text("blocks")
    assert memjog.deliver("pre-command", "git push --force").hold
    assert "# a comment\nmine: kept\n" in file.read_text()


@pytest.mark.parametrize(
    ("keys", "reason"), [({"expires": "2001-01-01"}, "it has expired"), ({"gate": {"branch": "x"}}, "its gate")]
)
def test_a_trial_says_when_the_memory_is_withheld(open_memory, memjog, keys, reason):
    memjog.save("Careful", name="rm", surfaces=[{"on": "pre-command", "match": "rm *"}], **keys)
    page = open_memory("rm")
    press(page, "Edit")
    field(page, "Try it").fill("rm x")
    expect(page.locator(".trial small")).to_contain_text(f"withheld: {reason}")
    if "expires" in keys:
        field(page, "Expires").fill("")
        expect(page.locator(".trial small")).to_contain_text("Fires")


def test_a_collision_in_a_long_text_shows_the_lines_that_differ(open_memory, memjog):
    text = "\n".join(f"Line {number}" for number in range(100))
    memjog.save(text, name="note", title="Note")
    page = open_memory("note")
    press(page, "Edit")
    page.get_by_label("Text", exact=True).fill(f"{text}\nMine")
    memjog.edit("note", text.replace("Line 80", "Theirs"))
    press(page, "Save")
    expect(page.locator(".versions pre")).to_have_text(["⋯Theirs⋯", "⋯Line 80⋯Mine"])


HAND_WRITTEN = """\
---
description: Staging # as of May
owner: ops
cues: [staging is down, "postgres://shop:cueSecret99@db/shop"]
surfaces:
  - {on: reed, match: "docs/**"}
  - {on: read, match: "db/**", note: keep, gate: {branch: main}}
  - {on: write, match: "sql/**", why: schema}
rules:
  - on: pre-command
    match: psql*
    gate: {branch: main}
    breaks: [[{run: "psql postgres://shop:ruleSecret99@db/shop", output: hello}]]
---
Connect with postgres://shop:bodySecret99@db/shop

Old line
"""


def test_an_edit_of_every_part_keeps_what_the_form_did_not_show(open_memory, memjog, user, write):
    file = write(user / "staging.md", HAND_WRITTEN)
    page = open_memory("staging", "user")
    press(page, "Edit")
    text, cues = field(page, "Text"), field(page, "Cues")
    assert "Secret99" not in text.input_value() + cues.input_value() + page.content()
    text.fill(text.input_value().replace("Old line", "New line"))
    cues.fill(f"{cues.input_value()}\ncannot connect")
    field(page, "Patterns").last.fill("schema/**")
    field(page, "Response").select_option("warn")
    press(page, "Save")
    expect(page.locator(".cues")).to_contain_text("cannot connect")
    saved = file.read_text()
    kept = ["# as of May", "owner: ops", "reed", "keep", "schema", "hello", "cueSecret", "ruleSecret", "bodySecret"]
    assert [part for part in [*kept, "New line", "schema/**", "warn", "why"] if part not in saved] == []
    assert (saved.count("branch"), saved.count("[redacted]")) == (2, 0)
