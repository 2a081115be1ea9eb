"""How well the terms of a list go together, and the choice of the `cohesive` list by that."""

import math

import numpy as np

from .cooccurrence import Cooccurrence, Pairs, cell
from .corpus import Texts
from .jit import Array, inline, kernel

MEASURES = ("umass", "pmi", "npmi", "nz")
UMASS, PMI, NPMI, NZ = range(len(MEASURES))

# Sums that differ by less than this are tied, whatever order they were added in.
_ROUNDING = 1e-9
_SMALL = 4096
_LOGS = np.log(np.maximum(np.arange(_SMALL), 1))


@inline
def _log(count: int) -> float:
    return float(_LOGS[np.uint64(count)]) if count < _SMALL else math.log(count)


@inline
def _npmi(log_both: float, log_a: float, log_b: float, log_texts: float) -> float:
    surprise = log_texts - log_both
    return (log_both + log_texts - log_a - log_b) / surprise if surprise > _ROUNDING else 1.0


@inline
def _look_up(pairs: Pairs, terms: Array, logs: Array) -> int:
    """Note the log of the number of texts with each term of a list, and return the list's length."""
    length = 0
    while length < len(terms) and terms[length] >= 0:
        logs[length] = _log(pairs.texts[terms[length]])
        length += 1
    return length


@kernel
def measure(pairs: Pairs, lists: Array, positions: Array, texts: int, logs: Array, results: Array) -> None:
    """Fill `results` [groups, lists, MEASURES] for those of `lists` [groups, lists, length] with two terms or more.

    A term can be missing from a reference collection. Its pairs then have a PMI of 0, and the lowest UMass.
    """
    log_texts = _log(texts)
    for group in range(lists.shape[0]):
        for which in range(lists.shape[1]):
            terms, at = lists[group, which], positions[group, which]
            length = _look_up(pairs, terms, logs)
            umass = pmi = npmi = never = 0.0
            for later in range(1, length):
                for earlier in range(later):
                    both = pairs.together[group, cell(at[later], at[earlier])]
                    if pairs.texts[terms[earlier]] and pairs.texts[terms[later]]:
                        umass += _log(both + 1) - logs[earlier]
                        pmi += _log(both + 1) + log_texts - logs[earlier] - logs[later]
                    else:
                        umass -= log_texts
                    npmi += _npmi(_log(both), logs[earlier], logs[later], log_texts) if both else -1.0
                    never += both == 0
            if length > 1:
                count, result = length * (length - 1) / 2, results[group, which]
                result[UMASS], result[PMI], result[NPMI], result[NZ] = umass, pmi / count, npmi / count, never / count


@kernel
def prune(
    pairs: Pairs, lists: Array, positions: Array, texts: int, discount: float, scratch: Array, kept: Array
) -> None:
    """Choose among each group's candidates, `lists` [groups, candidates], and put their indices in `kept`.

    The term with the lowest sum of NPMI with the others goes, the later one in a tie, until few enough remain. The
    first always stays. Pair counts are lessened by `discount`, since a pair seen once says little about new posts.
    `scratch` is [candidates + 3, candidates or more, and at least 256].
    """
    logs, sums, discounted, affinity = scratch[0], scratch[1], scratch[2], scratch[3:]
    for both in range(len(discounted)):
        discounted[both] = math.log(max(both - discount, _ROUNDING))
    log_texts = _log(texts)
    for group in range(len(lists)):
        at, length = positions[group], _look_up(pairs, lists[group], logs)
        for a in range(length):
            sums[a] = affinity[a, a] = 0.0
            for b in range(a if length > kept.shape[1] else 0):
                both = pairs.together[group, cell(at[a], at[b])]
                log_both = discounted[np.uint64(both)] if both < len(discounted) else math.log(both - discount)
                value = _npmi(log_both, logs[a], logs[b], log_texts) if both > discount else -1.0
                affinity[a, b] = affinity[b, a] = value
                sums[a] += value
                sums[b] += value
        for _ in range(length - kept.shape[1]):
            worst, lowest = 0, np.inf
            for a in range(1, length):
                if sums[a] < lowest + _ROUNDING:
                    worst, lowest = a, sums[a]
            for a in range(length):
                sums[a] -= affinity[worst, a]
            sums[worst] = np.inf
        count = 0
        for a in range(lists.shape[1]):
            if count < kept.shape[1] and (a >= length or sums[a] < np.inf):
                kept[group, count] = a
                count += 1


def coherence(lists: Array, texts: Texts, terms: int) -> Array:
    """[..., MEASURES] for any lists [..., length] of ids under `terms`, counted on `texts`. NaN under two terms."""
    rows = np.ascontiguousarray(lists.reshape(-1, lists.shape[-1]), np.int32)
    counter = Cooccurrence(rows.shape[1])
    positions = counter.track(rows, terms, texts)
    results = np.full((len(rows), 1, len(MEASURES)), np.nan)
    present = int(np.count_nonzero(texts.lengths))
    measure(counter.pairs, rows[:, None], positions[:, None], present, np.empty(rows.shape[1]), results)
    return results.reshape(*lists.shape[:-1], len(MEASURES))
