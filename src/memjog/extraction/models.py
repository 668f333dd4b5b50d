"""The model that the settings name. Every call to one is made here: opted into, redacted and counted."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from importlib.util import find_spec
from urllib.parse import urlsplit

from memjog.conversations.privacy import Unwanted
from memjog.errors import DeniedError, InvalidError
from memjog.extraction import keys, programs, services, spend
from memjog.extraction.one_shot import Program
from memjog.extraction.questions import Answer, ModelError, Question, excerpt
from memjog.extraction.queue import place
from memjog.memory.text import printable, tokens
from memjog.redaction import redact
from memjog.store.settings import Settings, load_settings

_FORMS = "host, anthropic/MODEL or openai/MODEL"
_LONGEST_WAIT_SECONDS = 86_400


def check(home: str, settings: Settings) -> None:
    """Raise unless the settings allow a call and make one possible."""
    if not settings.extract:
        raise DeniedError("Extraction is turned off. Turn it on with `memjog config extract true`.")
    if not settings.extract_model:
        raise DeniedError(f"No model is set, so none is called. Run `memjog config extract_model` with {_FORMS}.")
    if not settings.extract_timeout_seconds:
        raise InvalidError("`extract_timeout_seconds` is 0, which leaves a model no time. Raise it.")
    if settings.extract_model == "host":
        return
    service, _, model = settings.extract_model.partition("/")
    if service not in services.SERVICES or not model.strip():
        raise InvalidError(f"`extract_model` is {_FORMS}, not `{excerpt(settings.extract_model)}`.")
    if settings.extract_base_url and not _is_url(settings.extract_base_url):
        raise InvalidError("`extract_base_url` must be a whole URL, such as http://localhost:11434/v1.")
    keys.check(home, settings)
    if not find_spec(service):
        raise InvalidError(f"`{settings.extract_model}` needs the {service} package. Install memjog[models].")


def ask(home: str, question: Question, program: Callable[[], Program]) -> Answer:
    """The answer, with its cost filled in. `program` is called if the model is `host`.

    The settings are read for each call, and so are the purged texts: either may change while a run is under way.
    """
    settings, unwanted = load_settings(home), Unwanted(home)
    check(home, settings)
    instructions, text = (
        unwanted.masked(printable(redact(part)[0])) for part in (question.instructions, question.text)
    )
    question = replace(question, instructions=instructions, text=text)
    host = program() if settings.extract_model == "host" else None
    timeout = min(settings.extract_timeout_seconds, _LONGEST_WAIT_SECONDS)
    asked = question.tokens + (host.overhead if host else 0)
    with spend.counting(home, asked, settings.extract_answer_tokens, settings.extract_daily_tokens) as call:
        try:
            if host:
                answer = programs.ask(host, question, place(home, "memjog-one-shot"), timeout)
            else:
                answer = services.ask(settings, keys.chosen(home, settings), question, call.room, timeout)
        except ModelError as error:
            call.tokens = error.tokens = call.tokens if error.tokens is None else error.tokens
            raise
        call.tokens = answer.tokens or call.tokens + tokens(answer.text)
    return Answer(answer.text, call.tokens)


def _is_url(text: str) -> bool:
    try:
        parts = urlsplit(text)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0 and text.isprintable()
    except ValueError:
        return False
