"""A database that `record.MAKE_DATABASE` filled with a release opens whole."""

import psycopg
import pytest

from memjog import Memjog
from tests.released import record


@pytest.mark.parametrize("dump", sorted(record.HERE.glob("databases/*.sql")), ids=lambda path: path.stem)
def test_memories_history_proposals_tokens_and_receipts_are_there(dump, database):
    with psycopg.connect(database, autocommit=True) as db:
        db.execute(dump.read_text("utf-8"))
    memjog = Memjog(database=database)

    assert "30 days" in memjog.search("refunds", profile="support")[0].body
    memjog.undo(memjog.history("policies/refunds", profile="support")[0].id, profile="support")
    assert "14 days" in memjog.read("policies/refunds", profile="support").body
    assert "checkout page" in memjog.read("plan", session="first-run").body
    assert "plan" in [receipt.name for receipt in memjog.why.receipts("first-run")[1]]
    assert [token.name for token in memjog.tokens.list()] == ["support"]
    (proposal,) = memjog.inbox.list()
    assert memjog.inbox.accept(proposal.id).status == "created"
