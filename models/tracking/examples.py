"""A topic's earliest post and a few typical ones. Only a step's new posts still have their text to choose from."""

from collections.abc import Callable, Sequence
from datetime import datetime, timedelta

import numpy as np
from msgspec import Struct

from ..corpus import Texts, token_indices
from ..jit import Array
from ..sampler import Sampler
from ..values import Example, Post

TYPICAL = 3
_TRIES = 2
"""Candidates for each topic in a step, or `TYPICAL` more while it lacks examples."""
_MARGIN = 1.2
"""How much better than the example that it replaces a post must be, so that examples do not flicker."""
_ALIKE = 0.5


class Typical(Struct, array_like=True):
    example: Example
    score: float


class Gallery(Struct, array_like=True):
    earliest: Example | None = None
    typical: list[Typical] = []

    def examples(self) -> tuple[Example, ...]:
        first = [self.earliest] if self.earliest else []
        return (*first, *(each.example for each in self.typical if each.example != self.earliest))

    def offer(self, post: Post, score: float, window: timedelta) -> bool:
        """Take the post if there is room, or in place of a worse one that it resembles, or else the worst."""

        def worth(each: Typical) -> float:
            return each.score * _faded(each.example.created_at, post.created_at, window)

        full = len(self.typical) == TYPICAL
        if full and score <= _MARGIN * min(map(worth, self.typical)):
            return False
        if self.earliest and self.earliest.post_id != post.id and _alike(post.text, self.earliest.text):
            return False
        twins = [each for each in self.typical if _alike(post.text, each.example.text)]
        twins = twins or [each for each in self.typical if full and post.author and each.example.author == post.author]
        leaving = twins or ([min(self.typical, key=worth)] if full else [])
        if any(score <= _MARGIN * worth(each) for each in leaving):
            return False
        self.typical = [each for each in self.typical if each not in leaving] + [Typical(_example(post), score)]
        return True

    def erase(self, forgotten: Callable[[Example], bool]) -> bool:
        if not any(map(forgotten, self.examples())):
            return False
        self.earliest = None if self.earliest and forgotten(self.earliest) else self.earliest
        self.typical = [each for each in self.typical if not forgotten(each.example)]
        return True


def _example(post: Post) -> Example:
    return Example(post.id, post.author, post.created_at, post.text, post.original)


def _faded(then: datetime, now: datetime, window: timedelta) -> float:
    return float(0.5 ** max((now - then) / window, 0))


def _alike(one: str, other: str) -> bool:
    words, others = (set(text.casefold().split()) for text in (one, other))
    return len(words & others) > _ALIKE * min(len(words), len(others))


def typicality(sampler: Sampler, texts: Texts, which: Array) -> Array:
    """How much of what is particular to its topic each text says, for its length."""
    lengths, slots = texts.lengths[which], sampler.main[which]
    terms, owners = texts.terms[token_indices(texts, which)], np.repeat(np.arange(len(which)), lengths)
    # The text's own token says nothing of the other posts, and a repeated term counts once.
    others = np.maximum(sampler.counts(terms, slots[owners]) - 1, 0) * (np.diff(terms, prepend=-1) != 0)
    weights = others / np.sqrt(sampler.frequency[terms] * (sampler.totals.sum(axis=0) + 1)[slots[owners]])
    return np.asarray(np.bincount(owners, weights, len(which)) / np.sqrt(lengths + 4))


class Galleries:
    """The examples of each story, by its number. `changed` collects the numbers to be stored again."""

    def __init__(self, galleries: dict[int, Gallery], window: timedelta) -> None:
        self.by_number, self._window = galleries, window
        self.changed: set[int] = set()
        self._examples = {number: gallery.examples() for number, gallery in galleries.items()}

    def examples(self, number: int) -> tuple[Example, ...]:
        return self._examples.get(number, ())

    def consider(self, posts: Sequence[Post], numbers: Array, times: Array, scores: Array) -> None:
        """Look at a step's posts, each with its story's number or 0, and its typicality or 0 for a copy."""
        changed = set()
        for i in _best(numbers, -times, 1):
            gallery = self.by_number.setdefault(int(numbers[i]), Gallery())
            if gallery.earliest is None or posts[i].created_at < gallery.earliest.created_at:
                gallery.earliest = _example(posts[i])
                changed.add(int(numbers[i]))
        lacking = [number for number, gallery in self.by_number.items() if len(gallery.typical) < TYPICAL]
        tries = _TRIES + TYPICAL * np.isin(numbers, lacking)
        for i in _best(numbers * (scores > 0), scores, tries):
            if self.by_number[numbers[i]].offer(posts[i], float(scores[i]), self._window):
                changed.add(int(numbers[i]))
        self._refresh(changed)

    def erase(self, forgotten: Callable[[Example], bool]) -> None:
        self._refresh({number for number, gallery in self.by_number.items() if gallery.erase(forgotten)})

    def close(self, number: int) -> None:
        if self.by_number.pop(number, None) is not None:
            del self._examples[number]
            self.changed.add(number)

    def _refresh(self, numbers: set[int]) -> None:
        self._examples.update({number: self.by_number[number].examples() for number in numbers})
        self.changed |= numbers


def _best(groups: Array, scores: Array, most: Array | int) -> list[int]:
    """The indices of the highest scores in each group but 0, up to `most` of a group."""
    order = np.lexsort((-scores, groups))
    place = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    return list(order[(place < np.broadcast_to(most, len(order))[order]) & (groups[order] > 0)].tolist())
