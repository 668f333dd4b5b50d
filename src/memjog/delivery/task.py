"""What is known of the task at hand: the prompt, the earlier ones, the branch and the files that have changed."""

from __future__ import annotations

import os
from functools import cached_property
from itertools import islice

from memjog.delivery import cue_matches, relevance
from memjog.delivery.function_words import without_function_words
from memjog.delivery.relevance import Relevance, weighted_terms
from memjog.index.file_names import named_files
from memjog.memory.text import ends
from memjog.rules.files import Disk
from memjog.runs.state import State

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from memjog.delivery.cue_matches import Matches
    from memjog.index.catalog import Catalog

_PROMPT_LENGTH = 8_000
_BRANCH_WEIGHT, _FILE_WEIGHT = 2, 0.5
"""Of a word in the branch's name or in a changed file's path, against 1 for one in the prompt."""
_TRUNKS = ("main", "master", "trunk", "develop")
_FADING = 0.7
"""What is left of a prompt's words after the next prompt."""
_MOST_TERMS_KEPT, _MOST_FILES_NAMED = 150, 20


class Topic(State):
    """The terms of a run's prompts so far, with their weights. It holds none that is not also in some memory."""

    key, of_run = "topic", True
    terms: Sequence[tuple[str, float]] = ()


class Task:
    """`prompt` is the person's, or what a subagent was told. `earlier` are a `Topic`'s terms.

    Each part is worked out only if it is asked for.
    """

    def __init__(self, catalog: Catalog, prompt: str = "", earlier: Sequence[tuple[str, float]] = ()) -> None:
        self._catalog, self._project, self._earlier = catalog, catalog.workspace.project, earlier
        roots = [self._project.root] if self._project else []
        self._files = Disk(catalog.workspace.folder or os.sep, roots)
        self.prompt = ends(prompt, _PROMPT_LENGTH)

    @cached_property
    def prompt_relevance(self) -> Relevance:
        """By the prompt's words alone."""
        return Relevance(self._catalog, self._prompt_terms)

    @cached_property
    def relevance(self) -> Relevance:
        """By the words of all that is known."""
        weights = weighted_terms("\n".join(self._changed_files), _FILE_WEIGHT)
        weights |= self._faded() | self._prompt_terms
        weights |= weighted_terms(self._branch, _BRANCH_WEIGHT)
        return Relevance(self._catalog, weights)

    @cached_property
    def meaning(self) -> dict[int, float]:
        return relevance.by_meaning(self._catalog, self.prompt)

    @cached_property
    def prompt_matches(self) -> Matches:
        """For the files that the prompt names."""
        return cue_matches.of_paths(self._catalog, self._files, self._named_files)

    @cached_property
    def matches(self) -> Matches:
        """For the files that the prompt names or that have changed."""
        root = self._project.root if self._project else ""
        changed = [os.path.join(root, file) for file in self._changed_files]
        return cue_matches.of_paths(self._catalog, self._files, [*self._named_files, *changed])

    def add_to(self, topic: Topic) -> None:
        """Keep the prompt's terms, for a briefing after compaction. Of equal weights, the rarer terms stay."""
        latest = self.prompt_relevance.known
        weights = latest | {term: weight for term, weight in self._faded().items() if term not in latest}
        topic.terms = sorted(weights.items(), key=lambda item: -item[1])[:_MOST_TERMS_KEPT]

    def _faded(self) -> dict[str, float]:
        fading = _FADING if self.prompt else 1
        return {term: round(weight * fading, 2) for term, weight in self._earlier}

    @cached_property
    def _named_files(self) -> list[str]:
        return list(islice(named_files(self.prompt), _MOST_FILES_NAMED))

    @cached_property
    def _prompt_terms(self) -> dict[str, float]:
        root = self._project.root if self._project else ""
        prompt = self.prompt.replace(root, "")  # the name of the project's folder says nothing
        return weighted_terms(without_function_words(prompt))

    @property
    def _branch(self) -> str:
        """Empty on a trunk, where neither the name nor the commits are those of one task."""
        return self._project.branch if self._project and self._project.branch not in _TRUNKS else ""

    @cached_property
    def _changed_files(self) -> list[str]:
        if not self._project:
            return []
        from memjog.delivery.changed_files import changed_files

        return changed_files(self._project.root, self._branch)
