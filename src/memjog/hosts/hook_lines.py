"""The line by which a host's shell starts the hook, in each shell's language, and reading one back.

Each line ends in a guard. A missing program exits with 127 and a broken one with 1 or 2, and hosts take those for a
refusal of the call.
"""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Mapping, Sequence

POSIX_GUARD = " 2>/dev/null || true"
POWERSHELL_GUARD = "; exit 0"
CMD_GUARD = " 2>nul & exit /b 0"

_OURS = re.compile(r"""(?:.*[ /\\"])?(?:memjog-hook(?:\.exe)?['"]?|-m memjog\.hook) [a-z]+(?: --home (.+))?""", re.I)
_NOT_IN_DOUBLE_QUOTES = '$`"“”„\\!'


def is_windows() -> bool:
    return os.name == "nt"


def posix(words: Sequence[str], env: Mapping[str, str]) -> str:
    """Codex's approval covers this text, so it must not change from one release to the next."""
    variables = "".join(f"{name}={shlex.quote(value)} " for name, value in env.items())
    return variables + shlex.join(words) + POSIX_GUARD


def powershell(words: Sequence[str], env: Mapping[str, str]) -> str:
    """It means the same to Git Bash, since a host may pick either. A host may also pipe the payload into it.

    So it sets no variable, and quotes only the parts of a path that need it: to PowerShell, a line that starts with a
    quote is a string and no command.
    """
    quoted = [re.sub(r"[^\w/:.-]", _quoted, word).replace('""', "") for word in [*words, *_home_option(env)]]
    return " ".join(quoted) + POWERSHELL_GUARD


def cmd(words: Sequence[str], env: Mapping[str, str]) -> str:
    """The `@` keeps `cmd /c` from taking off the quotes at the line's start."""
    program, *rest = [*words, *_home_option(env)]
    quoted = [word if re.fullmatch(r"[\w.-]+", word) else f'"{word}"' for word in rest]
    return " ".join(['@"{}"'.format(program.replace("/", "\\")), *quoted]) + CMD_GUARD


def unguarded(line: str) -> str:
    return line.removesuffix(POSIX_GUARD).removesuffix(POWERSHELL_GUARD).removesuffix(CMD_GUARD)


def is_ours(line: str) -> bool:
    """Whether a command is memjog's hook, of whichever installation."""
    return bool(_OURS.fullmatch(unguarded(line)))


def home_in(line: str) -> str:
    """The MEMJOG_HOME that one of our lines names, if any."""
    found = _OURS.fullmatch(unguarded(line))
    rest = line.removeprefix("MEMJOG_HOME=") if line.startswith("MEMJOG_HOME=") else found and found[1]
    if not rest:
        return ""
    lexer = shlex.shlex(rest, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    return os.path.normpath(next(lexer))


def _home_option(env: Mapping[str, str]) -> list[str]:
    return ["--home", env["MEMJOG_HOME"].replace(os.sep, "/")] if "MEMJOG_HOME" in env else []


def _quoted(sign: re.Match[str]) -> str:
    return f"'{sign[0]}'" if sign[0] in _NOT_IN_DOUBLE_QUOTES else f'"{sign[0]}"'
