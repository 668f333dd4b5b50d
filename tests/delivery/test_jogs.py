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
def send(project, user, write, hook):
    """Send an event in a context that has been briefed; gives the notes that were jogged."""
    for name, text in NOTES.items():
        write(user / f"{name}-note.md", text)
    hook("SessionStart", source="startup")

    def send(event="UserPromptSubmit", **fields):
        reply = hook(event, **fields)
        assert not reply.held
        return [name for name in NOTES if f"{name}-note" in reply.text]

    return send


def bash(command):
    return {"tool_name": "Bash", "tool_input": {"command": command}}


def test_a_prompt_on_a_memory_s_topic_jogs_it_once_per_context_and_small_talk_does_not(send):
    for prompt in ("thanks, carry on", "what is the capital of France?", "run it again", ""):
        assert send(prompt=prompt) == []
    assert send(prompt=PROMPT) == ["payments"]
    assert send(prompt=PROMPT) == []
    assert send(prompt="数据库什么时候备份？") == ["chinese"]
    send("SessionStart", source="compact")
    assert send(prompt=PROMPT) == ["payments"]


def test_files_commands_and_errors_jog_after_the_call_and_three_times_a_turn(send, project):
    read = {"tool_name": "Read", "tool_input": {"file_path": str(project / "src/billing/invoice_totals.py")}}
    error = "Exit code 128\ngpg: signing failed: Inappropriate ioctl for device"
    send(prompt="go ahead")
    assert send("PreToolUse", **bash("terraform apply")) == []
    assert send("PostToolUse", **bash("terraform apply")) == ["infra"]
    assert send("PostToolUse", **read) == ["rounding"]
    assert send("PostToolUseFailure", **bash("git commit"), error=error) == ["signing"]
    assert send("PostToolUse", **bash("npx playwright test --workers=4")) == []
    send(prompt="and?")
    assert send("PostToolUse", **bash("npx playwright test --workers=4")) == ["browser"]


def test_evidence_adds_up_within_a_turn_and_not_across_turns(send, user, write):
    write(user / "browser-note.md", "---\ndescription: Odds and ends\n---\nThe kiosk firmware needs a serial console.")
    send(prompt="look at the kiosk")
    send(prompt="go ahead")
    assert send("PostToolUse", **bash("flash firmware")) == []
    assert send(prompt="look at the kiosk") == []
    assert send("PostToolUse", **bash("flash firmware")) == ["browser"]


def test_the_name_of_the_project_s_folder_is_no_evidence(send, project, user, write):
    write(user / "browser-note.md", f"The {project.parent.name} {project.name} index.")
    send(prompt="go ahead")
    assert send("PostToolUse", **bash(f"cd {project} && ls {project}/")) == []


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
        ("prompt", "see src/pay/a.py", "a file matches its cue `src/pay/**`"),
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


def test_a_file_says_more_after_a_vague_prompt_than_after_one_on_something_else(memjog):
    memjog.save("Send an idempotency key.", name="keys", cues=["the customer was charged twice", "src/pay/**"])
    for prompt, expected in (("go on", True), ("replace tabs with spaces, sort imports, and fix spelling", False)):
        memjog.deliver("prompt", prompt, session=prompt)
        assert bool(memjog.deliver("read", "src/pay/a.py", session=prompt).text) is expected
