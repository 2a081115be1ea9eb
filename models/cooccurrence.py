"""How many texts hold each pair of terms that might share a list, kept exact as texts and lists change.

A group is the terms of one topic in one vocabulary. It tracks a few dozen terms, each at a position, and a triangle
of pair counts. Terms stay after they leave the lists until their position is needed, since many soon return.
"""

from typing import NamedTuple

import numpy as np

from .corpus import Texts
from .jit import Array, grown, inline, kernel

_ONE = np.uint64(1)


class Pairs(NamedTuple):
    members: Array  # int32 [groups, width]: the term at each position, or -1
    wanted_at: Array  # int64 [groups, width]: the last call of `track` that asked for it
    together: Array  # int32 [groups, cells]: texts with both terms, by `cell`
    texts: Array  # int32 [terms]: texts with the term, for tracked terms


class _Index(NamedTuple):
    """Term v is tracked at `places[offsets[v]:offsets[v + 1]]`, each a group times 256 plus a position."""

    offsets: Array  # uint32 [terms + 2]
    places: Array  # uint32 [groups * width]


class _Scratch(NamedTuple):
    """What the text being counted has shown so far. A stamp marks an entry as this text's, so none is cleared."""

    clock: Array  # int64 [1]
    term_stamps: Array  # int64 [terms]
    group_stamps: Array  # int64 [groups]
    held: Array  # uint8 [groups, width + 1]: how many positions the text holds, then those positions


@inline
def cell(a: int, b: int) -> np.uint64:
    """Where the triangle keeps two different positions."""
    high, low = np.uint64(max(a, b)), np.uint64(min(a, b))
    return ((high * (high - _ONE)) >> _ONE) + low


@kernel
def _admit(pairs: Pairs, lists: Array, now: int, positions: Array, where: Array, fresh: Array) -> int:
    """Give each listed term a position in its group, with zero counts if it is new there. Return how many are.

    `where` is int16 [terms], all -1 before and after. `fresh` [terms] is set for the new terms.
    """
    admitted, width = 0, pairs.members.shape[1]
    for group in range(len(lists)):
        members, wanted_at = pairs.members[group], pairs.wanted_at[group]
        for position in range(width):
            if members[position] >= 0:
                where[members[position]] = position
        for term in lists[group]:
            if term >= 0 and where[term] >= 0:
                wanted_at[where[term]] = now
        for i in range(lists.shape[1]):
            term = lists[group, i]
            if term < 0:
                continue
            if where[term] < 0:
                oldest = 0
                for position in range(width):
                    if abs(wanted_at[position]) < abs(wanted_at[oldest]):
                        oldest = position
                if members[oldest] >= 0:
                    where[members[oldest]] = -1
                    for other in range(width):
                        if other != oldest:
                            pairs.together[group, cell(oldest, other)] = 0
                members[oldest], wanted_at[oldest], where[term] = term, -now, oldest
                fresh[term], pairs.texts[term] = True, 0
                admitted += 1
            positions[group, i] = where[term]
        for term in members:
            if term >= 0:
                where[term] = -1
    return admitted


@kernel
def _build_index(members: Array, index: _Index) -> None:
    for group in range(len(members)):
        for term in members[group]:
            if term >= 0:
                index.offsets[term + 2] += 1
    for term in range(2, len(index.offsets)):
        index.offsets[term] += index.offsets[term - 1]
    for group in range(len(members)):
        for position in range(members.shape[1]):
            term = members[group, position]
            if term >= 0:
                index.places[index.offsets[term + 1]] = group * 256 + position
                index.offsets[term + 1] += 1


@kernel
def _find(texts: Texts, fresh: Array, found: Array) -> int:
    """List the texts that hold a fresh term, and return how many do."""
    count = 0
    for text in range(len(texts.lengths)):
        start, holds = np.uint64(texts.starts[text]), False
        for i in range(start, start + np.uint64(texts.lengths[text])):
            holds |= fresh[np.uint64(texts.terms[i])]
        found[count] = text
        count += holds
    return count


