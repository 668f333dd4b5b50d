"""The form in which the inbox keeps a proposal."""

from memjog.store.versions import RecordFormat

INBOX = "inbox"
PROPOSAL = RecordFormat(advice="Mend it, or delete it to drop that proposal.")


def id_of(key: str) -> str:
    return key.rpartition("/")[2].removesuffix(".json")
