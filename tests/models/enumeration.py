"""Compares a chain's long-run frequencies with a posterior small enough to write out in full.

A document's options are all the values that its latent variables can take. A state picks one for each document.
"""

from itertools import combinations

import numpy as np
from scipy.special import gammaln, softmax
from scipy.stats import chi2

PASSES = 1e-4
"""A right sampler gives a lower p-value than this about once in a thousand seeds."""
FAILS = 1e-8


def log_polya(counts, prior):
    """Of one sequence with these counts (last axis), drawn from a distribution with this Dirichlet prior."""
    counts, prior = np.asarray(counts, float), np.asarray(prior, float)
    if not counts.shape[-1]:
        return 0.0
    prior = np.broadcast_to(prior, counts.shape[-1:])
    each = (gammaln(counts + prior) - gammaln(prior)).sum(axis=-1)
    return each + gammaln(prior.sum()) - gammaln(prior.sum() + counts.sum(axis=-1))


def over_states(values):
    """From a value for each option of each document to their sum in each state: [options, options, ..., *shape]."""
    values = [np.asarray(each, float) for each in values]
    others = [tuple(axis for axis in range(len(values)) if axis != d) for d in range(len(values))]
    return sum(np.expand_dims(each, axes) for each, axes in zip(values, others, strict=True))


def _p_value(observed, expected):
    small = expected < 10
    observed, expected = (np.append(each[~small], each[small].sum()) for each in (observed, expected))
    if not expected[-1]:
        return 0.0 if observed[-1] else _p_value_of(observed[:-1], expected[:-1])
    return _p_value_of(observed, expected)


def _p_value_of(observed, expected):
    return chi2.sf(((observed - expected) ** 2 / expected).sum(), len(expected) - 1)


def p_value(log_posterior, samples):
    """The lowest of several chi-square tests: each document, each pair, and states grouped by their probability."""
    expected = softmax(log_posterior) * len(samples)
    observed = np.zeros(expected.shape)
    np.add.at(observed, tuple(np.transpose(samples)), 1)
    axes = range(expected.ndim)
    summed = [*combinations(axes, expected.ndim - 1), *combinations(axes, expected.ndim - 2)]
    tables = [(observed.sum(axis=each).ravel(), expected.sum(axis=each).ravel()) for each in summed]
    order = np.argsort(expected, axis=None)
    tenths = np.minimum(np.cumsum(expected.ravel()[order]) * 10 // len(samples), 9).astype(int)
    tables.append([np.bincount(tenths, each.ravel()[order]) for each in (observed, expected)])
    return min(_p_value(*table) for table in tables)
