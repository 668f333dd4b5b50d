import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memjog import Surface
from memjog.extraction.candidates import quoted, read
from memjog.extraction.questions import Answer, ModelError
from tests.extraction.scripted import CORRECTION, PNPM, found

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=20) | st.sampled_from([CORRECTION, "read", "{a,"]),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from([*PNPM, "surfaces", "on", "match"]), inner)
    ),
    max_leaves=5,
)


@pytest.mark.parametrize(
    "text",
    [
        found(PNPM),
        f"```json\n{found(PNPM)}\n```",
        f"Here you are:\n{found(PNPM)}\nAnything else?",
        f"<think>Perhaps {found()}?</think>{found(PNPM)}",
        json.dumps([PNPM]),
        json.dumps({"note": "x", "memories": [PNPM]}),
        f"Here:\n```json\n{json.dumps([PNPM], indent=2)}\n```\nAnything else?",
        f"I found {json.dumps([{'quote': CORRECTION} | PNPM])} in it.",
        f"Here: {json.dumps({'note': 'x', 'memories': [PNPM]})}",
        f"With nothing to keep I would say {found()}, but:\n{found(PNPM)}",
        f"{found(PNPM)}\nOtherwise it would be {found()}.",
    ],
)
def test_the_list_is_found_however_it_is_wrapped(text):
    assert [candidate.text for candidate in read(Answer(text), [CORRECTION])[0]] == [PNPM["text"]]


@pytest.mark.parametrize(
    "text",
    ["", "[429] slow down", '{"error": {"details": []}}', found(PNPM, PNPM)[:-20], '{"memories": null}', "[" * 9999],
    ids=lambda text: text[:20],
)
def test_anything_else_is_a_failure_and_not_an_empty_list(text):
    with pytest.raises(ModelError, match="no list of memories"):
        read(Answer(text), [CORRECTION])


def test_an_answer_is_a_failure_wherever_it_is_cut_off():
    whole = json.dumps({"memories": [PNPM | {"surfaces": []}, PNPM], "more": [PNPM]})
    for end in range(2, len(whole)):
        with pytest.raises(ModelError, match="no list of memories"):
            read(Answer(f"Not {found()} but {whole[:end]}"), [CORRECTION])


def test_a_services_list_of_errors_is_no_answer():
    with pytest.raises(ModelError, match="quota"):
        read(Answer('[{"error": {"code": 429, "message": "quota"}}]'), [CORRECTION])


@pytest.mark.parametrize("text", [found(), "[]", "None:\n```json\n[ ]\n```\nBye.", f"So: {found()}."])
def test_nothing_to_keep_is_an_answer(text):
    assert read(Answer(text), [CORRECTION]) == ([], [])


@pytest.mark.parametrize(
    ("quote", "turn", "expected"),
    [
        ("use tabs", "Fix it. Never use tabs here! Thanks.", "Never use tabs here!"),
        ("don't  MOCK the db.", "Don’t mock\nthe `db`", "Don’t mock the `db`"),
        ("タブを使う", "はい。常にタブを使うこと。以上", "常にタブを使うこと。"),
        ("café first", "cafe\u0301 first", "café first"),
        ("yes", "yes", ""),
        ("", "anything", ""),
        ("always use tabs", "never use tabs", ""),
        ("always ... tabs", "always use spaces and not tabs", ""),
    ],
)
def test_a_quote_is_widened_to_the_persons_sentence(quote, turn, expected):
    assert quoted(quote, ["Hello.", turn]) == expected


def test_surfaces_can_neither_block_nor_match_everything():
    surfaces = [{"on": "pre-command", "match": "npm *", "block": True}, {"on": "write", "match": "**"}, {"on": "boot"}]
    [candidate], _ = read(Answer(found(PNPM | {"surfaces": surfaces})), [CORRECTION])
    assert candidate.surfaces == (Surface("pre-command", ("npm *",), "content"),)


def test_a_flood_is_cut_and_said_to_be():
    candidates, dropped = read(Answer(found(*[PNPM] * 50)), [CORRECTION])
    assert (len(candidates), len(dropped)) == (5, 45)


@given(st.lists(VALUES | VALUES.map(lambda value: PNPM | {"surfaces": [value]}), max_size=8))
def test_every_entry_is_either_a_true_quote_or_dropped(entries):
    candidates, dropped = read(Answer(found(*entries)), [CORRECTION])
    assert len(candidates) + len(dropped) == len(entries)
    assert all(candidate.quote == CORRECTION for candidate in candidates)
