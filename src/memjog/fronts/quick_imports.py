"""A short cut to memjog's own compiled modules, for the hook.

The hook loads about ninety small modules, and Python's search for each costs a third as much again as loading it. Since
their places are known, this goes straight to the usual `.pyc` file. Where that is missing or stale, the search goes on.
"""

from __future__ import annotations

import marshal
import os
import sys
from _frozen_importlib import ModuleSpec  # `importlib` has these too, and would cost a millisecond
from _frozen_importlib_external import MAGIC_NUMBER, SourceFileLoader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType

_ABOVE_THE_PACKAGE = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
_LARGEST = 100_000


def install() -> None:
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
