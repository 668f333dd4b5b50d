"""Asking over HTTP, through the makers' SDKs, which retry a rate limit or a 5xx twice."""

from __future__ import annotations

import re
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any, NamedTuple

from memjog.extraction import keys
from memjog.extraction.questions import Answer, ModelError, Question, QuotaError, excerpt, timed_out
from memjog.store.settings import Settings

_RETRIES = 2
_USED_UP = (
    r"(?i)insufficient[_ ](?:quota|credit|balance|funds)|credit balance|billing_(?:error|hard_limit)|usage limits?\b"
)


class _KeyRefusedError(ModelError):
    pass


class _Server(NamedTuple):
    """An empty `url` and no `key` leave those to the SDK. `withheld` names the headers that it must not be sent."""

    url: str
    key: str | None
    withheld: list[str]


def ask(settings: Settings, key: str | None, question: Question, room: int, timeout: float) -> Answer:
    service, _, model = settings.extract_model.partition("/")
    try:
        return SERVICES[service](
            model, _Server(settings.extract_base_url, key, keys.withheld_headers(settings)), question, room, timeout
        )
    except _KeyRefusedError as refusal:
        raise ModelError(f"{refusal} {keys.advice(settings)}", 0) from None


def _ask_anthropic(model: str, server: _Server, question: Question, room: int, timeout: float) -> Answer:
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

    client = anthropic.Anthropic(**_connection(anthropic, server, timeout))
    if server.key:
        client.auth_token = None  # which the SDK may have taken from the environment, and would send as well
    with client, _explained(anthropic, model):
        return _within(timeout, model, request)


def _ask_openai(model: str, server: _Server, question: Question, room: int, timeout: float) -> Answer:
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
        except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
            if _is_used_up(error.response):
                raise
            completion = client.chat.completions.create(**plain, max_completion_tokens=room)
        choice, cost = completion.choices[0], _cost(completion.usage, "prompt_tokens", "completion_tokens")
        refused = bool(choice.message.refusal) or choice.finish_reason == "content_filter"
        return _answer(model, _joined(choice.message.content), cost, refused, choice.finish_reason == "length")

    client = openai.OpenAI(**_connection(openai, server, timeout))
    with client, _explained(openai, model):
        return _within(timeout, model, request)


SERVICES = {"anthropic": _ask_anthropic, "openai": _ask_openai}


def _connection(sdk: Any, server: _Server, timeout: float) -> dict[str, Any]:
    def spare_the_retries(response: Any) -> None:
        """OpenAI reports a used-up quota with the status of a rate limit. Both SDKs obey this header."""
        if response.status_code == 429 and _is_used_up(response):
            response.headers["x-should-retry"] = "false"

    def withhold(request: Any) -> None:
        for name in server.withheld:
            request.headers.pop(name, None)

    hooks = {"request": [withhold], "response": [spare_the_retries]}
    # A redirect would take the question, and Anthropic's kind of key, to a server that nobody named.
    http = sdk.DefaultHttpxClient(event_hooks=hooks, follow_redirects=False)
    return {
        "api_key": server.key,
        "base_url": server.url or None,
        "timeout": timeout,
        "max_retries": _RETRIES,
        "http_client": http,
    }


def _is_used_up(response: Any) -> bool:
    return response.status_code == 402 or bool(re.search(_USED_UP, response.read().decode(errors="replace")))


def _joined(content: object) -> object:
    """Some compatible servers give a list of chunks, with the model's thinking in chunks of another type."""
    if not isinstance(content, list):
        return content or ""
    chunks = [{"text": chunk} if isinstance(chunk, str) else chunk for chunk in content]
    return "".join(chunk["text"] for chunk in chunks if chunk.get("type", "text") in ("text", "output_text"))


def _cost(usage: object, *keys: str) -> int | None:
    counts = [getattr(usage, key, 0) for key in keys]
    return sum(count for count in counts if isinstance(count, int) and count > 0) or None


def _answer(model: str, text: object, cost: int | None, refused: bool, cut_off: bool) -> Answer:
    if refused:
        raise ModelError(f"{model} refused to answer. Try again, or set another `extract_model`.", cost)
    if cut_off:
        advice = "Raise `extract_answer_tokens`, which its reasoning counts against too, or give it a larger context."
        raise ModelError(f"The answer of {model} was cut off. {advice}", cost)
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
        status = error.status_code
        said = f"The server of {model} answered {status}: {excerpt(error.body)}."
        if _is_used_up(error.response):
            advice = "The account's quota or credit is used up. Add to it, or set another `extract_model`."
            raise QuotaError(f"{said} {advice}", 0) from None
        if status in (401, 403):
            raise _KeyRefusedError(said) from None
        advice = (
            "Try again later." if status == 429 or status >= 500 else "Check `extract_model` and `extract_base_url`."
        )
        raise ModelError(f"{said} {advice}", 0) from None
    except sdk.APITimeoutError:
        raise ModelError(f"{model} timed out. Try again, or raise `extract_timeout_seconds`.") from None
    except sdk.APIConnectionError as error:
        cause = f"{excerpt(error.request.url)} cannot be reached ({excerpt(error.__cause__)})"
        raise ModelError(f"{cause}. Check `extract_base_url`, and that the server is running.", 0) from None
    except (sdk.APIError, AttributeError, LookupError, TypeError, ValueError):
        raise ModelError(f"The server of {model} sent something that is no answer. Check `extract_base_url`.") from None
