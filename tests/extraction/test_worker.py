import os
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from memjog.extraction import jobs
from memjog.fronts import worker
from tests.conftest import program as installed
from tests.extraction.scripted import PNPM, append, found, said, until
from tests.extraction.test_models import is_alive

ANSWER = f"print({found(PNPM)!r})"


@pytest.fixture
def settled(memjog, home):
    """Wait until the worker that a hook started has ended."""

    def has_ended():
        return not (home / ".memjog/extraction/starting").exists() and not memjog.extraction.status().worker_running

    return lambda: until(has_ended)


@pytest.fixture
def compact(hook, transcript):
    return lambda **fields: hook("PreCompact", **{"transcript_path": str(transcript), "trigger": "auto"} | fields)


@pytest.mark.parametrize("settings", [{}, {"extract_model": "host", "extract": False}])
def test_nothing_is_queued_without_opting_in(memjog, hook, compact, transcript, home, settings):
    for key, value in settings.items():
        memjog.configure(key, value)
    compact()
    hook("Stop", transcript_path=str(transcript))
    assert not (home / ".memjog/extraction").exists()


def test_the_hook_does_not_wait_and_the_worker_ends(memjog, program, compact, settled, proposals, tmp_path):
    calls = program(f"while not (here / 'go').exists(): time.sleep(0.05)\n{ANSWER}")
    compact()
    until(calls)
    assert (memjog.extraction.status().worker_running, proposals()) == (True, [])
    (tmp_path / "bin/go").touch()
    settled()
    assert (len(proposals()), memjog.extraction.status().queued) == (1, 0)


def test_a_pause_is_waited_out_and_a_prompt_ends_it(memjog, program, hook, transcript, settled, proposals):
    calls = program(ANSWER)
    hook("Stop", transcript_path=str(transcript))
    [job] = jobs.waiting(memjog.home)
    os.utime(job.path, (job.touched - 29 * 60,) * 2)
    hook("UserPromptSubmit", prompt="One more thing.")
    assert jobs.waiting(memjog.home)[0].touched >= job.touched
    assert calls() == []
    os.utime(job.path, (job.touched - 31 * 60,) * 2)
    settled()
    assert len(proposals()) == 1


def test_zero_minutes_turns_only_the_idle_trigger_off(memjog, program, hook, compact, transcript, settled):
    calls = program(ANSWER)
    memjog.configure("idle_minutes", 0)
    hook("Stop", transcript_path=str(transcript))
    assert jobs.waiting(memjog.home) == []
    compact()
    settled()
    assert len(calls()) == 1


def test_turning_it_off_ends_a_waiting_worker(memjog, program, hook, transcript, settled):
    calls = program(ANSWER)
    hook("Stop", transcript_path=str(transcript))
    until(lambda: memjog.extraction.status().worker_running)
    memjog.configure("extract", False)
    settled()
    assert (calls(), jobs.waiting(memjog.home)) == ([], [])


def test_a_burst_of_hooks_shares_one_worker(program, compact, settled, tmp_path):
    calls = program(
        "while not (here / 'go').exists(): time.sleep(0.05)\n"
        f"with open(here / 'workers', 'a') as log: print(os.getppid(), file=log)\n{ANSWER}"
    )
    paths = [append(tmp_path / f"{n}.jsonl", said(f"Task {n}.")) for n in range(6)]
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda path: compact(transcript_path=str(path), session=path.stem), paths))
    (tmp_path / "bin/go").touch()
    settled()
    assert len(calls()) == 6
    assert len(set((tmp_path / "bin/workers").read_text().split())) == 1


def test_an_extracting_agent_that_fires_our_hooks_is_never_mined(memjog, program, compact, settled, tmp_path):
    calls = program(
        "own = here / 'own.jsonl'\n"
        "own.write_text(json.dumps({'type': 'user', 'message': {'content': prompt}}))\n"
        "event = {'hook_event_name': 'PreCompact', 'session_id': 'own', 'cwd': '/', 'transcript_path': str(own)}\n"
        "for env in (os.environ, {'HOME': os.environ['HOME']}):\n"
        f"    subprocess.run([{installed('memjog-hook')!r}, 'claude'], input=json.dumps(event).encode(), env=env)\n"
        + ANSWER
    )
    compact()
    settled()
    assert memjog.extraction.run(tmp_path / "bin/own.jsonl")[0].calls == 0
    assert len(calls()) == 1


def test_retries_are_bounded_and_the_failure_is_shown(memjog, program, compact, settled, transcript, proposals):
    calls = program("print('You have hit your rate limit.')")
    compact()
    settled()
    assert (len(calls()), memjog.extraction.status().queued) == (1, 1)
    for _ in range(4):
        worker.work(memjog.home)
    compact()
    settled()
    status = memjog.extraction.status()
    assert (len(calls()), status.queued, proposals()) == (3, 0, [])
    assert "rate limit" in status.problem
    program(ANSWER)
    memjog.extraction.run(transcript)
    assert (len(proposals()), memjog.extraction.status().problem) == (1, "")


def test_at_the_cap_the_job_waits_but_the_worker_does_not(memjog, program, compact, settled, proposals):
    calls = program(ANSWER)
    memjog.configure("extract_daily_tokens", 100)
    compact()
    settled()
    assert calls() == []
    assert "daily cap" in memjog.extraction.status().problem
    memjog.configure("extract_daily_tokens", None)
    worker.work(memjog.home)
    assert len(proposals()) == 1


def test_a_worker_that_is_told_to_end_takes_its_program_along(program, compact, settled, tmp_path):
    program("(here / 'pids').write_text(f'{os.getppid()} {os.getpid()}'); time.sleep(99)")
    compact()
    pids = tmp_path / "bin/pids"
    parent, child = until(lambda: pids.exists() and pids.read_text().split())
    os.kill(int(parent), signal.SIGTERM)
    settled()
    assert not is_alive(child)


def test_a_missing_transcript_or_damaged_job_holds_up_nothing(memjog, program, compact, settled, home, write):
    calls = program(ANSWER)
    write(home / ".memjog/extraction/queue/idle-cut.json", "")
    compact(transcript_path=str(home / "gone.jsonl"), session="gone")
    compact()
    settled()
    assert (len(calls()), memjog.extraction.status().queued) == (1, 0)
