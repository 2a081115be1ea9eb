"""Proposes new topics, each seeded with the texts that have one term. The sweeps then decide whether it holds."""

from typing import NamedTuple

import numpy as np

from ..corpus import Texts, token_indices
from ..jit import Array
from .lifecycle import P
from .signatures import Signatures


class Birth(NamedTuple):
    texts: Array
    parent: int
    """The slot that it splits from, or 0."""


class Postings(NamedTuple):
    """The distinct terms of some texts, in order of term."""

    terms: Array
    texts: Array

    def having(self, term: int) -> Array:
        return self.texts[self.terms.searchsorted(term) : self.terms.searchsorted(term, "right")]


def postings(texts: Texts, which: Array, least: int) -> Postings:
    """Leaves out the terms that fewer than `least` of the texts have."""
    terms = texts.terms[token_indices(texts, which)].astype(np.int64)
    common = np.bincount(terms)[terms] >= least
    pairs = np.sort(terms[common] << 32 | np.repeat(which, texts.lengths[which])[common])
    pairs = pairs[np.diff(pairs, prepend=-1) != 0]
    return Postings(pairs >> 32, pairs & 0xFFFFFFFF)


def _runs(values: Array) -> tuple[Array, Array]:
    """The distinct values of a sorted array, and how often each occurs."""
    starts = np.flatnonzero(np.diff(values, prepend=-1))
    return values[starts], np.diff(starts, append=len(values))


def _log_ratio(seen: Array, trials: Array, rate: Array | float) -> Array:
    """The binomial log-likelihood ratio of seeing so many, against the given rate. Negative if they are too few."""
    rest, expected = trials - seen, trials * rate
    ratio = seen * np.log(np.maximum(seen, 1) / expected) + rest * np.log(np.maximum(rest, 1) / (trials - expected))
    return np.asarray(ratio * np.sign(seen - expected))


def surges(texts: Texts, recent: Array, main: Array, frequency: Array, known: Signatures) -> list[Birth]:
    """Terms that distinct authors use far more than the window's rate, and that their topic was not yet about."""
    share = texts.lengths[recent].sum() / max(frequency.sum(), 1)
    if not 0 < share < 0.9:
        return []
    index = postings(texts, recent, P["least"])
    terms, counts = _runs(index.terms)
    voices = _runs(_runs(np.sort(index.terms << 32 | texts.authors[index.texts]))[0] >> 32)[1]
    scores = _log_ratio(voices, frequency[terms] - counts + voices, share) * (voices >= P["least"])
    found = []
    for term in _best(terms, scores, P["surge"], P["most"] * 8):
        members = index.having(term)
        home = np.bincount(main[members]).argmax()
        if term not in known.terms[home, : P["about"]]:
            found.append(Birth(members, 0))
    return found


def strays(texts: Texts, loose: Array, frequency: Array, least: float, most: int) -> list[Birth]:
    """Terms that texts without a topic share, and that few other texts have."""
    index = postings(texts, loose, P["least"])
    terms, counts = _runs(index.terms)
    scores = counts * counts / frequency[terms] * (counts >= least * P["seedsize"])
    return [Birth(index.having(term), 0) for term in _best(terms, scores, P["left"], 4 * most)]


def splits(texts: Texts, which: Array, main: Array, signatures: Signatures, least: float, slots: Array) -> list[Birth]:
    """For each of the slots, the leading term that most avoids the texts with the topic's first term."""
    found = []
    for slot in slots.tolist():
        members = which[main[which] == slot]
        if len(members) < 2 * least:
            continue
        leading = signatures.terms[slot, : P["lead"]]
        has = np.zeros((len(members), len(leading)), bool)
        tokens, places = np.nonzero(texts.terms[token_indices(texts, members)][:, None] == leading)
        has[np.repeat(np.arange(len(members)), texts.lengths[members])[tokens], places] = True
        rate = np.clip(has[:, 0].mean(), 0.01, 0.99)
        scores = -_log_ratio(has[has[:, 0]].sum(axis=0), np.maximum(has.sum(axis=0), 1), rate)
        if scores.max() >= P["split"]:
            found.append(Birth(members[has[:, scores.argmax()] & ~has[:, 0]], slot))
    return found


def _best(terms: Array, scores: Array, threshold: float, most: int) -> list[int]:
    above = np.flatnonzero(scores >= threshold)
    return list(terms[above[np.argsort(-scores[above], kind="stable")[:most]]].tolist())


def disjoint(births: list[Birth], taken: Array, most: int) -> list[Birth]:
    """The first `most` births that are not mostly of texts already `taken`, less those texts. Marks theirs."""
    chosen: list[Birth] = []
    for birth in births:
        free = birth.texts[~taken[birth.texts]]
        if len(chosen) < most and len(free) >= max(P["least"], len(birth.texts) / 2):
            taken[free] = True
            chosen.append(Birth(free, birth.parent))
    return chosen
