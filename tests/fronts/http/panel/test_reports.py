"""Health, the briefing, runs, history and stats tell what is so."""

import os
from datetime import datetime

import pytest

from memjog import Memjog
from tests.fronts.http.panel.steps import button, expect, field, hold_back, press


def test_the_health_report_repairs(visit, memjog):
    memjog.save("Text", name="feedback_gates_pattern")
    memjog.save("See [[gates-pattern]]", name="note")
    page = visit("health")
    expect(page.locator(".findings").first).to_contain_text("gates-pattern")
    press(page, "Make 1 safe repair")
    expect(page.locator(".toast")).to_contain_text("Made 1 repair")
    assert memjog.read("note").body == "See [[feedback_gates_pattern]]"


def test_a_slow_check_says_so_and_is_not_started_twice(visit, memjog):
    memjog.save("See [[nothing]]", name="note")
    page = visit()
    release = hold_back(page, "**/panel/findings*")
    with page.expect_request("**/panel/findings*"):
        page.keyboard.press("3")
    for key, text in [("1", "Choose a memory"), ("3", "Checking every memory")] * 2:
        page.keyboard.press(key)
        expect(page.get_by_text(text)).to_be_visible()
    assert len(release.waiting) == 1
    release()
    expect(page.locator(".findings")).to_contain_text("[[nothing]]")
    expect(page.get_by_role("progressbar")).to_have_count(0)
    hold_back(page, "**/panel/findings*")
    memjog.save("Another", name="other")
    expect(page.get_by_text("Checking again")).to_be_visible()
    expect(page.locator(".findings")).to_contain_text("[[nothing]]")


def test_health_follows_a_rename_and_can_be_asked_again(visit, memjog, project, write, git):
    write(project / "scripts" / "seed.py", "print(1)")
    git("add", ".")
    git("commit", "-m", "Start")
    memjog.save("Run `scripts/seed.py` to fill the database", name="seed")
    page = visit("health")
    expect(page.get_by_text("All is well")).to_be_visible()
    expect(page.locator(".checked")).to_contain_text("Checked at")
    with page.expect_request("**/panel/findings*"):
        press(page, "Check again")
    git("mv", "scripts/seed.py", "scripts/fixtures.py")
    expect(page.locator(".findings")).to_contain_text("scripts/fixtures.py")


def test_still_true_accepts_one_citation_and_no_other(visit, memjog, project, write, git):
    for name in ("seed", "drop"):
        write(project / "scripts" / f"{name}.py", f"print({name!r})")
    write(project / "scripts" / "README", "Scripts")
    git("add", ".")
    git("commit", "-m", "Start")
    memjog.save("We once ran `scripts/drop.py`. Run `scripts/seed.py` to fill the database", name="seed")
    git("rm", "scripts/seed.py", "scripts/drop.py")
    git("commit", "-m", "Remove both")
    page = visit("health")
    press(page.locator(".findings > li", has_text="drop.py"), "Still true")
    expect(page.locator(".toast")).to_contain_text("no longer flagged for scripts/drop.py.")
    expect(page.locator(".findings > li")).to_contain_text(["scripts/seed.py"])
    expect(page.locator(".findings > li")).to_have_count(1)
    assert [finding.cites for finding in memjog.upkeep.check()] == ["scripts/seed.py"]


def test_the_briefing_names_what_it_leaves_out_and_what_pinning_pushes_out(visit, memjog, user, write):
    for number in range(150):
        write(user / f"a-note-with-a-name-that-takes-up-a-good-deal-of-room-{number}.md", f"Note {number} " * 60)
    before = memjog.context()
    page = visit("briefing", all="yes")
    expect(page.locator(".figures dd").first).to_have_text(f"{before.tokens:,}")
    share = page.locator(".bar .task").bounding_box()["width"] / page.locator(".bar").bounding_box()["width"]
    assert share == pytest.approx(sum(entry.characters for entry in before.entries) / 8000, abs=0.02)
    names = page.locator(".left-out .name").all_inner_texts()
    assert len(names) == before.left_out == 150 - len({entry.name for entry in before.entries} - set(names))
    button(page.locator(".left-out"), "Pin").first.click()
    expect(page.get_by_role("dialog")).to_contain_text("That would push out")
    pushed = page.locator(".pushed").first.locator("li").all_inner_texts()
    press(page.get_by_role("dialog"), "Pin")
    expect(button(page, "Unpin")).to_be_visible()
    expect(page.locator(".toast")).to_contain_text(f"Pinned {names[0]}")
    after = [entry.name for entry in memjog.context().entries]
    assert after[0] == names[0]
    assert set(pushed) == {entry.name for entry in before.entries} - set(after)


def test_the_briefing_shows_both_parts_for_a_prompt(visit, memjog, user, write):
    write(user / "webhooks.md", "Stripe retries webhooks, so handlers must be idempotent")
    os.utime(user / "webhooks.md", (0, 0))
    for number in range(150):
        write(user / f"note-{number}.md", f"Note {number} " * 60)
    memjog.save("Answer briefly", name="preferences/brief")
    page = visit("briefing")
    start, task = (page.locator("section", has_text=part) for part in ("at every start", "Chosen for the task"))
    expect(start.locator(".name")).to_have_text(["preferences/brief"])
    expect(task).not_to_contain_text("webhooks")
    field(page, "Try a first prompt").fill(prompt := "Why are Stripe's webhooks handled twice?")
    page.keyboard.press("Enter")
    expect(task.locator("li").first).to_contain_text("webhooks")
    chosen = [entry for entry in memjog.context(prompt=prompt).entries if entry.part == "task"]
    expect(task.locator(".name")).to_have_text([entry.name for entry in chosen])
    expect(task.locator("small").first).to_have_text(chosen[0].reason.replace("`", ""))
    expect(start.locator(".name")).to_have_text(["preferences/brief"])


