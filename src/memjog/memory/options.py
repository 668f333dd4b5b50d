"""A command's options told from its operands, so that a glob's options match in any order and bundling."""

from __future__ import annotations

NODE_OPTIONS = "-p --package -C --dir --cwd --prefix -F --filter -w --workspace --registry"
UV_OPTIONS = (
    "-p --python -w --with --with-editable --with-requirements --from --project --directory --package "
    "--extra --group --only-group --no-group --env-file --index --index-url --config-file"
)

# The options that take a value, of the tools that have subcommands.
TAKE_VALUES = {
    "alembic": "-c --config -n --name -x",
    "apt": "-o -t",
    "apt-get": "-o -t",
    "aws": "--profile --region --output --endpoint-url",
    "bun": NODE_OPTIONS,
    "bundle": "",
    "cargo": "-C -Z --config",
    "conda": "-n --name -p --prefix",
    "coverage": "--source --rcfile --omit --include",
    "docker": "-c --context -H --host --config -l --log-level",
    "docker-compose": "-f --file -p --project-name --profile --env-file --project-directory",
    "dotenv": "-e -f -v -c --file",
    "gh": "-R --repo",
    "git": "-C -c --git-dir --work-tree --namespace --config-env",
    "go": "-C",
    "hatch": "-e --env",
    "helm": "-n --namespace --kube-context --kubeconfig",
    "kubectl": "-n --namespace --context --cluster --kubeconfig --user -s --server",
    "make": "-C --directory -f --file",
    "mamba": "-n --name -p --prefix",
    "micromamba": "-n --name -p --prefix",
    "npm": NODE_OPTIONS,
    "pdm": "-p --project",
    "pip": "--python --proxy",
    "pipenv": "",
    "pipx": "--spec --python",
    "pixi": "-e --environment",
    "pnpm": "-C --dir -F --filter --package",
    "poetry": "-C --directory -P --project",
    "rye": "",
    "systemctl": "-H -M",
    "terraform": "",
    "uv": UV_OPTIONS,
    "yarn": NODE_OPTIONS,
}
_ALSO_TAKE_VALUES = {
    "curl": "-X -H -d -o -u --request --header --data --output",
    "docker run": "-e -v -p -u -w",
    "gh": "-t -b -F",
    "git checkout": "-b -B",
    "git clean": "-e --exclude",
    "git commit": "-m -F -C -c -t --message --file --author",
    "git grep": "-e",
    "git log": "-n -S -G",
    "git merge": "-m -F -s -X --strategy --strategy-option",
    "git push": "-o --push-option",
    "git rebase": "-s -X -x --strategy --strategy-option --exec",
    "git restore": "-s --source",
    "git stash": "-m",
    "git switch": "-c -C",
    "git tag": "-m -F -u",
    "git worktree": "-b -B",
    "grep": "-e",
    "kubectl": "-o -l --output --selector",
    "mysql": "-u -h -D -e",
    "psql": "-U -h -d -c -f",
    "pytest": "-k -m -p -n",
    "rg": "-e",
}
_OFTEN_TAKE_VALUES = ("--config", "--context", "--env", "--environment", "--profile", "--project", "--region")
_TAKE_TEXT = ("--body", "--grep", "--message", "--regexp", "--title")
# With these, `-race` is one option and not four.
_NEVER_BUNDLE = (
    *("cc", "clang", "dotnet", "ffmpeg", "find", "g++", "gcc", "go", "gofmt", "gradle", "gradlew", "java", "javac"),
    *("mvn", "mvnw", "openssl", "packer", "powershell", "pwsh", "sqlite3", "swift", "terraform", "terragrunt", "tofu"),
    *("vault", "xcodebuild"),
)
_LONGEST_BUNDLE = 7
# The names of one option are joined by `|`.
_SYNONYMS = {
    "docker": "-f|--force -a|--all -v|--volumes",
    "git add": "-A|--all -f|--force -u|--update -p|--patch -i|--interactive -n|--dry-run",
    "git branch": "-d|--delete -f|--force -m|--move -c|--copy -r|--remotes -a|--all -u|--set-upstream-to",
    "git checkout": "-f|--force -t|--track -p|--patch -m|--merge -d|--detach",
    "git cherry-pick": "-n|--no-commit -e|--edit -s|--signoff",
    "git clean": "-f|--force -n|--dry-run -i|--interactive -e|--exclude",
    "git commit": "-n|--no-verify -a|--all -m|--message -F|--file -s|--signoff -S|--gpg-sign -p|--patch -e|--edit",
    "git fetch": "-f|--force -p|--prune -t|--tags",
    "git merge": "-m|--message -s|--strategy -X|--strategy-option",
    "git mv": "-f|--force -n|--dry-run",
    "git pull": "-f|--force -r|--rebase -p|--prune -X|--strategy-option",
    "git push": "-f|--force -n|--dry-run -d|--delete -u|--set-upstream -o|--push-option",
    "git rebase": "-i|--interactive -x|--exec -f|--force-rebase -s|--strategy -X|--strategy-option",
    "git restore": "-S|--staged -W|--worktree -s|--source -p|--patch",
    "git revert": "-n|--no-commit -e|--edit",
    "git rm": "-f|--force -n|--dry-run",
    "git stash": "-u|--include-untracked -a|--all -k|--keep-index -m|--message -p|--patch",
    "git submodule": "-f|--force",
    "git switch": "-f|--force|--discard-changes -c|--create -C|--force-create -d|--detach -t|--track",
    "git tag": "-d|--delete -f|--force -a|--annotate -s|--sign -m|--message -F|--file",
    "git worktree": "-f|--force -d|--detach",
    "kubectl": "-n|--namespace -A|--all-namespaces",
    "npm": "-g|--global -D|--save-dev -f|--force",
    "rm": "-r|-R|--recursive -f|--force",
}
# Options that are short for two others.
_PAIRS = {"git branch": {"-D": ("-d", "-f"), "-M": ("-m", "-f"), "-C": ("-c", "-f")}}
# Operands that do what an option does, by their first sign.
_SIGNS = {"git push": {"+": "-f", ":": "-d"}}
# Options that take a value only if it is joined to them, as in `-uno`.
_TAKE_JOINED_VALUES = {"git commit": ("-u", "-S"), "git merge": ("-S",), "git status": ("-u",), "mysql": ("-p",)}


