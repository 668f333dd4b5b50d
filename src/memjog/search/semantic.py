"""Ranking by meaning, for search and for jogs. With no model at hand it says so, and keywords serve."""

from __future__ import annotations

import math

from memjog.index import keywords, model, vectors
from memjog.index.model import NoModelError
from memjog.index.terms import terms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from memjog.index.catalog import Catalog
    from memjog.index.model import Model, Vector

# How long each may spend on memories that have no vectors yet.
_HOOK_SECONDS = 0.03
_SEARCH_SECONDS = 15.0

_LEAST_SAY = 0.1
_MOST_WORDS = 120
_RELATED = 0.2
"""The cosine, above chance, at which a memory is a result though it shares no word with the query."""
_CROWD_RANK = 5
_CROWD_DISCOUNT = 0.5
_LEAST_CROWD = 0.15
_CLEAR_LEAD = 0.15
_CLEAR_WEIGHT = 3
_USUAL_SIZE = 100
_SIZE_POWER = 0.1
_MOST_LEADS = 20
_LEAD_WEIGHT = 0.8
"""Puts a lead on the scale of the scores that words give."""


class SemanticStatus:
    """`problem` says why keywords serve alone, and what to do; `waiting` counts memories yet to be embedded."""

    def __init__(self, model: str, problem: str = "", waiting: int = 0) -> None:
        self.model, self.problem, self.waiting = model, problem, waiting


def status(catalog: Catalog) -> SemanticStatus:
    """Whether semantic ranking works, found by running the model. It never uses the network."""
    try:
        return SemanticStatus(_name(catalog), waiting=len(vectors.backlog(catalog, _load(catalog).mark)))
    except NoModelError as error:
        return SemanticStatus(_name(catalog), str(error))


def prepare(catalog: Catalog, progress: Callable[[int, int], None] | None = None) -> SemanticStatus:
    """Download the model if need be, and embed all that is new or changed."""
    try:
        model.fetch(catalog.workspace.home, _name(catalog))
        vectors.update(catalog, _load(catalog), math.inf, progress)
    except NoModelError as error:
        return SemanticStatus(_name(catalog), str(error))
    return status(catalog)


def similarities(catalog: Catalog, query: str) -> tuple[dict[int, float], set[int]]:
    """How much nearer the query is to each memory than to memories at large; and which are related to it.

    Raises NoModelError.
    """
    embedder = _load(catalog)
    vectors.update(catalog, embedder, _SEARCH_SECONDS)
    matrix = vectors.Matrix(catalog, embedder)
    if not matrix.ids:
        return {}, set()
    vector = _embed_query(catalog, embedder, query)
    centred = matrix.closeness(vector - matrix.centre()) / (1 - embedder.chance)
    plain = _above_chance(matrix.closeness(vector), embedder)
    related = {id for id, cosine in zip(matrix.ids, plain.tolist(), strict=True) if cosine >= _RELATED}
    return dict(zip(matrix.ids, centred.tolist(), strict=True)), related


def leads(catalog: Catalog, prompt: str) -> dict[int, float]:
    """By how much each of the memories nearest to the prompt stands out. There are none until most are embedded."""
    try:
        embedder = _load(catalog)
    except NoModelError:
        return {}
    vectors.update(catalog, embedder, _HOOK_SECONDS)
    matrix = vectors.Matrix(catalog, embedder)
    if 2 * len(matrix.ids) <= keywords.look_up(catalog, ())[0]:
        return {}
    cosines = _above_chance(matrix.closeness(_embed_query(catalog, embedder, prompt)), embedder)
    nearest = [(matrix.ids[n], float(cosines[n])) for n in (-cosines).argsort()[:_MOST_LEADS]]
    crowd = nearest[_CROWD_RANK - 1][1] if len(nearest) >= _CROWD_RANK else 0
    floor = max(_CROWD_DISCOUNT * crowd, _LEAST_CROWD)
    # Nearness alone seldom makes a jog, but far ahead of the crowd it needs no shared word.
    clear = max(crowd, _LEAST_CROWD / 2) + _CLEAR_LEAD
    scale = max(1, len(matrix.ids) / _USUAL_SIZE) ** _SIZE_POWER  # the more memories, the nearer one is by chance
    ahead = {id: cosine - floor + _CLEAR_WEIGHT * max(cosine - clear, 0) for id, cosine in nearest if cosine > floor}
    return {id: _LEAD_WEIGHT * lead / scale for id, lead in ahead.items()}


def _name(catalog: Catalog) -> str:
    return catalog.workspace.settings.semantic_model or model.DEFAULT_MODEL


def _load(catalog: Catalog) -> Model:
    folder = model.locate(catalog.workspace.home, _name(catalog))
    return model.load(folder, model.mark(folder), briefly=catalog.hurried)


def _above_chance(cosines: Vector, embedder: Model) -> Vector:
    return (cosines - embedder.chance) / (1 - embedder.chance)


def _embed_query(catalog: Catalog, embedder: Model, text: str) -> Vector:
    """Rare words get more say, so that a name which half the memories have does not decide the match."""
    words = text.encode("utf-8", "replace").decode().split()[:_MOST_WORDS]
    stems = [terms(word)[0] for word in words]
    size, found = keywords.look_up(catalog, {stem for some in stems for stem in some})

    def rarity(stem: str) -> float:
        memories = found[stem].memories if stem in found else 0
        return math.log((size + 1) / (memories + 0.5)) / math.log(2 * size + 2)

    says = [_LEAST_SAY + max(map(rarity, some), default=0) for some in stems]
    return embedder.embed_weighted(list(zip(words, says, strict=True)))
