"""`said` also goes by the transcript, for what the hook did not hear or had no rule for at the time."""

import json
from datetime import UTC, datetime, timedelta

import pytest

UNASKED = {"on": "pre-command", "match": "git commit*", "unless": {"said": "commit"}}


@pytest.fixture
def transcript(home):
    return home / "s1.jsonl"


@pytest.fixture
def record(transcript, project):
    def record(role, content, *, minutes_ago=0, **fields):
        at = (datetime.now(UTC) - timedelta(minutes=minutes_ago)).isoformat()
        line = {"type": role, "cwd": str(project), "timestamp": at, "message": {"role": role, "content": content}}
        with transcript.open("a") as file:
            print(json.dumps(line | fields), file=file)

    return record


@pytest.fixture
def is_refused(hook, transcript):
    def is_refused():
        call = {"tool_name": "Bash", "tool_input": {"command": "git commit"}, "transcript_path": str(transcript)}
        return "Blocked by" in str(hook("PreToolUse", **call))

    return is_refused


@pytest.mark.parametrize(
    ("prompts", "refused"),
    [
        (["Fix it and commit"], False),
        (["Fix it and commit", "/memjog show"], False),
        (["Fix it", "/memjog add commit often"], True),
        (["Commit that", "Now fix the cart"], True),
    ],
)
def test_a_rule_that_came_after_the_prompt(memjog, hook, record, is_refused, prompts, refused):
    for prompt in prompts:
        hook("UserPromptSubmit", prompt=prompt)
        record("user", prompt)
    record("assistant", [{"type": "text", "text": "I will commit"}])
    memjog.save("Only when asked", rules=[UNASKED])
    assert is_refused() is refused


def test_an_answer_to_the_agents_question(memjog, hook, record, is_refused):
    memjog.save("Only when asked", rules=[UNASKED])
    hook("UserPromptSubmit", prompt="Fix it")
    record("user", "Fix it")
    result = [{"type": "tool_result", "tool_use_id": "q", "content": "User has answered"}]
    record("user", result, toolUseResult={"answers": {"Shall I commit?": "Not yet"}})
    assert is_refused()
    record("user", result, toolUseResult={"answers": {"What next?": "Commit it"}})
    assert not is_refused()


def test_a_transcript_that_is_missing_or_behind(memjog, hook, record, is_refused):
    memjog.save("Only when asked", rules=[UNASKED])
    hook("UserPromptSubmit", prompt="Now fix the cart")
    assert is_refused()
    record("user", "Commit that", minutes_ago=1)
    assert is_refused()
