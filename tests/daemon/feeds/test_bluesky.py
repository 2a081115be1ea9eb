from itertools import islice

import pytest

from topicd.daemon.errors import UserError
from topicd.daemon.feeds.bluesky import Jetstream
from topicd.daemon.feeds.cursor import load_cursor, save_cursor
from topicd.daemon.feeds.reconnect import follow

from .services import STALL, event, fake_jetstream, time_us


def take(stream, count):
    """The first records, and the waits between connections."""
    waits = []
    records = follow(stream.connect, waits.append, lambda: 0)
    taken = list(islice(records, count))
    records.close()
    return taken, waits


def cursors(server):
    return [int(query["cursor"][0]) if "cursor" in query else None for query in server.queries]


def test_a_capture_is_passed_on_unchanged(shared_data):
    lines = (shared_data / "formats/bluesky/jetstream_capture.jsonl").read_bytes().splitlines()
    with fake_jetstream(lines) as server:
        assert take(Jetstream(server.url + "?wantedDids=did:plc:a", None), len(lines)) == (lines, [])
    assert server.queries[0]["wantedCollections"] == ["app.bsky.feed.post", "app.bsky.feed.repost"]
    assert server.queries[0]["wantedDids"] == ["did:plc:a"]


def test_each_connection_resumes_a_little_before_the_newest_event():
    first, second = [event(10), event(20), b"not JSON"], [event(17)]
    with fake_jetstream(first, 503, second, 429, [event(21)]) as server:
        assert take(Jetstream(server.url, None), 5) == ([*first, *second, event(21)], [0.25, 5, 0.5, 60])
    assert cursors(server) == [None] + [time_us(15)] * 4


def test_the_cursor_passes_an_event_only_once_the_caller_asks_for_the_next():
    with fake_jetstream([event(10), event(20)]) as server:
        stream = Jetstream(server.url, None)
        take(stream, 2)
    assert stream.cursor == time_us(10)


def test_a_stalled_stream_is_renewed(caplog):
    with fake_jetstream([event(10), STALL], [event(11)]) as server:
        assert take(Jetstream(server.url, None, timeout=1), 2)[0] == [event(10), event(11)]
    assert "Jetstream sent nothing for 1 s" in caplog.text


def test_a_wrong_address_stops_the_feed():
    with fake_jetstream(404) as server, pytest.raises(UserError, match="Jetstream answered 404"):
        take(Jetstream(server.url, None), 1)


def test_a_cursor_is_read_back(tmp_path):
    assert load_cursor(tmp_path / "cursor") is None
    save_cursor(tmp_path / "cursor", time_us(1))
    assert load_cursor(tmp_path / "cursor") == time_us(1)


@pytest.mark.parametrize("content", [b"", b"\xff", b'{"version": 2, "time_us": 1}'])
def test_another_file_is_not_taken_for_a_cursor(tmp_path, content):
    (tmp_path / "cursor").write_bytes(content)
    with pytest.raises(UserError, match="not a cursor file"):
        load_cursor(tmp_path / "cursor")
