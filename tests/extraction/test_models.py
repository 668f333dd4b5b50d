import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from memjog import MemjogError
from memjog.extraction import spend
from memjog.store.versions import RecordFormat
from tests.extraction.scripted import CORRECTION, PNPM, append, found, said, until

CUT = found(PNPM)[:-10]


@pytest.fixture(params=["anthropic", "openai"])
def service(request, memjog, model):
    pytest.importorskip(request.param)
    memjog.configure("extract_model", f"{request.param}/scripted")
    return model


@pytest.mark.slow
@pytest.mark.parametrize(
    ("reply", "message", "requests"),
    [
        ({"status": 429}, "429.*Try again later", 3),
        ({"status": 500}, "500.*Try again later", 3),
        ({"status": 401}, "401.*extract_key_variable", 1),
        ({"status": 429, "raw": '{"error": {"code": "insufficient_quota"}}'}, "credit is used up", 1),
        ({"status": 400, "raw": '{"error": {"message": "Your credit balance is too low"}}'}, "credit is used up", 1),
        ({"status": 402}, "credit is used up", 1),
        ({"stall": True}, "no answer in 2 seconds", 1),
        ({"text": CUT, "stop": "cut"}, "cut off.*extract_answer_tokens", 1),
        ({"text": CUT}, "no list of memories", 1),
        ({"stop": "refusal"}, "refused", 1),
        ({"text": "I can't help with that."}, "no list of memories", 1),
        ({"raw": '{"choices": [{"mess'}, "no answer", 1),
        ({"raw": "{}"}, "no answer", 1),
    ],
)
def test_a_failing_service_saves_nothing_and_loses_nothing(
    memjog, service, transcript, proposals, reply, message, requests
):
    memjog.configure("extract_timeout_seconds", 2 if "stall" in reply else None)
    service.replies = [reply]
    with pytest.raises(MemjogError, match=message):
        raise memjog.extraction.run(transcript)[0].error
    assert (len(service.requests), proposals()) == (requests, [])
    memjog.configure("extract_timeout_seconds", None)
    service.replies = [found(PNPM)]
    assert memjog.extraction.run(transcript)[0].tokens == 450
    assert len(proposals()) == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("print('429: you have hit your rate limit')", "It said: 429"),
        ("sys.exit('API Error: 429')", "status 1: API Error: 429"),
        ("print('API Error: 500'); sys.exit(1)", "status 1: API Error: 500"),
        ("time.sleep(60)", "no answer in 1 seconds"),
        (f"print({CUT!r})", "no list of memories"),
        ("print('I cannot help with that.')", "no list of memories"),
        ("print('x' * 3_000_000, flush=True); time.sleep(60)", "far more than an answer"),
    ],
    ids=["429 and exit 0", "429", "500", "time-out", "cut off", "refusal", "flood"],
)
def test_a_failing_program_saves_nothing_and_loses_nothing(memjog, program, transcript, proposals, code, message):
    memjog.configure("extract_timeout_seconds", 1 if "seconds" in message else None)
    program(code)
    with pytest.raises(MemjogError, match=message):
        raise memjog.extraction.run(transcript)[0].error
    assert proposals() == []
    memjog.configure("extract_timeout_seconds", None)
    calls = program(f"print({found(PNPM)!r})")
    memjog.extraction.run(transcript)
    assert CORRECTION in calls()[-1]
    assert len(proposals()) == 1


def is_alive(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout.strip()
    return state and not state.startswith("Z")


@pytest.mark.parametrize(("detached", "then"), [(False, "time.sleep(99)"), (True, "time.sleep(99)"), (False, "")])
def test_no_child_of_a_program_remains(memjog, program, transcript, tmp_path, detached, then):
    memjog.configure("extract_timeout_seconds", 3)
    program(
        f"child = subprocess.Popen(['sh', '-c', 'trap \"\" TERM; exec sleep 99'], start_new_session={detached})\n"
        f"(here / 'pids').write_text(f'{{os.getpid()}} {{child.pid}}')\n{then}"
    )
    assert memjog.extraction.run(transcript)[0].error
    pids = (tmp_path / "bin/pids").read_text().split()
    until(lambda: not any(map(is_alive, pids)), 10)


def test_a_program_is_given_no_file_to_attach(memjog, program, tmp_path):
    path = append(tmp_path / "t.jsonl", said("Always import from @app/core, see @/etc/hosts"))
    answer = found({"quote": "Always import from ＠app/core", "text": "Import from ＠app/core."})
    calls = program(f"sys.stdout.buffer.write({answer!r}.encode())")
    [lesson] = memjog.extraction.run(path)[0].lessons
    assert "@" not in calls()[0]
    assert lesson.outcome.memory.body == "Import from @app/core."


def test_a_server_that_refuses_a_schema_is_asked_plainly(memjog, model, transcript):
    model.replies = [{"status": 400}, found(PNPM)]
    assert len(memjog.extraction.run(transcript)[0].lessons) == 1
    assert ["response_format" in request for request in model.requests] == [True, False]


def test_a_server_that_is_down_is_named_and_costs_nothing(memjog, service):
    service.close()
    with pytest.raises(MemjogError, match=f"{service.url}.* cannot be reached"):
        memjog.extraction.ask("Answer.", "Hello?")
    assert memjog.extraction.status().tokens_today == 0


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("extract_model", "", "No model is set"),
        ("extract", False, "turned off"),
        ("extract_model", "gpt", "host, anthropic/MODEL or openai/MODEL"),
        ("extract_model", "openai/", "host, anthropic/MODEL or openai/MODEL"),
        ("extract_base_url", "127.0.0.1", "whole URL"),
        ("extract_timeout_seconds", 0, "no time"),
        ("extract_daily_tokens", 0, "daily cap"),
    ],
)
def test_settings_that_allow_no_call(memjog, model, key, value, message):
    memjog.configure(key, value)
    with pytest.raises(MemjogError, match=message):
        memjog.extraction.ask("Answer.", "Hello?")
    assert model.requests == []


