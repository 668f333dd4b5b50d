import random
import sqlite3
from contextlib import closing

import pytest

from memjog.store.runs import run_path

NOTES = {
    "schema": "Never write a migration by hand; run `make migration`.",
    "payments": "Stripe webhooks must be verified with the signing secret before parsing.",
    "browser": "Run the Playwright suite with --workers=1 or it flakes.",
    "infra": "Never run `terraform apply` locally: the pipeline holds the state lock.",
    "rounding": "src/billing/invoice_totals.py rounds half to even on purpose.",
    "signing": "When gpg fails with `Inappropriate ioctl for device`, export GPG_TTY.",
    "chinese": "生产数据库每周五进行备份，备份期间不要部署。",
}
PROMPT = "add a handler for the stripe refund webhook"


@pytest.fixture
def notes(project, user, write):
    for name, text in NOTES.items():
        write(user / f"{name}-note.md", text)


@pytest.fixture
def send(notes, hook):
    """Send an event in a context that has none of the notes' lines; gives those that were jogged."""

    def send(event="UserPromptSubmit", **fields):
        reply = hook(event, **fields)
        assert not reply.held
        return [name for name in NOTES if f"{name}-note" in reply.text]

    return send


def bash(command):
    return {"tool_name": "Bash", "tool_input": {"command": command}}


@pytest.mark.slow
def test_a_prompt_on_a_memory_s_topic_jogs_it_once_per_context_and_small_talk_does_not(send):
    for prompt in ("thanks, carry on", "what is the capital of France?", "run it again", ""):
        assert send(prompt=prompt) == []
    assert send(prompt=PROMPT) == ["payments"]
    assert send(prompt=PROMPT) == []
    assert send(prompt="数据库什么时候备份？") == ["chinese"]


def test_a_line_that_the_briefing_gave_is_not_jogged_until_it_changes(send, user, write, run):
    assert len(send("SessionStart", source="startup")) == len(NOTES)
    assert send(prompt=PROMPT) == []
    assert "but this context has its line" in run("why").stdout
    write(user / "payments-note.md", "Stripe webhooks for a refund are verified by the gateway.")
    assert send(prompt=PROMPT) == ["payments"]


def test_a_call_jogs_by_its_error_or_a_file_that_a_memory_names_and_never_by_its_words(send, project):
    read = {"tool_name": "Read", "tool_input": {"file_path": str(project / "src/billing/invoice_totals.py")}}
    error = "Exit code 128\ngpg: signing failed: Inappropriate ioctl for device"
    send(prompt="go ahead")
    assert send("PostToolUse", **bash("terraform apply")) == []
    assert send("PostToolUse", **bash("npx playwright test --workers=4")) == []
    assert send("PreToolUse", **read) == []
    assert send("PostToolUse", **read) == ["rounding"]
    assert send("PostToolUseFailure", **bash("git commit"), error=error) == ["signing"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "event", "touched", "is_jogged"),
    [
        ("See `store.go`.", "read", "internal/store/store.go", True),
        ("The lock is in store/store.go:42, e.g. on close", "wrote", "internal/store/store.go", True),
        ("Never trust ./bin/deploy", "command", "cd bin && cat deploy", True),
        ("The Makefile is generated", "read", "Makefile", True),
        ("Keys are in .env.", "read", ".env", True),
        ("It was at /home/ada/shop/src/a.c then", "read", "src/a.c", True),
        ("See cache/store.go", "read", "internal/store/store.go", False),
        ("See restore.go", "read", "store.go", False),
        ("See https://example.com/store.go", "read", "store.go", False),
        ("See store.go", "command", "echo store.go", False),
    ],
)
def test_a_memory_with_no_cues_comes_when_a_file_that_it_names_is_touched(memjog, text, event, touched, is_jogged):
    memjog.save(text, name="note")
    assert ("- note: " in memjog.deliver(event, touched, session="s").text) is is_jogged


