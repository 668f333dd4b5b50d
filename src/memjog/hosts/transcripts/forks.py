"""Rewinds in a transcript whose records each name their parent.

The host deletes nothing. It gives the next prompt the parent that the rewound one has, so that the records fork.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from memjog.hosts.transcripts import lines
from memjog.hosts.transcripts.lines import Record, string


@dataclass(frozen=True)
class Tree:
    """The keys under which a host's records give their own id and their parent's, and which records are prompts."""

    id_key: str
    parent_key: str
    is_prompt: Callable[[Record], bool]

    def records(self, path: str, after: str = "", noise: Sequence[bytes] = ()) -> Iterator[tuple[Record | None, str]]:
        """As `lines.records`, less those that were rewound. One that has no id goes with the one before it."""
        rewound, is_rewound = self.rewound(path), False
        for record, mark in lines.records(path, after, noise):
            if id := string(record, self.id_key):
                is_rewound = id in rewound
            if not is_rewound:
                yield record, mark

    def rewound(self, path: str) -> set[str]:
        """The ids of each prompt that another has replaced, and of all that followed from it.

        A branch that went on after the other began was not replaced: the session was open in two terminals.
        """
        if not self._may_fork(path):
            return set()
        nodes = self._nodes(path)
        latest_fork: dict[str, int] = {}
        for node in reversed(nodes.values()):
            if parent := nodes.get(node.parent):
                parent.end = max(parent.end, node.end)
                parent.leads_to_prompt |= node.leads_to_prompt
            if node.is_prompt if not node.parent else node.leads_to_prompt:  # a compaction has no parent either
                latest_fork.setdefault(node.parent, node.place)
        rewound: set[str] = set()
        for id, node in nodes.items():
            is_linked = bool(node.parent) or node.end > node.place
            is_replaced = node.is_prompt and is_linked and node.end < latest_fork.get(node.parent, 0)
            if is_replaced or node.parent in rewound:
                rewound.add(id)
        return rewound

    def _may_fork(self, path: str) -> bool:
        """Few transcripts do, and this tells without parsing them."""
        find_parent = re.compile(rb'"%s": ?("[^"]*"|null)' % self.parent_key.encode()).search
        parents_of_prompts: set[bytes] = set()
        for line in lines.raw(path):
            if parent := find_parent(line):
                if parent[1] in parents_of_prompts:
                    return True
                if b'"user"' in line and b'"tool_result"' not in line:
                    parents_of_prompts.add(parent[1])
        return False

    def _nodes(self, path: str) -> dict[str, _Node]:
        nodes: dict[str, _Node] = {}
        for place, (record, _) in enumerate(lines.records(path)):
            id = string(record, self.id_key)
            if record and id and self.parent_key in record and id not in nodes:
                is_prompt = self.is_prompt(record)
                nodes[id] = _Node(string(record, self.parent_key), place, place, is_prompt, is_prompt)
        return nodes


@dataclass(slots=True)
class _Node:
    """`end` is the place of the last record that follows from it."""

    parent: str
    place: int
    end: int
    is_prompt: bool
    leads_to_prompt: bool
