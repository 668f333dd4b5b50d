"""Immutable values for the hook's path, where importing `dataclasses` would cost a quarter of the time."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, ClassVar, Self, dataclass_transform
else:

    def dataclass_transform(**_):
        return lambda cls: cls


class _Slotted(type):
    def __new__(cls, name: str, bases: tuple[type, ...], body: dict[str, Any]) -> _Slotted:
        own = tuple(key for key in body.get("__annotations__", ()) if not key.startswith("_"))
        parent = bases[0] if bases else None
        defaults = getattr(parent, "_defaults", {}) | {key: body.pop(key) for key in own if key in body}
        fields = getattr(parent, "_fields", ()) + own
        return super().__new__(cls, name, bases, body | {"__slots__": own, "_fields": fields, "_defaults": defaults})


@dataclass_transform(frozen_default=True)
class Frozen(metaclass=_Slotted):
    """A subclass declares its fields as a frozen dataclass does, in a module whose annotations are postponed."""

    _fields: ClassVar[tuple[str, ...]]
    _defaults: ClassVar[dict[str, Any]]

    def __init__(self, *ordered: Any, **named: Any) -> None:
        values = self._defaults | dict(zip(self._fields[: len(ordered)], ordered, strict=True)) | named
        if values.keys() != set(self._fields):
            raise TypeError(f"{type(self).__name__} takes {', '.join(self._fields)}")
        for key, value in values.items():
            object.__setattr__(self, key, value)

    def but(self, **changes: Any) -> Self:
        """A copy with some fields changed."""
        return type(self)(**{key: getattr(self, key) for key in self._fields} | changes)

    def _values(self) -> tuple[object, ...]:
        return tuple(getattr(self, key) for key in self._fields)

    def __setattr__(self, key: str, value: object) -> None:
        raise AttributeError(f"{type(self).__name__} cannot be changed")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Frozen) and type(other) is type(self) and other._values() == self._values()

    def __hash__(self) -> int:
        return hash(self._values())

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{key}={getattr(self, key)!r}' for key in self._fields)})"
