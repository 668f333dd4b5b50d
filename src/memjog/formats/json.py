"""memjog's own JSON: an array of memories as `read --json` gives them, each with its other frontmatter."""

from __future__ import annotations

import json

from memjog.errors import InvalidError
from memjog.formats.entry import SourceEntry
from memjog.formats.source import store_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from memjog.formats.entry import SourceFile
    from memjog.formats.source import Places, Source
    from memjog.formats.writing import ExportFiles
    from memjog.memory.record import Memory

FILE = "memjog.json"
_FIELDS: dict[str, type] = {
    **dict.fromkeys(("title", "description", "type", "kind", "when", "expires", "verified", "superseded_by"), str),
    "surfaces": list,
    "cues": list,
    "rules": list,
    "gate": dict,
    "ambient": bool,
    "pinned": bool,
}
_OTHERS: dict[str, type] = {"name": str, "body": str, "scope": str, "created": str, "updated": str}
_OTHERS |= {"origin": dict, "extra": dict}


def find(places: Places) -> Iterator[Source]:
    return iter(())


def given(places: Places, path: str) -> Iterator[Source]:
    return places.at(store_in(path, FILE), "json")


def read(file: SourceFile) -> Iterator[SourceEntry]:
    records = file.json(1 << 30)
    if not isinstance(records, list):
        raise InvalidError("it is not a JSON array of memories")
    for index, record in enumerate(records):
        if not (isinstance(record, dict) and record.get("name") and record.get("body")):
            raise InvalidError(f"the item at index {index} is not an object with a `name` and a `body`")
        for key, type in (_FIELDS | _OTHERS).items():
            if record.get(key) is not None and not isinstance(record[key], type):
                raise InvalidError(f"the `{key}` of the item at index {index} is not of the right type")
        fields = {key: record[key] for key in _FIELDS if record.get(key) and key != "ambient"}
        extra = {key: value for key, value in (record.get("extra") or {}).items() if key not in (*_FIELDS, "name")}
        extra |= {key: record[key] for key in ("origin", "created", "updated") if record.get(key)}
        name, scope = record["name"], record.get("scope") or ""
        ambient = False if record.get("ambient") is False else None
        yield SourceEntry(
            record["body"], name=name, key=f"{scope} {name}", scope=scope, ambient=ambient, extra=extra, **fields
        )


def write(memories: list[Memory], output: ExportFiles) -> None:
    from memjog.formats.writing import other_keys

    records = []
    for memory in memories:
        record = memory.to_json()
        records.append(
            record | {"extra": {k: v for k, v in other_keys(memory).items() if k not in (_FIELDS | _OTHERS)}}
        )
        output.add(memory)
    output.files[FILE] = json.dumps(records, indent=2, ensure_ascii=False) + "\n"
