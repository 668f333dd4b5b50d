import random
import sqlite3
from contextlib import closing

from memjog import Memjog
from memjog.index.database import index_path

WORDS = ["cart", "tax", "refund", "invoice", "stripe", "coupon", "ledger", "数据库"]


def scores(memjog):
    queries = [*WORDS, "cart tax", "refund invoice ledger"]
    return [{hit.name: hit.score for hit in memjog.search(query, limit=50)} for query in queries]


def test_an_index_kept_through_edits_ranks_as_a_new_one_does(memjog, user, write, tmp_path):
    chance = random.Random(4)
    for _ in range(12):
        for _ in range(5):
            file = user / f"note{chance.randrange(12)}.md"
            if chance.random() < 0.3:
                file.unlink(missing_ok=True)
            else:
                cues = chance.choice(["", f"---\ncues: [{chance.choice(WORDS)} tax, {chance.choice(WORDS)}/*]\n---\n"])
                write(file, cues + " ".join(chance.choices(WORDS, k=chance.choice([1, 4, 900]))))
        memjog.reload()
    for file in user.iterdir():
        write(tmp_path / "fresh" / "memory" / file.name, file.read_bytes())
    assert all(scores(memjog))
    assert scores(memjog) == scores(Memjog(tmp_path / "fresh"))


def test_a_memory_that_is_gone_leaves_no_postings(memjog, user, write):
    file = write(user / "zoo.md", "---\ncues: [anteater, zoo/**]\n---\nThe aardvark eats termites.")
    assert memjog.search("aardvark")
    file.unlink()
    assert not memjog.search("aardvark")
    with closing(sqlite3.connect(index_path(memjog.home))) as db:
        assert not db.execute("SELECT * FROM postings WHERE word IN ('aardvark', 'zoo', 'anteat')").fetchall()
        assert not db.execute("SELECT * FROM cues WHERE pattern IN ('anteater', 'zoo/**')").fetchall()