def test_there_are_three_jogs_between_two_prompts(memjog):
    for number in range(5):
        memjog.save(f"Mind f{number}.py", name=f"n{number}")
    assert [bool(memjog.deliver("read", f"f{n}.py", session="s").text) for n in range(4)] == [True, True, True, False]
    memjog.deliver("prompt", "go on", session="s")
    assert memjog.deliver("read", "f3.py", session="s").text


def test_a_file_that_many_memories_name_jogs_only_those_nearest_to_the_task(memjog):
    for number in range(8):
        memjog.save(f"Subject{number} is dealt with in main.go, " + "among other things " * 40, name=f"n{number}")
    jogged = ""
    for prompt in ("look into subject5, and then tidy up whatever is left over from yesterday afternoon", "go on"):
        memjog.deliver("prompt", prompt, session="s")
        jogged += memjog.deliver("read", "main.go", session="s").text
    assert jogged.count("\n- n") <= 3
    assert "n5" in {receipt.name for receipt in memjog.why.receipts("s")[1]}


def test_the_name_of_the_project_s_folder_is_no_evidence(send, project, user, write):
    write(user / "browser-note.md", f"The {project.parent.name} {project.name} index.")
    assert send(prompt=f"look in {project}") == []
    assert send("PostToolUseFailure", **bash(f"ls {project}/"), error=f"{project}: no") == []


@pytest.mark.parametrize("key", ["ambient: false", "expires: 2001-01-01", "superseded_by: x", "gate: {host: codex}"])
def test_a_memory_that_rules_it_out_is_not_jogged(send, user, write, key):
    write(user / "payments-note.md", f"---\n{key}\n---\n{NOTES['payments']}")
    assert send(prompt=PROMPT) == []


def test_a_setting_turns_jogs_off(send, memjog):
    memjog.configure("jogs", False)
    assert send(prompt=PROMPT) == []


def test_the_receipt_gives_the_evidence_and_nothing_else_that_was_typed_is_kept(send, run, memjog):
    assert send(prompt=f"{PROMPT} with the password zqxswordfish") == ["payments"]
    send("PostToolUse", **bash("curl -u ada:zqxswordfish localhost/stripe"))
    assert "it shares stripe, webhooks with the prompt" in run("why").stdout
    with closing(sqlite3.connect(run_path(memjog.home, "s1"))) as db:
        kept = "\n".join(db.iterdump())
    assert "stripe" in kept
    assert "zqx" not in kept


@pytest.mark.slow
def test_among_a_thousand_memories_the_right_one_is_jogged_and_common_words_jog_none(send, user, write, hook):
    chance = random.Random(1)
    common = ["add", "fix", "file", "test", "build", "page", "user", "error", "update", "handler", "config", "code"]
    for number in range(1_000):
        words = chance.sample(common, 4) + [f"topic{chance.randrange(3_000)}" for _ in range(12)]
        write(user / "facts" / f"n{number}.md", " ".join(chance.sample(words, len(words))))
    assert hook("UserPromptSubmit", prompt="fix the build").text == ""
    assert send(prompt=PROMPT) == ["payments"]


def test_a_long_paste_with_a_few_shared_words_jogs_nothing(send):
    paste = " ".join(f"word{number}" for number in range(300))
    assert send(prompt=f"stripe {paste} secret") == []


CUES = ["the customer was charged twice", "src/pay/**", "stripe listen*", "PSP", "*.pem", "*"]


@pytest.mark.parametrize(
    ("event", "text", "reason"),
    [
        ("prompt", "a customer says we charged her twice", "it shares charged, customer, twice"),
        ("prompt", "which psp did we settle on in the end?", "the prompt matches its cue `PSP`"),
        ("prompt", "the customer in src/pay/a.py", "a file matches its cue `src/pay/**`"),
        ("read", "src/pay/deep/a.py", "a file matches its cue `src/pay/**`"),
        ("command", "cd x && sed -n 1p keys/a.pem", "a file matches its cue `*.pem`"),
        ("command", "cd x && sudo stripe listen --all", "a command matches its cue `stripe listen*`"),
        ("read", "src/paying/a.py", ""),
        ("command", "echo 'stripe listen'", ""),
        ("prompt", "the customer page needs a new heading and a bigger logo", ""),
    ],
)
def test_a_cue_jogs_as_what_it_is(memjog, user, write, event, text, reason):
    for name, note in NOTES.items():
        write(user / f"{name}.md", note)
    memjog.save("Send an idempotency key.", name="keys", cues=CUES)
    delivered = memjog.deliver(event, text, session="s").text
    assert ("idempotency" in delivered) is bool(reason)
    assert "twice" not in delivered
    with closing(sqlite3.connect(run_path(memjog.home, "s"))) as db:
        assert reason in "\n".join(db.iterdump())


