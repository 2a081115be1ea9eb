"""One topic in full."""

from collections.abc import Iterator

from rich.console import Console
from rich.text import Text

from ...storage.rows import EventRow
from ..views.topic import Life, happening
from ..views.wording import count, moment, percent, score
from .layout import sparkline, table, words, wrapped

_MOST_EVENTS = 10


def topic_lines(console: Console, life: Life) -> Iterator[Text]:
    yield from _summary(console, life)
    sections = {
        "Posts as they arrived": _history(console, life),
        "Examples, the earliest first": _examples(console, life),
        "Top accounts": _sources(console, life, "author"),
        "Top links": _sources(console, life, "link"),
        "Rankings": _rankings(console, life),
        "Events": (_event(event, life.topic.topic_id) for event in life.events[:_MOST_EVENTS]),
    }
    for title, section in sections.items():
        if lines := list(section):
            yield from (Text(), Text(title, "bold"), *lines)


def _summary(console: Console, life: Life) -> Iterator[Text]:
    topic = life.topic
    flag = ("BURST " if topic.bursting else "", "bold red")
    yield Text.assemble(f"Topic {topic.topic_id}: ", flag, words(topic.label, "bold"))
    yield Text()
    fate = f"born {moment(topic.born_at)}"
    if topic.retired_at:
        fate += f", {f'merged into {topic.merged_into}' if topic.merged_into else 'retired'} {moment(topic.retired_at)}"
    facts = {
        "words": words(" ".join(topic.words)),
        "hashtags": words(" ".join(topic.hashtags), "cyan"),
        "stream": words(topic.stream),
        "life": Text(f"{fate} UTC"),
        "as of": Text(f"{moment(topic.window_end)} UTC, {count(topic.total_posts, 'new post')} after its birth"),
        "window": Text(f"{count(topic.posts, 'post')} ({percent(topic.share)}) by {count(topic.authors, 'author')}"),
        "burst": Text(score(topic.burst)),
        "copies": Text(f"{percent(topic.copy_share)}; the top author wrote {percent(topic.top_author_share)}"),
    }
    for name, fact in facts.items():
        if fact:
            yield from wrapped(console, fact, f"  {name:<10}")


def _history(console: Console, life: Life) -> Iterator[Text]:
    if life.history:
        yield Text("  " + sparkline([point.new_posts for point in life.history], console.width - 4), "blue")
        yield Text(f"  {moment(life.history[0].window_end)} to {moment(life.history[-1].window_end)} UTC", "dim")


def _examples(console: Console, life: Life) -> Iterator[Text]:
    for example in life.examples:
        yield words(f"  {example.created_at:%Y-%m-%d %H:%M}  {example.author}".rstrip(), "dim")
        yield from wrapped(console, words(example.text), "    ")


def _sources(console: Console, life: Life, kind: str) -> Iterator[Text]:
    rows = [(f"  {source.posts:,}", words(source.value)) for source in life.sources if source.kind == kind]
    yield from table(("", ""), rows)[1:]


def _rankings(console: Console, life: Life) -> Iterator[Text]:
    for vocabulary in dict.fromkeys(each.vocabulary for each in life.lists):
        yield Text(f"  {'':<8}   NPMI  {vocabulary.upper()}S", "dim")
        for each in life.lists:
            if each.vocabulary == vocabulary:
                lead = f"  {each.ranking:<8}  {score(each.npmi, 2):>5}  "
                yield from wrapped(console, words(" ".join(each.terms)), lead)


def _event(event: EventRow, topic_id: int) -> Text:
    verb, other, label = happening(event, topic_id)
    return Text.assemble(
        (f"  {moment(event.occurred_at)}  ", "dim"), verb, words(f" {other}: {label}" if other else "")
    )
