"""What is particular to PostgreSQL: its schema, its locks, and moving a home in and out."""

import multiprocessing
import os
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import psycopg
import pytest

from memjog import ConflictError, InvalidError, Memjog, MemjogError
from memjog.approvals.policy import writing
from memjog.errors import UnavailableError
from memjog.store.caller import Caller
from memjog.store.postgres import close_databases, open_database, schema
from memjog.store.postgres.storage import DatabaseStorage
from memjog.store.workspace import Workspace


@pytest.mark.slow
def test_servers_that_start_together_migrate_once(database, monkeypatch):
    def start_together():
        with ThreadPoolExecutor(4) as pool:
            for storage in list(pool.map(DatabaseStorage, [database] * 4)):
                storage.close()

    start_together()
    Memjog(database=database).save("Text")
    with monkeypatch.context() as later_release:
        later_release.setitem(schema.MIGRATIONS, "add a column", "ALTER TABLE files ADD later text")
        start_together()
    assert len(Memjog(database=database).list()) == 1
    close_databases()
    with pytest.raises(MemjogError, match="newer memjog"):
        Memjog(database=database)


def test_a_write_waits_only_for_writes_to_its_own_scope(database, home):
    hasty = Memjog(database=database, caller=Caller(patience=0.05))
    with writing(Workspace(hasty.home, storage=open_database(database))) as batch, ThreadPoolExecutor(1) as pool:
        batch.put(batch.scope("profile:ann"), "a", b"Not committed yet")
        batch.commit("save")
        assert pool.submit(hasty.save, "Text", scope="profile:bob").result().status == "created"
        assert pool.submit(hasty.list, profile="ann").result() == []
        assert "Another memjog" in str(pool.submit(hasty.save, "Text", scope="profile:ann").exception())
    assert len(hasty.list(profile="ann")) == 1


@pytest.mark.parametrize(
    "where", [{"scope": "project"}, {"scope": "local"}, {"scope": "agent:a@project"}, {"project": "."}]
)
def test_what_needs_a_checkout_is_refused(database, project, where):
    memjog = Memjog(database=database)
    with pytest.raises(InvalidError, match="checkout"):
        memjog.save("Text", **where)
    assert memjog.save("Text").scope == "user"
    assert not list(project.glob("**/*memjog*"))


@pytest.mark.slow
@pytest.mark.parametrize("url", ["postgresql://memjog:{}@127.0.0.1:{}/postgres", "postgresql://a:{}%@[", "{} {}"])
def test_a_wrong_address_is_told_without_its_password(postgres, run, url):
    done = run("token", "list", env={"MEMJOG_DATABASE_URL": url.format("hunter2", postgres.port)}, status=1)
    assert "database" in done.stderr
    assert "hunter2" not in done.stderr


@pytest.mark.slow
def test_doctor_tries_the_database(database, run):
    assert "It answers" in run("doctor", env={"MEMJOG_DATABASE_URL": database}).stdout
    assert "not available" in run("doctor", env={"MEMJOG_DATABASE_URL": f"{database}-missing"}, status=1).stdout


def test_of_two_writes_that_wait_for_each_other_one_is_told_to_try_again(database, home):
    both_begun = Barrier(2, timeout=30)

    def write(scopes):
        with writing(Workspace(str(home), storage=open_database(database))) as batch:
            batch.scope(scopes[0])
            both_begun.wait()
            batch.scope(scopes[1])

    with ThreadPoolExecutor(2) as pool:
        writes = [pool.submit(write, scopes) for scopes in (["user", "profile:a"], ["profile:a", "user"])]
    assert sorted(type(each.exception()).__name__ for each in writes) == ["BusyError", "NoneType"]


def test_names_in_any_script_survive_a_database_with_no_encoding_and_a_narrow_one_is_refused(database, postgres):
    with psycopg.connect(database, autocommit=True) as db:
        for encoding in ("sql_ascii", "latin1"):
            db.execute(f"CREATE DATABASE {encoding} ENCODING {encoding} TEMPLATE template0")
    memjog = Memjog(database=postgres.url("sql_ascii"), profile="josé")
    for name in ("部署/Café", "部署/CAFÉ"):
        memjog.save(name, name=name, scope="profile:josé")
    assert memjog.delete("部署/café").name == "部署/Café"
    assert len(memjog.history("café")) == 3
    with pytest.raises(InvalidError, match="LATIN1"):
        Memjog(database=postgres.url("latin1"))


def plain_files(home):
    paths = (path for path in home.rglob("*") if path.is_file() and "cache" not in path.parts)
    plain = (path for path in paths if path.suffix not in (".db", ".lock"))
    return {path.relative_to(home): (path.read_bytes(), path.stat().st_mtime_ns) for path in plain}


