import random

import pytest

from memjog import Memjog
from memjog.memory import listing


def seen(memjog):
    notes = [hit.body for hit in memjog.search("remark", limit=50) if hit.name.endswith("MEMORY")]
    return {memory.name: memory.preview for memory in memjog.list()}, sorted(notes)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("encoding", "end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\n"), ("utf-8", "\r")]
)
def test_a_listing_followed_through_its_changes_says_what_a_new_index_reads_in_it(
    memjog, user, write, tmp_path, monkeypatch, encoding, end
):
    chance = random.Random(7)
    listings = {"MEMORY.md": [], "sub/MEMORY.md": []}
    for number in range(6):
        write(user / "sub" / f"n{number}.md", "Text")
    for step in range(40):
        file, lines = chance.choice([*listings.items(), ("MEMORY.md", listings["MEMORY.md"])])
        for _ in range(chance.choice([1, 1, 4])):
            entry = f"- [N]({'' if 'sub' in file else 'sub/'}n{chance.randrange(7)}.md) — hint {step}"
            line = chance.choice([*[entry] * 6, f"A remark {step}", f"## Heading {step}"])
            place = chance.choice([len(lines), chance.randrange(len(lines) + 1)])
            lines[place : place + chance.choice([0, 0, 1, 2])] = chance.choice([[line], [line], [line], []])
        write(user / file, (end.join(lines) + chance.choice([end, end, ""])).encode(encoding))
        if step % 13 == 5:
            (user / file).unlink()
        if step == 20:
            write(user / "sub" / "n6.md", "Text")
        followed = seen(memjog)
        with monkeypatch.context() as patch:
            patch.setenv("MEMJOG_CACHE", str(tmp_path / f"new{step}"))
            assert followed == seen(Memjog()), step


def test_a_save_parses_only_the_end_of_a_long_listing(memjog, user, write, monkeypatch):
    write(user / "MEMORY.md", "# Memory\n" + "".join(f"- [N](gone{n}.md) — note {n}\n" for n in range(20_000)))
    memjog.reload()
    parsed, real = [], listing.entry
    monkeypatch.setattr(listing, "entry", lambda line: parsed.append(line) or real(line))
    memjog.save("The heron is grey.", scope="user")
    assert memjog.search("heron")
    assert 0 < len(parsed) < 100
