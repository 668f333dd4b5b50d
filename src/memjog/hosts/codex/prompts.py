"""What the person typed, out of the prompt that Codex's IDE extension or app makes of it."""

from __future__ import annotations

_HEADINGS = ("\n## My request for Codex:", "\n## My request:")


def request_in(prompt: str) -> str:
    """The open tabs, the selection and the attached files come first, each under a heading."""
    if prompt.lstrip().startswith("#"):
        for heading in _HEADINGS:
            _, found, request = f"\n{prompt}".rpartition(heading)
            if found:
                return request.strip()
    return prompt
