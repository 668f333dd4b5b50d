"""Finding the memory that a name, a title or a link means."""

from __future__ import annotations

from memjog.errors import AmbiguousError, InvalidError, NotFoundError
from memjog.index import names
from memjog.memory.names import loose
from memjog.memory.text import fold, printable, shorten
from memjog.store.audience import Audience

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memjog.index.cards import Card
    from memjog.index.catalog import Catalog


def candidates(catalog: Catalog, name: str, scope: str | None = None) -> list[Card]:
    """The memories that fit the name best, narrowest first."""
    name = printable(name).strip()
    name = name[2:-2] if name.startswith("[[") and name.endswith("]]") else name
    stem = name.removesuffix(".md")
    leaf = stem.rpartition("/")[2]
    titled = {card.id: card for card in names.with_title(catalog, loose(name))}
    near = [*titled.values(), *(card for card in names.with_leaf(catalog, loose(leaf)) if card.id not in titled)]
    near = [card for card in near if scope in (None, card.scope.name, card.scope.address)]
    near = sorted(filter(catalog.is_visible, near), key=lambda card: (card.rank, card.name))
    if named := [card for card in near if card.key == fold(stem)]:
        return sorted(named, key=lambda card: (card.rank, card.name != stem))
    return [card for card in near if card.id in titled or f"/{loose(card.name)}".endswith(f"/{loose(stem)}")]


def find(catalog: Catalog, name: str, scope: str | None = None) -> Card:
    """The one memory meant. Of several with the same name it is the one that is delivered."""
    found = candidates(catalog, name, scope)
    if len({card.key for card in found}) > 1:
        listed = ", ".join(f"{card.name} ({card.scope.name})" for card in found[:20])
        raise AmbiguousError(f"`{shorten(name, 80)}` could mean {listed}. Give the full name.")
    if found:
        return next((card for card in found if not Audience(catalog.workspace).unfit(card)), found[0])
    for place, path, problem in catalog.problems():
        if path == place.path(name.removesuffix(".md") + ".md"):
            raise InvalidError(f"{path} cannot be read: {problem}")
    raise NotFoundError(f"There is no memory named `{shorten(name, 80)}`. Search for it, or list them all.")


def in_category(card: Card, category: str) -> bool:
    return card.key.startswith(fold(category.strip("/")) + "/")
