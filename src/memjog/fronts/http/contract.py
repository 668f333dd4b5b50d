"""What the HTTP server and its client agree on."""

from memjog.errors import AmbiguousError, ConflictError, DeniedError, InvalidError, MemjogError, NotFoundError

PREFIX = "/v1"
MAX_BODY_BYTES = 2 << 20
"""Room for the largest memory and the escapes that JSON adds to it."""
MAX_PAGE = 1_000
RELAYED_HEADER = "Memjog-For-Model"
"""Marks a request that passes on a model's call of a tool, and so is held to a model's limits."""

ERRORS: dict[str, tuple[int, type[MemjogError]]] = {
    "invalid": (422, InvalidError),
    "ambiguous": (400, AmbiguousError),
    "denied": (403, DeniedError),
    "not_found": (404, NotFoundError),
    "conflict": (409, ConflictError),
    "unauthenticated": (401, DeniedError),
    "too_large": (413, InvalidError),
    "busy": (503, MemjogError),
    "failed": (500, MemjogError),
}
"""For each value of a reply's `error`, its status and the exception. An exception is sent as its first entry."""
