"""What grep and its kin read: the files that they are given, and the folders that they search through."""

from __future__ import annotations

from memjog.memory.actions import TextSearch
from memjog.shell.arguments import Arguments
from memjog.shell.effects import Effects

_GREP = (
    "-e -f -m -A -B -C -d -D --regexp --file --max-count --context --after-context --before-context "
    "--include --exclude --exclude-dir --directories"
)
# Each program's options that take a value.
SEARCHERS = {
    **dict.fromkeys(("grep", "egrep", "fgrep", "zgrep", "ggrep", "git grep"), _GREP),
    "ag": "-A -B -C -G -g -m --ignore --ignore-dir --depth --file-search-regex",
    "rg": (
        f"{_GREP} -g -t -T -j -r -E -M --glob --iglob --type --type-not --type-add --replace --sort --sortr --color "
        "--colors --max-depth --max-columns --max-filesize --encoding --engine --ignore-file --threads"
    ),
}
_SHOW_NO_LINES = "-l -c --count --count-matches --files-with-matches --files-without-match --quiet --files --name-only"
# The kinds of file that `rg --type` knows by another name than their one ending.
_ENDINGS = {
    "c": "c h",
    "cpp": "cpp cc cxx hpp hh h",
    "csharp": "cs",
    "js": "js jsx mjs cjs vue",
    "kotlin": "kt kts",
    "markdown": "md mdx",
    "python": "py pyi",
    "ruby": "rb",
    "rust": "rs",
    "sh": "sh bash zsh",
    "ts": "ts tsx mts cts",
    "typescript": "ts tsx mts cts",
    "yaml": "yaml yml",
}


def searched(program: str, words: list[str], *, is_fed: bool) -> Effects:
    """A command `is_fed` if it is given a standard input. A search that shows only names or counts reads nothing."""
    given = Arguments(words, SEARCHERS[program])
    also_silent = {"rg": "-q --type-list", "ag": "-L -g"}.get(program, "-q -L")
    if given.has(f"{_SHOW_NO_LINES} {also_silent}"):
        return Effects()
    paths = named_paths(program, words)
    folders = tuple(paths) or (".",)
    if program == "git grep":
        return Effects(given.after_dashes or (), searches=[_by_git(given, paths)])
    if program not in ("rg", "ag"):
        is_recursive = given.has("-r -R --recursive --dereference-recursive") or given.value("-d") == "recurse"
        return Effects(paths, searches=[_by_grep(given, folders)] if is_recursive else [])
    if is_fed and not paths:
        return Effects()
    return Effects(paths, searches=[_by_ripgrep(given, folders) if program == "rg" else _by_ag(given, folders)])


def named_paths(program: str, words: list[str]) -> list[str]:
    given = Arguments(words, SEARCHERS[program])
    has_no_pattern = given.has("--files" if program == "ag" else "-e -f --regexp --file --files")
    return given.operands if has_no_pattern else given.operands[1:]


def ripgrep(
    folders: tuple[str, ...], globs: list[str], types: list[str], *, skips_hidden: bool, skips_ignored: bool
) -> TextSearch:
    """A search by ripgrep, which is also behind most hosts' own tools. A glob that starts with `!` excludes."""
    included = [glob for glob in globs if not glob.startswith("!")]
    of_types = [f"*.{ending}" for kind in types for ending in _ENDINGS.get(kind, kind).split()]
    return TextSearch(
        folders,
        include=tuple(included or of_types),
        exclude=tuple(glob[1:] for glob in globs if glob.startswith("!")),
        skips_hidden=skips_hidden,
        skips_ignored=skips_ignored,
        include_wins=bool(included),
    )


def _by_grep(given: Arguments, folders: tuple[str, ...]) -> TextSearch:
    excluded = [*given.values("--exclude"), *(f"{name.rstrip('/')}/" for name in given.values("--exclude-dir"))]
    return TextSearch(folders, tuple(given.values("--include")), tuple(excluded))


def _by_ripgrep(given: Arguments, folders: tuple[str, ...]) -> TextSearch:
    freedom = len(given.values("-u --unrestricted"))
    return ripgrep(
        folders,
        given.values("-g --glob --iglob"),
        given.values("-t --type"),
        skips_hidden=freedom < 2 and not given.has("-. --hidden"),
        skips_ignored=freedom < 1 and not given.has("--no-ignore --no-ignore-vcs"),
    )


def _by_ag(given: Arguments, folders: tuple[str, ...]) -> TextSearch:
    names = [regex.replace("\\", "").replace(".*", "*") for regex in given.values("-G --file-search-regex")]
    return TextSearch(
        folders,
        include=tuple(f"*{name[:-1]}" if name.endswith("$") else f"*{name}*" for name in names),
        exclude=tuple(given.values("--ignore --ignore-dir")),
        skips_hidden=not given.has("-u --unrestricted --hidden"),
        skips_ignored=not given.has("-u --unrestricted -U --skip-vcs-ignores"),
    )


def _by_git(given: Arguments, paths: list[str]) -> TextSearch:
    excluded = [path.removeprefix(":(exclude)").lstrip(":!^") for path in paths if path.startswith(":")]
    wanted = [path for path in given.after_dashes or paths if not path.startswith(":")]
    has_globs = any("*" in path for path in wanted)
    return TextSearch(
        (".",) if has_globs or not wanted else tuple(wanted),
        include=tuple(wanted) if has_globs else (),
        exclude=tuple(excluded),
        skips_ignored=given.has("--untracked --exclude-standard") and not given.has("--no-exclude-standard"),
        skips_untracked=not given.has("--untracked --no-index"),
    )
