import json
from contextlib import closing

import pytest

from memjog import MemjogError, Surface
from memjog.suggestions import asking
from memjog.suggestions.suggestion import Suggestion
from tests.extraction.scripted import Service


@pytest.fixture
def shop(project, write, git):
    write(project / "src/auth.py", "def check_token(token):\n    return token\n")
    write(project / "src/cart.py", "class ShoppingCart:\n    items = ()\n")
    write(project / "web/src/index.ts", "export const renderPage = () => 1\n")
    git("add", "-A")
    git("commit", "-qm", "Begin")


def proposed(found):
    return {(surface.on, pattern) for each in found for surface in each.surfaces for pattern in surface.match}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Login is in auth.py, not in a/b.py", {("read", "src/auth.py")}),
        ("Never edit `web/src` by hand", {("write", "web/src/**")}),
        ("`ShoppingCart` is immutable", {("read", "src/cart.py")}),
        ("Never run `git push --force <branch>`", {("pre-command", "git push --force*")}),
        ("`make migration` is slow; see `git log`", {("command", "make migration*")}),
        ("Do not run `rm -rf dist` or `git clean`", {("pre-command", "rm -rf dist*"), ("pre-command", "git clean*")}),
        ("`src/cart.py` is generated; never edit it", {("write", "src/cart.py")}),
        ("`web/**/*.ts` is strict, unlike `far/*.ts`", {("read", "web/**/*.ts")}),
        ("Never push straight to main.\n\n**Why:** `git rebase x` lost `src/auth.py`.", {("pre-command", "git push*")}),
        ("Run `make lint` before committing", {("pre-command", "git commit*")}),
        ("Never run `npm`; we use pnpm", {("pre-command", "npm")}),
        ("Be brief.\n\nOnce, in `src/auth.py`, a reply ran long. Then `make test` was run.", set()),
        ("The nightly job never runs `git gc --prune`", set()),
        ("Keep functions short (see src/auth.py)", set()),
        ("# Files\n- src/auth.py: login\n- src/cart.py: the cart", set()),
        ("Never change the API of what `src/auth.py` exports", {("read", "src/auth.py")}),
        ("Cart: `src/cart.py`", set()),
        ("Added src/cart.py for the checkout", set()),
        ("We check it with `python src/auth.py --all`", set()),
        ("Run `src/auth.py` when the keys have expired", set()),
        ("Use `check_token` from `src/auth.py`, not a comparison", set()),
        ("Tea is good", set()),
    ],
)
def test_from_what_it_cites(shop, memjog, text, expected):
    memjog.save(text)
    assert proposed(memjog.upkeep.suggest()) == expected


def test_from_receipts(memjog):
    memjog.save("Refunds are settled through the quarterly ledger", name="refunds")
    for number in range(3):
        assert memjog.upkeep.suggest() == []
        memjog.deliver("prompt", "how are refunds settled in the quarterly ledger?", session=f"run{number}")
    assert proposed(memjog.upkeep.suggest()) & {("prompt", "refunds"), ("prompt", "ledger")}


@pytest.mark.slow
def test_they_are_applied_only_when_asked_and_as_one_step(shop, memjog, run):
    memjog.save("See src/auth.py", name="a")
    memjog.save("Mind src/cart.py", name="b")
    assert "on read src/auth.py" in run("suggest").stdout
    assert memjog.read("a").surfaces == ()
    applied = run("suggest", "--apply", "--json").json
    assert [Suggestion.from_json(each).applied for each in applied] == [True, True]
    assert "See src/auth.py" in memjog.deliver("read", "src/auth.py").text
    assert memjog.upkeep.suggest() == []
    memjog.undo()
    assert len(memjog.upkeep.suggest()) == 2


def test_a_memory_that_is_read_on_request_only_stays_so(shop, memjog):
    memjog.save("Login is in src/auth.py", ambient=False)
    assert memjog.upkeep.suggest() == []


def test_a_linked_memory_gets_its_surface_and_stays_where_it_is(shop, memjog, project, write):
    source = write(project / ".serena" / "memories" / "login.md", "Login is in src/auth.py\n")
    memjog.sources.link("serena")
    memjog.trust()
    assert [each.applied for each in memjog.upkeep.suggest(apply=True)] == [True]
    assert "Login is in" in memjog.deliver("read", "src/auth.py").text
    assert (memjog.read("login").path, source.read_text()) == (str(source), "Login is in src/auth.py\n")


def test_a_model_s_answer_is_checked(memjog):
    memory = memjog.save("Deploys need a ticket", name="a").memory
    surfaces = [{"on": "pre-command", "match": ["fly deploy*", "*"], "block": True}, {"on": "never"}, 3]
    said = {"surfaces": surfaces, "cues": ["ship it", 7, "x" * 400, "ship  it"], "rules": "none"}
    text = f"Here:\n```json\n{json.dumps({'a': said, 'stranger': said})}\n```"
    assert asking.answers([memory], lambda *_: text, pytest.fail) == {
        ("local", "a"): asking.Advice(("ship it",), (Surface("pre-command", ("fly deploy*",)),))
    }


def test_a_failing_model_is_told_of(memjog):
    def fail(*_):
        raise MemjogError("The cap is reached.")

    memories, complaints = [memjog.save("Text").memory], []
    for ask in (fail, lambda *_: "Rate limit exceeded"):
        assert asking.answers(memories, ask, complaints.append) == {}
    assert ["cap is reached" in complaints[0], "not the JSON" in complaints[1]] == [True, True]


@pytest.mark.slow
def test_the_configured_model_is_asked_unless_told_not_to(memjog):
    pytest.importorskip("openai")
    memjog.save("Deploys need a ticket", name="a")
    with closing(Service()) as service:
        service.replies = [json.dumps({"a": [{"on": "prompt", "match": "deploy"}]})]
        memjog.configure("extract_model", "openai/scripted")
        memjog.configure("extract_base_url", service.url)
        assert (memjog.upkeep.suggest(model=False), service.requests) == ([], [])
        assert proposed(memjog.upkeep.suggest(warn=pytest.fail)) == {("prompt", "deploy")}
        assert "Deploys need a ticket" in service.prompts[0]


@pytest.mark.parametrize("approval", [None, "never"])
def test_the_model_s_cues_are_added_and_its_sound_rules_only_proposed(memjog, approval):
    pytest.importorskip("openai")
    memjog.save("We use pnpm, not npm", name="a")
    memjog.save("Leave yarn alone", name="b")
    wrong = {"on": "pre-command", "match": "pnpm *", "keeps": [[{"run": "pnpm add x"}]]}
    said = {
        name: {"cues": ["add a package"], "rules": [{"on": "pre-command", "match": f"{tool} *"}, wrong, {"on": "x"}]}
        for name, tool in (("a", "npm"), ("b", "yarn"))
    }
    with closing(Service()) as service:
        service.replies = [json.dumps(said)]
        memjog.configure("extract_model", "openai/scripted")
        memjog.configure("extract_base_url", service.url)
        memjog.configure("approval", approval)
        found = memjog.upkeep.suggest(apply=True, warn=pytest.fail)
        assert (memjog.upkeep.suggest(), len(service.requests)) == ([], 1)
    assert [(each.applied, len(each.rules)) for each in found] == [(True, 1), (True, 1)]
    assert (memjog.read("a").cues, memjog.read("a").rules) == (("add a package",), ())
    for suggestion, command in zip(
        sorted(found, key=lambda each: each.name), ("npm install", "yarn add x"), strict=True
    ):
        assert not memjog.deliver("pre-command", command).hold
        memjog.inbox.accept(suggestion.proposal)
        assert memjog.deliver("pre-command", command).hold