@pytest.mark.slow
def test_a_home_goes_in_and_comes_out_byte_for_byte(memjog, database, run, home, user, write, project):
    write(user / "Café/old.md", "Écrit à la main\r\n".encode("utf-16"))
    os.utime(write(user / "broken.md", b"---\nname: [\0\xff"), (1e9, 1e9))
    write(user / "picture.png", b"\x89PNG")
    write(user / ".hidden/a.md", "Hidden")
    memjog.configure("jogs", False)
    memjog.save("Of this checkout")
    memjog.save("Test first", name="rule", scope="user", surfaces=[{"on": "pre-command", "match": "git push"}])
    memjog.save("Likes tea", scope="profile:ann")
    memjog.delete("likes-tea", scope="profile:ann")
    memjog.for_model().save("Proposed", scope="user")
    assert [memjog.deliver("pre-command", "git push", session="run").hold for _ in range(2)] == [True, False]
    memjog.tokens.create("bot", scopes=["user"])
    env, out = {"MEMJOG_DATABASE_URL": database}, home / "out"
    assert run("database", "load", "--json", env=env).json["memories"] == 3
    assert "holds memory already" in run("database", "load", env=env, status=1).stderr
    run("database", "dump", "--to", out, env=env)
    assert plain_files(out) == plain_files(home / ".memjog")
    served, dumped = Memjog(home / "server", database=database), Memjog(out)
    assert dumped.history() == memjog.history()
    for each in (served, dumped):
        assert each.why.receipts("run") == memjog.why.receipts("run")
        assert [m.revision for m in each.list(scope="user")] == [m.revision for m in memjog.list(scope="user")]
        assert not each.deliver("pre-command", "git push", session="run").hold
        assert (len(each.inbox.list()), len(each.tokens.list()), each.undo().action) == (1, 1, "forget")
        assert each.read("likes-tea", profile="ann")
    with pytest.raises(ConflictError, match="not an empty folder"):
        served.database.dump(out)


def test_a_moved_scope_and_earlier_tokens_are_kept_and_a_stray_link_is_not(memjog, database, home, write):
    memjog.configure("scopes.user", str(home / "drive"))
    memjog.save("Moved", scope="user")
    (home / "drive/link.md").symlink_to(write(home / "private.md", "Private"))
    memjog.tokens.create("old", scopes=["user"])
    served = Memjog(database=database)
    served.tokens.create("new", scopes=["user"])
    assert "link.md" in served.database.load().notes[0]
    assert ([m.body for m in served.list()], len(served.tokens.list())) == (["Moved"], 2)


def test_a_load_that_fails_leaves_the_database_empty(memjog, database, home, write):
    memjog.save("Text", scope="user")
    write(home / ".memjog/history.db", "Damaged" * 100)
    with pytest.raises(MemjogError, match=r"history\.db is damaged"):
        Memjog(database=database).database.load()
    with psycopg.connect(database) as db:
        assert db.execute("SELECT count(*) FROM memjog.files").fetchone() == (0,)


def test_either_verdict_on_a_proposal_can_be_taken_back(database):
    memjog = Memjog(database=database)
    id = memjog.for_model().save("Be brief", scope="user").proposal
    memjog.inbox.reject_revocably(id)()
    memjog.inbox.accept(id)
    memjog.undo()
    assert [proposal.id for proposal in memjog.inbox.list()] == [id]
    memjog.undo(memjog.history()[0].id)
    assert (memjog.inbox.list(), [step.undone for step in memjog.history()]) == ([], [False, True, False])


@pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork here")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_worker_has_connections_of_its_own_and_leaves_its_parents_alone(database):
    def backend():
        return open_database(database).db.execute("SELECT pg_backend_pid()")[0][0]

    def work():
        memjog.save(str(backend()), name="backend")
        close_databases()

    memjog, parents = Memjog(database=database), backend()
    worker = multiprocessing.get_context("fork").Process(target=work)
    worker.start()
    worker.join(60)
    assert int(memjog.read("backend").body) != parents
    assert open_database(database).db.execute("SELECT 1 FROM pg_stat_activity WHERE pid = ?", (parents,))


def test_a_server_that_takes_no_writes_is_not_used_until_it_does_again(database):
    memjog = Memjog(database=database)
    memjog.save("Text")
    with psycopg.connect(database, autocommit=True) as admin:
        try:
            admin.execute("ALTER SYSTEM SET default_transaction_read_only = on")
            admin.execute("SELECT pg_reload_conf()")
            with pytest.raises(UnavailableError):
                for _ in range(1000):  # until the new setting has reached the connection
                    memjog.list()
            with pytest.raises(UnavailableError, match="read-only"):
                DatabaseStorage(database)
        finally:
            admin.execute("ALTER SYSTEM RESET default_transaction_read_only")
            admin.execute("SELECT pg_reload_conf()")
    assert memjog.save("More text").status == "created"
