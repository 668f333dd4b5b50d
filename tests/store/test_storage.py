"""What holds on every kind of storage. `one` and `other` are two servers on it; on PostgreSQL they share no disk."""

import os
import shutil
import time
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from memjog import ConflictError, DeniedError, Memjog, NotFoundError
from memjog.api.access import open_storage
from memjog.store.caller import Caller
from memjog.store.workspace import Workspace

HOLD = [{"on": "pre-command", "match": "git push*"}]


@pytest.fixture(params=["files", "postgres"])
def url(request):
    return request.getfixturevalue("database") if request.param == "postgres" else None


@pytest.fixture
def open_as(url, home):
    return lambda server, **options: Memjog(home / (server if url else "shared"), database=url, **options)


@pytest.fixture
def one(open_as):
    return open_as("one")


@pytest.fixture
def other(open_as):
    return open_as("other")


@pytest.fixture
def listing(one, url):
    scope = Workspace(one.home, storage=open_storage(one.home, url)).scope("user")
    return lambda: scope.read("MEMORY.md").decode().splitlines()


def texts(memjog, **options):
    return {memory.name: memory.body for memory in memjog.list(**options)}


@pytest.mark.slow
def test_each_change_is_seen_by_the_next_call_to_another_server(one, other, listing):
    assert other.search("refunds") == []
    saved = one.save("Refunds take 5 days", name="refunds")
    assert other.read("refunds") == one.read("refunds")
    assert (other.read("refunds").revision, other.search("refund")[0].name) == (saved.revision, "refunds")
    other.edit("refunds", "Refunds take 9 days")
    assert "9 days" in one.context().text
    one.move("refunds", "billing/")
    assert texts(other) == {"billing/refunds": "Refunds take 9 days"}
    assert listing() == ["- [Refunds take 9 days](billing/refunds.md) — Refunds take 9 days"]
    other.delete("refunds")
    assert (one.list(), listing()) == ([], [])


@pytest.mark.slow
def test_a_server_that_has_missed_many_changes_or_lost_its_index_catches_up(one, other):
    one.save("First", name="first")
    assert len(other.list()) == 1
    for number in range(20):
        one.save(f"Text {number}")
    one.delete("first")
    assert texts(other) == texts(one)
    shutil.rmtree(os.path.join(other.home, "cache"))
    assert len(texts(other)) == 20


def test_names_duplicates_and_revisions(one, other):
    saved = one.save("One", name="Notes/Café 100%")
    assert other.save("Two", name=unicodedata.normalize("NFD", "notes/CAFÉ 100%")).name == "Notes/Café 100%"
    assert one.save("Two").status == "unchanged"
    with pytest.raises(ConflictError):
        one.save("Three", name=saved.name, revision=saved.revision)
    assert texts(one) == {"Notes/Café 100%": "Two"}


def test_history_undo_and_restore(one, other, listing):
    one.save("One", name="a")
    one.save("Two", name="a")
    other.move("a", "deep/b")
    other.save("Unrelated", name="c")
    assert [step.action for step in one.history("b")] == ["move", "save", "save"]
    assert one.history("nothing") == []
    before = listing()
    one.clear(scope="user")
    assert other.undo().action == "clear"
    assert (texts(one), listing()) == ({"c": "Unrelated", "deep/b": "Two"}, before)
    assert other.upkeep.restore("b", one.history("b")[-1].id).memory.body == "One"
    with pytest.raises(NotFoundError):
        one.undo(1 << 70)


@pytest.mark.slow
def test_writers_at_once_lose_nothing(one, other, listing):
    def save(number):
        return (one, other)[number % 2].save(f"the same seven words start every note {number}").name

    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(save, range(16)))) == len(one.list()) == len(listing()) == 16
        assert len(set(pool.map(lambda number: (one, other)[number % 2].undo().id, range(8)))) == 8
    assert len(other.list()) == len(listing()) == 8


def test_of_two_edits_of_one_revision_one_wins(one, other):
    revision = one.save("Old", name="a").revision
    with ThreadPoolExecutor(2) as pool:
        edits = [pool.submit(each.edit, "a", f"New {n}", revision=revision) for n, each in enumerate((one, other))]
    assert sorted(type(edit.exception()).__name__ for edit in edits) == ["ConflictError", "NoneType"]


def test_a_proposal_waits_for_the_person_on_any_server(one, other):
    proposed = [one.for_model().save(text, scope="user") for text in ("Use tabs", "Use spaces")]
    assert [proposal.text for proposal in other.inbox.list()] == ["Use tabs", "Use spaces"]
    other.inbox.accept(proposed[1].proposal)
    other.inbox.reject(proposed[0].proposal)
    assert (list(texts(one).values()), one.inbox.list()) == (["Use spaces"], [])
    assert one.for_model().save("Use tabs", scope="user").status == "declined"


def test_tokens(one, other):
    assert other.tokens.list() == []
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(partial(one.tokens.create, scopes=["user"]), "abcd"))
    other.tokens.revoke("b")
    assert [token.name for token in one.tokens.list()] == ["a", "c", "d"]


