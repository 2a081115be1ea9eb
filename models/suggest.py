"""Hashtags for a new text, from its topics and from the texts that read most like it.

Topics know which hashtags go with a subject even where no wording is shared. Neighbours know the particular story.
"""

from typing import NamedTuple

import numpy as np

from .corpus import HASHTAG, WORD, TermCounts, Texts, token_indices
from .jit import Array, kernel
from .window import Lexicon

SHARPNESS = 3
"""A neighbour's vote is its TF-IDF cosine to this power."""
TOPIC_VOTES = 0.05
"""What the topics' opinion weighs, in votes."""


class Suggestions(NamedTuple):
    terms: Array  # int32 [queries, count], best first, padded with -1
    scores: Array  # float64 [queries, count]: shares of all the votes, padded with 0


class _Rows(NamedTuple):
    """A sparse matrix: row r has `values[i]` in `columns[i]`, for i in `offsets[r]:offsets[r + 1]`."""

    offsets: Array  # int64
    columns: Array  # int64
    values: Array  # float64


def _rows(rows: Array, columns: Array, values: Array, count: int) -> _Rows:
    order = np.argsort(rows, kind="stable")
    offsets = np.concatenate([[0], np.cumsum(np.bincount(rows, minlength=count))])
    return _Rows(offsets, columns[order].astype(np.int64), values[order].astype(np.float64))


def _distinct(texts: Texts, terms: int) -> tuple[Array, Array]:
    """Each text's different terms, as (text, term) in two columns."""
    owners = np.repeat(np.arange(len(texts.lengths)), texts.lengths)
    keys = np.sort(owners * terms + texts.terms[token_indices(texts, np.arange(len(texts.lengths)))])
    return np.divmod(keys[np.diff(keys, prepend=-1) > 0], terms)


def _unit_vectors(owners: Array, weights: Array) -> Array:
    return np.asarray(weights / np.sqrt(np.bincount(owners, weights**2))[owners])


@kernel
def _spread(matrix: _Rows, rows: Array, weights: Array, sums: Array, touched: Array, count: int) -> int:
    """Add weighted rows to `sums`. Columns that were zero join the `count` in `touched`; return the new count."""
    for i in range(len(rows)):
        for entry in range(np.uint64(matrix.offsets[rows[i]]), np.uint64(matrix.offsets[rows[i] + 1])):
            column = np.uint64(matrix.columns[entry])
            touched[count] = column
            count += sums[column] == 0
            sums[column] += weights[i] * matrix.values[entry]
    return count


class Suggester:
    """Answers for the model and texts as they were when it was made, which takes one sort of the tokens."""

    def __init__(self, counts: TermCounts, texts: Texts) -> None:
        self._vocabulary, terms = counts.vocabulary.copy(), len(counts.frequency)
        owners, held = _distinct(texts, terms)
        tags, words = self._vocabulary[held] == HASHTAG, self._vocabulary[held] == WORD
        tags_in = np.bincount(owners[tags], minlength=len(texts.lengths))
        self._tags = _rows(owners[tags], held[tags], np.ones(np.count_nonzero(tags)), len(tags_in))
        voting = words & (tags_in[owners] > 0)
        owners, held = owners[voting], held[voting]
        self._idf = 1 + np.log((1 + np.count_nonzero(tags_in)) / (1 + np.bincount(held, minlength=terms)))
        self._postings = _rows(held, owners, _unit_vectors(owners, self._idf[held]), terms)
        counted = np.repeat(np.arange(terms), np.diff(counts.offsets[: terms + 1]))
        entries = np.flatnonzero(self._vocabulary[counted] == HASHTAG)
        topics = counts.topics[entries]
        shares = counts.counts[entries] / counts.totals[HASHTAG, topics]
        self._topic_tags = _rows(topics, counted[entries], shares, counts.totals.shape[1])

    def suggest(self, queries: Texts, topics: Array, count: int = 5) -> Suggestions:
        """`topics` [queries, slots] are each query's topic probabilities. Its own hashtags are not suggested."""
        terms, texts, asked = len(self._vocabulary), len(self._tags.offsets) - 1, len(queries.lengths)
        found = Suggestions(np.full((asked, count), -1, np.int32), np.zeros((asked, count)))
        cosines, near = np.zeros(texts), np.empty(texts + 1, np.int64)
        votes, voted = np.zeros(terms), np.empty(terms + 1, np.int64)
        for query, (start, length) in enumerate(zip(queries.starts.tolist(), queries.lengths.tolist(), strict=True)):
            own = np.unique(queries.terms[start : start + length]).astype(np.int64)
            words = own[self._vocabulary[own] == WORD]
            weights = self._idf[words] / np.linalg.norm(self._idf[words])
            neighbours = near[: _spread(self._postings, words, weights, cosines, near, 0)]
            touched = _spread(self._tags, neighbours, cosines[neighbours] ** SHARPNESS, votes, voted, 0)
            likely = np.flatnonzero(topics[query] > 0.01)
            weights = TOPIC_VOTES * topics[query, likely].astype(np.float64)
            tags = voted[: _spread(self._topic_tags, likely, weights, votes, voted, touched)]
            total = votes[tags].sum()
            votes[own] = 0
            best = _best(tags, votes[tags], count)
            found.terms[query, : len(best)], found.scores[query, : len(best)] = best, votes[best] / total
            cosines[neighbours] = votes[tags] = 0
        return found


def _best(terms: Array, scores: Array, count: int) -> Array:
    floor = np.partition(scores, -count)[-count] if len(scores) > count else 0
    close = np.flatnonzero((scores >= floor) & (scores > 0))
    return np.asarray(terms[close[np.lexsort((terms[close], -scores[close]))[:count]]])


def spelled(suggestions: Suggestions, lexicon: Lexicon) -> list[list[tuple[str, float]]]:
    rows = zip(lexicon.spell(suggestions.terms), suggestions.scores.tolist(), strict=True)
    return [list(zip(text.split(), scores, strict=False)) for text, scores in rows]
