"""Asking over HTTP, through the makers' SDKs, which retry a 429 or a 5xx twice."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any

from memjog.extraction.questions import Answer, ModelError, Question, excerpt, timed_out

_RETRIES = 2
_NO_KEY = "none"
"""A server of one's own needs no key, but the SDKs insist on one."""


def ask_anthropic(model: str, base_url: str, question: Question, room: int, timeout: float) -> Answer:
    import anthropic

    def request() -> Answer:
        message = client.messages.create(
            model=model,
            max_tokens=room,
            system=question.instructions,
            messages=[{"role": "user", "content": question.text}],
        )
        text = "".join(block.text for block in message.content if block.type == "text")
        cost = _cost(message.usage, "input_tokens", "output_tokens")
        return _answer(model, text, cost, message.stop_reason == "refusal", message.stop_reason == "max_tokens")

    key = os.environ.get("ANTHROPIC_API_KEY") or (None if os.environ.get("ANTHROPIC_AUTH_TOKEN") else _NO_KEY)
    client = anthropic.Anthropic(api_key=key, base_url=base_url or None, timeout=timeout, max_retries=_RETRIES)
    with client, _explained(anthropic, model):
        return _within(timeout, model, request)


def ask_openai(model: str, base_url: str, question: Question, room: int, timeout: float) -> Answer:
    import openai

    def request() -> Answer:
        messages = [{"role": "system", "content": question.instructions}, {"role": "user", "content": question.text}]
        plain: dict[str, Any] = {"model": model, "messages": messages}
        # OpenAI's newer models refuse these two, and some compatible servers know no others.
        best: dict[str, Any] = {"max_tokens": room, "temperature": 0}
        if client.base_url.host == "api.openai.com":  # not by `base_url`: the SDK also reads OPENAI_BASE_URL
            best = {"max_completion_tokens": room}
        if question.schema:
            schema = {"name": "answer", "strict": True, "schema": question.schema}
            best["response_format"] = {"type": "json_schema", "json_schema": schema}
        try:
            completion = client.chat.completions.create(**plain, **best)
        except (openai.BadRequestError, openai.UnprocessableEntityError):
            completion = client.chat.completions.create(**plain, max_completion_tokens=room)
        choice, cost = completion.choices[0], _cost(completion.usage, "prompt_tokens", "completion_tokens")
        refused = bool(choice.message.refusal) or choice.finish_reason == "content_filter"
        return _answer(model, choice.message.content or "", cost, refused, choice.finish_reason == "length")

    key = os.environ.get("OPENAI_API_KEY") or _NO_KEY
    client = openai.OpenAI(api_key=key, base_url=base_url or None, timeout=timeout, max_retries=_RETRIES)
    with client, _explained(openai, model):
        return _within(timeout, model, request)


def _cost(usage: object, *keys: str) -> int | None:
    return sum(count for key in keys if isinstance(count := getattr(usage, key, 0), int) and count > 0) or None


def _answer(model: str, text: object, cost: int | None, refused: bool, cut_off: bool) -> Answer:
    if refused:
        raise ModelError(f"{model} refused to answer. Try again, or set another `extract_model`.", cost)
    if cut_off:
        raise ModelError(f"The answer of {model} was cut off. Try again, or give it a larger context.", cost)
    if not isinstance(text, str):
        raise TypeError("the answer is not text")
    return Answer(text, cost)


def _within(seconds: float, model: str, request: Callable[[], Answer]) -> Answer:
    """An SDK's time-out is for each read of each try, so a server that trickles could keep it for ever."""
    result: Future[Answer] = Future()

    def work() -> None:
        try:
            result.set_result(request())
        except Exception as error:  # noqa: BLE001 - raised again in the waiting thread
            result.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    try:
        return result.result(seconds)
    except TimeoutError:
        raise timed_out(model, seconds) from None


@contextmanager
def _explained(sdk: Any, model: str) -> Iterator[None]:
    """Both SDKs name their errors alike. Neither checks that a reply has the shape that it should."""
    try:
        yield
    except sdk.APIStatusError as error:
        status, advice = error.status_code, "Try again later."
        if status in (401, 403):
            advice = f"Check {sdk.__name__.upper()}_API_KEY."
        elif status < 500 and status != 429:
            advice = "Check `extract_model` and `extract_base_url`."
        raise ModelError(f"The server of {model} answered {status}: {excerpt(error.body)}. {advice}", 0) from None
    except sdk.APITimeoutError:
        raise ModelError(f"{model} timed out. Try again, or raise `extract_timeout_seconds`.") from None
    except sdk.APIConnectionError as error:
        cause = f"{excerpt(error.request.url)} cannot be reached ({excerpt(error.__cause__)})"
        raise ModelError(f"{cause}. Check `extract_base_url`, and that the server is running.", 0) from None
    except (sdk.APIError, AttributeError, LookupError, TypeError, ValueError):
        raise ModelError(f"The server of {model} sent something that is no answer. Check `extract_base_url`.") from None
