"""The order of sweeps and lifecycle decisions in a step."""

from itertools import count

import numpy as np
from msgspec.structs import replace

from ..jit import Array
from ..sampler import FULL, NOWHERE, Sampler
from ..window import Window
from . import lifecycle
from .signatures import Signatures, sign
from .stories import Stories

STREAM = replace(FULL, chatter=0.3)


class Learner:
    def __init__(self, window: Window, sampler: Sampler, stories: Stories, ceiling: int) -> None:
        self._window, self._sampler, self._stories, self._ceiling = window, sampler, stories, ceiling

    def learn(self, new: Array, rows: slice, first: int, seed: tuple[int, ...]) -> tuple[Array, list[Array]]:
        """Fit the new texts in. Returns the certainty of each, and all the texts whose assignments may have changed."""
        window, sampler, texts = self._window, self._sampler, self._window.texts
        seeds = ((*seed, i) for i in count())
        recent = window.taught(slice(max(first, rows.start - max(rows.stop - rows.start, 300)), rows.stop))
        sampler.sweep(texts, new, next(seeds), self._shares(recent), 1.0)
        for _ in range(1 if sampler.live.any() else 4):
            room = max(self._ceiling - int(sampler.live.sum()), 8)
            for birth in lifecycle.births(texts, recent, sampler.main, sampler.frequency, self._sign(), room):
                sampler.assign(texts, birth.texts, int(sampler.open()[0]))
            for _ in range(3):
                sampler.sweep(texts, recent, next(seeds), self._shares(recent))
            self._prune(recent)
        span = (rows.stop - first) // 8
        start = first + seed[-1] % 8 * span
        old = window.taught(slice(start, start + min(span, 2 * len(recent))))
        sampler.sweep(texts, old, next(seeds), self._shares(old))
        certainty = sampler.settle(texts, new, next(seeds), self._shares(recent))
        empty = sampler.live & (self._sizes() == 0)
        self.close(np.where(empty, NOWHERE, np.arange(len(empty))))
        return certainty, [recent, old]

    def _sizes(self) -> Array:
        lengths = self._window.rows.lengths
        return np.bincount(self._sampler.main[: len(lengths)][lengths > 0], minlength=len(self._sampler.live))

    def _shares(self, which: Array) -> Array:
        return np.bincount(self._sampler.main[which], minlength=len(self._sampler.live)) + 0.1

    def _sign(self) -> Signatures:
        return sign(self._sampler.term_counts())

    def _prune(self, recent: Array) -> None:
        sampler, sizes = self._sampler, self._sizes()
        numbered = self._stories.numbers(len(sampler.live)) > 0
        worth = sizes + 10 * self._shares(recent)
        target = lifecycle.endings(self._sign(), sampler.live, sizes, numbered, worth, self._ceiling)
        self.close(target)

    def close(self, target: Array) -> None:
        self._sampler.relabel(self._window.texts, target)
        self._stories.relabel(target)
