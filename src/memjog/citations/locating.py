"""Looking for cited things in a project and in its past.

A thing is gone only if the project is known to have had it: memjog saw it there, or git did.
That is what keeps prose, other projects' paths and libraries' symbols from being flagged.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from memjog.citations import git_history
from memjog.citations.cache import GONE, HERE, UNSEEN, Location
from memjog.citations.parsing import PATH, SYMBOL
from memjog.citations.project_files import ProjectFiles, ending_in

Located = Iterator[tuple[str, Location]]


def locate(tree: ProjectFiles, earlier: Mapping[str, Location], commits: int) -> Located:
    """A location for each citation, until the tree's time runs out. A later one replaces an earlier one."""
    paths = {key.partition(" ")[2]: last for key, last in earlier.items() if key.startswith(PATH)}
    others = {key: last for key, last in earlier.items() if not key.startswith(PATH)}
    likely = [last.file for last in others.values() if last.file]
    if paths:
        for path, location in _paths(tree, paths, commits):
            if location.owned:
                likely.append(location.file)
            yield f"{PATH} {path}", location
    if others:
        yield from _definitions(tree, others, likely, commits)


def _paths(tree: ProjectFiles, earlier: Mapping[str, Location], commits: int) -> Located:
    listed = ending_in(earlier, tree.files)
    missing = {path for path in earlier if not tree.exists(path)}
    for path in earlier.keys() - missing:
        yield path, Location(HERE, path, owned=path in listed.get(path, ()))
    if not missing:
        return
    ignored = tree.ignored(missing | {earlier[path].file for path in missing} - {""})
    formerly = ending_in(missing, git_history.removed_files(tree, commits * 10))
    ignored |= tree.ignored({places[0] for places in formerly.values()} - missing)
    left_out = ending_in(missing, tree.left_out)
    for path in missing:
        last = earlier[path]
        alike = next(filter(tree.exists, listed.get(path, ())), "")
        known = [*formerly.get(path, ()), *listed.get(path, ())]
        if last.owned or last.state == HERE:
            known.insert(0, last.file)
        was = path if path in known else next(iter(known), "")
        if alike and (was != path or path in ignored):
            yield path, Location(HERE, alike, owned=True)
        elif not was or ignored & {path, was} or tree.exists(was) or path in left_out:
            yield path, Location(UNSEEN)
        else:
            yield path, Location(GONE, was, owned=True)


def _definitions(tree: ProjectFiles, earlier: Mapping[str, Location], likely: list[str], commits: int) -> Located:
    names = {key.partition(" ")[2] for key in earlier if key.startswith(SYMBOL)}
    missing = set(earlier)
    if len(names) < len(earlier):
        for key, file in tree.scripts().items():
            if key in missing:
                missing.remove(key)
                yield key, Location(HERE, file, owned=True)
    for name, file, is_defined in tree.symbols(names, likely):
        key = f"{SYMBOL} {name}"
        if key in missing or is_defined:
            missing.discard(key)
            yield key, Location(HERE, file, owned=is_defined or earlier[key].owned)
    if missing and tree.left_out:  # they may be in files that cannot be read here
        yield from ((key, Location(UNSEEN)) for key in missing)
        return
    unknown = {key for key in missing if not earlier[key].owned}
    yield from ((key, Location(GONE, earlier[key].file, owned=True)) for key in missing - unknown)
    removed = dict(git_history.removed_definitions(tree, unknown, commits))
    generated = tree.ignored({removal.file for removal in removed.values()})
    for key in unknown:
        file = removed[key].file if key in removed else ""
        yield key, Location(GONE, file, owned=True) if file and file not in generated else Location(UNSEEN)
