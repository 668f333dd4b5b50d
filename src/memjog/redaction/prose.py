"""Secrets as people tell them: a plain word that ends "the password is", or a key some way from its label.

The patterns follow the conventions of `secret_patterns`.
"""

from __future__ import annotations

import re

from memjog.redaction.secret_patterns import SecretRule, key_after
from memjog.redaction.values import is_code, is_generated, is_mixed, is_name, is_placeholder, is_strong

# What is said *of* a password, besides the words that their endings give away.
_LINKING = """
    a an the this that these those it its my our your their his her not no never always also only just still
    in on at by to of for from with without under over via per as like and or but if when what where which
    same both all any some each one two too very is are was be has have see ask use here there above below
    then than must should characters digits letters words minimum maximum
"""
_DESCRIBING = """
    wrong right correct incorrect bad good fine okay weak strong short long simple complex easy hard new old
    stale gone lost safe unsafe secure insecure secret private public valid set reset sent kept known shown
    given taken chosen written forgotten stolen broken unique random fixed local remote plain clear open ready
    absent present different current permanent irrelevant important redundant consistent static dynamic
    numeric alphanumeric automatic global identical personal internal external critical manual trivial
    temporary mandatory necessary arbitrary elsewhere somewhere nowhere inside online offline inline mine
    yours ours theirs lowercase uppercase cleartext obsolete enough due next last first input done away out
    missing pending working failing expiring rotating changing nothing anything something whatever vault
    bitwarden lastpass keepass keychain
"""
_DESCRIBING_ENDINGS = ("ed", "ly", "able", "ible", "ive", "ous", "less", "ful")

_WORD = r"[^\W_]{2,40}+"
_OF = r"(?: (?:for|of|to|on|in|at)(?: [^\s.,;:]{1,60}+){1,5}?)?"
_TOLD = rf"{_OF}(?: is| remains)(?: now| still| set to| just| currently)?:? "
_CLAUSE_END = r"(?=[.,;!]?(?:[ \t]*+(?:[\r\n]|\Z))|[.,;!] | \(| and | for | on )"
_ASIDE = r"(?: ?\([^()\n]{1,40}+\)|, [^,\n]{1,40}+,)?"
_POINTS = r"""(?: is(?: now)?:?|[ \t]{0,9}+(?:[:：=|→—–]|-{1,2}>?))[\s*`"']{0,12}+"""
_LABELS = rf"(?:{key_after('api access secret private license licence signing master')}|token|secret|password)"
_NOT_A_CURSOR = "".join(f"(?<!{word}token)(?<!{word}.token)" for word in ("page", "next", "continuation"))
_GENERATED = r"([a-z0-9][\w+/=.~-]{19,4000}+)"
_NAMED = r"[\w.-]{0,40}?(?:password|passwd|secret|token|(?:api|access|secret)[_-]?key)"
_OPEN = """
    public pub publishable site cache primary foreign idempotency gpg pgp host sort partition object s3 storage redis
    row unique lookup routing dedup dedupe
"""
_CLOSED_KEY = "key" + "".join(f"(?<!{word}key)(?<!{word}.key)" for word in _OPEN.split())
_OPENED_BY_CODE = ("door", "alarm", "unlock", "access", "recovery", "backup")
FOREIGN_PASSWORD = (
    *("passwort", "kennwort", "contraseña", "mot de passe", "senha", "palavra-passe", "wachtwoord", "hasło"),
    *("heslo", "lösenord", "passord", "salasana", "jelszó", "parola", "şifre", "kata sandi", "mật khẩu", "пароль"),
    *("κωδικός", "كلمة المرور", "كلمة السر", "סיסמה", "पासवर्ड", "รหัสผ่าน"),
    *("contrasena", "adgangskode", "mdp"),
)
_FOREIGN_KEY = ("schlüssel", "clave", "clé", "chave", "chiave", "klucz", "ключ", "токен")
_FOREIGN_IS = "ist lautet es est é è is to je är er on adalah là είναι هي — – - это"
_ACCOUNTS = ("admin", "administrator", "root", "user", "guest", "demo", "deploy", "postgres", "ubuntu", "tester")
_PAIRED = r"""([^\s"'`/:|]{8,200}+)(?![/:])"""
_SLASH = r"[`*]{0,2} / [`*]{0,2}"
_SEED = r"([a-z2-7]{16,128}+|[a-z2-7]{4}(?: [a-z2-7]{4}){3,15})\b"
_SECRET_NOUNS = ("password", "passphrase", "api key", "token", "secret", "seed", *FOREIGN_PASSWORD[:5])
_SECOND_FACTORS = ("2fa", "mfa", "otp", "authenticator", "two-factor")


