import pytest
from hypothesis import given
from hypothesis import strategies as st

from memjog.memory.gates import FIELDS, faults, holds

SUBJECT = {"host": "claude", "agent": "reviewer", "branch": "release/2.1", "depth": 1}


@pytest.mark.parametrize(
    ("gate", "expected"),
    [
        (None, True),
        ("codex", True),
        ({}, False),
        ({"host": "claude", "depth": "1"}, True),
        ({"host": "claude", "depth": 0}, False),
        ({"host": ["pi", "claude"]}, True),
        ({"host": {}}, True),
        ({"depth": True}, False),
        ({"profile": None}, False),
        ({"profile": {"ne": "a", "nin": ["b"], "exists": False}}, True),
        ({"host": {"in": "claude", "exists": True}}, True),
        ({"host": {"contains": "cla"}}, False),
        ({"host": {"containsAny": ["pi", "claude"]}}, True),
        ({"host": {"containsAll": ["pi", "claude"]}}, False),
        ({"branch": {"matches": "^release/"}}, True),
        ({"branch": {"matches": r"RELEASE/\d+"}}, False),
        ({"branch": {"imatches": r"RELEASE/\d+"}}, True),
        ({"branch": {"matches": "("}}, False),
        ({"depth": {"gt": 0, "lte": "1"}}, True),
        ({"host": {"lt": 5}}, False),
        ({"host": {"like": "claude"}}, False),
        ({"all": []}, True),
        ({"any": []}, False),
        ({"any": [[{"host": "claude"}, {"depth": 0}], {"agent": "writer"}]}, False),
        ({"not": {"host": "pi"}, "depth": 1}, True),
        ({"kind": "reviewer", "orchestration.depth": 1}, True),
    ],
)
def test_holds(gate, expected):
    assert holds(gate, SUBJECT) is expected


@pytest.mark.parametrize(
    ("gate", "said"),
    [
        ("claude", "is a map"),
        ({}, "never holds"),
        ({"any": []}, "never holds"),
        ({"hots": "claude"}, "no field 'hots'"),
        ({"not": {"host": "cluade"}}, "no host 'cluade'"),
        ({"host": {"like": "pi"}}, "no operator 'like'"),
        ({"depth": {"gt": "deep"}}, "takes a number"),
        ({"branch": {"matches": "("}}, "not valid"),
        ({"branch": {"matches": "(?R)"}}, "not valid"),
        ({"branch": {"matches": "[[:alpha:]]"}}, "Python does not know"),
        ({"branch": {"matches": "a" * 2001}}, "longer than"),
    ],
)
def test_a_fault_is_explained(gate, said):
    [fault] = faults(gate)
    assert said in fault


def test_a_sound_gate_has_no_faults():
    assert faults(None) == faults({"host": ["pi"], "any": [{"depth": 0}, {"branch": {"matches": r"v\d+"}}]}) == []


def test_a_runaway_expression_closes_the_gate_even_under_not():
    gate = {"branch": {"matches": "^(a|aa)+$"}}
    subject = {"branch": "a" * 80 + "!"}
    assert not holds(gate, subject)
    assert not holds({"not": gate}, subject)


KEYS = st.sampled_from([*FIELDS, "all", "any", "not", "eq", "nin", "exists", "matches", "gt", "containsAll", "a.b"])
SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.text(r"a1()[]{}?*+|\^<>=P:,", max_size=10)


@given(st.recursive(SCALARS, lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner), max_leaves=8))
def test_any_data_gets_an_answer_and_not_inverts_it(data):
    gate = {"all": [data]}
    assert holds({"not": gate}, SUBJECT) is not holds(gate, SUBJECT)
    assert all(fault.endswith(".") for fault in faults(gate))
