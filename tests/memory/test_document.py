import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from memjog.errors import InvalidError
from memjog.memory.document import Document
from memjog.memory.parsing import parse
from memjog.memory.record import Surface


def memory(frontmatter, body="Body."):
    return parse(f"---\n{frontmatter}\n---\n{body}\n".encode(), "note")


def strict(data):
    return yaml.safe_load(data.decode().split("\n---\n")[0].removeprefix("---\n"))


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("Cache audit: two leaks", None),
        ('"ship it" means merge', None),
        ("`make gen` must run first", None),
        ("Reverted in PR #88 because of locks", None),
        ("#FF0000 is the accent", None),
        ("the # of retries", None),
        ("[WIP] billing", None),
        ("[draft]", None),
        ("{a} and {b}", None),
        ("*.go files", None),
        ("no", None),
        ("null", None),
        ("2026-01-02", None),
        ("12:30", None),
        ("1.10", None),
        ('"a: b"', "a: b"),
        ("'it''s'", "it's"),
        (r'"Match \d+ in C:\Users"', r"Match \d+ in C:\Users"),
        ("plain  # a comment", "plain"),
        ("Read before\n  editing: routes", "Read before editing: routes"),
        ('"Read before\n  editing routes"', "Read before editing routes"),
        (">-\n  Read before\n  # editing routes", "Read before # editing routes"),
        ("\n  Read before\n  editing routes", "Read before editing routes"),
    ],
)
def test_a_description_reads_as_it_was_meant(written, meant):
    found = memory(f"name: x\ndescription: {written}\ntype: user")
    assert (found.description, found.type, found.warnings) == (meant or written, "user", ())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_encoding_and_line_ends_are_read_and_survive_an_edit(encoding, newline):
    def file(type):
        return f"---\nname: Café\ntype: {type}\n---\nOne\n\nTwo\n".replace("\n", newline).encode(encoding)

    found = parse(file("user"), "note")
    assert (found.title, found.type, found.body) == ("Café", "user", "One\n\nTwo")
    assert Document(file("user")).edited({"type": "project"}) == file("project")


def test_the_type_may_be_nested_capitalised_or_home_made():
    assert memory("metadata: \n  node_type: memory\n  type: feedback").kind == "preference"
    assert memory("Type: Reference\nDescription: Shouted").description == "Shouted"
    assert memory("type: user\nmetadata:\n  type: feedback").type == "user"
    assert memory("type: decision").type == "project"


def test_on_is_a_key_and_a_time_is_text():
    found = memory("modified: 2026-01-02T03:04:05.678Z\nsurfaces:\n- on: boot\n  at: name\n- {on: read, match: [a, b]}")
    assert found.updated == "2026-01-02T03:04:05.678Z"
    assert found.surfaces == (Surface("boot", at="name"), Surface("read", ("a", "b")))


def test_a_bad_surface_is_reported_and_spoils_no_other():
    found = memory("surfaces:\n  - {on: reed, match: a}\n  - {on: read, match: b}")
    assert found.surfaces == (Surface("read", ("b",)),)
    assert "reed" in found.warnings[0]


def test_the_preview_falls_back_step_by_step():
    assert memory("when-and-why-to-read: Why\ndescription: What").preview == "Why"
    assert memory("short-form: Short").preview == "Short"
    assert parse(b"---\ndescription:\n---\nFirst\nSecond", "note", hint="Listed").preview == "Listed"
    assert parse(b"\n# Build notes\nText", "note").preview == "Build notes"


def test_rules_and_leaked_markup_in_the_body():
    assert parse(b"\n---\nname: x\n---\nA\n---\nB\n</content>\n", "note").body == "A\n---\nB"
    assert parse(b"---\nJust a quote\n---\nText", "note").body == "---\nJust a quote\n---\nText"


@pytest.mark.parametrize(
    "data",
    [
        b"---\nname: x\ndescription: kept\n\nThe text.\n",
        b"---\ndescription: kept\nsurfaces: [{on: read\n---\nThe text.\n",
        b"---\ndescription: kept\ntype: user\nThe text.\n---\n",
        "---\ndescription: kept\n---\nThe text. 中文".encode()[:-1] + b"?",
    ],
)
def test_a_damaged_file_is_read_but_never_rewritten(data):
    found = parse(data, "note")
    assert found.description == "kept"
    assert "The text." in found.body
    assert found.warnings
    with pytest.raises(InvalidError):
        Document(data).edited({"type": "user"})


