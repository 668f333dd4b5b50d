"""What a secret looks like. Each rule stands beside a sample that it must catch and a look-alike that it must not.

Every pattern starts at a fixed word and bounds or never gives back what it takes, so each is linear.
"""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


class Rule:
    """`triggers` are lower-case texts, one of which any match holds. The secret is the last named group, or all."""

    def __init__(
        self,
        name: str,
        triggers: str,
        pattern: str,
        confirm: Callable[[re.Match[str]], object] = bool,
        *,
        secret: str,
        harmless: str,
    ) -> None:
        self.name, self.triggers, self.pattern, self.confirm = name, triggers.split("|"), pattern, confirm
        self.secret, self.harmless = secret, harmless


def _noise(length: int) -> str:
    """Samples are put together when they are needed, so that no scanner takes this file for a leak."""
    return ("Zx7Qp2Lm9" * 12)[:length]


_NOT_VALUES = frozenset(
    [
        "true",
        "false",
        "none",
        "null",
        "nil",
        "yes",
        "no",
        "on",
        "off",
        "str",
        "string",
        "int",
        "bool",
        "bytes",
        "optional",
        "required",
        "empty",
        "unset",
        "hidden",
        "secret",
        "password",
        "passwd",
        "pass",
        "pwd",
        "token",
        "key",
        "value",
        "same",
        "unchanged",
        "missing",
        "unknown",
        "default",
        "undefined",
    ]
)


def _value(found: re.Match[str]) -> str:
    return found[found.lastgroup or 0]


def _is_literal(found: re.Match[str]) -> bool:
    """Not a placeholder, a reference to a variable, or a path."""
    value = _value(found).lower()
    return not (
        value in _NOT_VALUES
        or value.startswith(("${", "$(", "{", "<", "%(", "~/", "./", "../", "your", "…", "...", "\\$", "$env"))
        or re.fullmatch(r"\$[a-z_]+\d?|%\w+%|%s|[x*.…_•-]+|/(?:[a-z._-]+/)+[\w.-]*", value)
        or (value[0] == "$" and _value(found).isupper())
        or value.endswith(("...", "…", "_here", "-here"))
    )


def _is_code(value: str) -> bool:
    return bool(re.match(r"[A-Za-z_][\w.]{0,80}[(\[]|[A-Za-z_]+(?:\.[A-Za-z_]+)+$|[A-Z]+(?:_[A-Z]+)+$", value))


def _is_random(found: re.Match[str]) -> bool:
    """Letters with digits, or with more changes of case than a name has."""
    value = _value(found)
    has_both = any(map(str.isdigit, value)) and any(map(str.isalpha, value))
    return _is_literal(found) and (has_both or len(re.findall("[a-z][A-Z]", value)) * 5 > len(value))


def _is_assigned_secret(found: re.Match[str]) -> bool:
    key, sign, value = found[1], found[2], _value(found)
    is_quoted = found.lastgroup != "bare"
    if not _is_literal(found) or (not is_quoted and _is_code(value)):
        return False
    if key.lower().startswith(("pass", "pwd", "_pass", "_pwd")):
        ends_line = found.string[found.end() : found.end() + 1] in ("", "\n", "\r")
        is_word = value.replace("_", "").replace("-", "").isalpha()
        return len(value) >= 2 and (is_quoted or sign == "=" or not is_word or (ends_line and ":" in sign))
    if key.lower() in ("_key", "-key", "auth"):  # a cache, a sort order and a mode have those too
        return len(value) >= 16 and _is_random(found) and not re.search("[:/ ].*[:/ ]|^[a-z_.-]+\\d{0,4}$", value)
    is_plainly_set = (key.isupper() and sign == "=") or (is_quoted and key.lower() != "token")
    return len(value) >= 6 and " " not in value and (is_plainly_set or (len(value) >= 8 and _is_random(found)))


def _is_spoken_secret(found: re.Match[str]) -> bool:
    value = _value(found)
    if not _is_literal(found) or _is_code(value):
        return False
    if found[1].lower().startswith("pass"):
        is_odd = re.search(r"\d|[!@#$%^&*+]", value) and not re.fullmatch(
            r"\d{1,3}(?:-\w+|\+)?|\w+-?256|base64\S*", value
        )
        return len(value) >= 4 and (found.lastgroup != "bare" or bool(is_odd))
    return len(value) >= 12 and _is_random(found) and value.count("-") + value.count("_") < len(value) // 6


def _is_flag_secret(found: re.Match[str]) -> bool:
    is_password = "pass" in found[1] and (found[2] == "=" or found.lastgroup != "bare")
    return _is_literal(found) if is_password else len(_value(found)) >= 6 and _is_random(found)