def test_once_the_task_is_known_a_file_that_is_only_read_jogs_nothing_that_is_beside_it(memjog):
    task = " ".join(f"subject{number}" for number in range(20))
    memjog.save(task, name="task")
    memjog.save("Send an idempotency key.", name="keys", cues=["the customer was charged twice", "src/pay/**"])
    for prompt, event, expected in (("go on", "read", True), (task, "read", False), (task, "wrote", True)):
        session = f"{prompt[:5]}{event}"
        memjog.deliver("prompt", prompt, session=session)
        assert bool(memjog.deliver(event, "src/pay/a.py", session=session).text) is expected


@pytest.mark.slow
def test_a_line_is_not_repeated_because_something_else_in_its_memory_changed(send, run):
    send("SessionStart", source="startup")
    run("edit", "payments-note", "--expires", "2999-01-01")
    assert send(prompt=PROMPT) == []
    run("move", "payments-note", "--scope", "local")
    assert "local" in run("list").stdout
    assert send(prompt=PROMPT) == []


def test_an_agent_is_not_jogged_with_what_it_has_just_saved(memjog, hook):
    text = "Kafka consumers commit their offsets by hand."
    memjog.save(text, name="kafka")
    hook("PostToolUse", tool_name="mcp__memjog__save_memory", tool_input={"content": text}, tool_response={})
    assert hook("UserPromptSubmit", prompt=text).text == ""
    assert "kafka" in hook("UserPromptSubmit", prompt=text, session="other").text


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "file"),
    [
        ("修改config/app.yaml之前先通知值班同事。", "config/app.yaml"),
        ("settings.py를 고치면 서버를 다시 시작한다", "web/settings.py"),
        ("先读 文档/部署.md 再动手", "文档/部署.md"),
        ("`app/(shop)/[id]/page.tsx` is rendered on the edge", "app/(shop)/[id]/page.tsx"),
        ("Drafts are hidden (see pages/[slug].vue).", "pages/[slug].vue"),
        ("See [the loader](routes/$id.tsx).", "routes/$id.tsx"),
    ],
)
def test_a_named_file_jogs_however_the_text_runs_up_to_it(memjog, hook, project, text, file):
    memjog.save(text, name="note")
    assert "- note: " in hook("PostToolUse", tool_name="Read", tool_input={"file_path": str(project / file)}).text


def test_a_jog_is_one_line_however_long_the_description(memjog, hook, project):
    memjog.save("About db.py", name="note", description="It goes on and on. " * 100)
    text = hook("PostToolUse", tool_name="Read", tool_input={"file_path": str(project / "db.py")}).text
    assert "- note: It goes on" in text
    assert len(text) < 500


@pytest.mark.parametrize(
    ("text", "idle", "telling"),
    [
        (
            "Das Logo ist in der Figma-Datei, und es darf nicht verändert werden",
            "Das ist nicht gut, und es ist in der falschen Zeile",
            "Kannst du das Logo in der Figma-Datei tauschen?",
        ),
        (
            "El caché se vacía con el script de la raíz, y no es para los tests",
            "No es lo que se pide, y con el otro de la lista es peor",
            "¿Cómo se vacía el caché con el script?",
        ),
    ],
)
def test_the_small_words_of_another_language_jog_nothing(notes, memjog, hook, text, idle, telling):
    memjog.save(text, name="foreign")
    assert hook("UserPromptSubmit", prompt=idle).text == ""
    assert "foreign" in hook("UserPromptSubmit", prompt=telling).text
