"""`topicd feed x` and `topicd feed bluesky`."""

from pathlib import Path

import click

from .. import logs
from ..errors import UserError
from ..settings import Group, Settings
from ..stop import on_signals
from .options import with_settings


@click.command()
@with_settings("x_token", "rule", "x_url", Group.KAFKA, Group.LOGS)
def x(settings: Settings) -> None:
    """Put X's filtered stream on Kafka, until stopped.

    The rules given replace those that topicd added before. Without any, the app's present rules apply.

    \b
    Examples:
      export TOPICD_X_TOKEN=...
      topicd feed x --rule 'earthquake lang:en' --brokers localhost:9092 --topic tweets
    """
    from ..broker.publisher import Publisher
    from ..feeds.reconnect import follow
    from ..feeds.relay import relay
    from ..feeds.x import FilteredStream
    from ..feeds.x_api import Api

    if not settings.x_token:
        raise UserError("give the X app's bearer token, in TOPICD_X_TOKEN or with --x-token")
    logs.configure(settings)
    stream = FilteredStream(Api(settings.x_url, settings.x_token), settings.rule)
    with Publisher(settings) as publisher, on_signals() as stop:
        relay(follow(stream.connect), publisher, stop)


@click.command()
@with_settings("jetstream_url", "cursor_file", Group.KAFKA, Group.LOGS)
def bluesky(settings: Settings) -> None:
    """Put Bluesky's posts, reposts and deletions on Kafka, until stopped.

    It needs no account. A restart resumes from the cursor file.

    \b
    Examples:
      topicd feed bluesky --brokers localhost:9092 --topic bluesky
    """
    from ..broker.publisher import Publisher
    from ..feeds.bluesky import Jetstream
    from ..feeds.cursor import CursorFile
    from ..feeds.reconnect import follow
    from ..feeds.relay import relay

    logs.configure(settings)
    with Publisher(settings) as publisher, on_signals() as stop:
        cursor = CursorFile(settings.cursor_file or Path(f"topicd-{settings.topic}.cursor"))
        stream = Jetstream(settings.jetstream_url, cursor.time_us)
        relay(follow(stream.connect), publisher, stop, cursor.advance)
