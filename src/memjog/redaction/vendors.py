"""Keys that their issuer marks with a prefix, and so can be known wherever they stand."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_ALNUM = "[A-Za-z0-9]"
_TOKEN = "[A-Za-z0-9_-]"
_BASE64 = "[A-Za-z0-9+/=_-]"
_DOTTED = "[A-Za-z0-9._-]"
_HEX = "[a-fA-F0-9]"
_CAPITALS = "[A-Z0-9]"

# Name, prefixes, the characters that follow and the least number of them.
VENDORS = (
    ("1password", "ops_eyJ", _BASE64, 40),
    ("age", "AGE-SECRET-KEY-1", _CAPITALS, 40),
    ("alibaba", "LTAI", _ALNUM, 16),
    ("anthropic", "sk-ant-", _TOKEN, 12),
    ("artifactory", "AKCp cmVmdGtu", _ALNUM, 50),
    ("atlassian", "ATATT ATCTT ATBB", _BASE64, 24),
    ("aws", "AKIA ASIA ABIA ACCA", _CAPITALS, 16),
    ("aws-bedrock", "ABSK bedrock-api-key-", _BASE64, 16),
    ("brevo", "xkeysib- xsmtpsib-", _TOKEN, 40),
    ("buildkite", "bkua_", _ALNUM, 30),
    ("cerebras", "csk-", _ALNUM, 30),
    ("circleci", "CCIPAT_ CCIPRJ_", _TOKEN, 30),
    ("clojars", "CLOJARS_", _ALNUM, 40),
    ("contentful", "CFPAT-", _TOKEN, 30),
    ("databricks", "dapi", _HEX, 32),
    ("digitalocean", "dop_v1_ doo_v1_ dor_v1_", _ALNUM, 30),
    ("docker", "dckr_pat_ dckr_oat_", _TOKEN, 20),
    ("doppler", "dp.pt. dp.st. dp.sa. dp.ct.", _DOTTED, 30),
    ("dropbox", "sl.u.", _TOKEN, 100),
    ("dynatrace", "dt0c01.", _DOTTED, 60),
    ("elevenlabs", "sk_", _ALNUM, 32),
    ("figma", "figd_", _TOKEN, 30),
    ("firecrawl", "fc-", _HEX, 32),
    ("fireworks", "fw_", _ALNUM, 24),
    ("fly", "fo1_ fm1r_ fm2_", _BASE64, 40),
    ("github", "ghp_ gho_ ghu_ ghs_ ghr_", _ALNUM, 16),
    ("github-fine-grained", "github_pat_", _TOKEN, 20),
    ("gitlab", "glpat- gldt- glrt- glptt- glcbt- gloas- glagent-", _DOTTED, 16),
    ("google", "AIza", _TOKEN, 30),
    ("google-oauth", "ya29. GOCSPX- 1//0", _DOTTED, 20),
    ("grafana", "glsa_ glc_", _BASE64, 30),
    ("groq", "gsk_", _ALNUM, 20),
    ("heroku", "HRKU-", _TOKEN, 30),
    ("hubspot", "pat-na1- pat-eu1-", _TOKEN, 30),
    ("hugging-face", "hf_ api_org_", _ALNUM, 24),
    ("jina", "jina_", _TOKEN, 50),
    ("langsmith", "lsv2_", _TOKEN, 30),
    ("linear", "lin_api_ lin_oauth_", _ALNUM, 24),
    ("mailgun", "key-", _HEX, 32),
    ("mapbox", "sk.eyJ", _DOTTED, 30),
    ("memjog", "memjog_", _HEX, 48),
    ("meta", "EAA", _ALNUM, 80),
    ("neon", "npg_ napi_", _ALNUM, 12),
    ("netlify", "nfp_", _ALNUM, 30),
    ("new-relic", "NRAK- NRII-", _TOKEN, 24),
    ("notion", "ntn_ secret_", _ALNUM, 40),
    ("npm", "npm_", _ALNUM, 24),
    ("nvidia", "nvapi-", _TOKEN, 30),
    ("openai", "sk- pk- rk-", _TOKEN, 16),
    ("perplexity", "pplx-", _ALNUM, 30),
    ("pinecone", "pcsk_", _TOKEN, 30),
    ("planetscale", "pscale_tkn_ pscale_pw_ pscale_oauth_", _TOKEN, 24),
    ("posthog", "phx_", _ALNUM, 30),
    ("postman", "PMAK-", _TOKEN, 40),
    ("pulumi", "pul-", _HEX, 40),
    ("pypi", "pypi-Ag", _TOKEN, 20),
    ("render", "rnd_", _ALNUM, 24),
    ("replicate", "r8_", _ALNUM, 30),
    ("rubygems", "rubygems_", _HEX, 40),
    ("sendgrid", "SG.", _DOTTED, 30),
    ("sentry", "sntrys_ sntryu_", _BASE64, 30),
    ("shopify", "shpat_ shpca_ shppa_ shpss_", _ALNUM, 24),
    ("slack", "xoxa- xoxb- xoxc- xoxd- xoxe- xoxp- xoxr- xoxs- xapp-", _TOKEN, 10),
    ("sonar", "sqa_ sqp_ squ_", _HEX, 40),
    ("sourcegraph", "sgp_", _TOKEN, 40),
    ("square", "sq0atp- sq0csp-", _TOKEN, 22),
    ("stripe", "sk_live_ sk_test_ rk_live_ rk_test_", _ALNUM, 8),
    ("stripe-webhook", "whsec_", _BASE64, 16),
    ("supabase", "sbp_ sb_secret_", _TOKEN, 24),
    ("tailscale", "tskey-", _TOKEN, 20),
    ("tavily", "tvly-", _TOKEN, 24),
    ("terraform", "atlasv1.", _BASE64, 40),
    ("twilio", "SK", _HEX, 32),
    ("vault", "hvs. hvb. hvr.", _TOKEN, 20),
    ("vercel", "vcp_ vck_ vercel_blob_rw_", _TOKEN, 24),
    ("xai", "xai-", _ALNUM, 30),
)
_PREFIXES = [(prefix, row) for row in VENDORS for prefix in row[1].split()]
_MASK = bytes(ord("k" if chr(code).isalnum() or chr(code) in "+/=._-" else " ") for code in range(256))
_SHORTEST_KEY = b"k" * min(len(prefix) + row[3] for prefix, row in _PREFIXES)


def find(text: str) -> Iterator[tuple[int, int, str]]:
    """The start, end and issuer of each key."""
    words = " ".join(set(_long_runs(text)))
    if not words:
        return
    for prefix, (name, _, characters, least) in [entry for entry in _PREFIXES if entry[0] in words]:
        for match in re.finditer(_pattern(prefix, characters, least), text):
            tail = match[1].rstrip(".")
            if len(tail) >= least and _is_key(tail, prefix):
                yield match.start(), match.start(1) + len(tail), name


def _long_runs(text: str) -> Iterator[str]:
    """Only a long run of the characters of keys can hold one, and most text has few."""
    mask = text.encode("ascii", "replace").translate(_MASK) + b" "
    start = mask.find(_SHORTEST_KEY)
    while start >= 0:
        end = mask.index(b" ", start)
        yield text[start:end]
        start = mask.find(_SHORTEST_KEY, end)


def _pattern(prefix: str, characters: str, least: int) -> str:
    # The prefix comes first so that the search can skip to it. A key starts a word, or follows an
    # escape such as `\n` or `%3D`.
    width = f".{{{len(prefix)}}}"
    starts_word = rf"(?:(?<![A-Za-z0-9]{width})|(?<=\\[nrt]{width})|(?<=%[0-9A-F]{{2}}{width}))"
    return f"{re.escape(prefix)}{starts_word}({characters}{{{least},}}+)"


def _is_key(tail: str, prefix: str) -> bool:
    """False for a blanked-out key, and for words that merely follow the prefix."""
    parts = tail.replace("_", "-").replace(".", "-").split("-")
    if len(parts[-1]) > 3 and not parts[-1].strip("xX"):
        return False
    if len(parts) > 1:
        return not all(map(_is_word, parts)) or (prefix.startswith("xox") and not tail.startswith("your"))
    return not (prefix in ("npg_", "napi_") and tail.isalpha() and tail.islower())


def _is_word(part: str) -> bool:
    is_plain = part.isalpha() and (part[1:].islower() or part.isupper())
    return len(part) < 3 or (is_plain and len(part) < 15) or (part.isdigit() and len(part) <= 4)