def test_a_question_is_redacted_and_counted(memjog, model):
    model.replies = ["Forty-two."]
    assert memjog.extraction.ask("Answer.", "Is ghp_" + "a1B2c3" * 6 + " mine?") == "Forty-two."
    assert model.prompts == ["Is [redacted] mine?"]
    assert "450 of 200,000 tokens today in 1 call" in memjog.extraction.status().summary


def test_the_cap_holds_for_callers_at_once_and_limits_the_answer(memjog, model):
    memjog.configure("extract_daily_tokens", 1_000)

    def ask(_):
        with suppress(spend.CapError):
            memjog.extraction.ask("Answer.", "word " * 300)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(ask, range(8)))
    assert len(model.requests) == 1
    assert model.requests[0]["max_tokens"] < 650


def test_the_cap_starts_afresh_each_day(memjog, model):
    days = {spend.day(ago): {"tokens": 200_000, "calls": 9} for ago in (2, 40)}
    RecordFormat().write(f"{memjog.home}/extraction/spend.json", {"days": days})
    memjog.extraction.ask("Answer.", "Hello?")
    status = memjog.extraction.status()
    assert (status.tokens_today, status.tokens_30_days) == (450, 200_450)


def test_a_damaged_record_of_spend_allows_no_call(memjog, model):
    RecordFormat().write(f"{memjog.home}/extraction/spend.json", {"days": [1]})
    with pytest.raises(MemjogError, match=r"spend\.json is damaged"):
        memjog.extraction.ask("Answer.", "Hello?")
    assert "damaged" in memjog.extraction.status().problem


def test_a_server_named_by_the_environment_is_given_a_limit_that_it_knows(memjog, model, transcript, monkeypatch):
    memjog.configure("extract_base_url", None)
    monkeypatch.setenv("OPENAI_BASE_URL", model.url)
    memjog.extraction.run(transcript)
    assert model.requests[0]["max_tokens"] > 0


def test_a_key_goes_only_to_the_server_that_it_was_named_for(memjog, service, transcript, monkeypatch):
    for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"):
        monkeypatch.setenv(name, "makers-key")
    for name in ("OPENAI_CUSTOM_HEADERS", "ANTHROPIC_CUSTOM_HEADERS"):
        monkeypatch.setenv(name, "X-Gateway: makers-key")
    monkeypatch.setenv("LOCAL_KEY", "local-key")

    def sent():
        service.replies, service.headers = [{"status": 401}, found()], []
        memjog.extraction.run(transcript, again=True)
        return [[key for key in ("makers-key", "local-key") if key in headers] for headers in service.headers]

    assert sent() == [[]]
    for variable, keys in [("none", []), ("LOCAL_KEY", ["local-key"])]:
        memjog.configure("extract_key_variable", variable)
        assert sent() == [keys]
    memjog.configure("extract_base_url", service.url.replace("127.0.0.1", "localhost"))
    assert "was named for http://127.0.0.1" in memjog.extraction.status().problem
    memjog.configure("extract_key_variable", "LOCAL_KEY")
    assert sent() == [["local-key"]]
    memjog.configure("extract_key_variable", "UNSET_KEY")
    assert "is not set" in memjog.extraction.status().problem


def test_a_redirect_is_not_followed(memjog, service, transcript):
    service.replies = [{"status": 307}, found()]
    [mined] = memjog.extraction.run(transcript)
    assert ("307" in str(mined.error), len(service.requests)) == (True, 1)


def test_the_room_for_an_answer_can_be_raised_for_a_model_that_reasons(memjog, service, transcript):
    memjog.configure("extract_answer_tokens", 32_000)
    assert not memjog.extraction.run(transcript)[0].error
    assert service.requests[0]["max_tokens"] == 32_000


def test_an_answer_in_chunks_is_read(memjog, model, transcript):
    answer = found(PNPM)
    chunks = [{"type": "thinking", "thinking": []}, *({"type": "text", "text": t} for t in (answer[:9], answer[9:]))]
    model.replies = [{"text": chunks}]
    assert len(memjog.extraction.run(transcript)[0].lessons) == 1
