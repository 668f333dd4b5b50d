import json

import pytest
import tomlkit
from hypothesis import given
from hypothesis import strategies as st

from memjog.install import toml_editing
from memjog.install.jsonc import JsonText

words = st.sampled_from(["a", "b", "hooks", "é🙂", "//", "/*", "*/", ",}", '"', "\\", "x y", ""])
values = st.recursive(
    st.none() | st.booleans() | st.integers(-9, 9) | words,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(words, inner, max_size=3),
    max_leaves=8,
)
gaps = st.sampled_from(["", "", " ", "\n", "\n  ", "\n\t", "\n\n ", ' // a, "b" }\n', "/* ], */", " /* a\nb */ "])


@st.composite
def spellings(draw):
    """A value, and one of the many ways to write it."""

    def spell(value):
        if isinstance(value, dict):
            members, ends = [f"{json.dumps(k)}{draw(gaps)}:{draw(gaps)}{spell(v)}" for k, v in value.items()], "{}"
        elif isinstance(value, list):
            members, ends = list(map(spell, value)), "[]"
        else:
            return json.dumps(value, ensure_ascii=draw(st.booleans()))
        inside = ",".join(draw(gaps) + member + draw(gaps) for member in members)
        return ends[0] + inside + "," * (bool(members) and draw(st.booleans())) + draw(gaps) + ends[1]

    value = draw(st.dictionaries(words, values, max_size=4))
    text = draw(st.sampled_from(["", "\ufeff"])) + draw(gaps) + spell(value) + draw(gaps)
    return value, text.replace("\n", draw(st.sampled_from(["\n", "\r\n"])))


def containers(value, path=()):
    if isinstance(value, dict | list):
        yield path, value
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from containers(inner, (*path, key))


@given(spellings(), values, st.data())
def test_adding_then_removing_gives_back_every_byte(spelling, new, data):
    value, text = spelling
    path, container = data.draw(st.sampled_from(list(containers(value))))
    key = "memjog" if isinstance(container, dict) else len(container)
    document = JsonText(text)
    assert document.value == value

    document.put((*path, key), new)
    container.update(memjog=new) if key == "memjog" else container.append(new)
    assert JsonText(document.text).value == value
    rest = iter(document.text)
    assert all(character in rest for character in text)

    document.remove((*path, key))
    assert document.text == text


@given(spellings(), st.data())
def test_removing_any_member_leaves_the_others(spelling, data):
    value, text = spelling
    if members := [(p, c, k) for p, c in containers(value) for k in (c if isinstance(c, dict) else range(len(c)))]:
        path, container, key = data.draw(st.sampled_from(members))
        document = JsonText(text)
        document.remove((*path, key))
        del container[key]
        assert JsonText(document.text).value == value


@given(st.dictionaries(words, values), values, st.sampled_from([None, 2, 4, "\t"]))
def test_plain_json_stays_as_its_writer_would_have_it(value, new, indent):
    value = {"first": 1, **value}
    document = JsonText(json.dumps(value, indent=indent, ensure_ascii=False))
    document.put(("memjog",), new)
    assert document.text == json.dumps({**value, "memjog": new}, indent=indent, ensure_ascii=False)


def test_a_comment_stays_beside_what_it_is_about():
    document = JsonText('{\n  "a": 1 // why\n}')
    document.put(("b",), 2)
    assert document.text == '{\n  "a": 1, // why\n  "b": 2\n}'


@pytest.mark.parametrize("text", ['{\n  "a": "https://example.com" }', '{\n  "a": 1 /* one */ } /* two */\n'])
def test_where_a_comment_begins_and_ends_is_not_guessed(text):
    document = JsonText(text)
    document.put(("b",), 2)
    document.remove(("b",))
    assert document.text == text


@pytest.mark.parametrize("text", ["{", "{,}", '{"a": 1} x', "{'a': 1}", '{"a": 1 /* open', "[1,,]"])
def test_what_is_not_json_is_refused(text):
    with pytest.raises(ValueError, match=r"line 1"):
        JsonText(text)


def test_a_removal_that_would_uncover_an_earlier_key_is_refused():
    with pytest.raises(ValueError, match="twice"):
        JsonText('{"a": 1, "a": 2}').remove(("a",))


SERVER = {"command": 'C:\\it\'s "here"', "args": ["mcp"], "env": {"MEMJOG_HOME": "/é"}}
SECTIONS = [
    "# a note\n",
    "\n",
    "[mcp_servers.other]  # theirs\ncommand = 'x'\n",
    '[ "profiles" . fast ]\nlimit = nan\nlist = [\n  1,\n]\n',
    "[[rules]]\nname = 'a'\n",
    '[notes]\ntext = """\n[not.a.table]\n"""\n',
]
toml_files = st.builds(
    lambda start, sections, newline, end: (start + "".join(sections)).removesuffix(end).replace("\n", newline),
    st.sampled_from(["", "model = 'x'\n", "\ufeffmodel = 'x'\n"]),
    st.lists(st.sampled_from(SECTIONS), unique=True),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["", "\n"]),
)


@given(toml_files)
def test_a_toml_table_comes_and_goes_without_a_trace(text):
    added = toml_editing.put(text, "mcp_servers", "memjog", SERVER)
    assert added.startswith(text)
    assert toml_editing.get(added, "mcp_servers", "memjog") == SERVER
    assert toml_editing.put(added, "mcp_servers", "memjog", SERVER) == added
    assert toml_editing.remove(added, "mcp_servers", "memjog") == text


def test_the_comments_after_a_toml_table_outlive_it():
    ours = tomlkit.dumps({"mcp_servers": {"memjog": SERVER}})
    text = toml_editing.remove(f"a = 1\n\n{ours}\n# about b\n[b]\nc = 2\n", "mcp_servers", "memjog")
    assert text == "a = 1\n\n# about b\n[b]\nc = 2\n"
