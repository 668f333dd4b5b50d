"""Secrets known by their form or by what stands around them.

A pattern's last matched group is the secret. Patterns are tried on the text in lower case, which is far
quicker than ignoring case. To stay linear, each repeat is bounded or else possessive and sure to succeed.
"""

from __future__ import annotations

import re

from memjog.redaction.values import (
    JUDGED_LENGTH,
    MARKER,
    is_code,
    is_generated,
    is_mixed,
    is_name,
    is_placeholder,
    is_random,
    is_strong,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator


class SecretRule:
    """A pattern, compiled only for text that has one of its triggers, and a test of what it captures.

    `sample` must be redacted where it has `{}`, which stands for a secret; `lookalike` must be left alone.
    `secret` is one to put there, for a rule that takes only those of some shape. A pattern that is `anchored` starts
    with one of its triggers and is tried only there, which is much quicker for one that has no single first word.
    """

    def __init__(
        self,
        name: str,
        triggers: tuple[str, ...],
        pattern: str,
        accepts: Callable[[str], bool],
        sample: str,
        lookalike: str,
        secret: str = "",
        anchored: bool = False,
    ) -> None:
        self.name = name
        self.triggers = triggers
        self.pattern = pattern
        self.accepts = accepts
        self.sample = sample
        self.lookalike = lookalike
        self.secret = secret
        self.anchored = anchored


def key_after(qualifiers: str) -> str:
    """A pattern that starts at `key`, and looks back for one of these words."""
    return f"key(?:{'|'.join(f'(?<={word}key)|(?<={word}[ _-]key)' for word in qualifiers.split())})"


def _is_unredacted(value: str) -> bool:
    return value != MARKER


def _is_literal(value: str) -> bool:
    return not is_placeholder(value)


def _is_unlike_words(value: str) -> bool:
    return (is_mixed(value) or is_random(value)) and not is_placeholder(value) and not is_code(value)


def _is_generated(value: str) -> bool:
    return is_random(value) and not is_placeholder(value)


def _is_credential(value: str) -> bool:
    is_long = len(value) >= 20 and value.isalnum()
    return (is_long or value.endswith("=") or is_mixed(value) or is_random(value)) and _is_literal(value)


def _is_told_password(value: str) -> bool:
    is_long = len(value) >= 18 and value.isalpha() and value.isascii() and not is_code(value)
    return is_long or (len(value) >= 4 and value.isdigit()) or _is_unlike_words(value)


def _is_quoted_password(value: str) -> bool:
    return _is_literal(value) and not is_code(value)


def _is_key_block(value: str) -> bool:
    """False for a bare mention of the BEGIN line, or a block with nothing but dots in it."""
    return bool(re.search(r"[A-Za-z0-9+/]{4}", value.split("-----")[2]))


_QUOTED = r"""\\?"([^"\n]{1,200}?)\\?"|'([^'\n]{1,200}+)'"""
_ARGUMENT = rf"""(?:{_QUOTED}|(?![-<\[])([^\s"'`;|\\)]{{1,4000}}+))"""
_SAME_COMMAND = r"\b[^\n|;]{0,200}?[ \t]"
_SAID = r"""[*`"'“‘]{0,3}([^\s"'`”’，。]{3,4000}+)"""
_IS = (
    r"(?: (?:for|of|to|on|in|at)(?: [^\s]{1,60}+){1,5}?)?"
    r"(?:'s| is| was| to| as| be| remains)(?: now| still| set to| just| currently)?:?\s{1,3}"
)
_UNTAGGED = r"(?:[^<]++|<(?!/?private>))"
_KEY_LABEL = r"[a-z0-9 ]{0,30}private key(?: block)?-----"
_BREAK = r"(?:[\s>\"',+]|\\[nr]){1,40}+"

RULES = (
    SecretRule(
        "private-span",
        ("<private>",),
        rf"(?s)(?<!`)(<private>(?:<private>{_UNTAGGED}*+</private>|<private>|{_UNTAGGED})*+(?:</private>|\Z))",
        _is_unredacted,
        sample="<private>{}</private>",
        lookalike="Wrap it in `<private>` tags.",
    ),
    SecretRule(
        "private-key",
        ("private key",),
        # Up to the END line; if there is none, for as long as the lines look like a key's.
        rf"(-----begin {_KEY_LABEL}(?:(?:[^-]|-(?!----))*+-----end {_KEY_LABEL}"
        rf"|(?:{_BREAK}(?:[a-z0-9+/=]{{16,}}+|(?:proc-type|dek-info|version|comment):[^\n\\]*+"
        r")|(?:\r?\n|\\n)[a-z0-9+/=]++(?=[\r\n\"\\]|\.\.\.|\Z))++))",
        _is_key_block,
        sample="-----BEGIN RSA PRIVATE" + " KEY-----\n{}\n-----END RSA PRIVATE KEY-----",
        lookalike="The file starts with `-----BEGIN PRIVATE" + " KEY-----` and has no name.",
    ),
    SecretRule(
        "putty-key",
        ("private-lines:",),
        r"private-lines: \d{1,3}\s{1,4}([a-z0-9+/=]{16,}+(?:\s{1,4}[a-z0-9+/=]++(?![-:]))*+)",
        _is_unredacted,
        sample="Private-Lines: 1\n{}\nPrivate-MAC: 0",
        lookalike="Private-Lines: 14 in all",
    ),
    SecretRule(
        "jwt",
        ("eyj",),
        r"(?:(?<![\w-])|(?<=\\n)|(?<=%3d)|(?<=%20))"
        r"(eyj[\w-]{8,}+(?:\.[\w-]{8,}+|\.(?=\.))(?:\.[\w-]++|\.(?=\.\w)){0,3})",
        lambda value: value.startswith("eyJ"),
        sample="eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.{}",
        lookalike="A JWT starts with eyJhbGciOiJIUzI1NiJ9.",
    ),
    SecretRule(
        "url-password",
        ("@",),
        r"""://[^\s:/"'<>]{0,200}+:(?!\d{1,5}[/?#,])([^\s"'`<>/]{1,300}|[^\s"'`<>@]{1,100}+)@(?=[\w\[$<{/])""",
        _is_literal,
        sample="postgres://app:{}@db.internal/shop",
        lookalike="postgres://app:$DB_PASSWORD@db and http://localhost:5173/@vite/client",
    ),
    SecretRule(
        "url-token",
        ("@",),
        r"://([\w.~%-]{16,300}+)(?::(?:x-oauth-basic)?)?@",
        _is_generated,
        sample="https://{}@git.internal/shop.git",
        lookalike="ssh://continuous-delivery@git.internal/shop.git",
    ),
    SecretRule(
        "dsn-password",
        ("@tcp(",),
        r"\w:([^\s:]{1,100})@tcp\(",
        _is_literal,
        sample="app:{}@tcp(db:3306)/shop",
        lookalike="user:password@tcp(db:3306)/shop",
    ),
    SecretRule(
        "oracle-password",
        ("oracle:", "sqlplus "),
        r"(?:oracle:(?:thin|oci):|sqlplus )\w{1,60}+/([^\s@]{1,100}+)@",
        _is_literal,
        sample="jdbc:oracle:thin:app/{}@db:1521:shop",
        lookalike="jdbc:oracle:thin:@db:1521/shop",
    ),
    SecretRule(
        "piped-password",
        ("sudo -s", "--password-stdin"),
        rf"echo (?:-n )?{_ARGUMENT} ?\| ?(?:sudo -s\b|[^\n|;]{{0,200}}?--password-stdin)",
        _is_literal,
        sample="echo {} | sudo -S make install",
        lookalike="echo $TOKEN | docker login -u ci --password-stdin",
    ),
    SecretRule(
        "signed-url",
        ("sig=", "signature=", "credential=", "code=", "key=", "hmac=", "jwt=", "ticket="),
        r"""[?&#;](?:x-amz-|x-goog-|oauth_)?(?:sig|signature|credential|code|key|hmac|jwt|ticket)=([^\s&#"'`<>)\]\\]{8,}+)""",
        lambda value: _is_credential(value) and not is_name(value),
        sample="https://files.internal/a.pdf?se=2030&sig={}&sp=r",
        lookalike="https://shop.internal/?zipcode=10115&key=SHOP-1234&code=404",
    ),
    SecretRule(
        "webhook",
        ("hooks.slack.com/", "/api/webhooks/", "/webhookb2/", "hooks.zapier.com/"),
        r"(?:hooks\.slack\.com/\w{1,20}|discord(?:app)?\.com/api/webhooks|/webhookb2|zapier\.com/hooks/catch)/([\w/@-]{12,}+)",
        _is_unlike_words,
        sample="https://hooks.slack.com/services/{}",
        lookalike="https://hooks.slack.com/services/T000/B000/XXXXXXXX",
    ),
    SecretRule(
        "key-in-path",
        ("://",),
        r"""://(?:[\w.-]{0,100}?\.(?:quiknode\.pro|chainstack\.com|getblock\.io)/|rpc\.ankr\.com/\w{1,30}+/|hc-ping\.com/"""
        r"""|[\w.:-]{1,100}+/(?:(?:ws/|api/)?v\d/|(?:[\w.-]{1,60}+/){0,5}?(?:api[_-]?)?(?:key|token)/))"""
        r"([\w-]{20,200}+)(?!\.\w)",
        lambda value: is_generated(value) and not re.search(r"^\w{8}-\w{4}-|[A-Z][a-z]{3,}.*[A-Z][a-z]{5}", value),
        sample="https://eth.node.internal/v2/{}",
        lookalike="https://a.io/v2/commits/9f86d081884c7d659a2feaa0c55ad015 https://a.io/v1/listOAuth2ClientsByOrg",
    ),
    SecretRule(
        "pgpass",
        ("pgpass", ":543", ":6432:", ":6543:", ":*:"),
        r"(?<![\w.:*-])[\w.*-]{1,200}+:(?:\d{4,5}|\*):[\w*-]{1,63}+:[\w.@*-]{1,63}+:((?:[^\s:`'\"\\]|\\[:\\]){3,200}+)(?!:)",
        lambda value: _is_literal(value) and len(value) >= 4,
        sample="db.internal:5432:shop:app:{}",
        lookalike="A line of .pgpass is db:5432:shop:app:password, not arn:aws:logs:*:*:log-group:app",
    ),
    SecretRule(
        "archive-flag",
        ("zip ", "7z ", "rar "),
        rf"(?:zip(?: -\w{{1,9}}+){{0,4}}? -[a-z]{{0,4}}p (?=\S++(?: -\w++)*+ \S+\.zip\b)"
        rf"|(?:7z|rar) [aextu]{_SAME_COMMAND}-p){_ARGUMENT}",
        lambda value: _is_literal(value) and len(value) >= 4 and not re.search(r"\.\w{1,4}$|/|\*", value),
        sample="zip -r -P {} backup.zip data",
        lookalike="unzip -p release-1.2.zip README; zip -P $PASSWORD a.zip b",
    ),
    SecretRule(
        "telegram",
        (":aa",),
        r"(?<!\d)(\d{8,10}:aa[\w-]{30,}+)",
        _is_unredacted,
        sample="123456789:AA{}",
        lookalike="00:1B:44:11:AA:B7",
    ),
    SecretRule(
        "authorization",
        ("authorization",),
        r"""authorization[\\"'`\]]{0,3}[ \t]{0,9}[:=,][ \t]{0,9}[\\"'`]{0,2}"""
        r"""(?:[\w-]{3,20}+[ \t]{1,9}(?=[\w+/]))?([\w.~+/=:-]{6,}+)""",
        lambda value: _is_credential(value) and not is_code(value),
        sample='curl -H "Authorization: Token {}"',
        lookalike="Authorization: Bearer $TOKEN, and authorization: handled upstream",
    ),
    SecretRule(
        "basic-authorization",
        ("authorization",),
        r"""authorization[\\"'`\]:=, \t]{1,12}basic ([a-z0-9+/]{8,}+={0,2})""",
        lambda value: not value[1:].islower() and not value.isupper(),
        sample="Authorization: Basic {}",
        lookalike="Authorization: Basic credentials",
    ),
    SecretRule(
        "bearer",
        ("bearer",),
        r"bearer[ \t]{1,9}([\w.~+/-]{8,}+=*+)",
        _is_credential,
        sample="Send Bearer {} with it.",
        lookalike="It uses bearer authentication.",
    ),
    SecretRule(
        "cookie",
        ("cookie",),
        r"""cookie\\?["']?:[ \t]{0,9}\\?["']?[\w.-]{1,60}+=((?:[^\s"'`;\\]++)"""
        r"""(?:; ?(?!path|domain|expires|max-age|samesite)[\w.-]{1,60}+=[^\s"'`;\\]++)*+)""",
        lambda value: any(_is_credential(part.rpartition("=")[2] or part) for part in value.split(";")),
        sample="Cookie: sid={}",
        lookalike="Set-Cookie: theme=dark; Path=/",
    ),
    SecretRule(
        "user-flag",
        ("curl",),
        rf"""(?:curl{_SAME_COMMAND}(?:-u ?|--user[= ]|--proxy-user[= ]))["']?[^\s:"']{{0,100}}+:([^\s"'`]{{1,400}}+)""",
        _is_literal,
        sample="curl -s -u admin:{} https://shop.internal",
        lookalike="curl -u admin:$PASSWORD; docker run --user 1000:1000",
    ),
    SecretRule(
        "mysql-flag",
        ("mysql", "mariadb"),
        rf"(?:mysql|mariadb)(?:dump|admin)?{_SAME_COMMAND}-p{_ARGUMENT}",
        lambda value: _is_literal(value) and not re.fullmatch(r"[\d:]*", value),
        sample="mysql -u root -p{} shop",
        lookalike="mysql -u root -p shop -P3306",
    ),
    SecretRule(
        "short-flag",
        (
            "sshpass",
            *(f"{tool} login" for tool in ("docker", "podman", "az", "oc", "registry")),
            "redis-cli",
            "mongo",
            "sqlcmd",
        ),
        rf"(?:sshpass -p ?|(?:(?:docker|podman|az|oc|registry) login|mongosh|mongodump|sqlcmd){_SAME_COMMAND}-p "
        rf"|redis-cli{_SAME_COMMAND}-a ){_ARGUMENT}",
        _is_literal,
        sample="docker login -u ci -p {} registry.internal",
        lookalike="docker login -u ci -p $TOKEN; redis-cli -p 6379",
    ),
    SecretRule(
        "command-argument",
        ("pass:", "requirepass ", "htpasswd ", "secret set "),
        rf"(?:-pass(?:in|out)? pass:|requirepass (?=\S++[ \t]*+(?:[\r\n`]|\Z))"
        rf"|htpasswd -c?bc?b? \S{{1,200}}+ \S{{1,60}}+ |gh secret set{_SAME_COMMAND}(?:-b|--body)[ =]){_ARGUMENT}",
        _is_literal,
        sample="gh secret set DEPLOY --body {}",
        lookalike="gh secret set DEPLOY --body $KEY; requirepass is off",
    ),
    SecretRule(
        "call-argument",
        (
            *(name + end for name in ("password", "secret", "token", "key") for end in ('"', "'", " ||", " ??")),
            *("password(", "auth(", "auth=", "auth =", "login("),
        ),
        r"""(?:(?:password|secret|token|key)(?:["'], ?|["'] value=| \|\| | \?\? )|password\("""
        r"""|(?:auth ?= ?|auth|login)\(["'][^"'\n]{1,100}+["'], ?)["']([^\s"']{6,4000}+)["']""",
        is_strong,
        sample='os.getenv("API_KEY", "{}")',
        lookalike='["token", "user_id2"], data.get("key", "base64")',
    ),
    SecretRule(
        "qualified-name",
        ("password", "secret", "token", "api_key", "apikey"),
        r"(?:password|secret|token|api_?key)(?:s|(?:_(?!(?:id|ids|hash|sha\d*+|arn|name|version)\b)[a-z0-9]{1,20}+){1,3})"
        r"""["']?(?: ?= ?|: )\[?["']?(?!/)([^\s"'`,;\]\\]{6,4000}+)""",
        is_strong,
        sample="TOKEN_STAGING={}",
        lookalike="TOKEN_ID=9f86d081884c7d659a2feaa0c55ad015 PASSWORD_HASHER=Argon2id",
    ),
    SecretRule(
        "netrc",
        ("password ",),
        r"machine \S{1,200}+\s{1,20}+login \S{1,200}+\s{1,20}+password (\S{1,4000}+)",
        _is_literal,
        sample="machine git.internal\n  login ci\n  password {}",
        lookalike="machine git.internal login ci password $TOKEN",
    ),
    SecretRule(
        "xml-element",
        ("password>", "secret>", "token>", "key>", "passphrase>"),
        r"<[\w:-]{0,30}?(?:password|passphrase|secret|token|(?:api|access|secret)[_-]?key)>([^<\s]{1,4000}+)</",
        _is_literal,
        sample="<password>{}</password>",
        lookalike="<password>${env.PASSWORD}</password>",
    ),
    SecretRule(
        "quoted-password",
        ("password", "passphrase", "passcode"),
        rf"""pass(?:word|phrase|code)(?:{_IS}|(?<=with password) |(?<=encrypted password) |(?<=login password) )"""
        rf"""(?:{_QUOTED}|`([^`\s]{{1,200}}+)`|“([^”\n]{{1,200}}+)”)""",
        _is_quoted_password,
        sample='The password for staging is "{}".',
        lookalike="The password is `DB_PASSWORD` in the vault.",
    ),
    SecretRule(
        "sql-password",
        ("identified ",),
        rf"identified (?:with \w{{1,40}} )?by (?:{_QUOTED})",
        _is_literal,
        sample="CREATE USER app IDENTIFIED BY '{}';",
        lookalike="Each row is identified by its key.",
    ),
    SecretRule(
        "told-password",
        ("password", "passphrase", "passcode", "passwd", "pwd ", "pw "),
        rf"(?:pass(?:word|phrase|code|wd)|\bpwd?){_IS}{_SAID}",
        _is_told_password,
        sample="The password is {}, as before.",
        lookalike="The password is base64-encoded, and the old password was wrong.",
    ),
    SecretRule(
        "bare-password",
        ("password ", ", pass "),
        rf"pass(?:word|(?<=, pass)) {_SAID}",
        lambda value: _is_unlike_words(value.partition("\\n")[0]),
        sample="User ci, password {}",
        lookalike="Use the password manager for password resets.",
    ),
    SecretRule(
        "told-key",
        ("key", "token", "secret"),
        rf"(?:{key_after('api access secret private license licence signing encryption master admin')}|token|secret)"
        rf"(?:{_IS}| ){_SAID}",
        lambda value: _is_unlike_words(value) and (is_random(value) or (len(value) >= 8 and value.isalnum())),
        sample="Our API key is {}.",
        lookalike="The token is SHA256-signed and the secret is rotated.",
        anchored=True,
    ),
    SecretRule(
        "cjk-password",
        ("密码", "密碼", "口令", "パスワード", "비밀번호", "암호", "비번", "密钥", "令牌", "トークン", "apiキー"),
        r"(?:(?:令牌|トークン)(?=.{1,3}[!-~]{16})|密钥|apiキー|密码|密碼|口令|パスワード|비밀번호|암호|비번)"
        r"[是为為はが는:：=「 ]{1,3}([!-~]{4,200}+)",
        _is_told_password,
        sample="数据库密码是{}。",
        lookalike="密码是bcrypt加密的，トークンは4096まで",
    ),
)
_IN_PROSE = (
    *("told-password", "bare-password", "told-key", "bearer", "authorization", "signed-url"),
    *("foreign-password", "login-pair", "labelled-key", "vendor-key", "labelled-password", "bare-key"),
    *("account-pair", "any-pair", "admin-pair", "foreign-key", "pgpass"),
)


def matches_at(words: tuple[str, ...], pattern: str, text: str) -> Iterator[re.Match[str]]:
    """As `re.finditer`, for a pattern that starts with one of the words."""
    starts = []
    for word in words:
        at = text.find(word)
        while at >= 0:
            starts.append(at)
            at = text.find(word, at + 1)
    if not starts:
        return
    end, compiled = 0, re.compile(pattern)
    for at in sorted(starts):
        if at < end:
            continue
        if match := compiled.match(text, at):
            end = match.end()
            yield match


def find(table: tuple[SecretRule, ...], text: str, lowered: str) -> Iterator[tuple[int, int, str]]:
    """The start, end and rule of each secret; `lowered` is the text in lower case, at the same offsets."""
    for rule in table:
        if rule.anchored:
            matches = matches_at(rule.triggers, rule.pattern, lowered)
        else:
            matches = re.finditer(rule.pattern, lowered)
        for match in matches:
            start, end = match.span(match.lastindex or 0)
            value = text[start:end]
            if rule.name in _IN_PROSE:
                value = value.rstrip(".,;:)*")
            if value and rule.accepts(value[:JUDGED_LENGTH]):
                yield start, start + len(value), rule.name
