"""A folder as one text file that holds no path of the machine that made it.

Each file follows a line `=== PATH`. A database is kept as its SQL dump, and a git repository as its export.
"""

import re
import sqlite3
import subprocess
from contextlib import closing

_DATABASE, _REPOSITORY = " (SQLite)", " (git)"
_GIT_FILES = ("HEAD", "config", "memjog.json")


def pack(root, programs):
    """`programs` is the folder that the installed hooks name."""
    text = "".join(f"=== {name}\n{content}\n" for name, content in _sections(root, root))
    assert str(root).encode().hex().upper() not in text, "a blob holds a path, which no placeholder can stand for"
    for folder in root.parents:  # a run notes each folder in which it has looked for instruction files
        text = text.replace(f'"{folder}"', '"/"')
    return text.replace(str(root), "<ROOT>").replace(str(programs), "<PROGRAMS>")


def _sections(folder, root):
    for path in sorted(folder.iterdir()):
        name = path.relative_to(root).as_posix()
        if path.name == "cache" or path.name.endswith((".lock", "-wal", "-shm")):
            continue
        if path.name.endswith(".git"):
            yield name + _REPOSITORY, _git("--git-dir", path, "fast-export", "--all")
            yield from ((f"{name}/{f}", (path / f).read_text("utf-8")) for f in _GIT_FILES if (path / f).exists())
        elif path.is_dir():
            yield from _sections(path, root)
        elif path.suffix == ".db":
            with closing(sqlite3.connect(path)) as database:
                pragmas = {
                    key: database.execute(f"PRAGMA {key}").fetchone()[0] for key in ("user_version", "journal_mode")
                }
                lines = [*database.iterdump(), *(f"PRAGMA {key} = {value};" for key, value in pragmas.items())]
            yield name + _DATABASE, "\n".join(lines)
        else:
            yield name, path.read_text("utf-8")


def unpack(text, root, programs):
    text = text.replace("<ROOT>", str(root)).replace("<PROGRAMS>", str(programs))
    _, *parts = re.split(r"\n=== (.*)\n", "\n" + text.removesuffix("\n"))
    for name, content in zip(parts[::2], parts[1::2], strict=True):
        path = root / name.removesuffix(_DATABASE).removesuffix(_REPOSITORY)
        path.parent.mkdir(parents=True, exist_ok=True)
        if name.endswith(_REPOSITORY):
            _git("init", "--quiet", "--bare", path)
            _git("--git-dir", path, "fast-import", "--quiet", input=content)
        elif name.endswith(_DATABASE):
            with closing(sqlite3.connect(path)) as database:
                database.executescript(content)
        else:
            path.write_bytes(content.encode())


def _git(*arguments, input=None):
    return subprocess.run(["git", *arguments], input=input, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout
