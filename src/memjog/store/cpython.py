"""The two short cuts for which memjog imports CPython's private modules. Both are for the hook's sake.

The shares are of the processor time of a tool call that nothing matches, as the median of 60 alternating rounds.

- `sqlite` is the C part of `sqlite3`, which has all that memjog uses. The whole package costs 5% more.
- `import_quickly` goes straight to the `.pyc` files of the hook's seventy modules. Python's own search costs 7%
  more, and taking the same three names from `importlib` would give half of that back.
"""

from __future__ import annotations

import marshal
import os
import sys
from _frozen_importlib import ModuleSpec
from _frozen_importlib_external import MAGIC_NUMBER, SourceFileLoader

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3 as sqlite
    from types import CodeType
else:
    import _sqlite3 as sqlite

__all__ = ["import_quickly", "sqlite"]

_ABOVE_THE_PACKAGE = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
_LARGEST = 100_000


def import_quickly() -> None:
    """Where a `.pyc` file is missing or stale, Python's search goes on as usual."""
    if os.name == "posix":
        sys.meta_path.insert(0, _Finder())


class _Loader(SourceFileLoader):
    def __init__(self, fullname: str, path: str, code: CodeType) -> None:
        self.name, self.path, self._code = fullname, path, code

    def get_code(self, fullname: str) -> CodeType:
        return self._code


class _Finder:
    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if not name.startswith("memjog."):
            return None
        place = f"{_ABOVE_THE_PACKAGE}/{name.replace('.', '/')}"
        return _spec(name, place) or _spec(name, f"{place}/__init__")


def _spec(name: str, place: str) -> ModuleSpec | None:
    folder, _, leaf = place.rpartition("/")
    source, compiled = f"{place}.py", f"{folder}/__pycache__/{leaf}.{sys.implementation.cache_tag}.pyc"
    try:
        status, descriptor = os.stat(source), os.open(compiled, os.O_RDONLY)
        data = os.read(descriptor, _LARGEST)
        os.close(descriptor)
        # The header of PEP 552: the version, no flags, and the time and size of the source that was compiled.
        header = MAGIC_NUMBER + (int(status.st_mtime) << 32 | status.st_size << 64).to_bytes(12, "little")
        if not data.startswith(header):
            return None
        spec = ModuleSpec(name, _Loader(name, source, marshal.loads(data[len(header) :])), origin=source)
    except (OSError, EOFError, ValueError, OverflowError):
        return None
    spec.has_location, spec.cached = True, compiled
    spec.submodule_search_locations = [folder] if leaf == "__init__" else None
    return spec