def test_an_edit_keeps_comments_unknown_keys_and_order():
    before = "---\n# why\nname: a\n# next\nrelates_to: [a.md, draft? ]\nglobs: *.go\ntype: user # mine\n---\n\nText\n"
    after = Document(before.encode()).edited({"name": "b", "pinned": True}).decode()
    assert after == before.replace("name: a", "name: b").replace("mine\n", "mine\npinned: true\n")


@pytest.mark.parametrize("key", ["description", "Description"])
@pytest.mark.parametrize("text", ["a: b", "no", "null", "2026-01-02", "2026-13-45", "12", "- item", "? what", "="])
def test_an_edit_leaves_the_standard_keys_as_strict_yaml(key, text):
    edited = Document(f"---\n{key}: {text}\n---\nText".encode()).edited({"type": "user"})
    assert strict(edited) == {"description": text, "type": "user"}


def test_an_edit_keeps_the_comments_inside_what_it_rewrites():
    head = (
        "name: PR #8: it's done  # the title\ntype: user # mine\ndescription: 'a  # b' # short\n"
        "surfaces:\n  # ask first\n  - {on: prompt, match: 'a #1'} # too wide?"
    )
    changes = {"type": "project", "description": "New", "surfaces": [{"on": "prompt", "match": "b"}]}
    assert Document(f"---\n{head}\n---\n".encode()).edited(changes).decode().splitlines()[1:-1] == [
        'name: "PR #8: it\'s done"  # the title',
        "type: project  # mine",
        "description: New  # short",
        "surfaces:",
        "  # ask first",
        '  - {"on": prompt, match: b}  # too wide?',
    ]


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("  - on: error\n    match: Error: can't connect", ["Error: can't connect"]),
        ("- on: write\n  match: {api,web}/**", ["{api,web}/**"]),
        ("  - {on: write, match: src/{a,b}/*.py, at: name}", ["src/{a,b}/*.py"]),
        ("  - {on: write, match: [*.{ts,js}, docs]}", ["*.{ts,js}", "docs"]),
        ("\t- on: write\n\t  match:\n\t    - *.py\n\t  gate: {host: pi}", ["*.py"]),
    ],
)
def test_a_pattern_that_lacks_its_quotes_is_understood(written, meant):
    found = memory(f"surfaces:\n{written}")
    assert ([list(surface.match) for surface in found.surfaces], found.warnings) == ([meant], ())


@pytest.mark.parametrize("other", ["metadata:\n  note: a: b\n  ", "metadata:\n\t", "$schema: x\nacme/owner: me\n"])
def test_an_odd_neighbour_does_not_cost_the_type(other):
    found = memory(f"{other}type: user")
    assert (found.type, found.body, found.warnings) == ("user", "Body.", ())


def test_nesting_past_the_limit_and_aliases_are_refused():
    assert memory("x: " + "[" * 32 + "]" * 32).warnings == ()
    with pytest.raises(InvalidError, match="32 levels"):
        memory("x: " + "[" * 100_000)
    assert "aliases" in memory("gate: {a: &a [1], b: [*a, *a]}").warnings[0]


values = st.recursive(
    st.text() | st.booleans() | st.integers(-(10**9), 10**9),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=8), inner, max_size=3),
    max_leaves=6,
)


@given(st.text(), values, st.text(st.characters(exclude_characters="\0", codec="utf-8")))
def test_what_is_written_reads_back_here_and_in_a_strict_parser(description, value, body):
    data = Document().edited({"description": description, "extra": value}, body)
    assert Document(data).fields == strict(data) == {"description": description, "extra": value}
    assert Document(data).body.split() == body.split()


pieces = st.sampled_from([*"\n\n\r :-#[]{}'\"|>*&,?\t", "---\n", "name: ", "surfaces: ", "gate: ", "on: ", "a", "é"])


@given(st.binary() | st.lists(pieces, max_size=40).map(lambda parts: ("---\n" + "".join(parts)).encode()))
def test_any_bytes_are_read_or_refused_and_an_edit_changes_one_key(data):
    try:
        before = parse(data, "note")
        after = parse(Document(data).edited({"pinned": True}), "note")
    except InvalidError:
        return
    assert after.pinned
    assert (after.title, after.description, after.body) == (before.title, before.description, before.body)
