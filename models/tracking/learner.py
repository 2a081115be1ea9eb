"""The order of sweeps and lifecycle decisions in a step."""

from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from ..corpus import distinct
from ..jit import Array
from ..sampler import FULL, NOWHERE, Sampler
from ..values import Config
from ..window import Window
from . import births, cores, lifecycle
from .lifecycle import P, Standing
from .signatures import Signatures, sign
from .stories import Stories

STREAM = replace(FULL, chatter=0.3, single=6.0, preference=60., beta=(0.008, 0.03), mass=(100.0, 10.0), background_mass=0.2)


class Lesson(NamedTuple):
    certainty: Array
    """Of each new text's main topic."""
    changed: Array
    """The texts that may have to be stored again."""
    signatures: Signatures


class _Step(NamedTuple):
    """A step's texts, in ever wider circles."""

    new: Array
    recent: Array
    """Also the step before, or as many more as make a sample worth testing."""
    horizon: Array
    """Those that births look at."""
    late: Array
    """The last third of the window."""
    old: Array
    """The stretch of the window whose turn it is to be swept."""
    present: int
    seeds: Iterator[tuple[int, ...]]


class Learner:
    def __init__(self, window: Window, sampler: Sampler, stories: Stories, config: Config) -> None:
        self._window, self._sampler, self._stories, self._config = window, sampler, stories, config
        self._signatures = self._sign()

    def learn(self, new: Array, rows: slice, first: int, number: int) -> Lesson:
        """Fit in the `new` texts of step `number`, whose posts have these rows. The window begins at row `first`."""
        sampler, texts = self._sampler, self._window.texts
        step = self._gather(new, rows, first, number)
        self._sweep(step, new, step.recent, retype=1.0)
        changed = [step.recent, step.old]
        for _ in range(P["rounds"]):
            before = int(sampler.live.sum())
            changed.append(self._try_births(step))
            self._judge(step)
            # Only a cold start or a change of subject opens topics by the handful, and then more may be waiting.
            if not 1.1 * before + 1 < sampler.live.sum() < self._config.max_topics:
                break
        self._sweep(step, step.old, step.old)
        certainty = sampler.settle(texts, new, next(step.seeds), self._shares(step.recent))
        sampler.assign(texts, new[(certainty < P["sure"]) & (sampler.choices[new] > 0)], NOWHERE)
        while (empty := sampler.live & (self._sampler.members == 0)).any():
            self._relabel(np.where(empty, NOWHERE, np.arange(len(empty))))
        self._retire_drifters()
        return Lesson(certainty, np.concatenate(changed), self._signatures)

    def _gather(self, new: Array, rows: slice, first: int, number: int) -> _Step:
        added, posts = rows.stop - rows.start, rows.stop - first

        def last(so_many: int) -> Array:
            return self._window.taught(slice(max(first, rows.stop - so_many), rows.stop))

        stretch = max(added, P["old"])
        start = first + number % -(-posts // stretch) * stretch
        return _Step(
            new=new,
            recent=last(added + max(added, P["recent"])),
            horizon=last(max(3 * added, P["horizon"])),
            late=last(posts // 3 if 2 * added < posts else 0),
            old=self._window.taught(slice(start, start + stretch)),
            present=int(np.count_nonzero(self._window.rows.lengths)),
            seeds=((self._config.seed, number, i) for i in count()),
        )

    def _try_births(self, step: _Step) -> Array:
        """Open trials and sweep what they bear on. Returns those texts."""
        sampler, texts, ceiling = self._sampler, self._window.texts, self._config.max_topics
        scene = births.Scene(texts, sampler.main, sampler.frequency, self._signatures)
        room, taken = ceiling - int(sampler.live.sum()), np.zeros(len(texts.lengths), bool)
        most = max(room, P["most"])
        found = births.disjoint(births.surges(scene, step.recent, most), taken, most)
        most = max(room, P["nstray"])
        least = P["seedsize"] * len(step.horizon) / ceiling
        found += births.disjoint(births.strays(scene, step.horizon, least, most), taken, most)
        found += births.disjoint(births.splits(scene, step.horizon, self._to_split(step)), taken, P["nsplit"])
        slots = sampler.open(len(found))
        parents = np.zeros(len(sampler.live), bool)
        for slot, birth in zip(slots.tolist(), found, strict=True):
            self._stories.split(slot, birth.parent)
            parents[birth.parent] = birth.parent > 0
        taken[step.horizon[parents[sampler.main[step.horizon]]]] = True
        if found:
            seeded = np.concatenate([birth.texts for birth in found])
            sampler.assign(texts, seeded, np.repeat(slots, [len(birth.texts) for birth in found]))
        taken[step.new] = False
        older = np.flatnonzero(taken)
        for turn in range(P["sweeps"]):
            self._sweep(step, older, step.horizon)
            self._sweep(step, step.recent if turn < P["prev"] else step.new, step.recent)
        return older

    def _to_split(self, step: _Step) -> Array:
        """A few settled topics, drawn in proportion to their size."""
        sizes = self._count(step.horizon) * (self._sampler.live & ~self._young(step, self._sampler.members))
        slots = np.flatnonzero(sizes)
        keys = np.random.default_rng(next(step.seeds)).exponential(size=len(slots)) / sizes[slots]
        return np.asarray(slots[np.argsort(keys)[: P["nsplit"]]])

    def _judge(self, step: _Step) -> None:
        sampler, sizes = self._sampler, self._sampler.members.copy()
        rise = self._count(step.recent) / np.maximum(sizes, 1) * step.present / max(len(step.recent), 1)
        owners, authors = self._owners(step.horizon)
        numbered = self._stories.numbers(len(sizes)) > 0
        standing = Standing(sampler.live, numbered, sizes, rise, self._young(step, sizes), owners)
        self._signatures, ceiling = self._sign(), self._config.max_topics
        target = lifecycle.twins(self._signatures, standing)
        allowance = P["own"] * max(1, 2 * ceiling / max(authors, 1))
        self._relabel(lifecycle.weakest(self._signatures, standing, target, ceiling, allowance))

    def _owners(self, which: Array) -> tuple[Array, int]:
        """For each slot, the author of nearly all of these texts in it, or -1; and how many authors the texts have."""
        authors, slots = self._window.rows.authors[which], self._sampler.main[which].astype(np.int64)
        pairs, counts = np.unique(slots << 32 | authors, return_counts=True)
        owned = pairs[counts > 0.8 * self._count(which)[pairs >> 32]]
        owners = np.full(len(self._sampler.live), -1)
        owners[owned >> 32] = owned & 0xFFFFFFFF
        return owners, len(distinct(authors))

    def _retire_drifters(self) -> None:
        """A slot that has left its story's core goes on as a new story."""
        stories, turnover = self._stories.by_slot, self._config.step / self._config.window
        kept = cores.follow(stories, self._signatures, self._window.lexicons.terms.hashes, turnover)
        drifted = np.array(list(stories), np.int64)[kept < P["drift"]]
        for slot in drifted.tolist():
            self._stories.succeed(slot)

    def _sweep(self, step: _Step, which: Array, around: Array, **options: float) -> None:
        self._sampler.sweep(self._window.texts, which, next(step.seeds), self._shares(around), **options)

    def _young(self, step: _Step, sizes: Array) -> Array:
        return np.asarray(self._count(step.late) > P["young"] * sizes)

    def _count(self, which: Array) -> Array:
        return np.bincount(self._sampler.main[which], minlength=len(self._sampler.live))

    def _shares(self, around: Array) -> Array:
        """A text's prior follows the topics of the texts around it in time, not of the whole window."""
        return np.asarray(self._count(around) + P["floor"])

    def _sign(self) -> Signatures:
        return sign(self._sampler.term_counts(floor=2))

    def _relabel(self, target: Array) -> None:
        self._sampler.relabel(self._window.texts, target)
        self._stories.relabel(target)