def _is_plain_password(value: str) -> bool:
    """One word that describes nothing, or a phrase of four or more that is no sentence."""
    words = value.lower().replace("-", " ").split()
    linking, describing = _LINKING.split(), _DESCRIBING.split()
    if is_placeholder(value) or is_code(value) or any(w in linking or w.endswith(_DESCRIBING_ENDINGS) for w in words):
        return False
    if len(words) > 1:
        return len(words) >= 4 and sum(word in describing for word in words) < 2
    return len(value) >= 4 and words[0] not in describing


def is_password(value: str) -> bool:
    return is_mixed(value) and not is_placeholder(value) and not is_code(value)


def _is_unmistakable(value: str) -> bool:
    """A password even with no label: it has capitals, small letters and digits or symbols, and is no identifier."""
    has_both_cases = value not in (value.lower(), value.upper())
    is_identifier = re.fullmatch(r"[A-Za-z][a-z]*+(?:\d?[A-Z][a-z]*+)*+\d?|.*[_=(){}<>].*|.*\.[a-z]{2,4}", value)
    is_identifier = is_identifier or re.fullmatch(r"[A-Za-z]++-?\d++(?:\.\d++)++", value)  # with a version
    return (
        has_both_cases
        and not re.search("(?i)base64|oauth|sha256", value)
        and len(value) >= 8
        and is_password(value)
        and (is_generated(value) or not is_identifier)
    )


def _is_jumbled(value: str) -> bool:
    """A password beside any name at all: a symbol or digits break it up as they do no product's or type's name."""
    is_broken_up = len(re.findall(r"\d[a-zA-Z]", value)) > 1 or re.search(r"\w[!#$%&]", value)
    return len(value) >= 10 and bool(is_broken_up) and not re.search(r"[-.,\\\[]", value) and _is_unmistakable(value)


def _is_seed(value: str) -> bool:
    is_of_one_case = value.isupper() or value.islower()
    return is_of_one_case and is_mixed(value.replace(" ", "")) and not re.search("[a-z]{8}", value)


def _is_opaque(value: str) -> bool:
    """Generated, and not what else goes by `key`: a commit's hash, a UUID, a path or a public SSH key."""
    is_known = re.fullmatch(r"[a-f\d]{40}|[a-f\d]{8,}-.*|AAAA.*|.*\..*|[a-z]++[/_-][a-z\d/_-]*", value)
    return is_strong(value) and not is_known


