import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memjog.redaction import MARKER, find_secrets, prose, redact
from memjog.redaction.assignments import SAMPLES
from memjog.redaction.secret_patterns import RULES

SECRET = "q7Zk2Vx9" + "Lm4Tb8Rw" * 3
BEGIN = "-----BEGIN PRIVATE" + " KEY-----"
PAIRS = {**SAMPLES, **{rule.name: (rule.sample, rule.lookalike) for rule in RULES + prose.RULES}}
SHAPED = {rule.name: rule.secret for rule in RULES + prose.RULES}


@pytest.mark.parametrize("name", PAIRS)
def test_each_rule_takes_its_sample_and_leaves_its_lookalike(name):
    sample, lookalike = PAIRS[name]
    secret = SHAPED.get(name) or SECRET
    text, count = redact(sample.format(secret))
    assert (secret[-8:] in text, count) == (False, 1)
    assert redact(text) == (text, 0)
    assert find_secrets(lookalike) == []


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        ("postgres://u:{}@host", "pw"),
        ("redis://:{}@host:6379", "p@ss!w0rd"),
        ("the password is {}", "hunter2x"),
        ("the password is {}", "swordfish"),
        ("The password to the staging server is now {}. Ask Ops.", "Swordfish"),
        ("Password: {} (staging)", "swordfish"),
        ("The wifi password is {}.", "correct horse battery staple"),
        ("пароль: {}", "qwerty123"),
        ("api key: {}", SECRET),
        ("The API key is:\n\n```\n{}\n```", SECRET),
        ("The secret access key is {}", SECRET),
        ('{{"name":"API_KEY","value":"{}"}}', SECRET),
        ("{} stays", "<private>a <private>b</private> c</private>"),
        ("My password for the staging db is {}.", "Tr0ub4dor&3"),
        ("db:\n  password: {}\n  port: 1", "swordfish"),
        ("password: '{}'", "correct horse battery"),
        ("**Password:** `{}`", "hunter2x"),
        ("export DB_PASSWORD={} && ls", "swordfish"),
        ("PGPASSWORD={} psql", "s3cret"),
        ("GITHUB_TOKEN={}", "abc123"),
        ("AWS_SECRET_ACCESS_KEY={}", "wJalrXUtnFEMI/K7MDENG/" + "bPxRfiCYEXAMPLEKEY"),
        ("login --password {} --user a", "hunter2x"),
        ("login --api-key={}", "abcdefgh"),
        ("X-Api-Key: {}", "abc123def"),
        ("Uid=a;Pwd={};Port=1", "hunter2x"),
        ("AccountKey={};EndpointSuffix=a", SECRET + "=="),
        ("https://a.internal/?access_token={}&page=2", SECRET),
        ('{{\\"clientSecret\\": \\"{}\\"}}', "abc123def"),
        ("secret: |\n  {}\nnext: 1", SECRET),
        ("SIM_PIN={}", "0417"),
        ('{{"pin": "{}"}}', "902113"),
        ("The door code is {}", "4471"),
        ("stripeKey = '{}'", SECRET),
        ("Use key {} for staging.", SECRET),
        ("SECRET_KEY = b'{}'", SECRET),
        ("| password | {} |", "Wint3r!Moss"),
        ("get(url, auth=('ci', '{}'))", "Wint3r!Moss"),
        ("keytool -storepass {} -list", "Wint3r!Moss"),
        ("openssl pkcs12 -passin pass:{}", "marmalade"),
        ("token: {}", "my-secret-token-123"),
        ("TOKEN={}", "blue-tiger-500"),
        ("pass: {}", "Summer-2024"),
        ("Log in to Grafana as admin / {} on port 3000.", "Gr4f!BwvABKx"),
        ("creds for the staging box are deploy:{}", "s3cr3tP4sstw5"),
        ("~/.pgpass has db.example:5432:shop:shop:{}", "marmalade"),
        ("| service | user | password |\n|---|---|---|\n| a | b2 | `{}` |\n| c | d | in the vault |", "M4EZ6R7P3u"),
        ("API key | owner\r\n:-- | --\r\n{} | Ops2024\r\n", SECRET),
        ("{} is the admin password on staging.", "Adm1nxpgI1l4p"),
        ("La contraseña de staging es {}.", "ClavefpcEL7"),
        ("Пароль от базы: {}", "ParolEGKm0r7"),
        ("TOTP secret: {}", "jbsw y3dp ehpk 3pxp"),
        ("The RPC endpoint is https://mainnet.infura.io/v3/{}", "2c2bc394751de776" + "9060e14554f28d4a"),
        ("| env | Admin password (prod) |\n|---|---|\n| a | {} (rotated) |", "Zq8vLm2kTr9w"),
        ("> | env | DB_PASSWORD |\n> |---|---|\n> | a | {} |", "Zq8vLm2kTr9w"),
        ("| app | user / password |\n| a | bob / {} |", "Zq8vLm2kTr9w"),
        ("| 系统 | 密码 |\n|---|---|\n| a | {} |", "Zq8vLm2kTr9w"),
        ("user,password,note\nbob,{},Team2024", "Zq8vLm2kTr9w"),
        ("Use **admin** / **{}**", "Zq8vLm2kTr9w"),
        ("Jenkins: admin/{}", "Zq8vLm2kTr9w"),
        ("Use deploy:{} for the registry", "Zq8vLm2kTr9w"),
        ("`db.internal:5433:app:app:{}`", "Zq8vLm2kTr9w"),
        ("**{}** was Bob's wifi passphrase!", "Zq8vLm2kTr9w"),
        ("{} ist das Passwort.", "Zq8vLm2kTr9w"),
        ("La clave del wifi es {}.", "Zq8vLm2kTr9w"),
        ("MFA backup seed (AWS root): {}", "JBSWY3DPEHPK3PXP"),
        ("oathtool --totp -b {}", "JBSWY3DPEHPK3PXP"),
        ("before {}", "<private>never\nclosed"),
        ("{}\n\nIt was cut short.", f"{BEGIN}\n{SECRET}\n{SECRET}"),
    ],
)
def test_only_the_secret_is_replaced(template, secret):
    assert redact(template.format(secret)) == (template.format(MARKER), 1)


