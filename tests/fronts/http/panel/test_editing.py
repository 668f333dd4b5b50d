"""Writing and changing memories: only what was meant is changed."""

import pytest

from tests.fronts.http.panel.steps import expect, field, hold_back, press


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
    press(page.locator(".toast", has_text="Moved to"), "Undo")
    expect(page.locator(".crumbs .name")).to_have_text("facts/use-pnpm")
    memjog.move("use-pnpm", "decisions/pnpm", to_scope="user")
    expect(page.locator(".crumbs .name")).to_have_text("decisions/pnpm")
    page.keyboard.press("Delete")
    expect(page.locator(".toast")).to_contain_text("Forgot decisions/pnpm")
    memjog.save("Saved by another meanwhile", name="other")
    page.keyboard.press("u")
    expect(page.locator(".row")).to_have_count(2)
    page.keyboard.press("j")
    expect(page.locator(".row[aria-current]")).to_be_focused()
    assert [memory.name for memory in memjog.list()] == ["other", "decisions/pnpm"]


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


def test_new_never_changes_another_memory(visit, memjog):
    memjog.save("The first", name="ops/note", rules=[{"on": "pre-command", "match": "npm*"}])
    page = visit()
    press(page, "New")
    for label, text in {"Text": "The second", "Category": "ops/", "Name": "Note", "Expires": "2090-01-01"}.items():
        field(page, label).fill(text)
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("ops/note is already in local. Give this one a name")
    field(page, "Name").fill("")
    field(page, "Text").fill("The first")
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("ops/note in local already says this")
    assert len(memjog.history()) == 1
    field(page, "Name").fill("second")
    press(page, "Save")
    expect(page.locator(".facts")).to_contain_text("2090-01-01")
    assert memjog.read("second").rules == ()


def test_an_emptied_title_or_description_is_made_from_the_text_again(open_memory, memjog):
    memjog.save("Orders are in Postgres", name="orders", title="MySQL", description="The store is MySQL")
    page = open_memory("orders")
    press(page, "Edit")
    field(page, "Title").fill("")
    field(page, "Description").fill("")
    press(page, "Save")
    expect(page.locator(".toast")).to_contain_text("Changed orders in local")
    expect(page.locator(".pane h1")).to_have_text("Orders are in Postgres")
    assert "MySQL" not in memjog.context().text
    memjog.edit("orders", "Orders are in SQLite")
    assert memjog.read("orders").description == "Orders are in SQLite"


def test_a_surface_is_tried_on_one_kind_of_event_before_it_is_saved(open_memory, memjog, user, write):
    head = "name: Push\n# a comment\nmine: kept\nsurfaces: [{on: read, match: '*.py'}]"
    file = write(user / "push.md", f"---\n{head}\n---\nNever force-push\n")
    page = open_memory("push", "user")
    press(page, "Edit")
    press(page, "Add a surface")
    field(page, "Event").last.select_option("pre-command")
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("“Before a command” needs a pattern")
    field(page, "Patterns").last.fill("git push*--force*")
    field(page, "Block").last.check()
    for kind, text, verdict in [
        ("read", "src/a.py", "Fires: src/a.py matches"),
        ("read", "python a.py", "To try a command"),
        ("command", "python a.py", "No surface fires"),
        ("command", "cat a.py", "Fires: a.py matches"),
        ("command", "echo 'git push --force'", "No surface fires"),
        ("command", "cd x && git push --force", "Fires: the command matches"),
        ("command", "git push --force --dry-run", "No surface fires"),
    ]:
        field(page, "What to try").select_option(kind)
        field(page, "Try it").fill(text)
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
  # generated
  - {on: write, match: "gen/**"}
  # use the read-only replica
  - on: pre-command
    match: psql*  # and pgcli?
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
    field(page, "Response").last.select_option("warn")
    press(page, "Save")
    expect(page.locator(".cues")).to_contain_text("cannot connect")
    saved = file.read_text()
    kept = ["# as of May", "owner: ops", "reed", "keep", "schema", "hello", "cueSecret", "ruleSecret", "bodySecret"]
    assert [part for part in [*kept, "New line", "schema/**", "warn", "why"] if part not in saved] == []
    assert HAND_WRITTEN[HAND_WRITTEN.index("rules:") : HAND_WRITTEN.index("---\nConnect")] + "    do: warn\n" in saved
    assert (saved.count("branch"), saved.count("[redacted]")) == (2, 0)


def test_a_memory_that_was_changed_meanwhile_is_not_forgotten_unseen_and_is_moved_as_it_now_is(open_memory, memjog):
    memjog.save("Unseen", name="note")
    page = open_memory("note")
    release = hold_back(page, "**/panel/memory?*")
    memjog.edit("note", "First")
    press(page, "Forget")
    expect(page.locator(".toast")).to_contain_text("Nothing was forgotten, because note has just changed")
    release()
    press(page, "Move")
    field(page.get_by_role("dialog"), "Name").fill("moved")
    memjog.edit("note", "Second")
    press(page.get_by_role("dialog"), "Move")
    expect(page.locator(".toast").last).to_contain_text("Moved to moved")
    assert memjog.read("moved").body == "Second"


def test_a_description_that_comes_back_into_use_is_named_if_the_text_has_left_it_behind(open_memory, memjog):
    memjog.save("Orders are in MySQL", name="orders", description="MySQL holds them", when="Before a migration")
    page = open_memory("orders")
    press(page, "Edit")
    field(page, "Text").fill("Orders are in Postgres")
    field(page, "When to read it").fill("")
    press(page, "Save")
    expect(page.locator(".toast")).to_contain_text('is still "MySQL holds them"')
