"""The title and the name that a memory gets from its text."""

import pytest

LONG = "Never add co-author lines. The team finds them noisy in the log of every repository."


@pytest.mark.parametrize(
    ("text", "name", "title"),
    [
        ("Use pnpm. Why: it was agreed in March.", "use-pnpm", "Use pnpm."),
        ("Squash merges — **Why:** one commit each", "squash-merges", "Squash merges"),
        ("Avoid mocks (Why: they hid a bug)", "avoid-mocks", "Avoid mocks"),
        ("Why: nobody knows", "why-nobody-knows", "Why: nobody knows"),
        (LONG, "never-add-co-author-lines-the-team", "Never add co-author lines."),
    ],
)
def test_they_do_not_run_on(memjog, text, name, title):
    memory = memjog.save(text).memory
    assert (memory.name, memory.title) == (f"facts/{name}", title)


def test_a_stored_title_that_is_the_first_line_cut_short_follows_the_text(memjog):
    memjog.save(LONG, name="lines", title="Never add co-author lines. The team finds them noisy in…")
    assert memjog.edit("lines", "Add them.").memory.title == "Add them."


def test_an_emptied_title_description_or_type_is_made_anew(memjog):
    memjog.save("Orders are in Postgres", name="orders", title="MySQL", description="It is MySQL", type="reference")
    memory = memjog.edit("orders", title="", description="", type="").memory
    assert (memory.title, memory.description, memory.type) == (memory.body, memory.body, "project")
    assert memjog.edit("orders", description="").status == "unchanged"