@kernel
def _count(pairs: Pairs, index: _Index, scratch: _Scratch, texts: Texts, which: Array, by: int, fresh: Array) -> None:
    """Change the counts of these texts' pairs. Given any `fresh` flags, only of pairs with a newly admitted term."""
    everything = len(fresh) == 0
    for text in which:
        scratch.clock[0] += 1
        stamp, start = scratch.clock[0], np.uint64(texts.starts[text])
        for i in range(start, start + np.uint64(texts.lengths[text])):
            term = np.uint64(texts.terms[i])
            if term >= len(pairs.texts) or scratch.term_stamps[term] == stamp:
                continue
            scratch.term_stamps[term] = stamp
            if everything or fresh[term]:
                pairs.texts[term] += by
            for j in range(np.uint64(index.offsets[term]), np.uint64(index.offsets[term + _ONE])):
                group, position = np.uint64(index.places[j] >> 8), np.uint8(index.places[j])
                held = np.uint64(0)
                if scratch.group_stamps[group] == stamp:
                    held = np.uint64(scratch.held[group, 0])
                    new = everything or pairs.wanted_at[group, position] < 0
                    for h in range(held):
                        other = scratch.held[group, h + _ONE]
                        if new or pairs.wanted_at[group, other] < 0:
                            pairs.together[group, cell(position, other)] += by
                scratch.group_stamps[group] = stamp
                scratch.held[group, 0], scratch.held[group, held + _ONE] = held + _ONE, position


class Cooccurrence:
    """Pair counts for groups of up to `width` terms each."""

    def __init__(self, width: int) -> None:
        if width > 255:
            raise ValueError(f"a topic's lists can hold at most 255 terms together, not {width}")
        members, wanted_at = np.zeros((0, width), np.int32), np.zeros((0, width), np.int64)
        self.pairs = Pairs(members, wanted_at, np.zeros((0, width * (width - 1) // 2), np.int32), np.zeros(0, np.int32))
        self._now = 0
        self._resize(0, 0)
        self._reindex()

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in (*self.pairs, *self._index, *self._scratch, self._where))

    def update(self, texts: Texts, which: Array, by: int) -> None:
        """Count texts that entered (1), or that are about to leave (-1)."""
        which = np.ascontiguousarray(which, np.int64)
        _count(self.pairs, self._index, self._scratch, texts, which, by, np.zeros(0, np.bool_))

    def track(self, lists: Array, terms: int, texts: Texts) -> Array:
        """Have counts for all pairs within each row of `lists` (ids under `terms`, or -1), and return the positions.

        Terms that are new to a row are counted over `texts`.
        """
        if len(lists) > len(self.pairs.members) or terms > len(self.pairs.texts):
            self._resize(len(lists), terms)
            self._reindex()
        self._now += 1
        positions, fresh = np.zeros(lists.shape, np.uint8), np.zeros(len(self.pairs.texts), np.bool_)
        if _admit(self.pairs, lists, self._now, positions, self._where, fresh):
            self._reindex()
            found = np.empty(len(texts.lengths), np.int64)
            _count(self.pairs, self._index, self._scratch, texts, found[: _find(texts, fresh, found)], 1, fresh)
            # Until here, a negative time marked a position as newly admitted.
            np.abs(self.pairs.wanted_at, out=self.pairs.wanted_at)
        return positions

    def _resize(self, groups: int, terms: int) -> None:
        members, wanted_at, together, texts = self.pairs
        self.pairs = Pairs(
            grown(members, groups, -1), grown(wanted_at, groups), grown(together, groups), grown(texts, terms)
        )
        (groups, width), terms = self.pairs.members.shape, len(self.pairs.texts)
        stamps = (np.zeros(length, np.int64) for length in (1, terms, groups))
        self._scratch = _Scratch(*stamps, held=np.zeros((groups, width + 1), np.uint8))
        self._where = np.full(terms, -1, np.int16)

    def _reindex(self) -> None:
        self._index = _Index(
            np.zeros(len(self.pairs.texts) + 2, np.uint32), np.empty(self.pairs.members.size, np.uint32)
        )
        if len(self.pairs.members):
            _build_index(self.pairs.members, self._index)