RULES = (
    SecretRule(
        "plain-password",
        ("password", "passphrase", "passcode"),
        rf"pass(?:word|phrase|code)(?:{_TOLD}({_WORD}(?:[ -]{_WORD}){{0,7}}?){_CLAUSE_END}"
        rf"|(?<![a-z_]password)(?:: | = )({_WORD})(?=\.?[ \t]*+(?:[\r\n]|\Z)|\. | \(|, user))",
        _is_plain_password,
        sample="The wifi password is {}, so ask no one.",
        lookalike="The password is required, and the old password is wrong.",
    ),
    SecretRule(
        "password-first",
        tuple(f" {noun}" for noun in _SECRET_NOUNS),
        r"""(?<![^\s"'`*])([^\s"'`*](?:[^\s"'`*]|\*(?=\w)){5,200}+)["'`*]{0,3} """
        r"(?:(?:[ia]s|was) (?:the|my|our|\w{2,20}+'s)|ist das|es la|est le|é a) (?:[\w'-]{1,20}+ ){0,3}?"
        rf"(?:{'|'.join(_SECRET_NOUNS)})"
        r"(?=[.,;!]| \(| (?:for|to|on|of|at|in|and|now|de|du|do|für) |(?: now\.?)?[ \t]*+(?:[\r\n]|\Z))",
        lambda value: is_password(value) and not is_name(value),
        sample="{} is the admin password.",
        lookalike="Argon2id is the password hash, and CSRF_TOKEN is the token.",
    ),
    SecretRule(
        "foreign-password",
        (*FOREIGN_PASSWORD, "password"),
        rf"""(?:{"|".join(FOREIGN_PASSWORD)}|password(?=：| (?:è|del|della|di|per) ))(?:s?i|n|et)?\*{{0,2}}"""
        rf"""(?:(?: [^\s.,;:]{{1,40}}+){{0,5}}?(?: ?[:：=]| (?:{"|".join(_FOREIGN_IS.split())})(?= ):?))?"""
        r"""[ *]{0,3}["'`«„]?([^\s"'`»“，。|]{6,200}+)""",
        lambda value: is_password(value) and not is_name(value),
        sample="Das Passwort für die Datenbank ist {}.",
        lookalike="Das Passwort ist SHA256-gehasht.",
        anchored=True,
    ),
    SecretRule(
        "foreign-key",
        _FOREIGN_KEY,
        rf"""(?:{"|".join(_FOREIGN_KEY)})(?: [^\s.,;:]{{1,40}}+){{0,5}}?"""
        rf"""(?: ?:| (?:{"|".join(_FOREIGN_IS.split())}):?) [*`"']{{0,3}}([a-z0-9][\w+/=.~!#$%&-]{{9,4000}}+)""",
        lambda value: (len(value) >= 20 and _is_opaque(value)) or _is_jumbled(value),
        sample="La clave de API es {}",
        lookalike="La clave primaria es 550e8400-e29b-41d4-a716-446655440000",
        anchored=True,
    ),
    SecretRule(
        "account-pair",
        (" / ", *(f"{account}:" for account in _ACCOUNTS)),
        rf"""(?:(?:(?<![\w/:.-])(?:{"|".join(_ACCOUNTS)})|@[\w-]{{1,60}}+\.[a-z.]{{2,20}}+)(?:{_SLASH}|:))""" + _PAIRED,
        _is_unmistakable,
        sample="Grafana takes admin / {}",
        lookalike="admin / SuperAdmin2, user:read_email2, root:Base64Url and user:a1b2c3d4",
    ),
    SecretRule(
        "any-pair",
        (" / ", "admin/", "root/"),
        rf"(?:(?<=[\w`*]) / [`*]{{0,2}}|(?<![\w/.-])(?:admin|root)/){_PAIRED}",
        _is_jumbled,
        sample="Portainer takes ops / {}",
        lookalike="Pixel8Pro / iPhone15ProMax, RSA / X25519Kyber768, admin/Users2Page",
        secret="Zq8vLm2kTr9w",
        anchored=True,
    ),
    SecretRule(
        "admin-pair",
        ("admin / ",),
        rf"(?<![\w/:.-])admin / {_PAIRED}",
        lambda value: is_password(value) and bool(re.fullmatch(r"[a-z]++\d++[a-z\d]*+", value)),
        sample="Grafana: admin / {}",
        lookalike="admin / billing-v2, admin / oauth2 and admin / settings",
        secret="hunter2x9",
        anchored=True,
    ),
    SecretRule(
        "second-factor",
        _SECOND_FACTORS,
        rf"(?:{'|'.join(_SECOND_FACTORS)})(?:[ _-](?:[a-z]{{2,12}}+ )?(?:seed|secret|key|code))?[*\"']{{0,2}}"
        rf"{_OF}{_ASIDE}(?:{_POINTS}|(?: -b| --base32)? ){_SEED}",
        _is_seed,
        sample="The 2FA seed for the shared account is {}.",
        lookalike="The TOTP secret is kept with your team, and MFA: internationalisation",
        secret="N3KXNPOYIC2CWB77",
        anchored=True,
    ),
    SecretRule(
        "login-pair",
        ("cred", "login", "log in", "sign in", "ssh in", "basic auth", "auth with"),
        rf"(?:credentials|creds|login|log in|sign in|ssh in|basic auth|auth(?= with)){_OF}\*{{0,2}}"
        r"(?::| is| are| with| as| using|(?= (?:admin|root)\b))[ \t*]{1,9}+`?"
        r"""[\w.@+-]{2,60}+(?::|`? ?/ ?`?)([^\s"'`/]{6,200}+)(?!/)""",
        lambda value: is_password(value) and not re.search(r"\.[a-z]{2,4}(?::\d+)?$|^SAML|^OIDC", value),
        sample="Log in with admin / {}",
        lookalike="The credentials are config/prod2.yaml; login: sso.internal:8443",
        anchored=True,
    ),
    SecretRule(
        "labelled-key",
        ("key", "token", "secret", "password"),
        rf"{_LABELS}{_NOT_A_CURSOR}\*{{0,2}}(?![^\n]{{0,40}}\b(?:commit|hash|sha\d*|id)\b){_OF}{_ASIDE}{_POINTS}{_GENERATED}",
        is_generated,
        sample="| API key (staging) | {} |",
        lookalike="The token for the fix in commit: 9f86d081884c7d659a2feaa0c55ad015a3bf4f1b",
        anchored=True,
    ),
    SecretRule(
        "vendor-key",
        (" key",),
        rf"{_CLOSED_KEY}(?<=\w key)(?<!the key)(?<!from key){_ASIDE}{_POINTS}{_GENERATED}",
        is_generated,
        sample="The Datadog key is {}.",
        lookalike="The cache key is 9f86d081884c7d659a2feaa0c55ad015.",
    ),
    SecretRule(
        "bare-key",
        ("key",),
        rf"""{_CLOSED_KEY}["'*]{{0,2}}(?:{_POINTS}| ){_GENERATED}""",
        _is_opaque,
        sample="key = {}",
        lookalike="key: 550e8400-e29b-41d4-a716-446655440000, cacheKey = q7Zk2Vx9Lm4Tb8RwLm4Tb8Rw",
    ),
    SecretRule(
        "labelled-password",
        ("password", "passphrase"),
        rf"""pass(?:word|phrase)["*]{{0,2}}+(?![ \t]{{0,40}}[:=]){_OF}{_ASIDE}{_POINTS}([^\s"'`|*]{{6,200}}+)""",
        lambda value: is_password(value) and not is_name(value),
        sample="Password for the NAS: {}",
        lookalike="| password | VarChar(255) | and the password (hashed): Argon2id",
    ),
    SecretRule(
        "name-and-value",
        ("value:", 'value":', "define(", "setenv("),
        rf"""(?:name"?: ?["']?{_NAMED}["']?,?\s{{1,40}}+"?value"?: ?|name":"{_NAMED}","value":"""
        rf"""|(?:define|setenv)\( ?["']{_NAMED}["'], ?(?=["']))["']?([^\s"']{{4,4000}}+)""",
        lambda value: not is_placeholder(value),
        sample="- name: DB_PASSWORD\n  value: {}",
        lookalike="- name: DB_PASSWORD\n  valueFrom: vault",
    ),
    SecretRule(
        "pin",
        ("pin ", "pin:", "pin=", 'pin"', "pin'", "pin*"),
        rf"""pin(?<![a-z]pin)(?:(?: code| number)?["'*]{{0,2}}{_OF}{_POINTS}|(?<=--pin) |(?<=with pin) )"""
        r"(?!(?<=the pin is )20[1-3]\d\b)(\d{4,8}+)(?![\w%]|[.,:/-]\d)",
        bool,
        sample="The PIN for the token is {}.",
        lookalike="We pin 1400 packages, the pin is 2024, its pin is 2024.10, and LED_PIN=13.",
        secret="4821",
    ),
    SecretRule(
        "access-code",
        (" code",),
        rf" code(?:{'|'.join(f'(?<={word} code)' for word in _OPENED_BY_CODE)})s?{_POINTS}"
        r"((?=[a-z-]{0,20}\d)[a-z\d]{4,12}+(?:-[a-z\d]{4,12}+){0,7}+)(?![\w/]|\.\w)",
        lambda value: value.isdigit() or ("-" in value and is_mixed(value) and not is_name(value)),
        sample="The recovery code is {}.",
        lookalike="The exit code is 1603, and the recovery code is in recover2.py.",
        secret="7f3k-9x2m-q8w1",
    ),
    SecretRule(
        "seed-phrase",
        ("mnemonic", " phrase"),
        rf"""(?:mnemonic|(?:seed|recovery) phrase)["*]{{0,2}}{_POINTS}((?:[a-z]{{3,8}}+ ){{11,23}}[a-z]{{3,8}}+)\b""",
        lambda value: not {"the", "and", "for", "with", "not", "are"}.intersection(value.split()),
        sample="Seed phrase: {}",
        lookalike="The seed phrase is kept with the other papers and the spare keys that nobody ever uses",
        secret="ripple lantern oak velvet hammer gloom orbit tunnel fabric mimic salad winter",
    ),
    SecretRule(
        "app-password",
        ("app password", "app_password"),
        rf"app[ _]password{_OF}{_POINTS}([a-z]{{4}}(?: [a-z]{{4}}){{3}})\b",
        lambda value: sum(map(value.count, "aeiou")) < 6 and not set(_LINKING.split()).intersection(value.split()),
        sample="Gmail app password: {}",
        lookalike="The app password is kept with your team.",
        secret="qhzt mwnd plka vbre",
    ),
)
