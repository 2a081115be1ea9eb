"""The order of sweeps and lifecycle decisions in a step."""

from itertools import count

import numpy as np
from msgspec.structs import replace

from ..jit import Array
from ..sampler import FULL, NOWHERE, Sampler
from ..values import Config
from ..window import Window
from . import births, cores, lifecycle
from .lifecycle import P
from .signatures import Signatures, sign
from .stories import Stories

STREAM = replace(FULL, chatter=0.4, single=4.0, beta=(0.008,), mass=(100.0, 10.0), background_mass=0.3)


class Learner:
    def __init__(self, window: Window, sampler: Sampler, stories: Stories, config: Config) -> None:
        self._window, self._sampler, self._stories, self._config = window, sampler, stories, config

    def learn(self, new: Array, rows: slice, first: int, seed: tuple[int, ...]) -> tuple[Array, list[Array]]:
        """Fit the new texts in. Returns the certainty of each, and all the texts whose assignments may have changed."""
        window, sampler, texts = self._window, self._sampler, self._window.texts
        ceiling = self._config.max_topics
        seeds = ((*seed, i) for i in count())
        random = np.random.default_rng(seed)
        added = rows.stop - rows.start
        recent = window.taught(slice(max(first, rows.start - max(added, P["recent"])), rows.stop))
        horizon = window.taught(slice(max(first, rows.stop - max(3 * added, P["horizon"])), rows.stop))
        known = self._sign()
        present = np.count_nonzero(texts.lengths)
        least = max(P["least"], present / ceiling / P["sliver"])
        sampler.sweep(texts, new, next(seeds), self._shares(recent), 1.0)
        touched = [recent]
        for turn in range(P["rounds"] if 2 * len(new) > present or (sampler.main[new] == 0).mean() > 0.5 else 1):
            room = max(ceiling - int(sampler.live.sum()), P["nstray"])
            taken = np.zeros(len(texts.lengths), bool)
            known = self._sign() if turn else known
            found = births.disjoint(births.surges(texts, recent, sampler.main, sampler.frequency, known), taken, max(room, P["most"]))
            loose = horizon[sampler.main[horizon] == 0]
            scaled = least * len(horizon) / max(present, 1)
            found += births.disjoint(births.strays(texts, loose, sampler.frequency, scaled, room), taken, room)
            live = np.flatnonzero(sampler.live & (known.weights[:, 0] > 0)) if len(known.weights) == len(sampler.live) else np.zeros(0, int)
            live = live[~self._young(rows, first, self._sizes())[live]]
            chosen = live[np.argsort(random.exponential(size=len(live)) / (self._shares(horizon)[live]))[: P["nsplit"]]]
            found += births.disjoint(births.splits(texts, horizon, sampler.main, known, scaled, chosen), taken, P["nsplit"])
            parents = np.zeros(len(sampler.live), bool)
            parents[[birth.parent for birth in found if birth.parent]] = True
            extra = horizon[parents[sampler.main[horizon]] | taken[horizon]]
            slots = sampler.open(len(found))
            if found:
                sampler.assign(texts, np.concatenate([b.texts for b in found]), np.repeat(slots, [len(b.texts) for b in found]))
            for slot, birth in zip(slots.tolist(), found, strict=True):
                self._stories.split(slot, birth.parent)
            extra = np.setdiff1d(extra, recent)
            touched.append(extra)
            for _ in range(P["sweeps"]):
                sampler.sweep(texts, extra, next(seeds), self._shares(horizon))
                sampler.sweep(texts, recent, next(seeds), self._shares(recent))
            sizes = self._sizes()
            numbered = self._stories.numbers(len(sampler.live)) > 0
            rise = np.bincount(sampler.main[recent], minlength=len(sizes)) / np.maximum(sizes, 1) * present / max(len(recent), 1)
            young = self._young(rows, first, sizes)
            self.close(lifecycle.endings(self._sign(), sampler.live, sizes, numbered, rise, young, least, ceiling))
        total = rows.stop - first
        span = min(max(added, P["old"]), total)
        start = first + seed[-1] * span % (total // span * span + (span if total % span else 0))
        old = window.taught(slice(start, start + span))
        sampler.sweep(texts, old, next(seeds), self._shares(old))
        certainty = sampler.settle(texts, new, next(seeds), self._shares(recent))
        sampler.assign(texts, new[(certainty < P["sure"]) & (sampler.choices[new] > 0)], NOWHERE)
        while (empty := sampler.live & (self._sizes() == 0)).any():
            self.close(np.where(empty, NOWHERE, np.arange(len(empty))))
        stories = self._stories.by_slot
        kept = cores.follow(stories, self._sign(), window.lexicons.terms.hashes, self._config.step / self._config.window)
        for slot in np.array(list(stories), int)[kept < P["drift"]].tolist():
            self._stories.retire(slot)
            touched.append(np.flatnonzero(sampler.main[: len(texts.lengths)] == slot))
        return certainty, [*touched, old]

    def _young(self, rows: slice, first: int, sizes: Array) -> Array:
        late = self._window.taught(slice(rows.stop - (rows.stop - first) // 3, rows.stop))
        counts = np.bincount(self._sampler.main[late], minlength=len(sizes))
        return (counts >= P["young"] * sizes) & (2 * (rows.stop - rows.start) < rows.stop - first)

    def _sizes(self) -> Array:
        lengths = self._window.rows.lengths
        return np.bincount(self._sampler.main[: len(lengths)][lengths > 0], minlength=len(self._sampler.live))

    def _shares(self, which: Array) -> Array:
        return np.bincount(self._sampler.main[which], minlength=len(self._sampler.live)) + P["floor"]

    def _sign(self) -> Signatures:
        return sign(self._sampler.term_counts())

    def close(self, target: Array) -> None:
        self._sampler.relabel(self._window.texts, target)
        self._stories.relabel(target)