def test_a_run_goes_on_at_another_server(one, other):
    one.save("Test first", surfaces=HOLD)
    with ThreadPoolExecutor(4) as pool:
        calls = pool.map(lambda each: each.deliver("pre-command", "git push", session="s"), [one, other] * 2)
    assert sum(delivery.hold for delivery in calls) >= 1
    assert not other.deliver("pre-command", "git push", session="s").hold
    assert other.deliver("pre-command", "git push", session="another").hold
    run, receipts = one.why.receipts("s")
    assert (run.session, receipts[0].outcome, len(one.why.runs())) == ("s", "held", 2)


def test_old_runs_and_their_memories_are_pruned(one, url):
    for session in ("old", "own"):
        one.save("For now", scope="session", session=session)
        one.deliver("pre-command", "ls", session=session)
    runs = open_storage(one.home, url).runs
    assert runs.prune(time.time() + 60, "own")
    assert [len(one.list(session=session)) for session in ("old", "own")] == [0, 1]
    assert "old" not in [run.session for run in one.why.runs()]


def test_a_tenant_meets_nothing_of_anothers(open_as):
    def tenant(name):
        return open_as(name, caller=Caller("application", "bot", scopes=[f"profile:{name}"]), profile=name)

    ann, bob = tenant("ann"), tenant("bob")
    ann.save("Refunds go to the card", name="refunds")
    ann.save("Parcels go to the office", name="parcels")
    scores = [(hit.name, hit.score) for hit in ann.search("refunds office")]
    for number in range(5):
        bob.save(f"Refunds and more refunds {number}", name="refunds" if number else "other")
    assert [(hit.name, hit.score) for hit in ann.search("refunds office")] == scores
    assert [len(ann.history()), len(ann.history("refunds"))] == [2, 1]
    assert [scope.name for scope in ann.scopes()] == ["profile:ann", "builtin"]
    assert ann.undo().changes[0].name == "parcels"
    with pytest.raises(DeniedError):
        ann.list(scope="profile:bob")
    assert {"profile:ann", "profile:bob"} <= {scope.name for scope in open_as("one").scopes()}


def test_a_purge_leaves_no_version_and_no_receipt(one, other, listing):
    one.save("The door code is on the fridge", name="door", surfaces=HOLD)
    one.save("Unrelated", name="keep")
    one.deliver("pre-command", "git push", session="s")
    assert other.upkeep.purge("door").versions == 1
    assert (list(texts(one)), len(listing()), len(one.history())) == (["keep"], 1, 1)
    assert one.why.receipts("s")[1] == []


def test_links_between_files_follow_a_move(one, other):
    one.save("See [parcels](parcels.md)", name="refunds")
    one.save("See [refunds](refunds.md)", name="parcels")
    other.move("refunds", "billing/")
    assert texts(one) == {
        "billing/refunds": "See [parcels](../parcels.md)",
        "parcels": "See [refunds](billing/refunds.md)",
    }


def test_cues_and_check(one, other):
    one.save("Refunds take 5 days, see [[parcels]] and [this](parcels.md)", name="refunds")
    one.save("Parcels go to the office", name="parcels")
    other.edit("refunds", cues=["money back"])
    assert one.search("money back")[0].name == "refunds"
    assert one.upkeep.check() == []


def test_a_rule_holds_on_every_server_and_leave_to_break_it_is_used_once(one, other):
    rule = {"on": "pre-command", "match": "git commit*", "unless": {"passed": "make lint"}}
    assert not other.deliver("pre-command", "git commit", session="s").hold
    one.save("Lint first", name="lint", rules=[rule])
    one.rules.allow("lint")
    assert [each.deliver("pre-command", "git commit", session="s").hold for each in (other, one)] == [False, True]
    one.deliver("command", "make lint", failed=False, session="s")
    assert not other.deliver("pre-command", "git commit", session="s").hold


def test_a_context_hears_of_a_forgotten_preference_but_not_of_an_edited_one_as_forgotten(one, other):
    for name in ("tabs", "tea"):
        one.save(f"Likes {name}", name=f"preferences/{name}")
    one.deliver("boot", session="s")
    other.edit("tabs", "Likes tabs a lot")
    other.delete("tea")
    assert "no longer in force: preferences/tea." in one.deliver("prompt", "Go on", session="s").text


@pytest.mark.slow
def test_history_is_narrowed_by_part_of_a_name_and_by_author(one):
    one.save("Text", name="Deploy_Notes", scope="user")
    one.save("Other", name="deploy-keys", scope="user")
    one.for_model().save("More", name="third", scope="user")
    one.inbox.accept(one.inbox.list()[0].id)

    def names(part, by=""):
        return [step.changes[0].name for step in one.overview.history(part, by, 10)[0]]

    assert one.overview.history("", "", 10)[1] == ["agent", "person"]
    assert names("DEPLOY") == names("", "person") == ["deploy-keys", "Deploy_Notes"]
    assert (names("y_"), names("%"), names("deploy", "agent")) == (["Deploy_Notes"], [], [])
    assert names("hir", "agent") == ["third"]
