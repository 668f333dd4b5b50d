"""No edit drops what its author was not shown."""

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from memjog.redaction import redact
from memjog.store.hidden_values import with_real_values

TOKEN = "ghp_" + "a1B2c3D4e5F6" * 3
KEY = "-----BEGIN RSA PRIVATE KEY-----\n" + ("MIIEow" + "x9Qz" * 14 + "\n") * 2 + "-----END RSA PRIVATE KEY-----"
BODY = f"Servers\n\n# Test\npassword: hunter2hunter2\n\n# Live\npassword: s3cr3tpw99\n{KEY}\nCI uses {TOKEN}\nPort 80"


@pytest.fixture
def path(user, write):
    return write(user / "a.md", f"---\ndescription: Uses {TOKEN}\n---\n{BODY}\n")


def test_untouched_lines_keep_their_real_values(memjog, path):
    shown = memjog.read("a")
    outcome = memjog.edit("a", shown.body.replace("Port 80", "Port 81"), description=shown.description)
    assert BODY.replace("Port 80", "Port 81") in path.read_text()
    assert "[redacted]" not in path.read_text()
    assert (outcome.redactions, TOKEN in str(outcome)) == (0, False)
    assert memjog.edit("a", memjog.read("a").body).status == "unchanged"


def test_of_two_lines_that_look_alike_the_right_one_stays(memjog, path):
    memjog.edit("a", memjog.read("a").body.replace("# Test\npassword: [redacted]\n\n", ""))
    assert ("hunter2" in path.read_text(), "# Live\npassword: s3cr3tpw99" in path.read_text()) == (False, True)


def test_a_changed_line_loses_its_value_and_says_so(memjog, path):
    outcome = memjog.edit("a", memjog.read("a").body.replace("CI uses", "The build uses"))
    assert "The build uses [redacted]" in path.read_text()
    assert "`memjog undo` brings that back" in outcome.message


def test_a_new_secret_in_place_of_an_old_one_is_not_stored(memjog, path):
    other = TOKEN.replace("a1", "z9")
    assert memjog.edit("a", memjog.read("a").body.replace("uses [redacted]", f"uses {other}")).redactions == 1
    assert "CI uses [redacted]" in path.read_text()


def test_a_model_cannot_uncover_a_value_by_removing_the_lines_around_it(memjog, user, write):
    write(user / "a.md", "Logins\n\n| user | password |\n|---|---|\n| admin | Zq8vTk2mWx |\n")
    memjog.configure("approval", "never")
    agent = memjog.for_model()
    row = agent.read("a").body.split("\n")[-1]
    assert row == "| admin | [redacted] |"
    agent.edit("a", f"Logins\n\n{row}")
    assert "Zq8v" not in agent.read("a").body


@pytest.mark.parametrize("seen", [str, lambda text: redact(text)[0]])
def test_rewriting_the_whole_file_keeps_them_too(memjog, path, seen):
    old = path.read_text()
    assert memjog.rewrite("a", seen(old).replace("Port 80", "Port 81")).redactions == 0
    assert path.read_text() == old.replace("Port 80", "Port 81")


PLAIN = ["", "Some text", "More text", "# Heading"]


@given(st.lists(st.sampled_from([*PLAIN, KEY, f"CI uses {TOKEN}", "password: hunter2hunter2"])), st.data())
def test_adding_a_line_anywhere_changes_no_other(lines, data):
    place = data.draw(st.integers(0, len(lines)))
    new = "\n".join([*lines[:place], "Added", *lines[place:]])
    assert with_real_values(redact(new)[0], "\n".join(lines), by_person=False).text == new


SURFACES = """---
surfaces:
  - {on: reed, match: "docs/**"}
  - {on: write, match: "db/**", owner: ops}
  - {on: command, match: "make *", note: slow}
---
Text
"""


def written(path):
    return yaml.load(path.read_text().split("---\n")[1], yaml.BaseLoader)["surfaces"]


def test_saving_the_surfaces_as_shown_changes_nothing(memjog, user, write):
    path = write(user / "a.md", SURFACES)
    assert memjog.edit("a", surfaces=memjog.read("a").surfaces).status == "unchanged"
    assert path.read_text() == SURFACES


def test_an_edit_of_surfaces_keeps_misspelt_ones_and_unknown_keys(memjog, user, write):
    path = write(user / "a.md", SURFACES)
    outcome = memjog.edit(
        "a", surfaces=[{"on": "boot"}, {"on": "write", "match": "sql/**"}, {"on": "read", "match": "x"}]
    )
    assert [(s["on"], s.get("match"), s.get("owner"), s.get("note")) for s in written(path)] == [
        ("reed", "docs/**", None, None),
        ("boot", None, None, None),
        ("write", "sql/**", "ops", None),
        ("read", "x", None, None),
    ]
    assert "1 surface that cannot be read" in outcome.message


def test_an_edit_of_rules_keeps_the_real_values_in_their_examples(memjog, user, write):
    example = "psql postgres://shop:s3cr3tPw9@db/shop"
    path = write(
        user / "a.md", f"---\nrules:\n- {{on: pre-command, match: psql*, breaks: [{{run: '{example}'}}]}}\n---\nNo"
    )
    (rule,) = memjog.read("a").rules
    assert "[redacted]" in str(rule)
    memjog.edit("a", rules=[rule | {"do": "warn", "breaks": [*rule["breaks"], {"run": "psql"}]}])
    assert example in path.read_text()
    assert memjog.read("a").rules[0]["do"] == "warn"


def test_saving_a_text_again_can_renew_its_memory_but_not_cut_it_short(memjog):
    memjog.save("For good")
    outcome = memjog.save("For good", expires="2090-01-01")
    assert (outcome.status, outcome.memory.expires) == ("unchanged", "")
    assert "not given the expiry" in outcome.message
    memjog.save("For a while", expires="2090-01-01")
    assert memjog.save("For a while", expires="2091-01-01").memory.expires == "2091-01-01"
