"""Finding the memories that may say nearly what a text does, without reading the entries of its common words."""

from __future__ import annotations

from collections import Counter
from itertools import chain

from memjog.index import keywords
from memjog.index.catalog import Catalog
from memjog.index.keywords import NUMBER_BITS, PASSAGE_MASK
from memjog.index.terms import terms

_FEWEST_RARE = 10
_MOST_PER_RARE_WORD = 1_000
_RARE_SHARE = 0.15
"""Of a text's rare words, the share that a memory must have to be compared with it."""


def sharing_rare_words(catalog: Catalog, text: str, most: int) -> list[int]:
    """The likeliest first. A near copy has so many of the words that the rarer half of them is enough to tell."""
    words = list(dict.fromkeys(terms(text)[0]))
    counts = keywords.memories_having(catalog, words)
    rarest = sorted(words, key=counts.__getitem__)[: max(_FEWEST_RARE, len(words) // 2)]
    _, found = keywords.look_up(catalog, [word for word in rarest if counts[word]])
    entries = chain.from_iterable(postings.entries(_MOST_PER_RARE_WORD) for postings in found.values())
    shared = Counter(map(PASSAGE_MASK.__and__, entries)).most_common(most)
    return list(dict.fromkeys(passage >> NUMBER_BITS for passage, count in shared if count > _RARE_SHARE * len(rarest)))
