"""The stage that gives cues to the memories that have none."""

from __future__ import annotations

from collections.abc import Iterator

from memjog.suggestions import candidates, guidance
from memjog.suggestions.stages.stage import Material, Portion, as_json_line, key_for

AIM = "make memories easier to find"
STEPS = f"""\
For each memory below, call save_memory with its `name`, its `scope` and `cues`, and no `content`.
{guidance.CUES}"""


def portions(material: Material) -> Iterator[Portion]:
    for memory in candidates.without_cues(candidates.unchanged(material.catalog)):
        key = key_for("cues", memory.scope, memory.name)
        if key not in material.had:
            yield Portion(key, "Memories, one to a line", as_json_line(memory))
