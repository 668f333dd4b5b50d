"""Rules in words, in a form, and replayed."""

from pathlib import Path

from memjog.api.recipes import recipes_in
from tests.conversations.conftest import edited, ran
from tests.fronts.http.panel.steps import add_rule, expect, field, press


def test_a_rule_is_built_from_nothing_is_not_saved_until_it_is_narrow_and_then_holds(visit, memjog, project, talk):
    chatter = [f"> Step {number}. " + "And so on. " * 60 for number in range(30)]
    talk("s1", "Ship it", *chatter, edited(project / "a.go"), ran("git commit -m wip"), "> Committed.")
    page = visit()
    press(page, "New")
    field(page, "Text").fill("Lint before a commit")
    add_rule(page)
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("it would catch every command. Fill in “That matches”")
    field(page, "If the command has").fill("print(")
    expect(page.locator(".words")).to_contain_text("Put \\ before a sign that stands for itself.")
    field(page, "If the command has").fill(" ")
    expect(page.get_by_role("alert")).to_be_hidden()
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("it would catch every command")
    assert memjog.list() == []
    field(page, "That matches").fill("git commit*")
    press(applies := page.get_by_role("group", name="Applies if"), "Add a condition")
    expect(page.locator(".words")).to_have_text("“Applies if” has an empty pattern.")
    field(applies, "Its patterns").fill("*.go")
    field(applies, "Condition").select_option("passed")
    expect(page.get_by_text("To demand that it passes first")).to_be_visible()
    field(applies, "Condition").select_option("wrote")
    press(allowed := page.get_by_role("group", name="Allowed if"), "Add a condition")
    field(allowed, "Its patterns").fill("make lint*")
    words = "Refuse git commit after a .go file changed, unless make lint passed since."
    press(examples := page.get_by_role("group", name="Must catch"), "Add an example")
    field(examples, "What").fill("git commit")
    failure = "“Must catch” example 1 is not caught, because nothing under “Applies if” happens before it."
    expect(page.locator(".failures")).to_have_text(failure)
    page.reload()
    field(examples, "What happens").select_option("write")
    field(examples, "What").fill("a.go")
    press(examples, "Add an action")
    field(examples, "What").last.fill("git commit")
    examples.evaluate("group => group.scrollIntoView({block: 'start'})")
    expect(page.locator(".words")).to_have_text(words)
    expect(page.locator(".words")).to_be_in_viewport()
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
    expect(page.locator(".passages > [aria-current]")).to_contain_text("git commit -m wip")
    expect(page.locator(".passages > [aria-current]")).to_be_in_viewport()


def test_each_recipe_of_the_guide_fits_the_form_and_can_be_made_ones_own(visit, memjog):
    recipes = recipes_in(guide := memjog.read("memjog-rules", scope="builtin").body)
    assert len(recipes) == guide.count("```json") > 5
    page = visit()
    press(page, "New")
    field(page, "Text").fill("House rules")
    for recipe in recipes:
        add_rule(page, recipe.name)
    expect(page.locator(".words")).to_have_text([recipe.words.replace("`", "") for recipe in recipes])
    expect(page.locator(".rule-row .other")).to_have_count(0)
    field(page, "That matches").first.fill("yarn*")
    asked = page.locator(".rule-row", has_text="commit|push|ship")
    expect(field(asked, "Response")).to_have_value("remind")
    expect(field(asked, "Condition")).to_have_value("said")
    expect(field(asked, "What happens").first).to_have_value("say")
    press(page, "Save")
    expect(page.locator(".examples").filter(has_text="You say Fix the cart, then the agent runs")).to_be_visible()
    first, *others = memjog.read("house-rules").rules
    assert first == {"on": "pre-command", "match": ["yarn*"], "do": "block"}
    assert others == [recipe.rule for recipe in recipes[1:]]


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


def test_patterns_and_conditions_keep_their_lines_and_comments(open_memory, memjog):
    text = """\
rules:
  - on: pre-command
    match:
      - git commit*  # always
      - git push*  # for now
    unless:
      passed: make test*  # slow
      said: anyway  # my word
"""
    path = Path(memjog.save("Test first", name="tests").path)
    path.write_text(f"---\n{text}---\nTest first\n", encoding="utf-8")
    page = open_memory("tests")
    expect(page.locator(".rules")).to_be_visible()
    press(page, "Edit")
    field(page, "That matches").fill("git commit*")
    field(page, "Its patterns").first.fill("make check*")
    press(page, "Save")
    expect(page.locator(".rules")).to_contain_text("make check")
    expected = text.replace("      - git push*  # for now\n", "").replace("make test*", '"make check*"')
    assert expected in path.read_text(encoding="utf-8")
