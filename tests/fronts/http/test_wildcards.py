"""One token for all of an application's customers."""

import pytest

from memjog import DeniedError, InvalidError, NotFoundError


@pytest.fixture
def shop(connect):
    memory = connect("profile:customer-*", "profile:shared")
    memory.save("Likes tea", name="drink", profile="customer-1")
    memory.save("Likes coffee", name="drink", scope="profile:customer-2")
    return memory


def test_a_wildcard_reaches_the_names_that_start_so_and_no_others(shop, memjog):
    memjog.save("Likes gin", name="drink", scope="profile:staff")
    assert shop.read("drink", profile="customer-2").body == "Likes coffee"
    assert shop.read("drink", scope="profile:customer-1").body == "Likes tea"
    assert shop.move("drink", to_scope="profile:customer-3", profile="customer-1").scope == "profile:customer-3"
    for place in ({"profile": "staff"}, {"scope": "profile:staff"}, {"scope": "profile:customer"}, {"scope": "user"}):
        with pytest.raises(DeniedError):
            shop.list(**place)
    with pytest.raises(InvalidError):
        shop.list(scope="profile:customer-1/../staff")


def test_a_call_that_names_no_customer_lands_nowhere(shop):
    with pytest.raises(DeniedError, match="name the project, profile"):
        shop.save("Likes milk")


def test_one_customers_history_and_undo_leave_the_others_alone(shop):
    (step,) = shop.history(profile="customer-1")
    (others,) = shop.history(profile="customer-2")
    with pytest.raises((NotFoundError, DeniedError)):
        shop.undo(others.id, profile="customer-1")
    assert shop.undo(profile="customer-1").id == step.id
    assert [memory.body for memory in shop.list(profile="customer-2")] == ["Likes coffee"]
    assert "profile:customer-2" not in [scope.name for scope in shop.scopes(profile="customer-1")]


def test_a_model_that_works_for_one_customer_cannot_name_another(shop, server, token):
    headers = {"Authorization": f"Bearer {token('profile:customer-*')}"}
    arguments = {"name": "drink", "scope": "profile:customer-2"}
    reply = server.http.post("/v1/tools/read_memory?profile=customer-1", json=arguments, headers=headers).json()
    assert reply["is_error"] and "coffee" not in reply["text"]


def test_customers_whose_sessions_have_one_id_do_not_share_a_run(shop):
    for customer in ("customer-1", "customer-2"):
        shop.edit("drink", surfaces=[{"on": "read", "match": "menu"}], profile=customer)
    assert "tea" in shop.deliver("read", "menu", profile="customer-1", session="1").text
    shop.deliver("boot", profile="customer-2", session="1")
    assert shop.deliver("read", "menu", profile="customer-1", session="1").text == ""


def test_an_agents_wildcard_opens_nothing_in_a_project(connect, project):
    bots = connect("agent:bot-*")
    assert bots.save("A note", agent="bot-1", project=project).scope == "agent:bot-1"
    with pytest.raises(DeniedError):
        bots.save("A note", scope="agent:bot-1@project", project=project)


@pytest.mark.parametrize(
    "scope", ["*", "profile*", "user*", "session:*", "profile:*-a", "profile:a**", "agent:*@local"]
)
def test_a_wildcard_anywhere_else_is_refused(token, scope):
    with pytest.raises(InvalidError, match=r"profile:customer-\*"):
        token(scope)
