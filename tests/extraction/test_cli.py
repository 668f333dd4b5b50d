import os

import pytest

from tests.extraction.scripted import CORRECTION, PNPM, append, found, said

pytestmark = pytest.mark.slow

ANSWER = f"print({found(PNPM, PNPM | {'quote': 'I ran npm install'})!r})"


def test_it_says_what_it_proposed_dropped_and_spent(run, program, transcript):
    program(ANSWER)
    output = run("extract").stdout
    assert f"Proposed decisions/pnpm in local: {PNPM['text']}\n    You said: {CORRECTION}" in output
    assert "Dropped, since it does not quote the person" in output
    assert "Proposed 1 memory (1 call, " in output
    assert "Nothing new in 1 conversation" in run("extract", transcript).stdout


def test_a_dry_run_keeps_nothing_but_the_spend(run, memjog, program, transcript, proposals):
    program(ANSWER)
    [mined] = run("extract", transcript, "--dry-run", "--json").json
    assert [(lesson["body"], lesson["quote"]) for lesson in mined["lessons"]] == [(PNPM["text"], CORRECTION)]
    assert (proposals(), memjog.list(), memjog.extraction.status().tokens_today) == ([], [], mined["tokens"])
    assert len(run("extract", transcript, "--json").json[0]["lessons"]) == 1


def test_the_prompt_can_be_seen_before_opting_in(run, transcript):
    assert f"PERSON: {CORRECTION}" in run("extract", "--print-prompt").stdout
    assert "extract_model" in run("extract", status=1).stderr


def test_past_reads_this_projects_conversations_oldest_first(run, program, home, project, tmp_path, git):
    calls = program(f"print({found()!r})")
    git("init", tmp_path / "shop-2")
    (project / "src").mkdir()
    for age, folder in enumerate([project, tmp_path / "shop-2", project / "src"]):
        path = append(home / f".claude/projects/p{age}/s.jsonl", said(f"Said in {folder.name}.", cwd=str(folder)))
        os.utime(path, (1e9 - age,) * 2)
    run("extract", "--past")
    assert [call.splitlines()[-2] for call in calls()] == ["PERSON: Said in src.", "PERSON: Said in shop."]


def test_what_was_left_out_is_said(run, program, transcript):
    program(ANSWER)
    with append(transcript, said("log line\n" * 5_000)).open("a") as file:
        file.write("{damaged\n")
    warnings = run("extract", transcript).stderr
    assert "the middle of 1 long message" in warnings
    assert "1 damaged or very long line" in warnings


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["missing.jsonl"], 1, "no transcript file"),
        (["."], 1, "no transcript file"),
        (["notes.txt"], 1, "notes.txt is not a transcript"),
        (["notes.txt", "--past"], 2, "not both"),
        ([], 1, "It said: Overloaded"),
    ],
)
def test_failures_name_their_cause(run, program, transcript, project, write, arguments, status, message):
    program("print('Overloaded')")
    write(project / "notes.txt", "Always use pnpm.\n")
    assert message in run("extract", *arguments, status=status).stderr
