"""Telling a secret value from what stands in its place: a placeholder, a reference, code or a word."""

from __future__ import annotations

import re

MARKER = "[redacted]"
JUDGED_LENGTH = 200  # a longer value is judged by its start, which keeps every rule linear

_KINDS = "".join(
    "0" if c.isdigit() else "A" if c.isupper() else "a" if c.islower() else "-" for c in map(chr, range(128))
)
_FILLERS = (
    *("xxx", "***", "...", "…", "•••", "redacted", "placeholder", "changeme", "change_me", "change-me"),
    *("replace_", "replace-", "replaceme", "example", "dummy", "_here", "-here", "your_", "your-", "your "),
    *("${", "{{", "$("),
)
_NON_VALUES = """
    true false yes no on off null nil none undefined nan empty blank unset unknown n/a na tbd todo optional
    required hidden masked omitted removed missing invalid expired enabled disabled default auto inherit
    str string int integer number bool boolean bytes text varchar any object secretstr value val env
    password passwd pass pwd passphrase token key apikey credentials user username name foo bar
    include omit same-origin read write prompt stdin file bcrypt argon2 scrypt hashed encrypted plaintext
    option options flag flags argument arguments
"""
# Ordinary technical words with a digit in them.
_TERM = (
    r"(?i)(?:(?:base|sha|md|aes|rsa|hs|rs|es|ed|p|x|utf|oauth|argon|pbkdf|u?int|uuidv?|v|rfc|iso|ipv|http|tls"
    r"|n?(?:var)?char|(?:var)?binary|string|(?:tiny|medium|long)?text|bytes?|bcrypt)"
    r"-?\d[\d.]*(?:id|i|d)?|(?:min|max)?\d{1,4}[-+]?(?:bits?|bytes?|char\w*|digits?|days?|hours?|min\w*|[smhdk])"
    r"|1password|auth0|2fa|k8s|s3|ec2|\d{4}-\d\d-\d\d)(?:[-_/][a-z0-9]{1,12})*"
)
_FILE = r"[\w./-]+\.(?:pem|key|crt|p8|p12|pfx|jks|json|ya?ml|toml|txt|md|env)|id_(?:rsa|ecdsa|ed25519)\w*"
_WORDS = r"(?:[A-Z]?[a-z]{2,}+|[A-Z]{2,}+|v?\d{1,4}+(?![a-zA-Z\d])|[-_./=])++"
_NAME = r"(?:--)?(?:[a-z]{2,14}+\d?[-_./]){1,6}+(?:[a-z]{2,14}+|v?\d{1,4}+(?:x[sl])?)"


def is_placeholder(value: str) -> bool:
    """Whether the value says where a secret goes or comes from, in place of being one."""
    lowered = value.lower()
    if not any(map(str.isalnum, value)) or (" " not in value and f" {lowered} " in _non_values()):
        return True
    if (value.startswith(("/", "./", "../", "~/")) or re.fullmatch(_FILE, value)) and not is_random(value):
        return True
    if value.startswith(("http://", "https://", "op://", "file:", "env:", "vault:", "arn:", "ENC[")):
        return True
    if value[0] + value[-1] in ("<>", "{}", "[]", "()", "%%") or lowered in ("%s", "%v", "%q"):
        return True
    if value[0] in "$%<{" and re.match(
        r"\$(?:[A-Z_][A-Z0-9_]*|[a-z_][a-zA-Z_]*\d?|\d)(?![\w$!@#])|%\(|[<{][a-z]+$", value
    ):
        return True
    if "_" in value and value.isupper() and value.isidentifier() and not is_mixed(value):
        return True  # the name of a variable
    return any(map(lowered.__contains__, _FILLERS)) and not _is_long_and_varied(value)


def is_code(value: str) -> bool:
    """Whether an unquoted value reads as an expression: a call, an attribute, a type or a secret's variable."""
    if value.lower().rstrip("0123456789") in ("varchar", "nvarchar", "char"):
        return True
    if re.match(r"[&*@]?[A-Za-z_][A-Za-z_.:]*\d{0,3}(?:[(\[<]|\??\.[A-Za-z_]{2}|::|->)", value):
        return not is_random(value)
    named = any(word in value.lower() for word in ("passw", "pwd", "secret", "token", "key", "cred"))
    return named and value.isidentifier() and not any(map(str.isdigit, value))


def is_mixed(value: str) -> bool:
    """Whether the value is one run that mixes letters with digits or symbols, as no word or term does."""
    if len(value) < 6 or " " in value or not value.isascii() or not any(map(str.isalpha, value)):
        return False
    if value.isupper() and "_" in value and all(len(part) < 12 for part in value.split("_")):
        return False
    has_symbol = any(symbol in value[1:-1] for symbol in "!@#$%^&")
    return (has_symbol or any(map(str.isdigit, value))) and not re.fullmatch(_TERM, value)


def is_random(value: str) -> bool:
    """Whether the value looks generated: long, and changing often between capitals, letters and digits."""
    if len(value) < 16 or " " in value or not value.isascii():
        return False
    kinds = value[:JUDGED_LENGTH].translate(_KINDS)
    # "Aa" is left out: a capital that starts a word is no sign of chance.
    changes = sum(map(kinds.count, ("aA", "a0", "0a", "A0", "0A")))
    return changes * (6 if "0" in kinds else 4) >= len(kinds)


def is_name(value: str) -> bool:
    """Whether the value reads as the name of something else, as `color-blue-500` and `PROJ-1234` do."""
    lowered = value.lower()
    if any(word in lowered for word in ("secret", "token", "key", "pass")):
        return False
    return value in (lowered, value.upper()) and bool(re.fullmatch(_NAME, lowered))


def is_generated(value: str) -> bool:
    """Whether the value is random, and no run of words and numbers that only seems so."""
    if not is_random(value) or re.fullmatch(_WORDS, value) or is_placeholder(value):
        return False
    return len("".join(re.findall(r"[A-Z][a-z]{3,}", value))) < 0.6 * len(value)


def is_strong(value: str) -> bool:
    """Whether the value could hardly be anything but a secret, so that a faint hint beside it is enough."""
    if not any(map(str.isdigit, value)):
        return len(value) >= 32 and is_generated(value)
    has_symbol = any(symbol in value for symbol in "!#$%^&*")
    is_password = has_symbol and is_mixed(value) and not re.search(r"[/\\(){}]|\.\w", value)
    return is_generated(value) or (is_password and not is_placeholder(value))


def _is_long_and_varied(value: str) -> bool:
    """Whether a filler such as `xxx` is in the value only by chance."""
    return (
        len(value) >= 32
        and value.lower().count("x") < len(value) / 4
        and is_random(value)
        and "$" not in value
        and "{" not in value
    )


def _non_values() -> str:
    return _NON_VALUES.replace("\n", " ")
