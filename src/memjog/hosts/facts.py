"""The plain facts of a host. The hook reads them, so they cost no import."""

from __future__ import annotations

import os

from memjog.memory.frozen import Frozen


class Folder(Frozen):
    """A folder that is at `usual` unless an environment variable moves it. `inside` is joined to either."""

    usual: str
    variable: str = ""
    inside: str = ""

    def path(self) -> str:
        base = os.path.expanduser(os.environ.get(self.variable) or self.usual)
        return os.path.abspath(os.path.join(base, self.inside))


class ShellVariables(Frozen):
    """What a host sets in the shell of its agent: any of `marks` gives it away, and `session` names the run.

    Several hosts may have marked one shell, when one runs inside another or is a fork of another. If nothing else
    tells which is calling, it is the one of highest `precedence`. With `subagents_differ`, a subagent's shell
    names a session that is not the run's. The marks `in_hooks` are those that its own hook is given too.
    """

    marks: tuple[str, ...]
    session: tuple[str, ...] = ()
    precedence: int = 0
    subagents_differ: bool = False
    in_hooks: tuple[str, ...] = ()


class Facts(Frozen):
    """`programs` are its commands on the PATH, and `instructions` the person's own files in its `settings`.

    It is `tried` if the tests run the real program. `client` is a word of the name that it gives to an MCP server,
    if its own name is not. `silence` is what the hook prints when it has nothing to say. `room` is how many
    bytes of a reply are sure to reach its model whole. With `answers_person`, the hook can answer a prompt
    to the person directly, and the model sees neither.
    """

    title: str
    programs: tuple[str, ...]
    settings: Folder
    shell: ShellVariables
    instructions: tuple[str, ...] = ()
    tried: bool = True
    client: str = ""
    silence: str = ""
    room: int = 9_000
    answers_person: bool = False
    command: str = "/memjog"
    """What the person types there to speak to memjog."""
