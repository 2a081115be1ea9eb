"""Databases that are absent, foreign, down, frozen, full or busy."""

import random
import resource
import sqlite3
import subprocess
import sys
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from topicd.storage import Reader, Store, StoreError, StoreMissing, StoreUnavailable

from .steps import SETTINGS, STEP, Simulation, commit, lists, step, topic

PASSWORD = "hunter2secret"


def failure(call):
    with pytest.raises(StoreError) as raised:
        call()
    assert "\n" not in str(raised.value)
    assert PASSWORD not in "".join(traceback.format_exception(raised.value))
    return raised.value


def test_a_reader_refuses_a_missing_store_and_creates_nothing(reader, tmp_path):
    assert isinstance(failure(reader.streams), StoreMissing)
    assert list(tmp_path.iterdir()) == []


def test_a_reader_leaves_no_files_and_imports_nothing_slow(sqlite_url, tmp_path):
    Store(sqlite_url).close()
    script = f"import sys, topicd.storage as s; s.Reader({sqlite_url!r}).streams(); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()

    assert "sqlalchemy" in modules and not {"alembic", "numba", "numpy", "psycopg"} & set(modules)
    assert [path.name for path in tmp_path.iterdir()] == ["topicd.db"]


def test_a_store_from_a_newer_release_is_refused(db_url, store, reader):
    with store._database.transaction(write=True) as sql:
        sql.run("UPDATE topicd_schema SET version_num = '9999'")

    for call in (reader.streams, lambda: Store(db_url), lambda: store.writer("news")):
        assert "newer topicd" in str(failure(call))


def test_damaged_state_is_refused(store, writer):
    commit(writer, step(1, state={"window": b"counts"}))
    with store._database.transaction(write=True) as sql:
        damaged = sql.value("SELECT value FROM model_state").replace(b"counts", b"mounts")
        sql.run("UPDATE model_state SET value = :value", value=damaged)

    assert "damaged" in str(failure(writer.load))


def test_a_file_of_another_kind_is_named_and_left_alone(sqlite_url, tmp_path):
    (tmp_path / "topicd.db").write_text("id,text\n" * 100)

    for call in (Reader(sqlite_url).streams, lambda: Store(sqlite_url)):
        assert str(failure(call)) == f"{sqlite_url}: file is not a database"
    assert (tmp_path / "topicd.db").read_text() == "id,text\n" * 100


def test_a_clash_with_a_users_table_changes_nothing(sqlite_url, tmp_path):
    with closing(sqlite3.connect(tmp_path / "topicd.db")) as connection:
        connection.execute("CREATE TABLE topics (name)")
        assert "topics already exists" in str(failure(lambda: Store(sqlite_url)))
        assert connection.execute("SELECT name FROM sqlite_master").fetchall() == [("topics",)]


@pytest.mark.parametrize(
    ("url", "message"),
    [
        ("topicd.db", "sqlite:///topicd.db"),
        ("sqlite://", "just a file"),
        ("sqlite://topicd.db", "just a file"),
        ("sqlite:///{folder}/absent/topicd.db", "no folder"),
        ("sqlite:///{folder}", "unable to open"),
        ("mysql://ann:{password}@{address}/db", "mysql"),
        ("postgresql//ann:{password}@{address}/db", "not valid"),
        ("postgresql://ann:{password}/db", "not valid"),
        ("postgresql://ann:x@{password}@{address}/db", "%40"),
        ("postgresql://ann:x@y/{password}@{address}/db", "%40"),
        ("postgres://ann:{password}@{address}/postgres", "authentication failed"),
        ("postgresql://ann@{address}/postgres?password={password}", "authentication failed"),
        ("postgresql://ann:{password}@{address}/postgres?colour=red", "colour"),
        ("postgresql://ann:{password}@{address}/postgres?sslmode=maybe", "sslmode"),
        ("{server}absent", "does not exist"),
    ],
)
def test_a_bad_url_gets_a_lasting_error_without_the_password(request, tmp_path, url, message):
    values = {"folder": tmp_path, "password": PASSWORD}
    if "{address}" in url or "{server}" in url:
        postgres = request.getfixturevalue("postgres")
        values |= {"address": postgres.address, "server": postgres.url("")}
    error = failure(lambda: Store(url.format(**values)))

    assert message in str(error) and type(error) is StoreError


