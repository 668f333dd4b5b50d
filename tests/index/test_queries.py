import re
from pathlib import Path

import pytest

from memjog import Memjog
from memjog.index import database
from memjog.index.database import INDEX

SOURCE = Path(database.__file__).parents[1]
# These keep databases of their own, some with tables of the same names.
OTHER_DATABASES = ("conversations/", "store/postgres/")


def test_all_of_the_indexs_sql_is_in_its_own_folder():
    tables = "|".join(re.findall(r"TABLE (\w+)", INDEX.schema))
    sql = re.compile(rf"\b(FROM|INTO|UPDATE|JOIN) ({tables})\b")
    internals = re.compile(r"catalog(\.\w+\(\))?\.(db|within|places|folders|select)\b")
    texts = {path.relative_to(SOURCE).as_posix(): path.read_text("utf-8") for path in SOURCE.rglob("*.py")}
    with_sql = {name for name, text in texts.items() if sql.search(text) and not name.startswith(OTHER_DATABASES)}
    reaching_in = {name for name, text in texts.items() if internals.search(text)}
    assert {name.partition("/")[0] for name in with_sql} == {"index"}
    assert {name.partition("/")[0] for name in reaching_in} == {"index"}


@pytest.mark.slow
def test_other_tenants_change_neither_a_calls_scores_nor_its_work(home, write, monkeypatch):
    steps, connect = [0], database.sqlite.connect

    def counting(*arguments, **options):
        db = connect(*arguments, **options)
        db.set_progress_handler(lambda: steps.__setitem__(0, steps[0] + 1), 1)
        return db

    def tenant(name, copies):
        for number in range(copies):
            text = "---\nname: Language\nexpires: 2999-01-01\n---\nThe customer writes in Welsh, not English."
            write(home / ".memjog" / "profiles" / name / str(number) / "language.md", text)
            write(home / ".memjog" / "profiles" / name / f"bad{number}.md", b"\0")
        memjog = Memjog(profile=name)
        memjog.reload()
        return memjog

    def calls(memjog):
        memjog.reload()
        steps[0] = 0
        with monkeypatch.context() as patch:
            patch.setattr(database.sqlite, "connect", counting)
            found = [memjog.search(query, explain=True) for query in ("welsh cust", '"in Welsh"', "not")]
            found += [memjog.search("Wel.h", grep=True), memjog.list(), memjog.read("language"), memjog.context()]
        return found, steps[0]

    ours = tenant("ours", 1)
    tenant("theirs", 2)
    alone, work_alone = calls(ours)
    tenant("theirs", 300)
    crowded, work_crowded = calls(ours)
    assert all(alone)
    assert crowded == alone
    assert work_crowded < work_alone + 600
