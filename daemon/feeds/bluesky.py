"""Bluesky's Jetstream."""

import logging
from collections.abc import Iterator
from urllib.parse import parse_qsl, urlencode, urlsplit

import msgspec
from websockets.exceptions import InvalidStatus, WebSocketException
from websockets.sync.client import connect

from .reconnect import MAX_RECORD_BYTES, STALL_SECONDS, Disconnected, refusal

_COLLECTIONS = ("app.bsky.feed.post", "app.bsky.feed.repost")
_REWIND_MICROSECONDS = 5_000_000
"""Jetstream's advice for resuming without a gap. The daemon counts what comes twice as `duplicate`."""

_log = logging.getLogger(__name__)


class _Stamp(msgspec.Struct):
    time_us: int


_decode_stamp = msgspec.json.Decoder(_Stamp).decode


class Jetstream:
    """`cursor` is the time of the newest event that the caller has finished with. None starts at the present."""

    def __init__(self, url: str, cursor: int | None, timeout: float = STALL_SECONDS) -> None:
        self.cursor = cursor
        self._url = urlsplit(url)
        self._timeout = timeout

    def connect(self) -> Iterator[bytes]:
        """One connection's events, as `reconnect.follow` takes them."""
        try:
            # Compression costs a public server more than all else, and a few hundred events a second need none.
            with connect(
                self._address(), compression=None, max_size=16 * MAX_RECORD_BYTES, close_timeout=1, ping_interval=None
            ) as socket:
                _log.info("Connected to Jetstream")
                while True:
                    event = socket.recv(self._timeout, decode=False)
                    yield event
                    self._advance(event)
        except InvalidStatus as error:
            status = error.response.status_code
            raise refusal(status, f"Jetstream answered {status}") from None
        except TimeoutError:
            raise Disconnected("network", f"Jetstream sent nothing for {self._timeout:g} s") from None
        except (OSError, WebSocketException) as error:
            raise Disconnected("network", f"No connection to Jetstream: {str(error)!r}") from None

    def _address(self) -> str:
        """The URL's own parameters, such as `wantedDids`, are kept."""
        query = [(name, value) for name, value in parse_qsl(self._url.query) if name != "cursor" or not self.cursor]
        query += [("wantedCollections", name) for name in _COLLECTIONS]
        query.append(("maxMessageSizeBytes", str(MAX_RECORD_BYTES)))
        if self.cursor:
            query.append(("cursor", str(max(self.cursor - _REWIND_MICROSECONDS, 0))))
        return self._url._replace(query=urlencode(query)).geturl()

    def _advance(self, event: bytes) -> None:
        try:
            self.cursor = max(self.cursor or 0, _decode_stamp(event).time_us)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            _log.debug("An event has no time_us")
