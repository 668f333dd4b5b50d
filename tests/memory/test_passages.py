import random

import pytest

from memjog.memory.passages import Passages

FILE = """\ufeff# Shop\r
Use tabs\r
Never force a push\r
\r
* **Never mock the database.** It hides bugs, e.g. lost locks.
* Install with pnpm,
  except in legacy/
1. Run the tests! Then commit.
- [ ] Don’t amend – it is “shared”

<!--
- Deploy on Fridays.
-->
- ~~Use yarn.~~
必ずテストを書く。モックは使わない。
"""


@pytest.mark.parametrize(
    "text",
    [
        "Use tabs",
        "Never force a push",
        "**Never mock the database.**",
        "It hides bugs,  e.g. lost locks",
        "- Install with pnpm, except in legacy/\n- Run the tests!",
        "Then commit.",
        'Don\'t amend - it is "shared"',
        "モックは使わない。",
    ],
)
def test_whole_sentences_and_items_are_passages(text):
    assert text in Passages(FILE)


def test_the_colon_before_an_example_may_be_left_off():
    assert "Use `form()`" in Passages("Use `form()`:\n```go\nform()\n```\n")


@pytest.mark.parametrize(
    "text",
    ["", "-", "force a push", "Install with pnpm,", "lost locks.", "Deploy on Fridays.", "Use yarn.", "use tabs"],
)
def test_parts_of_them_and_what_is_struck_out_are_not(text):
    assert text not in Passages(FILE)


def test_a_passage_outlasts_any_wrapping_and_no_change_of_a_word():
    chance = random.Random(1)
    for _ in range(200):
        items = [[f"w{chance.randrange(10**6)}" for _ in range(chance.randint(2, 9))] for _ in range(4)]
        wrapped = ("".join(word + chance.choice([" ", "  ", "\n  "]) for word in item).strip() for item in items)
        text = "".join(f"{chance.choice(['-', '*', '7.'])} {item}\n" for item in wrapped)
        words = chance.choice(items)
        assert " ".join(words) in Passages(text)
        assert " ".join(words[1:]) not in Passages(text)
        assert " ".join(words) not in Passages(text.replace(words[-1], f"{words[-1]} unless"))
