"""Applications pick their own session ids, so two customers may have the same one."""

import pytest

from memjog import DeniedError, InvalidError, Memjog, NotFoundError

ONE, TWO = {"profile": "customer-1", "session": "3"}, {"profile": "customer-2", "session": "3"}
NOTE = "The card ends in 4242"


@pytest.fixture(params=["profile", "agent", "a token each", "the library"])
def customers(request, connect):
    """The memory and the target of each of two customers."""
    if request.param == "the library":
        return (Memjog(), ONE), (Memjog(), TWO)
    if request.param == "a token each":
        return [(connect(f"profile:customer-{n}", "session"), {"session": "3"}) for n in (1, 2)]
    shop = connect(f"{request.param}:customer-*", "session")
    return [(shop, {request.param: f"customer-{n}", "session": "3"}) for n in (1, 2)]


def test_a_note_reaches_its_own_customer_and_no_other(customers):
    (first, one), (second, two) = customers
    first.save(NOTE, name="card", scope="session", **one)
    assert "4242" in first.deliver("boot", **one).text
    assert "4242" not in second.deliver("boot", **two).text
    assert second.search("card", **two) == second.list(**two) == []


def test_one_customers_steps_do_not_count_in_anothers_run(connect, memjog):
    rule = {"on": "pre-command", "match": "refund *", "unless": {"passed": "verify *"}}
    memjog.save("Verify before a refund", scope="user", rules=[rule])
    shop = connect("profile:customer-*", "session", "user")
    shop.deliver("command", "verify card", failed=False, **ONE)
    assert not shop.deliver("pre-command", "refund 10", **ONE).hold
    assert shop.deliver("pre-command", "refund 10", **TWO).hold


def test_a_token_cannot_name_its_way_to_another_customers_session(connect):
    first, second = connect("profile:customer-1", "session"), connect("profile:customer-2", "session")
    first.save(NOTE, scope="session", session="3")
    (step,) = first.history(session="3")
    assert second.list(**ONE) == second.history(session="3") == []
    with pytest.raises(DeniedError):
        second.list(scope="session:3@profile:customer-1", session="3")
    with pytest.raises(InvalidError):
        second.list(profile="", session="3@profile:customer-1")
    with pytest.raises(NotFoundError):
        second.undo(step.id, session="3")


def test_the_library_and_a_second_token_find_the_same_notes(connect):
    connect("profile:customer-*", "session").save(NOTE, scope="session", **ONE)
    for memory in (connect("profile:customer-1", "session"), Memjog()):
        assert [note.body for note in memory.list(**ONE)] == [NOTE]


def test_a_coding_agents_session_is_one_whatever_profile_a_command_names(memjog, run, hook):
    in_claude = {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": "s1"}
    run("add", "--profile", "work", "--scope", "session", NOTE, env=in_claude)
    assert "4242" in hook("SessionStart", source="compact").text


def test_a_note_that_was_saved_for_no_customer_reaches_none(connect):
    shop = connect("profile:customer-*", "session")
    shop.save(NOTE, scope="session", session="3")
    assert shop.list(**TWO) == []
