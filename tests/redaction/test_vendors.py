"""Keys in the shapes that their issuers give them, written without the table that is under test."""

import random
import re
import string

import pytest

from memjog.redaction import MARKER, find_secrets, redact
from memjog.redaction.vendors import VENDORS

ALPHABETS = {
    "a": string.ascii_letters + string.digits,
    "u": string.ascii_letters + string.digits + "_-",
    "h": "0123456789abcdef",
    "c": string.ascii_uppercase + "234567",
    "d": string.digits,
}
# `<a36>` is 36 characters of alphabet `a`. No whole key stands here, so that scanners leave this file alone.
SHAPES = """
    ops_eyJ<a200> AGE-SECRET-KEY-1<c58> LTAI<a20> sk-ant-api03-<u93>AA AKCp<a69> ATATT3xFfGF0<u170>=<c8> AKIA<c16>
    ASIA<c16> ABSK<a120> xkeysib-<h64>-<a16> bkua_<h40> csk-<a48> CCIPAT_<a22>_<h40> CLOJARS_<h60> CFPAT-<u43>
    dapi<h32> dop_v1_<h64> dckr_pat_<u27> dp.pt.<a43> dp.st.dev.<a43> sl.u.<u300> dt0c01.<c24>.<c64> sk_<h48>
    figd_<u40> fc-<h32> fw_<a24> fo1_<u43> fm2_<a200> ghp_<a36> gho_<a36> ghs_<a36> github_pat_<a22>_<a59>
    glpat-<u20> glrt-<u20> AIza<u35> ya29.<u120> GOCSPX-<u28> glsa_<a32>_<h8> gsk_<a52> HRKU-<u60>
    pat-na1-<h8>-<h4>-<h4>-<h4>-<h12> hf_<a34> jina_<h32><u28> lsv2_pt_<h32>_<h10> lin_api_<a40> key-<h32>
    sk.eyJ<a60>.<u22> memjog_<h48> EAA<a180> npg_<a12> nfp_<a36> NRAK-<c27> ntn_<d11><a35> secret_<a43> npm_<a36>
    nvapi-<u64> sk-<a20>T3BlbkFJ<a20> sk-proj-<u156> sk-or-v1-<h64> pplx-<a48> pcsk_<a6>_<a63> pscale_tkn_<u43>
    phx_<a47> PMAK-<h24>-<h34> pul-<h40> pypi-AgEIcHlwaS5vcmc<u150> rnd_<a28> r8_<a37> rubygems_<h48>
    SG.<u22>.<u43> sntrys_eyJ<a150>_<a43> sntryu_<h64> shpat_<h32> xoxb-<d12>-<d13>-<a24> xapp-1-<c11>-<d13>-<h64>
    squ_<h40> sgp_<h16>_<h40> sq0atp-<u22> sk_live_<a99> rk_test_<a24> whsec_<a32> sbp_<h40> sb_secret_<u31>
    tskey-auth-<a17>-<a32> tvly-dev-<a32> atlasv1.<a67> SK<h32> hvs.<u95> vck_<a56> xai-<a80>
"""


def key(shape):
    chance = random.Random(shape)
    return re.sub(r"<(\w)(\d+)>", lambda part: "".join(chance.choices(ALPHABETS[part[1]], k=int(part[2]))), shape)


@pytest.mark.parametrize("shape", SHAPES.split())
def test_a_key_is_known_by_its_prefix(shape):
    assert redact(f"Use {key(shape)}. Then\\n{key(shape)}") == (f"Use {MARKER}. Then\\n{MARKER}", 2)


def test_every_vendor_has_a_sample():
    assert {find_secrets(key(shape))[0][2] for shape in SHAPES.split()} == {row[0] for row in VENDORS}


@pytest.mark.slow
@pytest.mark.parametrize(("prefix", "least"), [(prefix, row[3]) for row in VENDORS for prefix in row[1].split()])
def test_a_short_or_blanked_out_key_stays(prefix, least):
    assert find_secrets(f"Use {prefix}A1B2 or {prefix}{'X' * least}") == []