@pytest.mark.parametrize(
    "text",
    [
        "GIT_AUTHOR_NAME=Ada",
        "?zipcode=10115",
        "bearer authentication",
        "commit 3f2a9c1d8e7b6a5f4c3d2e1f0a9b8c7d6e5f4a3b",
        "token = get_token()",
        "connect(password=password, api_key=settings.api_key)",
        'api_key = os.environ["API_KEY"]',
        "password: ${{ secrets.DB }}",
        "API_KEY=<your key> TOKEN=your-token-here SECRET=xxxxxxxx",
        "password: str",
        "The password is case-sensitive.",
        "The password is rotated monthly.",
        "The password is kept in the team vault.",
        "Check that the password is correct, then log in.",
        "The token for refresh: useAuthTokenRefreshHook2",
        "Forgot password: email, then a link. The password is twelve random characters minimum.",
        "Password: ask the team lead",
        '"password": "Enter your password"',
        "max_tokens: 4096, KEY=VALUE, PWD=/srv/shop",
        "docker login --password-stdin",
        "Use the --password flag to set it.",
        "the task-management-and-planning board, sk-learn-compatible-estimators",
        "git@github.com:acme/shop.git",
        "token: color-blue-500",
        "| column | type |\n|---|---|\n| password | varchar255 |",
        "| field | type |\n|---|---|\n| password | tinytext255 |\n| Address2 | min8chars |",
        "password: varchar255",
        "root / Ubuntu22.04",
        "auth-db-v2 is the secret for staging.",
        "| name | token |\n|---|---|\n| primary | color-blue-500 |",
        "cache restored from key: mise-v0-linux-x64-f804a68745ce7318dacd9fc03814b81b",
        '{"colorToken": "brand/primary/600"}',
        "existingSecret: postgres-auth-v2",
        "secret: prod/db/postgres",
        "private_key: certs/server2.pem",
        "--- PASS: TestLogin2FA (0.01s)",
        "showPassword: isVisible",
        "the key OAuth2PasswordBearerWithCookie",
        "S3 key: uploads/2024/a1b2c3d4e5f6a7b8.png",
    ],
)
def test_lookalikes_stay(text):
    assert redact(text) == (text, 0)


def test_json_keeps_its_shape():
    text, count = redact(json.dumps({"password": 'a"b\\c1', "pem": f"{BEGIN}\n{SECRET}\n", "n": 1}))
    assert (json.loads(text), count) == ({"password": MARKER, "pem": f"{MARKER}\n", "n": 1}, 2)


def test_offsets_survive_letters_that_grow_in_lower_case():
    assert find_secrets("İİ password=hunter2x") == [(12, 20, "named-password")]


PIECES = [*"\"'`\\ \n=:@;&.İ", SECRET, MARKER, BEGIN, "password", "TOKEN", " is ", "://", "<private>", "ghp_", "a1"]


@given(st.lists(st.sampled_from(PIECES) | st.sampled_from([s.format(SECRET) for s, _ in PAIRS.values()])))
def test_redaction_is_idempotent(pieces):
    text, _ = redact("".join(pieces))
    assert redact(text) == (text, 0)
