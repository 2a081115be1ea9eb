"""Decides births, merges and retirements. Changes nothing itself."""

from typing import NamedTuple

import numpy as np

from ..corpus import Texts, token_indices
from ..jit import Array
from ..sampler import NOWHERE
from .signatures import Signatures, similarities

P = dict(surge=8.0, least=3, twin=0.4, own=0.5, left=0.4, small=3)


class Birth(NamedTuple):
    texts: Array
    parent: int


def births(
    texts: Texts, recent: Array, main: Array, frequency: Array, signatures: Signatures, most: int
) -> list[Birth]:
    terms = texts.terms[token_indices(texts, recent)]
    owners = np.repeat(recent, texts.lengths[recent])
    size = len(frequency)
    count = np.bincount(terms, minlength=size)
    keep = count[terms] >= P["least"]
    terms, owners = terms[keep], owners[keep]
    pairs = np.unique(terms.astype(np.int64) << 32 | texts.authors[owners])
    voices = np.bincount(pairs >> 32, minlength=size)
    loose = np.bincount(terms[main[owners] == 0], minlength=size)
    share = count.sum() / max(frequency.sum(), 1)
    c = np.flatnonzero(count >= P["least"])
    n, a = frequency[c] - count[c] + voices[c], voices[c]
    with np.errstate(divide="ignore", invalid="ignore"):
        llr = a * np.log(a / (n * share)) + np.nan_to_num((n - a) * np.log((n - a) / (n * (1 - share))))
    llr = np.where((a > n * share) & (share < 0.9), llr, 0)
    surging = (llr >= P["surge"]) & (a >= P["least"])
    left = (loose[c] >= P["least"]) & (loose[c] >= P["left"] * count[c])
    score = np.where(surging, 1000 + llr, loose[c] * loose[c] / count[c] * left)
    order = np.argsort(terms, kind="stable")
    terms, owners = terms[order], owners[order]
    taken = np.zeros(len(texts.lengths), bool)
    found: list[Birth] = []
    for i in np.argsort(-score, kind="stable")[: min(np.count_nonzero(score), 20 * most)]:
        term = c[i]
        members = np.unique(owners[np.searchsorted(terms, term) : np.searchsorted(terms, term, "right")])
        if taken[members].mean() > 0.5:
            continue
        if surging[i]:
            home = np.bincount(main[members]).argmax()
            if home and term in signatures.terms[home, :8]:
                continue
        else:
            members = members[main[members] == 0]
        members = members[~taken[members]]
        if len(members) < P["least"]:
            continue
        taken[members] = True
        found.append(Birth(members, 0))
        if len(found) == most:
            break
    return found


def endings(signatures: Signatures, live: Array, sizes: Array, numbered: Array, worth: Array, ceiling: int) -> Array:
    """Each slot's target: itself, the twin that it merges into, or NOWHERE."""
    target = np.arange(len(live))
    alike = similarities(signatures)
    rank = sizes + numbered * (sizes.max() + 1)
    ones, others = np.nonzero(np.triu(alike) >= P["twin"])
    for i in np.argsort(-alike[ones, others], kind="stable"):
        loser, winner = sorted((ones[i], others[i]), key=lambda slot: rank[slot])
        if target[loser] == loser and target[winner] == winner and (target == loser).sum() == 1:
            target[loser] = winner
    stays = live & (target == np.arange(len(live)))
    merged = np.bincount(target, sizes, len(live))
    weak = stays & (merged < np.where(numbered, 1, P["small"]))
    order = np.flatnonzero(stays & ~weak)
    weak[order[np.argsort(-np.bincount(target, worth, len(live))[order], kind="stable")][ceiling:]] = True
    target[weak[target]] = NOWHERE
    return target
