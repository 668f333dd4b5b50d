"""Results and failures as JSON."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Any

from starlette.responses import JSONResponse

from memjog.fronts.http.contract import ERRORS


class JsonReply(JSONResponse):
    """Anything in it that has a `to_json` is sent as that. It is ASCII, since a file's name need not be valid text."""

    def render(self, content: Any) -> bytes:
        return json.dumps(content, separators=(",", ":"), default=lambda item: item.to_json()).encode()


def page(items: Sequence[object], offset: int, limit: int) -> JsonReply:
    """`items` start at the offset, and hold one more than the limit if there is a next page."""
    return JsonReply({"items": items[:limit], "next_offset": offset + limit if len(items) > limit else None})


def failure(error: str, message: str) -> JsonReply:
    headers = {"WWW-Authenticate": "Bearer"} if error == "unauthenticated" else None
    return JsonReply({"error": error, "message": message}, ERRORS[error][0], headers)
