import pytest

from topicd.storage import Reader, Store

from .steps import SETTINGS


@pytest.fixture
def store(db_url):
    with Store(db_url) as store:
        yield store


@pytest.fixture
def reader(db_url):
    with Reader(db_url) as reader:
        yield reader


@pytest.fixture
def open_writer(store):
    """Call it to start or resume a stream. The stream's last writer is closed first."""
    writers = {}

    def open_writer(stream="news", **options):
        if stream in writers:
            writers[stream].close()
        writer = writers[stream] = store.writer(stream, **{"store_posts": True} | options)
        if writer.load() is None:
            writer.start("replay", SETTINGS)
        return writer

    yield open_writer
    for writer in writers.values():
        writer.close()


@pytest.fixture
def writer(open_writer):
    return open_writer()


@pytest.fixture
def rows(reader):
    """Call it with a query to get tuples."""
    return lambda query, **values: list(zip(*reader.query(query, **values).values(), strict=True))
