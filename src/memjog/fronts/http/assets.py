"""The panel's files."""

from __future__ import annotations

from importlib.resources import files

from fastapi import APIRouter, HTTPException, Response

# Not from `mimetypes`: on Windows that asks the registry, which can call a script plain text.
_TYPES = {"css": "text/css", "html": "text/html", "js": "text/javascript", "svg": "image/svg+xml"}

router = APIRouter(include_in_schema=False)


@router.get("/")
def index() -> Response:
    return asset("index.html")


@router.get("/static/{name}")
def asset(name: str) -> Response:
    for file in (files(__package__) / "static").iterdir():
        if file.name == name:
            return Response(file.read_bytes(), media_type=_TYPES.get(name.rpartition(".")[2]))
    raise HTTPException(404)
