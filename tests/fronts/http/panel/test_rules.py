"""Rules in words, in a form, and replayed."""

from tests.conversations.conftest import edited, ran
from tests.fronts.http.panel.steps import expect, field, press


def test_a_rule_is_written_in_the_form_tried_and_then_holds(visit, memjog, project, talk):
    talk("s1", "Ship it", edited(project / "a.go"), ran("git commit -m wip"))
    page = visit()
    press(page, "New")
    field(page, "Text").fill("Lint before a commit")
    press(page, "Add a rule")
    field(page, "That matches").fill("git commit*")
    for group, step, pattern in [("Only after", "wrote", "*.go"), ("Unless", "passed", "make lint*")]:
        press(place := page.get_by_role("group", name=group), "Add a step")
        field(place, "Step").select_option(step)
        field(place, "Its patterns").fill(pattern)
    words = "Refuse git commit after a .go file changed, unless make lint passed since."
    expect(page.locator(".words > p")).to_have_text(words)
    press(examples := page.get_by_role("group", name="Breaks it"), "Add an example")
    field(examples, "What").fill("git commit")
    expect(page.locator(".words .notice")).to_contain_text("no after step has happened")
    page.reload()
    field(examples, "The agent").select_option("write")
    field(examples, "What").fill("a.go")
    press(examples, "Add an action")
    field(examples, "What").last.fill("git commit")
    expect(page.locator(".words")).to_have_text(words)
    press(page, "Replay on past conversations")
    expect(page.locator(".replay li")).to_contain_text(["git commit -m wip"])
    press(page, "Save")
    expect(page.locator(".rules")).to_contain_text(words)
    expect(page.locator(".examples")).to_contain_text("The agent writes a.go, then runs git commit")
    memjog.deliver("wrote", "a.go", session="s2")
    assert memjog.deliver("pre-command", "git commit", session="s2").hold
    page.get_by_role("link", name="Replay").click()
    expect(page.locator(".replay")).to_contain_text("It would have refused 1 of 1 command")
    page.locator(".replay a").click()
    expect(page.locator(".said").first).to_contain_text("Ship it")


def test_a_rule_that_is_off_says_why_and_can_be_mended(open_memory, memjog, user, write):
    write(user / "pnpm.md", "---\nrules: [{on: pre-command, match: npm*, blocks: true}]\n---\nUse pnpm")
    page = open_memory("pnpm", "user")
    expect(page.locator(".rules")).to_contain_text("This rule is off")
    press(page, "Edit")
    field(page, "Response").select_option("ask")
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("has no key blocks")
    press(page, "Remove blocks")
    press(page, "Save")
    expect(page.locator(".rules")).to_have_text("Ask the person before npm.")


def test_a_proposed_rule_is_in_words_with_its_replay(visit, memjog, talk):
    talk("s1", "Add zod", ran("npm install zod"), ran("npm test"))
    memjog.for_model().save("Use pnpm", rules=[{"on": "pre-command", "match": "npm install*"}])
    page = visit("inbox")
    expect(page.locator(".rules")).to_have_text("Refuse npm install.")
    expect(page.locator(".replay li")).to_contain_text(["npm install zod"])
