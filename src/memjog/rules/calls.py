"""What a tool call touches, including the files that its shell command names."""

from __future__ import annotations

import os
import re
from functools import cached_property
from itertools import chain, pairwise

from memjog.memory.actions import CallTool, ChangeFiles, ReadFiles, RunCommand
from memjog.memory.text import fold
from memjog.rules.files import Disk
from memjog.runs.events import AfterCall, BeforeCall, Prompt
from memjog.shell import glance
from memjog.store.files import is_inside

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from memjog.memory.actions import Action, FileChange
    from memjog.rules.files import Files
    from memjog.runs.events import Event
    from memjog.shell import Command

_QUOTED = r"""(?s)<<.*|'[^']*'|"[^"]*\""""
_LONGEST_GLANCED = 4_000
_MOST_WILDCARDS = 200
_CHANGE_FOLDERS = ("rm", "mv", "cp", "find", "rsync", "trash", "rimraf", "xargs")
_GO_TO_A_FOLDER = ("cd", "pushd", "-C", "--prefix", "--cwd", "--dir", "Set-Location", "Push-Location")
_BETWEEN_WORDS = dict.fromkeys(map(ord, ";|&<>()`="), " ")


class Call:
    """A command is parsed only when something asks, since that can cost as much as the rest of the hook.

    `line` is the command, and `named_reads` and `named_writes` are the paths that a file tool is given.
    """

    def __init__(self, action: Action, files: Files) -> None:
        self.action, self.files = action, files
        self.line = action.line if isinstance(action, RunCommand) else ""
        self._shell = action.shell if isinstance(action, RunCommand) else "posix"
        self.named_reads = action.paths if isinstance(action, ReadFiles) else getattr(action, "reads", ())
        self._named_changes = action.changes if isinstance(action, ChangeFiles) else ()
        self.named_writes = tuple(change.path for change in self._named_changes)
        self._changes: dict[int, list[FileChange]] = {}
        self._wildcards_left = _MOST_WILDCARDS

    def among(self, files: Files) -> Call:
        """The same call as another project's rules see it. Its line is not parsed twice."""
        call = Call(self.action, files)
        if self.is_parsed:
            call.commands = self.commands
        return call

    @property
    def is_parsed(self) -> bool:
        return "commands" in vars(self)

    @cached_property
    def commands(self) -> list[Command]:
        if not self.line:
            return []
        from memjog.shell import commands

        return commands(self.line, self._shell)

    @cached_property
    def git_commands(self) -> list[Command]:
        """Those that may change which branch or repository a later one lands in."""
        makes_a_repository = {"init", "clone"}.intersection
        return [
            command
            for command in self.commands
            if command.switches_to
            or command.adds_worktree
            or (command.program in ("git", "gh", "glab") and makes_a_repository(command.words[1:4]))
        ]

    @cached_property
    def read_paths(self) -> list[str]:
        return [*self.named_reads, *self.expanded(path for command in self.commands for path in command.reads)]

    @cached_property
    def changes(self) -> list[FileChange]:
        if isinstance(self.action, ChangeFiles):
            return list(self.action.changes)
        return [change for command in self.commands for change in self.changes_of(command)]

    @cached_property
    def last_changes(self) -> dict[str, FileChange]:
        return {change.path: change for change in self.changes}

    def changes_of(self, command: Command) -> list[FileChange]:
        """With one for each file that a wildcard stands for."""
        if command.index not in self._changes:
            self._changes[command.index] = [
                change if path == change.path else change.but(path=path)
                for change in command.changes
                if not self._is_only_the_folder(change, command)
                for path in self.expanded([change.path])
            ]
        return self._changes[command.index]

    def _is_only_the_folder(self, change: FileChange, command: Command) -> bool:
        """The line does not tell whether `cp a.sql db` writes `db` or `db/a.sql`, so it gives both."""
        if not change.source or not self.files.exists(change.path) or self.files.is_file(change.path):
            return False
        return any(other.source and other.path.startswith(f"{change.path}/") for other in command.changes)

    def expanded(self, paths: Iterable[str]) -> list[str]:
        """The paths of a command, and those that the shell puts in place of their wildcards."""
        paths = list(paths)
        patterns = [path for path in paths if "*" in path or "?" in path][: self._wildcards_left]
        self._wildcards_left -= len(patterns)
        return paths + [path for pattern in patterns for path in self.files.expanded(pattern)]

    def carry_out(self) -> None:
        """Tell `files` of the call's changes, for a run that is only played through."""
        from memjog.rules.kinds.writes import FileWrite

        for change in self.changes:
            if not change.restores or self.files.is_file(change.path):
                self.files.remember(change.path, FileWrite(change, self.files).after, exists=change.how != "remove")

    @cached_property
    def places(self) -> list[str]:
        """The files and folders that it may act on. Its line is parsed only if the words alone could mislead."""
        words = self.command_text[:_LONGEST_GLANCED].translate(_BETWEEN_WORDS).split()
        folders = [word for before, word in pairwise(words) if before in _GO_TO_A_FOLDER]
        paths = folders + [word for word in words if "/" in word]
        if self.line and not self._is_plain(folders, paths):
            paths = [command.folder for command in self.commands if command.folder]
            paths += [path for command in self.commands for path in (*command.reads, *command.writes)]
        paths = [*self.named_writes, *self.named_reads, *paths]
        return [path for path in dict.fromkeys(paths) if not self.files.is_on_another_machine(path)]

    def _is_plain(self, folders: list[str], paths: list[str]) -> bool:
        """Whether each path in the line is one word that says where it leads, as far as checkouts go."""
        if len(self.line) > _LONGEST_GLANCED or len(folders) > 1 or "\\ " in self.line or not self.spells_all_out:
            return False
        if os.sep == "\\" and "\\" in self.line:
            return False
        start = self.files.roots[-1] if self.files.roots else self.files.folder
        leaves = (path for path in paths if "$" in path or not is_inside(self.files.absolute(path), start))
        return all(path.startswith("/dev/") for path in leaves) and bool(self.files.roots or not paths)

    @cached_property
    def spells_all_out(self) -> bool:
        """Whether its text holds the name of each program that it runs, so that a missing needle proves something."""
        return not self.line or glance.spells_all_out(self.line, self._shell)

    @cached_property
    def may_search(self) -> bool:
        """Whether it could read files that it does not name, as `grep -r` does."""
        return bool(self.action.searches) if isinstance(self.action, CallTool) else glance.may_search(self.line)

    @cached_property
    def words(self) -> set[str]:
        """Those of its command, each as it would be named if it were a program."""
        return glance.program_names(self.command_text)

    @cached_property
    def may_write(self) -> bool:
        """Of a host's own other tools, some wait for the person or for a subagent, whose calls come by themselves."""
        if self.line:
            return not glance.only_reads(self.line, self._shell)
        return "/" in self.action.name if isinstance(self.action, CallTool) else not isinstance(self.action, ReadFiles)

    @cached_property
    def may_change_folders(self) -> bool:
        """Whether it could change files whose names it does not spell out, as `rm -rf db` does."""
        words = self.words
        by_git = "git" in words and not words.isdisjoint(("clean", "checkout", "restore", "reset"))
        return by_git or not words.isdisjoint(_CHANGE_FOLDERS) or any(change.folder for change in self._named_changes)

    @cached_property
    def folded_paths(self) -> str:
        return fold(self.path_text)

    @cached_property
    def folded_command(self) -> str:
        return self.command_text.casefold()

    @cached_property
    def path_text(self) -> str:
        """Text that holds every part of every path that the call could mean, at no cost in parsing."""
        paths = [*self.named_reads, *self.named_writes]
        folders = ["", *re.findall(r"\bcd +([^\s;&|]+)", self.command_text)] if "cd " in self.line else [""]
        words = self.command_text[:_LONGEST_GLANCED].translate(_BETWEEN_WORDS).split()
        in_folders = (os.path.join(folder, word) for folder in folders for word in words if not word.startswith("-"))
        paths += [*map(self.files.absolute, paths), *self.files.link_targets(chain(paths, in_folders))]
        if self._wildcards:
            paths += self.expanded(os.path.join(folder, word) for folder in folders for word in self._wildcards)
        home = os.path.expanduser("~") if any(sign in self.line for sign in ("~", "HOME", "USERPROFILE")) else ""
        return "\n".join([*paths, self.files.folder, home, self.command_text])

    @cached_property
    def command_text(self) -> str:
        """The command with its quoting gone. In Windows's shells a backslash is no quoting, but part of a path."""
        line = self.line if self._shell == "posix" else self.line.replace("\\", "/")
        return line.replace("\\\n", "").translate(dict.fromkeys(map(ord, "\"'\\")))

    @cached_property
    def _wildcards(self) -> list[str]:
        """The words in whose place the shell will put names that the line does not spell out."""
        bare = re.sub(_QUOTED, "", self.line) if "*" in self.line else ""
        return [word for word in re.split(r"[\s;&|<>()]+", bare) if "*" in word] if "*" in bare else []


def call_of(event: Event, roots: Sequence[str]) -> Call:
    """A prompt reads the files that it mentions, and a read that failed has read nothing."""
    files = Disk(event.origin.folder, roots)
    if isinstance(event, BeforeCall | AfterCall):
        failed_to_read = isinstance(event, AfterCall) and event.failed and isinstance(event.action, ReadFiles)
        return Call(ReadFiles(()) if failed_to_read else event.action, files)
    mentions = event.mentions if isinstance(event, Prompt) else ()
    return Call(ReadFiles(tuple(path for path in mentions if os.path.isfile(files.absolute(path)))), files)