def test_a_database_that_cannot_hold_unicode_is_refused(postgres):
    with postgres.connect() as connection:
        connection.execute("CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0")

    assert "UTF8" in str(failure(lambda: Store(postgres.url("latin"))))


def test_a_database_without_an_encoding_keeps_unicode(postgres):
    """It is what `initdb` makes in the C locale."""
    with postgres.connect() as connection:
        connection.execute("CREATE DATABASE plain ENCODING 'SQL_ASCII' TEMPLATE template0")
    with Store(postgres.url("plain")) as store, store.writer("news") as writer, Reader(postgres.url("plain")) as reader:
        writer.start("run", SETTINGS)
        commit(writer, step(1, [topic(1, lists=lists("地震 é"))]), step(2))

        assert [row.words for row in reader.search("news", "地")] == [["地震", "é"]]


@pytest.mark.parametrize("name", ["", "a\0b", "\udc80", "x" * 300], ids=["empty", "nul", "surrogate", "long"])
def test_a_stream_name_that_cannot_be_stored_is_refused(sqlite_url, name):
    with Store(sqlite_url) as store:
        assert "name" in str(failure(lambda: store.writer(name)))


@pytest.mark.parametrize("outage", ["stopped", "frozen"])
def test_an_outage_can_be_retried_and_loses_nothing(postgres, postgres_url, outage):
    first, second = Simulation().take(2)
    Store(postgres_url).close()
    with Store(postgres_url, timeout=1) as store, store.writer("news") as writer, Reader(postgres_url) as reader:
        writer.start("run", SETTINGS)
        commit(writer, first, checkpoint=b"first")
        reader.streams()
        with getattr(postgres, outage)():
            error = failure(lambda: commit(writer, second, checkpoint=b"second"))

        assert isinstance(error, StoreUnavailable) and postgres.password not in str(error)
        assert writer.load().checkpoint == b"first"
        commit(writer, second)
        assert reader.snapshot("news").total_posts == first.snapshot.new_posts + second.snapshot.new_posts


def test_a_file_that_cannot_grow_can_be_retried_and_loses_nothing(sqlite_url):
    large = step(1, [topic(1)], state={"window": random.Random(0).randbytes(8_000_000)})
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with Store(sqlite_url) as store, store.writer("news") as writer:
        writer.start("run", SETTINGS)
        resource.setrlimit(resource.RLIMIT_FSIZE, (4_000_000, limits[1]))
        try:
            error = failure(lambda: commit(writer, large))
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)

        assert isinstance(error, StoreUnavailable)
        assert writer.load().state == {}
        commit(writer, step(1, [topic(1)]))
        assert Reader(sqlite_url).table("current_topics")["posts"] == [10]


def test_a_polling_reader_sees_whole_snapshots_and_no_lock(db_url, open_writer):
    writer = open_writer(retention=4 * STEP)
    query = """SELECT topics,
        (SELECT count(*) FROM topic_history WHERE snapshot_id = s.snapshot_id) AS history,
        (SELECT count(DISTINCT topic_id) FROM topic_lists WHERE snapshot_id = s.snapshot_id) AS lists,
        (SELECT count(*) FROM current_topics) AS current,
        new_posts - (SELECT count(*) FROM post_topics WHERE snapshot_id = s.snapshot_id) AS missing
        FROM snapshots AS s"""
    simulation = Simulation()
    seen = set()
    with ThreadPoolExecutor(1) as pool, Reader(db_url) as reader:
        while len(seen) < 15:
            writing = pool.submit(lambda: [commit(writer, each) for each in simulation.take(5)])
            while not writing.done():
                found = reader.query(query)
                assert set(zip(*found.values(), strict=True)) <= {(6, 6, 6, 6, 0)}
                seen.add(reader.snapshot("news"))
            writing.result()
