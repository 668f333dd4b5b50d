"""Copilot's answer is read from a transcript that it may not have finished writing."""

import json
import threading

from memjog.hosts.copilot import hook


def message(**data):
    return json.dumps({"type": "assistant.message", "data": data}) + "\n"


def answer_in(transcript):
    payload = {"sessionId": "s", "stopReason": "end_turn", "transcriptPath": str(transcript)}
    return hook.complete(hook.decode(payload), payload, "").answer


def test_an_answer_that_is_written_late_is_waited_for(tmp_path, monkeypatch):
    monkeypatch.setattr(hook, "_FLUSH_SECONDS", 60)
    (transcript := tmp_path / "events.jsonl").write_text(message(content="Testing.", toolRequests=[{"name": "bash"}]))
    threading.Timer(0.1, transcript.write_text, [message(content="Done.", toolRequests=[])]).start()
    assert answer_in(transcript) == "Done."


def test_an_answer_that_never_comes_is_unknown(tmp_path):
    (transcript := tmp_path / "events.jsonl").write_text(message(content="Testing.", toolRequests=[{"name": "bash"}]))
    assert answer_in(transcript) is None
