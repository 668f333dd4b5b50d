import tempfile

import psycopg
import pytest

from memjog import MemjogError
from memjog.store.postgres import close_databases
from memjog.store.postgres.trial import TrialServer


@pytest.fixture(scope="session")
def postgres():
    """A real PostgreSQL. Its folder is not pytest's, which the account that it runs as could not reach."""
    with tempfile.TemporaryDirectory() as folder:
        try:
            server = TrialServer(folder)
        except MemjogError as error:
            pytest.skip(str(error))
        server.start()
        yield server
        server.stop()


@pytest.fixture
def database(postgres):
    """The URL of an empty database."""
    with psycopg.connect(postgres.url(), autocommit=True) as db:
        db.execute("DROP SCHEMA IF EXISTS memjog CASCADE")
    yield postgres.url()
    close_databases()