class Option:
    """`value` is None if it has none for certain. `before` is then the place of the operand that follows it, if any."""

    def __init__(self, name: str, value: str | None = None) -> None:
        self.name, self.value = name, value
        self.before: int | None = None


class Dialect:
    """How one command's program reads its options. The words of a glob are read in the same way."""

    def __init__(self, words: list[str]) -> None:
        program = words[0].rpartition("/")[2]
        verb = next((word for word in words[1:] if not word.startswith("-")), "")
        keys = (program, f"{program} {verb}")
        self._is_known = program in TAKE_VALUES
        is_cmdlet = program[:1].isupper() and "-" in program
        self._bundles = program not in _NEVER_BUNDLE and not is_cmdlet
        own = [_ALSO_TAKE_VALUES.get(key, "") for key in keys]
        self._valued = " ".join([TAKE_VALUES.get(program, ""), *own, *_OFTEN_TAKE_VALUES, *_TAKE_TEXT]).split()
        self._take_any_word = " ".join([*own, *_TAKE_TEXT]).split()
        self._synonyms = [names.split("|") for key in keys for names in _SYNONYMS.get(key, "").split()]
        self._pairs, self._signs = _PAIRS.get(keys[1], {}), _SIGNS.get(keys[1], {})
        self._take_joined = [name for key in keys for name in _TAKE_JOINED_VALUES.get(key, ())]

    def spellings(self, option: Option) -> list[str]:
        if not self._bundles:
            return [f"{dashes}{option.name.lstrip('-')}" for dashes in ("-", "--")]
        return next((names for names in self._synonyms if option.name in names), [option.name])

    def read(self, words: list[str]) -> tuple[list[Option], list[str]]:
        """The options, and the other words. The program is the first of those, and `--` is one."""
        options: list[Option] = []
        operands, at = words[:1], 1
        while at < len(words) and words[at] != "--":
            word, following = words[at], words[at + 1 : at + 3]
            at += 1
            if not word.startswith("-") or word == "-":
                operands.append(word)
                continue
            options += self._unbundled(word)
            last = options[-1]
            if last.value is not None or not following:
                continue
            if following[0].startswith("-") and last.name not in self._take_any_word:
                continue
            if last.name in self._valued or (len(operands) == 1 and self._seems_a_value(following)):
                last.value = following[0]
                at += 1
            else:
                last.before = len(operands)
        return self._spelt_out(options), operands + words[at:]

    def implied(self, operands: list[str]) -> list[Option]:
        """The options that a command need not give, as `git push origin +main` does not give `--force`."""
        return [Option(self._signs[word[0]]) for word in operands if word[1:] and word[0] in self._signs]

    def _spelt_out(self, options: list[Option]) -> list[Option]:
        found: list[Option] = []
        for option in options:
            found += map(Option, self._pairs[option.name]) if option.name in self._pairs else [option]
        return found

    def _seems_a_value(self, following: list[str]) -> bool:
        """As `a.ini` does in `tool -c a.ini migrate`: it is no subcommand, and one comes after it."""
        return not self._is_known and [word.replace("-", "").isalpha() for word in following] == [False, True]

    def _unbundled(self, word: str) -> list[Option]:
        name, equals, value = word.partition("=")
        whole = [Option(name, value if equals else None)]
        if word.startswith("--") or not self._bundles:
            return whole
        options: list[Option] = []
        for at, letter in enumerate(word[1 : _LONGEST_BUNDLE + 2], 2):
            if f"-{letter}" in self._valued or f"-{letter}" in self._take_joined:
                rest = word[at:].removeprefix("=")
                return [*options, Option(f"-{letter}", rest or None)]
            options.append(Option(f"-{letter}"))
        letters = word[1:].removesuffix("*").removesuffix('""')
        is_bundle = letters.isalnum() and len(letters) <= _LONGEST_BUNDLE
        return options[: len(letters)] if is_bundle else whole
