"""Where the hosts keep their settings, and the rules by which they pick instruction files."""

from __future__ import annotations

import os

from memjog import hosts
from memjog.store.files import is_inside


def settings_folder(host: str) -> str:
    return hosts.load(host).facts.settings.path()


def is_global(path: str, host: str) -> bool:
    return os.path.dirname(path) == settings_folder(host)


def is_above(path: str, folder: str) -> bool:
    """Whether the file lies in the folder or in one of its ancestors."""
    return is_inside(os.path.realpath(folder), os.path.dirname(path))


def is_on_the_way(path: str, folder: str) -> bool:
    """Whether the file lies above the folder, or anywhere below it but in some host's own settings."""
    below = is_inside(path, os.path.realpath(folder)) and not any(is_global(path, host) for host in hosts.HOSTS)
    return below or is_above(path, folder)


def is_first_of(path: str, *names: str) -> bool:
    """Whether the file has the first of these names that its folder holds."""
    parent = os.path.dirname(path)
    return os.path.basename(path) == next((n for n in names if os.path.isfile(os.path.join(parent, n))), None)


def is_in_the_repository(path: str, folder: str) -> bool:
    """Whether the file lies between the folder and the root of its repository."""
    here, parent = os.path.realpath(folder), os.path.dirname(path)
    root = here
    while not os.path.exists(os.path.join(root, ".git")):
        if root == os.path.dirname(root):
            return parent == here
        root = os.path.dirname(root)
    return is_inside(here, parent) and is_inside(parent, root)
