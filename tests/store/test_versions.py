import sqlite3
from contextlib import closing

import pytest

from memjog import MemjogError
from memjog.store.history_file import HISTORY
from memjog.store.project import ALIAS
from memjog.store.proposal_records import PROPOSAL
from memjog.store.versions import DamagedError, RecordFormat, SqliteFormat
from memjog.sync.rounds import REPOSITORY_FORMAT

PEOPLE = RecordFormat(
    {"names": list},
    migrations={
        "call it a name": lambda record: {"name": record["who"]},
        "allow several": lambda record: {"names": [record["name"]]},
    },
)


@pytest.mark.parametrize("data", [b'{"version": 1, "who": "a"}', b'{"version": 2, "name": "a"}'])
def test_a_record_is_migrated_from_wherever_it_stopped(data):
    record = PEOPLE.parse(data, "people.json")
    assert record == {"names": ["a"]} == PEOPLE.parse(PEOPLE.dump(record), "people.json")
    assert b'"version": 3' in PEOPLE.dump(record)


@pytest.mark.parametrize(
    "data", [b"", b"\0\0", b"[]", b"7", b"{}", b'{"version": "1"}', b'{"version": 1}', b'{"version": 3, "names": 5}']
)
def test_a_damaged_record_is_named(data):
    with pytest.raises(DamagedError, match=r"people\.json is damaged"):
        PEOPLE.parse(data, "people.json")


def test_a_newer_record_is_not_taken_for_a_damaged_one():
    with pytest.raises(MemjogError, match="newer memjog") as raised:
        PEOPLE.parse(b'{"version": 4}', "people.json")
    assert not isinstance(raised.value, DamagedError)


def test_a_database_is_migrated_whole_or_not_at_all():
    first = {"make the table": ("CREATE TABLE t (a)", "INSERT INTO t VALUES (1)")}
    with closing(sqlite3.connect(":memory:")) as db:
        SqliteFormat(first).upgrade(db, "x.db")
        with pytest.raises(sqlite3.OperationalError):
            SqliteFormat(first | {"fail half way": ("ALTER TABLE t ADD b", "nonsense")}).upgrade(db, "x.db")
        for _ in range(2):
            SqliteFormat(first | {"add c": ("ALTER TABLE t ADD c DEFAULT 3",)}).upgrade(db, "x.db")
        assert db.execute("SELECT * FROM t").fetchall() == [(1, 3)]
        with pytest.raises(MemjogError, match="newer memjog"):
            SqliteFormat(first).upgrade(db, "x.db")


def test_what_the_first_release_must_go_on_reading_is_still_at_its_version():
    assert {format.version for format in (ALIAS, REPOSITORY_FORMAT, PROPOSAL, HISTORY)} == {1}
