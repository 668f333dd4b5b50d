"""The recipes for rules, as the built-in guide to rules has them."""

from __future__ import annotations

import json
import re
from dataclasses import asdict, dataclass
from typing import Any

from memjog.memory.rule_words import in_words
from memjog.memory.rules import plain

GUIDE = "memjog-rules"
_RECIPE = r"(?m)^(.+):\n+```json\n([^`]+)\n```"


@dataclass(frozen=True)
class RuleRecipe:
    """`words` is its rule as a sentence."""

    name: str
    words: str
    rule: dict[str, Any]

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def recipes_in(guide: str) -> list[RuleRecipe]:
    """Each is a block of JSON, after a line that names it."""
    rules = {name: json.loads(block) for name, block in re.findall(_RECIPE, guide)}
    return [RuleRecipe(name, in_words(plain(rule)), rule) for name, rule in rules.items()]
