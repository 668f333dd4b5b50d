"""Secrets known by the name they are given: variables, flags, headers, query parameters, JSON and YAML.

The more surely the name means a secret, and the more surely the value is a literal, the less the value
itself needs to look like one.
"""

from __future__ import annotations

import re

from memjog.redaction.secret_patterns import matches_at
from memjog.redaction.values import JUDGED_LENGTH, is_code, is_mixed, is_name, is_placeholder, is_random

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

# Each kind of name, with a sample in which `{}` stands for a secret, and a look-alike.
SAMPLES = {
    "named-password": ("Server=db;Password={};", "password = read_password()"),
    "named-secret": ('{{"api_key": "{}"}}', "GITHUB_TOKEN=$TOKEN"),
    "named-key": ("MAPS_KEY={}", "SORT_KEY=created_at"),
}

_TRIGGERS = ("pass", "pw", "secret", "token", "key", "auth", "cred", "session", "salt", "_pat", "cookie", "psk")
_ENDING = (
    r"(pass(?:word|wd|phrase|code)?|pwd?|secret|token|key(?:[_-]base|-data)?|auth|credentials?|"
    r"session(?:[_-]?id)?|salt|_pat|cookie|psk)(?:_?\d{1,2}|_(?:prod|production|dev|staging|test|live|old|new))?"
)
_SEPARATOR = (
    r"""[\\"'`*\]]{0,3}(?:(?:: ?(?:str|string))?([ \t]{0,40}+(?::=|=>|=(?![=~])|:(?!:))(?:\*\*(?= ))?[ \t]{0,40}+)"""
    r"""|[ \t]{1,9}+)"""
)
_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyz0123456789_.-"
_SECRET_KEYS = (
    *("api", "access", "secret", "private", "signing", "encryption", "master", "account", "auth"),
    *("license", "licence", "subscription", "app", "client", "admin", "role", "shared", "hmac", "jwt"),
)
_OPEN_KEYS = ("public", "pub", "publishable", "cache", "primary", "foreign", "idempotency", "gpg", "recv", "host")
_VERBS = ("show", "hide", "toggle", "forgot", "change", "reset", "has", "is", "on", "check", "validate", "verify")
# A lexer, a design system and a compiler have tokens and passes too, and Kubernetes calls its secrets by name.
_AMBIGUOUS = r"(?:colou?r|design|theme|style|css)?[_.-]?token|pass|(?:existing|(?:image)?pull|tls)[_-]?secret"
_QUOTED = (
    r'''"""([^"]{1,4000}+)"""|\\"([^"\n]{0,4000}?)\\"|"((?:[^"\\\n]|\\.){0,4000}+)"'''
    r"""|'([^'\n]{0,4000}+)'|`([^`\n]{0,4000}+)`"""
)
_BARE = r"""(?:[^\s"'`,;&\\]|[,;&](?![\w. -]{1,40}+[=:]|[\s"',;&]|\Z))"""
_BLOCK = r"[|>][-+]?\r?\n([ \t]++)([^\r\n]++(?:\r?\n\1[^\r\n]++)*+)"


def find(text: str, lowered: str) -> Iterator[tuple[int, int, str]]:
    """The start, end and rule of each secret; `lowered` is the text in lower case, at the same offsets."""
    covered = 0
    for match in matches_at(_TRIGGERS, _ENDING + _SEPARATOR, lowered):
        if match.start() < covered:
            continue
        before = lowered[max(0, match.start() - 60) : match.start()]
        start = match.start() - len(before) + len(before.rstrip(_NAME_CHARACTERS))
        name = text[start : match.end(1)]
        is_flag = name.startswith("-")
        if match[2] is None and (not is_flag or text.startswith("-", match.end())):
            continue
        separator = match[2] or " "
        rule = _rule(name, match[1], separator)
        if not rule:
            continue
        if span := _secret_at(text, match.end(), rule, name, separator):
            covered = span[1]
            yield *span, rule


def _rule(name: str, ending: str, separator: str) -> str | None:
    """Which kind of name it is, if it may be a secret's. `ending` is its last word, in lower case."""
    stem = name[: -len(ending)]
    starts_word = not stem or not stem[-1].isalpha() or (name[len(stem)].isupper() and stem[-1].islower())
    qualifier = stem.lower().rstrip("_.-")
    if qualifier.endswith(("-no", "-ask")) or name.endswith("signingkey"):  # git's is the id of a public key
        return None
    if ending.startswith(("pass", "pw")):
        is_setting = separator == "=" or (bool(stem) and name.isupper())
        return _password_rule(ending, qualifier, starts_word=starts_word, is_setting=is_setting)
    if ending.startswith("key"):
        if qualifier.endswith(_SECRET_KEYS):
            return "named-secret"
        is_setting = name.isupper() or name.startswith("-")
        return "named-key" if starts_word and is_setting and not qualifier.endswith(_OPEN_KEYS) else None
    if ending == "token" and qualifier.endswith(("page", "next", "continuation", "cancellation")):
        return None
    if ending in ("secret", "token", "psk"):
        return "named-secret"
    if ending.startswith("session") and not name.isupper():
        return None  # an agent's or a terminal's session, far more often than a login's
    return "named-key" if starts_word or ending == "_pat" or name.isupper() else None


