"""How extraction stands and what it has cost."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from typing import Any

from memjog.errors import MemjogError
from memjog.extraction import jobs, models, queue, spend
from memjog.memory.parsing import now
from memjog.memory.text import counted
from memjog.store import files
from memjog.store.settings import Settings
from memjog.store.versions import RecordFormat

_PROBLEM = RecordFormat({"problem": str})


@dataclass(frozen=True)
class Status:
    """`problem` is empty, or says what keeps extraction from working and how to mend that."""

    on: bool
    model: str
    tokens_today: int
    calls_today: int
    daily_tokens: int
    tokens_30_days: int
    queued: int
    worker_running: bool
    problem: str

    @property
    def summary(self) -> str:
        spent = (
            f"{self.tokens_today:,} of {self.daily_tokens:,} tokens today in {counted(self.calls_today, 'call')},"
            f" {self.tokens_30_days:,} in 30 days"
        )
        if self.on:
            return f"on with {self.model}: {spent}; {counted(self.queued, 'conversation')} queued"
        return f"off; {spent}" if self.tokens_30_days else "off, so no model is called"

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def status(home: str, settings: Settings) -> Status:
    days: dict[str, spend.Spend] = {}
    problem = ""
    try:
        days = spend.by_day(home)
        if queue.is_on(settings):
            models.check(home, settings)
            problem = str(_PROBLEM.read(queue.place(home, "problem.json")).get("problem", ""))
    except MemjogError as error:
        problem = str(error)
    today = days.get(spend.day(), spend.Spend())
    return Status(
        on=queue.is_on(settings),
        model=settings.extract_model,
        tokens_today=today.tokens,
        calls_today=today.calls,
        daily_tokens=int(min(settings.extract_daily_tokens, 2**53)),
        tokens_30_days=sum(day.tokens for day in days.values()),
        queued=len({(job.transcript, job.session) for job in jobs.waiting(home)}),
        worker_running=queue.is_worker_running(home),
        problem=problem,
    )


def note(home: str, error: Exception | None) -> None:
    """Keep the worker's last failure for `doctor`, until a run succeeds."""
    path = queue.place(home, "problem.json")
    if error:
        _PROBLEM.write(path, {"problem": f"The last run in the background failed at {now()}. {error}"})
    else:
        files.remove(path)
