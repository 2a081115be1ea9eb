"""What the fitted model makes of texts that it does not learn from."""

import numpy as np

from .corpus import HASHTAG, STOP, Texts, Tokens
from .jit import Array
from .sampler import Sampler
from .values import Inference
from .window import ABSENT, Window

_LEAST_CHANCE = 0.01
_MOST = 5


def infer(tokens: Tokens, window: Window, sampler: Sampler, numbers: Array) -> list[Inference]:
    """`numbers` are the stories of the slots."""
    texts = _known(tokens, window, sampler.frequency)
    chances = sampler.predict(texts)
    counts = sampler.term_counts()
    terms = np.repeat(np.arange(len(counts.frequency)), np.diff(counts.offsets))
    tags = counts.vocabulary[terms] == HASHTAG
    terms, slots = terms[tags], counts.topics[tags]
    rates = counts.counts[tags] / counts.totals[HASHTAG, slots]
    results = []
    for row in chances:
        scores = np.bincount(terms, rates * row[slots])
        best = [slot for slot in np.argsort(-row)[:_MOST] if slot and row[slot] >= max(_LEAST_CHANCE, row[0] / 10)]
        top = np.argsort(-scores)[: min(_MOST, np.count_nonzero(scores))]
        topics = tuple((int(numbers[slot]), float(row[slot])) for slot in best)
        results.append(
            Inference(topics, tuple(zip(window.lexicons.terms.spell(top), scores[top].tolist(), strict=True)))
        )
    return results


def _known(tokens: Tokens, window: Window, frequency: Array) -> Texts:
    """The texts, less the terms that the window lacks."""
    terms = window.lexicons.terms.find(tokens.strings.hashes)
    at = np.flatnonzero((tokens.kinds < STOP) & (terms != ABSENT) & (terms < len(frequency)))
    at = at[frequency[terms[at]] > 0]
    offsets = np.searchsorted(at, tokens.offsets)
    lengths = np.diff(offsets).astype(np.int32)
    return Texts(offsets[:-1], lengths, np.zeros_like(lengths), terms[at])