def _password_rule(ending: str, qualifier: str, *, starts_word: bool, is_setting: bool) -> str | None:
    if ending.startswith("pass") and qualifier in _VERBS:
        return "named-key"
    if ending not in ("pass", "pw", "pwd"):
        return "named-password"
    if not starts_word and qualifier.lstrip("-") not in ("db", "pg", "ssh", "store", "key", "require"):
        return None
    return "named-password" if is_setting else "named-secret"


def _secret_at(text: str, start: int, rule: str, name: str, separator: str) -> tuple[int, int] | None:
    """The span of the value that begins at `start`, if it is a secret."""
    if text.startswith(("b'", 'b"', "r'", 'r"'), start):
        start += 1
    if quoted := _quoted_at(text, start):
        value = quoted[quoted.lastindex or 0][:JUDGED_LENGTH]
        # In "run with `TOKEN=` and `x`" the quote closes; it does not open.
        if value != value.strip() or is_placeholder(value):
            return None
        if _is_reference(value, name, separator) or not _is_literal_secret(value.partition("\n")[0], rule, name):
            return None
        whole = quoted.re.match(text, start) or quoted
        return whole.span(whole.lastindex or 0)
    if text.startswith(("'", '"'), start):  # never closed, as in text that was cut short
        start += 1
    return _bare_secret_at(text, start, rule, name, separator)


def _quoted_at(text: str, start: int) -> re.Match[str] | None:
    """A value in quotes, or as much of one in a YAML block as is judged."""
    if text.startswith(("|", ">"), start):
        return re.compile(_BLOCK).match(text, start, start + 2 * JUDGED_LENGTH)
    if text.startswith(('"', "'", "`", "\\"), start):
        return re.compile(_QUOTED).match(text, start)
    return None


def _bare_secret_at(text: str, start: int, rule: str, name: str, separator: str) -> tuple[int, int] | None:
    bare = re.compile(f"{_BARE}{{1,{JUDGED_LENGTH}}}+").match(text, start)
    if not bare:
        return None
    value = _trimmed(bare[0])
    if is_placeholder(bare[0]) or is_placeholder(value) or _is_reference(value, name, separator):
        return None
    ends_line = text[bare.end() : bare.end() + 40].lstrip(" \t")[:1] in ("", "\r", "\n", "#")
    if not _is_bare_secret(value, rule, name, separator, ends_line and value == bare[0]):
        return None
    whole = re.compile(f"{_BARE}++").match(text, start) or bare
    return start, start + len(_trimmed(whole[0]))


def _trimmed(value: str) -> str:
    """The value without the punctuation of the sentence or brackets around it."""
    return value.rstrip(".:)]}>，。")


def _is_reference(value: str, name: str, separator: str) -> bool:
    """Whether a name that need not mean a secret is given what reads as the name of something else."""
    if name == "PASS" and ":" in separator and re.match(r"[Tt]est[A-Z_]", value):  # a test runner's output
        return True
    if name.lower().lstrip("-") == "secret":
        return is_name(value) and bool(re.search(r"/|-v\d+$", value))
    is_variable = name.isupper() and "=" in separator
    return not is_variable and is_name(value) and bool(re.fullmatch(_AMBIGUOUS, name.lower()))


def _is_literal_secret(value: str, rule: str, name: str) -> bool:
    if rule == "named-key":
        return is_random(value)
    if rule == "named-password":
        return len(value) >= 2 and ("password" not in value.lower() or is_mixed(value) or value.isalpha())
    if is_mixed(value) or is_random(value):
        return True
    # A lexer has tokens too, and a bare `token` is often one of those.
    least = 16 if name.lower() in ("token", "pass") else 6
    return len(value) >= least and " " not in value and value.isascii() and not value.isdigit()


def _is_bare_secret(value: str, rule: str, name: str, separator: str, ends_line: bool) -> bool:
    is_setting = separator == "=" and (name.isupper() or name.startswith("-"))
    if is_code(value) and not (is_setting and value.isidentifier()):
        return False
    if is_setting:
        return _is_literal_secret(value, rule, name)
    if rule == "named-key":
        return is_random(value)
    if is_mixed(value) or is_random(value) or (len(value) >= 20 and value.isalnum() and value.isascii()):
        return True
    if rule != "named-password" or not value.isascii():
        return False
    is_alone = separator == "=" or (ends_line and separator.strip() in (":", ""))
    return len(value) >= 4 and (value.isdigit() or is_alone)
