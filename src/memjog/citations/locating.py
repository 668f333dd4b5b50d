"""Looking for cited things in a project and in its past.

A thing is gone only if the project is known to have had it: memjog saw it there, or git did.
That is what keeps prose, other projects' paths and libraries' symbols from being flagged.
"""

from __future__ import annotations

import time
from collections.abc import Iterator, Mapping

from memjog.citations import git_history
from memjog.citations.cache import GONE, HERE, UNSEEN, Sighting
from memjog.citations.parsing import PATH, SYMBOL
from memjog.citations.project_files import Tree, ending_in

Findings = Iterator[tuple[str, Sighting]]


def survey(tree: Tree, earlier: Mapping[str, Sighting], commits: int) -> Findings:
    """A sighting for each citation, until the tree's time runs out. A later one replaces an earlier one."""
    paths = {key.partition(" ")[2]: seen for key, seen in earlier.items() if key.startswith(PATH)}
    others = {key: seen for key, seen in earlier.items() if not key.startswith(PATH)}
    likely = [seen.file for seen in others.values() if seen.file]
    for path, sighting in _paths(tree, paths, commits) if paths else ():
        likely += [sighting.file] * sighting.owned
        yield f"{PATH} {path}", sighting
    if others:
        yield from _definitions(tree, others, likely, commits)


def _paths(tree: Tree, earlier: Mapping[str, Sighting], commits: int) -> Findings:
    listed = ending_in(earlier, tree.files)
    missing = {path for path in earlier if not tree.exists(path)}
    for path in earlier.keys() - missing:
        yield path, Sighting(HERE, path, owned=path in listed.get(path, ()))
    if not missing:
        return
    ignored = tree.ignored(missing | {earlier[path].file for path in missing} - {""})
    departed = git_history.departed_files(tree, commits * 10)
    formerly = ending_in(missing, departed)
    ignored |= tree.ignored({places[0] for places in formerly.values()} - missing)
    for path in missing:
        seen = earlier[path]
        alike = next(filter(tree.exists, listed.get(path, ())), "")
        known = [seen.file] * (seen.owned or seen.state == HERE) + formerly.get(path, []) + listed.get(path, [])
        was = path if path in known else next(iter(known), "")
        if alike and (was != path or path in ignored):
            yield path, Sighting(HERE, alike, owned=True)
        elif not was or ignored & {path, was} or tree.exists(was):
            yield path, Sighting(UNSEEN)
        else:
            left_at = _left_at(path, departed) or seen.left_at or time.time() if alike else 0
            yield path, Sighting(GONE, was, owned=True, left_at=left_at)


def _left_at(path: str, departed: Mapping[str, git_history.Departure]) -> float:
    if path in departed:
        return departed[path].at
    return max((gone.at for file, gone in departed.items() if file.startswith(f"{path}/")), default=0)


def _definitions(tree: Tree, earlier: Mapping[str, Sighting], likely: list[str], commits: int) -> Findings:
    names = {key.partition(" ")[2] for key in earlier if key.startswith(SYMBOL)}
    missing = set(earlier)
    if len(names) < len(earlier):
        for key, file in tree.scripts().items():
            if key in missing:
                missing.remove(key)
                yield key, Sighting(HERE, file, owned=True)
    for name, file, is_defined in tree.symbols(names, likely):
        if (key := f"{SYMBOL} {name}") in missing or is_defined:
            missing.discard(key)
            yield key, Sighting(HERE, file, owned=is_defined or earlier[key].owned)
    unknown = {key for key in missing if not earlier[key].owned}
    yield from ((key, Sighting(GONE, earlier[key].file, owned=True)) for key in missing - unknown)
    departed = dict(git_history.departed_definitions(tree, unknown, commits))
    generated = tree.ignored({departure.file for departure in departed.values()})
    for key in unknown:
        file = departed[key].file if key in departed else ""
        yield key, Sighting(GONE, file, owned=True) if file and file not in generated else Sighting(UNSEEN)
