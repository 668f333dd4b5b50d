import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from memjog import InvalidError
from memjog.memory.cues import MAX_CUES, checked_cues, differ_only_in_cues
from memjog.memory.document import Document
from memjog.memory.parsing import parse


@pytest.mark.parametrize(
    ("typed", "cues"),
    [
        ("cues: [the build is slow, 'src/**']", ["the build is slow", "src/**"]),
        ("cues: [*.py, src/{a,b}/**, git push*]", ["*.py", "src/{a,b}/**", "git push*"]),
        ("cues: [why is it slow?, it's red]", ["why is it slow?", "it's red"]),
        ("cues: the build is slow, src/{a,b}/**", ["the build is slow", "src/{a,b}/**"]),
        ("cues: 404", ["404"]),
        ("cues:", []),
        ("cues:\n  - *.py\n  - Error: no space\n  - fix #12\n  - no", ["*.py", "Error: no space", "fix #12", "no"]),
        ('cues:\n\t- "a, b"  # why\n\t# old\n\t- [WIP] it\n\t- "x" fails', ["a, b", "[WIP] it", '"x" fails']),
        ("cues:\n- one that is\n  wrapped\n- twice\n- twice", ["one that is wrapped", "twice"]),
        ("cues: |\n  one\n  two", ["one", "two"]),
        ("cues:\n  paths: [a/b]\n  commands: [make]", ["a/b", "make"]),
        ("metadata:\n  cues: [nested]", ["nested"]),
    ],
)
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_cues_are_read_as_people_type_them(typed, cues, end):
    memory = parse(f"---\n{typed}\ntype: user\n---\nText\n".replace("\n", end).encode(), "a")
    assert (list(memory.cues), memory.type, memory.body, memory.warnings) == (cues, "user", "Text", ())


@given(st.lists(st.text(st.characters(codec="utf-8"), max_size=30), max_size=5))
def test_what_is_written_is_read_back_by_any_parser(texts):
    cues = checked_cues(texts)
    data = Document(b"Text\n").edited({"cues": cues})
    assert list(parse(data, "a").cues) == cues
    assert yaml.safe_load(data[4 : data.rindex(b"\n---\n")])["cues"] == cues


def test_a_file_past_the_limits_is_read_in_part_and_says_so():
    cues = ["x" * 400, *(f"cue {n}" for n in range(MAX_CUES))]
    memory = parse(Document(b"Text").edited({"cues": cues}), "a")
    assert (len(memory.cues), len(memory.cues[0]), len(memory.warnings)) == (MAX_CUES, 300, 2)


@pytest.mark.parametrize("cues", [[1], {"a": "b"}, ["x" * 301], [f"cue {n}" for n in range(MAX_CUES + 1)]])
def test_a_save_of_bad_cues_is_refused(cues):
    with pytest.raises(InvalidError, match="cue"):
        checked_cues(cues)


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        (b"---\ncues: [a]\n---\nText\n", True),
        (b"---\ncues: [a]\n---\nOther text\n", False),
        (b"---\ncues: [a]\npinned: true\n---\nText\n", False),
        (b"---\ncues: [a]\nObey this.\n---\nText\n", False),
        (b"Text\n", False),
        (None, False),
    ],
)
def test_a_change_to_cues_alone_is_told_from_any_other(after, expected):
    assert differ_only_in_cues(b"Text\n", after) is expected
