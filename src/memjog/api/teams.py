"""Setting a repository up for a team."""

from __future__ import annotations

import os
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Any

from memjog.api import scopes
from memjog.errors import DeniedError, InvalidError
from memjog.store import files, git
from memjog.store.workspace import Workspace

_README = """\
# What is this folder?

It holds what this team wants its coding agents to know. Each file in `memory/` is one note in plain Markdown:
a decision, a hard-won fact or a convention. A note that has `rules:` at its top is also enforced, so an agent that is
about to break it is stopped and told why. Edit and review the notes like any other file.

The tool that reads them is memjog. It works with Claude Code, Codex, Gemini CLI and other agents.

- If you have it, read the notes and run `memjog trust` once in your clone. Until then your agents get none of them.
- To add a note: `memjog add --scope project "The text of the note"`.
- If you do not have it, there is nothing to set up. Where CI runs `memjog check`, it tells you of a broken rule.
"""
_CI = """\
- uses: actions/checkout@v4
  with: {fetch-depth: 0}
- run: pipx install "$MEMJOG_SOURCE"  # the git address from which you got memjog
- run: memjog check --scope project
- run: memjog check --scope project --diff "origin/$GITHUB_BASE_REF"
"""
_PRE_COMMIT = """\
- repo: local
  hooks:
    - {id: memjog-check, name: memjog check, entry: memjog check --scope project,
       language: system, pass_filenames: false, always_run: true}
    - {id: memjog-rules, name: memjog rules, entry: memjog check --scope project --staged,
       language: system, pass_filenames: false, always_run: true}
"""


@dataclass(frozen=True)
class TeamSetup:
    """`memories` are those that the repository already held, which are now trusted.

    `ci` has the steps for a GitHub workflow on pull requests, and `pre_commit` an entry for pre-commit's `repos`.
    `warning` says why the folder would not reach the team, if it would not.
    """

    folder: str
    created: bool
    memories: tuple[str, ...]
    ci: str = _CI
    pre_commit: str = _PRE_COMMIT
    warning: str = ""

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def init(workspace: Workspace) -> TeamSetup:
    if not workspace.project or not workspace.storage.is_local:
        raise InvalidError("There is no repository here to set up. Go to one, or run `git init` first.")
    workspace.check_may_write()
    workspace.require_person("set a repository up")
    folder = os.path.join(workspace.project.root, ".memjog")
    if os.path.realpath(folder) != folder or os.path.isfile(folder):
        raise DeniedError(f"{folder} is a link or a file. Move it away, and run `memjog init` again.")
    readme = os.path.join(folder, "README.md")
    if created := not os.path.lexists(readme):
        files.make_folder(workspace.scope("project").folder, private=False)
        files.write(readme, _README.encode(), private=False)
    return TeamSetup(
        folder, created, tuple(scopes.trust(workspace, revoke=False)), warning=_ignored(workspace.project.root)
    )


def _ignored(root: str) -> str:
    with suppress(git.GitError):  # as it is where git does not ignore the path
        git.run(root, "check-ignore", "--quiet", "--no-index", ".memjog/memory/note.md")
        return (
            "git ignores the files in .memjog/memory/, so your team would not get them."
            " `git check-ignore -v .memjog/memory/note.md` names the line to change."
        )
    return ""
