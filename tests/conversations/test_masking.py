"""A purge finds a memory's words in conversations, however either was laid out, and takes nothing else."""

import hashlib
import json
import zlib

import pytest

SENTENCE = "The walrus contract pays well."


@pytest.fixture
def purge(memjog):
    return lambda text, **fields: memjog.upkeep.purge(memjog.save(text, name="m", **fields).name)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("memory", "said"),
    [
        ("This comes first. The walrus\ncontract pays well. This comes last.", SENTENCE),
        (f"**Pay:** {SENTENCE}", SENTENCE),
        (SENTENCE, "_The walrus contract pays well_"),
        ("海象合同每年支付九万walrus元。", "请记住海象合同每年支付九万walrus元，谢谢"),
        ("The café walrus pays well", "The cafe\u0301 walrus pays well"),
        ("PIN walrus7", "My PIN walrus7 is new"),
    ],
)
def test_its_words_go_in_any_layout(talk, purge, everything_told, stored, memory, said):
    talk("one", said, "> Noted.")
    assert "walrus" in everything_told()
    purge(memory)
    assert "walrus" not in everything_told()
    assert b"walrus" not in stored()


def test_its_description_goes_too(talk, purge, everything_told):
    talk("one", SENTENCE)
    purge("See the folder in the safe.", description=SENTENCE)
    assert "walrus" not in everything_told()


def test_its_headings_and_fences_are_not_taken_for_its_words(talk, purge, everything_told):
    talk("one", "Some background info on how to apply typescript")
    purge(f"## Background info\n{SENTENCE}\n\n**How to apply:**\n```typescript\npay()\n```")
    assert "some background info on how to apply typescript" in everything_told()


def test_a_stored_hash_of_words_with_underscores_still_holds(talk, home, write, everything_told):
    texts = {hashlib.sha256(b"the walrus_pay is high").hexdigest(): [zlib.crc32(b"the") & 0xFF, 4]}
    write(home / ".memjog/conversations/unwanted.json", json.dumps({"version": 1, "texts": texts}))
    talk("one", "So the walrus_pay is high.")
    assert "so [purged]." in everything_told()


def test_a_fork_is_forgotten_with_an_archived_original_that_a_purge_rewrote(memjog, talk, purge, found):
    memjog.configure("recall_archive", True)
    original = talk("one", SENTENCE, "> Noted.")
    found()
    original.unlink()
    talk("fork", SENTENCE, "> Noted.", "And more.")
    purge(SENTENCE)
    assert memjog.conversations.forget("one") == ["fork", "one"]
    assert found() == []


def test_a_title_may_tell_of_an_excluded_part(memjog, talk, home, everything_told, stored):
    memjog.configure("recall_exclude", str(home / "diary"))
    later = [
        {"type": "user", "cwd": str(home / "diary"), "message": {"content": SENTENCE}},
        {"type": "ai-title", "aiTitle": "The walrus contract"},
    ]
    with talk("one", "Hello there", "> Hello.").open("a") as file:
        file.writelines(json.dumps(record) + "\n" for record in later)
    told = everything_told()
    assert ("hello there" in told, "walrus" in told, b"walrus" in stored()) == (True, False, False)
