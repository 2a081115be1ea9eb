"""Mastodon's statuses, and the events of its streaming API."""

import re
from typing import Literal

from msgspec import Raw, Struct

from ...models.values import Post
from .format import Format, Item, Packed
from .reasons import DIRECT_MESSAGE, MALFORMED, OTHER_EVENT
from .strings import link_text, read_language, unescape
from .times import read_time
from .values import Deletion, Options

EventName = Literal[
    "update",
    "status.update",
    "delete",
    "notification",
    "notifications_merged",
    "filters_changed",
    "conversation",
    "announcement",
    "announcement.reaction",
    "announcement.delete",
    "encrypted_message",
]

# Servers send sanitised HTML of a few tags, which a pattern strips many times faster than a parser.
_TAG = re.compile(r"<[^<>]*>")
_BREAK = re.compile(r"<br ?/?>|</(?:li|blockquote|pre|h[1-6])>")
_LINK = re.compile(r"<a( [^<>]*)>(?![#@])([^<]*)")
_ADDRESS = re.compile(r' href="([^"]*)"')
_NOT_A_LINK = re.compile(r' class="[^"]*(?:mention|hashtag)| rel="tag')
_QUOTE_PREFIX = re.compile(r'(class="quote-inline">(?:<br ?/?>){0,2})RE: ')
_ID = re.compile(rb'(?!null)"?([\w-]+)"?')


class Account(Struct, gc=False):
    id: str | int
    acct: str


class Status(Struct, gc=False):
    id: str | int
    created_at: str
    account: Account
    content: str | None
    spoiler_text: str | None = None
    visibility: str | None = None
    language: str | None = None
    reblog: "Status | None" = None


class Event(Struct, gc=False):
    event: EventName
    payload: Raw = Raw()


def read_status(status: Status, options: Options) -> Item:
    if status.visibility == "direct":
        return DIRECT_MESSAGE
    source = status.reblog or status
    text, links = _strip_html(source.content or "")
    return Post(
        str(status.id),
        read_time(status.created_at, options),
        status.account.acct if options.handles else str(status.account.id),
        f"{source.spoiler_text}\n\n{text}" if source.spoiler_text else text,
        None if source is status else str(source.id),
        read_language(source.language),
        links,
    )


def read_event(event: Event, options: Options) -> Item | Packed:
    if event.event == "delete":
        named = _ID.fullmatch(bytes(event.payload))
        return Deletion("post", named[1].decode()) if named else MALFORMED
    return Packed([event.payload]) if event.event in ("update", "status.update") else OTHER_EVENT


def _strip_html(content: str) -> tuple[str, tuple[str, ...]]:
    """The text that a reader sees, with shortened links in full, and the links other than mentions and hashtags."""
    links = []

    def expand(link: re.Match[str]) -> str:
        if _NOT_A_LINK.search(link[1]) or not (address := _ADDRESS.search(link[1])):
            return link[2]
        links.append(unescape(address[1]))
        return link_text(link[2], address[1])

    if "quote-inline" in content:
        content = _QUOTE_PREFIX.sub(r"\1", content)
    if "<a " in content:
        content = _LINK.sub(expand, content)
    text = _TAG.sub("", _BREAK.sub("\n", content).replace("</p>", "\n\n"))
    return unescape(text).strip(), tuple(links)


FORMATS = (Format(Status, read_status), Format(Event, read_event))