_START = r"(?<![A-Za-z0-9])"
_QUOTED = r"""\\?"(?P<double>(?:[^"\\\n]|\\[^"\n]){1,2000}+)\\?"|'(?P<single>[^'\n]{1,2000}+)'"""
_VALUE = rf"""(?:{_QUOTED}|`(?P<ticked>[^`\s]{{1,2000}}+)`|(?P<bare>[^\s"'`,;=][^\s"'`,;]{{0,2000}}(?<![.)}}\]:?])))"""


def _vendor(name: str, prefixes: str, rest: str, sample: str) -> Rule:
    """A key that is known by how it starts."""
    pattern = f"{_START}(?:{'|'.join(map(re.escape, prefixes.split('|')))}){rest}"
    first = prefixes.partition("|")[0]
    return Rule(name, prefixes.lower(), pattern, _is_no_phrase, secret=first + sample, harmless=f"{first}example")


def _is_no_phrase(found: re.Match[str]) -> bool:
    """`sk-learn-is-a-fine-library` is made of words; no key is."""
    return not re.fullmatch(r"[a-z]{1,14}(?:[_-](?:[a-z]{1,14}|v?\d{1,2}))+", found[0])


RULES = (
    Rule(
        "private span",
        "<private>",
        r"(?is)(?<!`)<private>.*?(?:</private>|\Z)|(?<=`)<private>(?!`).*?(?:</private>|\Z)",
        secret="<private>my salary</private>",
        harmless="wrap it in `<private>` tags",
    ),
    Rule(
        "private key",
        "private key",
        r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
        r"(?:(?:[^-]|-(?!----))++-----END [A-Z0-9 ]{0,40}-----|(?:(?:\s|\\n)++[A-Za-z0-9+/=]{16,}+)++)",
        secret=f"-----BEGIN RSA PRIVATE {'KEY'}-----\n{_noise(64)}\n-----END RSA PRIVATE KEY-----",
        harmless="the private key stays on the server",
    ),
    Rule(
        "JWT",
        "eyj",
        r"(?<![\w-])eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*+(?:\.[\w-]{8,}+)*+",
        secret=f"eyJ{_noise(20)}.eyJ{_noise(20)}.{_noise(20)}",
        harmless="a JWT starts with eyJ",
    ),
    _vendor("model vendor key", "sk-|gsk_|xai-|pplx-|r8_|nvapi-|hf_", r"[\w-]{20,}+", _noise(40)),
    _vendor("Stripe key", "sk_live_|sk_test_|rk_live_|rk_test_|whsec_", r"[A-Za-z0-9]{8,}+", _noise(24)),
    _vendor("AWS key", "AKIA|ASIA", r"[A-Z0-9]{16}(?![A-Za-z0-9])", _noise(16).upper()),
    _vendor("Bedrock key", "ABSK", r"[A-Za-z0-9+/=]{16,}+", _noise(40)),
    _vendor("GitHub token", "ghp_|gho_|ghu_|ghs_|ghr_|github_pat_", r"\w{20,}+", _noise(36)),
    _vendor("GitLab token", "glpat-|gldt-|glrt-|glptt-", r"[\w-]{16,}+", _noise(20)),
    _vendor("Slack token", "xoxb-|xoxa-|xoxp-|xoxr-|xoxs-|xoxc-|xoxe-|xapp-", r"[\w-]{10,}+", _noise(30)),
    _vendor("Google key", "AIza|ya29.|GOCSPX-", r"[\w-]{24,}+", _noise(35)),
    _vendor("registry token", "npm_|pypi-|dckr_pat_|rubygems_", r"(?=[\w-]{0,40}\d)[\w-]{26,}+", _noise(36)),
    _vendor("SendGrid key", "SG.", r"[\w-]{16,}+\.[\w-]{16,}+", f"{_noise(22)}.{_noise(43)}"),
    _vendor(
        "service token",
        "dop_v1_|shpat_|shpss_|lin_api_|ntn_|sbp_|sb_secret_|hvs.|dp.pt.|tskey-|glsa_|sntrys_|figd_|PMAK-|ATATT|"
        "sq0atp-|sq0csp-|pscale_tkn_|pscale_pw_|AGE-SECRET-KEY-|dapi|memjog_",
        r"(?=[\w=-]{0,40}\d)[\w=-]{24,}+",
        _noise(40),
    ),
    Rule(
        "webhook",
        "hooks.slack.com|/api/webhooks/",
        r"(?:hooks\.slack\.com/(?:services|workflows)/|discord(?:app)?\.com/api/webhooks/)(?P<path>[\w/-]{20,}+)",
        secret=f"https://hooks.slack.com/services/T01/B01/{_noise(24)}",
        harmless="https://hooks.slack.com/services/...",
    ),
    Rule(
        "password in a URL",
        "://",
        r"""://[^\s:/@"'<>]{0,200}+:(?P<password>(?!\d{1,5}/)[^\s"'`]{1,300})@(?=[\w\[$<{])""",
        lambda found: _is_literal(found) or _value(found) in _NOT_VALUES,
        secret="postgres://u:pw@host/db",
        harmless="http://localhost:8080/@scope/name",
    ),
    Rule(
        "token as a URL's user",
        "://",
        r"://(?P<token>[\w-]{20,300}+)@",
        _is_random,
        secret=f"https://{_noise(32)}@example.com/repo.git",
        harmless="ssh://git@example.com/repo.git",
    ),
    Rule(
        "signed URL",
        "sig=|signature=|token=|key=|secret=|credential=|code=|auth=",
        r"(?i)[?&#](?:[a-z-]{0,20}[_-])?(?:sig|signature|token|key|apikey|secret|credential|code|auth)="
        r"""(?P<value>[^\s&#"'`)<>]{8,}+)""",
        _is_random,
        secret=f"https://example.com/f?X-Amz-Signature={_noise(40)}",
        harmless="https://example.com/?zipcode=10115&sort_key=created_at",
    ),
    Rule(
        "authorization header",
        "authorization",
        r"""(?i)authorization["']?[ \t]{0,4}[:=][ \t]{0,4}["']?((?:bearer|basic|token|digest|apikey|bot) +)?+"""
        r"(?P<value>[\w.~+/=-]{6,}+)",
        lambda found: _is_random(found) or (found[1] and _is_literal(found) and not _value(found).isalpha()),
        secret=f"Authorization: Basic {_noise(20)}",
        harmless="Authorization: Bearer $TOKEN",
    ),
    Rule(
        "bearer token",
        "bearer ",
        r"(?i)\bbearer +(?P<value>[\w.~+/=-]{12,}+)",
        _is_random,
        secret=f"send Bearer {_noise(24)}",
        harmless="we use bearer authentication",
    ),
    Rule(
        "cookie header",
        "cookie:",
        r"""(?i)cookie:[ \t]{0,4}[\w.-]{1,80}+=(?P<value>[^\s;"'`]{8,}+(?:; ?[\w.-]{1,80}+=[^\s;"'`]++)*+)""",
        _is_random,
        secret=f"Cookie: session={_noise(24)}",
        harmless="Cookie: theme=solarized",
    ),
    Rule(
        "flag",
        "-pass|-token|-secret|-key|-apikey|-auth",
        r"(?<![\w-])--?(?:[a-z]{1,20}-){0,3}(pass(?:word|wd|phrase)?|token|secret|(?:api|access|secret)-?key|auth)"
        rf"(=| +)(?!-){_VALUE}",
        _is_flag_secret,
        secret=f"deploy --token {_noise(12)}",
        harmless="pass the --token flag, or --password-stdin",
    ),
    Rule(
        "password for a program",
        "curl |mysql|sshpass |redis-cli |mariadb|docker login",
        r"""(?:curl [^\n|;]{0,200}?(?<= )(?:-u|--user) ?["']?[^\s:"']{1,100}:|(?:mysql\w{0,8}|mariadb) [^\n|;]{0,200}?(?<= )-p"""
        r"""|sshpass -p ?|redis-cli [^\n|;]{0,200}?(?<= )-a |docker login [^\n|;]{0,200}?(?<= )-p )"""
        r"""["']?(?P<value>[^\s"'`]{1,200}+)""",
        _is_literal,
        secret="curl -u admin:hunter2 https://example.com",
        harmless="mysql -u root -p shop",
    ),
    Rule(
        "assignment",
        "pass|pwd|secret|token|key|credential|auth",
        r"(?i)(pass(?:word|wd|phrase)|_pass|_pwd|(?<=;)pwd|(?<=; )pwd|secret|token|credentials?|(?<![a-z])auth"
        r"|(?:api|access|secret|private|account|signing|encryption|license|master)[ _-]?key(?:_base)?|[_-]key)"
        rf"""(?:\\?["']|\*\*)?([ \t]{{0,4}}(?:=>|:=|:\*\*|:|=(?!=))[ \t]{{0,4}}){_VALUE}""",
        _is_assigned_secret,
        secret=f'{{"api_key": "{_noise(12)}"}}',
        harmless="GIT_AUTHOR_NAME=Ada; token = get_token(); password: str",
    ),
    Rule(
        "prose",
        "pass|secret|token|key",
        r"(?i)\b(pass(?:word|phrase|code)|secret|token|(?:api|access|secret|license)[ _-]?key)"
        r"(?:(?: (?:for|of|to|on)(?: [\w.@-]{1,40}){1,5}?)?(?: (?:is|was)(?: now| set to)?:?|:)| to)? "
        rf"(?!(?:is|was|to|for|of|on|now|set)\b){_VALUE}",
        _is_spoken_secret,
        secret="the password for the staging database is hunter2!",
        harmless="the password is stored in the vault",
    ),
)