def test_runs_show_this_projects_calls_and_stay_put(visit, memjog, git, tmp_path, talk):
    talk("s1", "Clean the build folder", "> Done.")
    git("init", other := tmp_path / "blog")
    memjog.save("Careful", name="rm", scope="user", surfaces=[{"on": "pre-command", "match": "rm *"}])
    memjog.deliver("boot", session="s1")
    memjog.deliver("pre-command", "rm -r build", session="s1")
    Memjog(project=str(other)).deliver("boot", session="elsewhere")
    page = visit("runs")
    outcomes = page.locator(".timeline strong")
    expect(outcomes).to_have_text(["Briefed", "Held"])
    expect(page.locator(".action")).to_have_text("rm -r build")
    page.locator(".action").select_text()
    memjog.deliver("pre-command", "rm -r build", session="s1")
    memjog.deliver("boot", session="newer")
    expect(field(page, "Run").locator("option")).to_contain_text(["Run newer", "Clean the build folder"])
    expect(field(page, "Run").locator("option")).to_have_count(2)
    expect(outcomes).to_have_text(["Briefed", "Held", "The retry went through"])
    assert page.evaluate("String(getSelection())") == "rm -r build"
    memjog.save("Stripe retries webhooks, so handlers must be idempotent")
    memjog.deliver("prompt", "Why does Stripe send retries of webhooks to our handlers?", session="s1")
    expect(page.locator(".timeline > li").last).to_contain_text("retries")
    expect(page.locator(".run small")).to_contain_text(str(datetime.now().year))
    page.get_by_role("link", name="Read the conversation").click()
    expect(page.locator(".said").first).to_contain_text("Clean the build folder")
    visit("runs", run="elsewhere")
    expect(page.locator(".empty h2")).to_have_text("There is no such run")


def test_history_restores_a_version(open_memory, memjog):
    for text in ("One", "Two"):
        memjog.save(text, name="note", title="Note")
    page = open_memory("note", tab="history")
    expect(page.locator("del").last).to_have_text("One")
    press(page, "Restore this version")
    expect(page.locator(".steps > *")).to_have_count(3)
    assert memjog.read("note").body == "One"


def test_history_labels_each_step_for_what_it_is(visit, open_memory, memjog):
    for name in ("a", "b"):
        memjog.save("\n\n".join([name] * 200), name=name)
    memjog.move("a", "c")
    memjog.clear()
    memjog.undo()
    page = visit("history")
    expect(page.locator(".steps .number")).to_have_text([f"Step {number}" for number in (5, 4, 3, 2, 1)])
    expect(page.locator(".steps strong")).to_have_text(["Undo of step 4", "Forgot", "Moved", "Created", "Created"])
    expect(page.locator(".steps summary > span.name")).to_have_text(["b and c", "b and c", "a → c", "b", "a"])
    undone = page.locator(".steps summary", has=page.get_by_text("undone", exact=True)).locator(".number")
    expect(undone).to_have_text(["Step 4"])
    page.get_by_text("Step 5", exact=True).click()
    expect(button(page, "Undo this step")).to_be_in_viewport()
    press(page, "Undo this step")
    expect(undone).to_have_text(["Step 5"])
    visit(open="b", tab="history")
    expect(page.locator(".steps summary > span.name").first).to_have_text("b and 1 other")
    button(page, "Undo this step").first.click()
    expect(page.get_by_role("dialog")).to_contain_text("changed 2 files")


def test_history_is_narrowed_by_memory_and_by_author(visit, memjog):
    memjog.save("Deploy on Fridays", name="deploys")
    memjog.edit("deploys", pinned=True)
    memjog.edit("deploys", "Deploy on Mondays")
    memjog.for_model().save("The port is 8081", name="port")
    memjog.delete("port")
    page = visit("history")
    deeds = page.locator(".steps strong")
    expect(deeds).to_have_text(["Forgot", "Created", "Edited", "Pinned", "Created"])
    field(page, "Author").select_option(label="By you")
    expect(deeds).to_have_text(["Forgot", "Edited", "Pinned", "Created"])
    field(page, "Memory").fill("Deplo")
    page.keyboard.press("Enter")
    expect(deeds).to_have_text(["Edited", "Pinned", "Created"])
    field(page, "Author").select_option(index=1)
    expect(page.locator(".empty h2")).to_have_text("No match")


def test_stats_picture_what_was_caught_and_what_never_fires_as_it_happens(visit, memjog, run):
    memjog.save("Use pnpm", name="pnpm", rules=[{"on": "pre-command", "match": "npm install*"}])
    memjog.save("No secrets", name="env", rules=[{"on": "pre-read", "match": ".env"}])
    memjog.save("No force", name="force", rules=[{"on": "pre-command", "match": "git push*--force*"}])
    run("install", "claude")
    page = visit("stats", days=7)
    expect(page.locator(".empty")).to_contain_text("Start Claude Code in this project")
    for command in ("git push --force", "npm install zod", "npm install vite"):
        memjog.deliver("pre-command", command, session="s1")
    expect(page.locator(".page > header + .caught li")).to_have_text(["pnpm2", "force1"])
    days = page.get_by_role("figure", name="Breaches caught").get_by_role("img")
    expect(days).to_have_count(7)
    assert days.last.get_attribute("title").endswith(": 3 breaches")
    expect(page.locator(".figures dd").last).to_have_text(f"{memjog.why.stats().tokens:,}")
    expect(page.locator(".silent .name")).to_have_text(["env"])
