"""Decides merges and retirements. Changes nothing itself."""

from typing import NamedTuple

import numpy as np

from ..jit import Array
from ..sampler import NOWHERE
from .signatures import Signatures, similarities

P = dict(surge=8.0, twin=0.45, ytwin=0.2, young=.7, left=1.5, most=16, about=16, seedsize=0.04, lead=10, split=3.0, nsplit=6,
  boost=0.35, margin=1.5, drift=0.35, sweeps=3, floor=0.1, horizon=8000, old=4000, nstray=4, rounds=4, evid=50., recent=300, power=.8, per=3.5, sure=0., own=2, prev=0)


class Standing(NamedTuple):
    """What the decisions need to know of each slot."""

    live: Array  # bool
    numbered: Array  # bool: it is a story, and not a trial
    sizes: Array  # its texts
    rise: Array  # its share of the recent texts over its share of the window's
    young: Array  # bool: most of its texts came lately
    owners: Array  # the author who wrote nearly all of its late texts, or -1


def twins(signatures: Signatures, standing: Standing) -> Array:
    """Each slot's target: itself, or the twin that it merges into. A story outlives a trial, else the larger stays."""
    target = np.arange(len(standing.live))
    ones, others, alike = similarities(signatures, P["power"])
    close = np.flatnonzero(alike >= np.where(standing.young[ones] & standing.young[others], P["ytwin"], P["twin"]))
    close = close[np.argsort(-alike[close], kind="stable")]
    rank = (standing.sizes + standing.numbered * (standing.sizes.max() + 1)).tolist()
    grown = set()
    for pair in zip(ones[close].tolist(), others[close].tolist(), strict=True):
        loser, winner = sorted(pair, key=rank.__getitem__)
        # Stories do not merge in chains, whose ends may have nothing in common.
        if target[loser] == loser and not (standing.numbered[loser] and (loser in grown or target[winner] != winner)):
            target[target == loser] = target[winner]
            grown.add(target[winner])
    return target


def weakest(signatures: Signatures, standing: Standing, target: Array, ceiling: int, allowance: float) -> Array:
    """`target`, with NOWHERE for the topics that are too weak to keep, or for which there is no room.

    One author keeps at most `allowance` topics to themselves.
    """
    slots = np.arange(len(target))
    evidence = signatures.weights.sum(axis=1)
    margin = np.where(standing.numbered, P["margin"], 1)
    worth = np.bincount(target, evidence * np.maximum(1, P["boost"] * standing.rise), len(slots)) * margin
    strong = (worth >= P["per"] * standing.sizes.sum() / ceiling) & (np.bincount(target, evidence, len(slots)) * margin**2 >= P["evid"] / 12.5 * np.log(10 * standing.sizes.sum() + 10))
    ranked = slots[standing.live & (target == slots)]
    ranked = ranked[np.argsort(-worth[ranked], kind="stable")]
    ranked = ranked[strong[ranked]]
    order = np.argsort(standing.owners[ranked], kind="stable")
    owners = standing.owners[ranked][order]
    ranked = np.delete(ranked, order[(owners >= 0) & (slots[: len(order)] - owners.searchsorted(owners) >= allowance)])
    kept = ~standing.live
    kept[ranked[:ceiling]] = True
    return np.where(kept[target], target, NOWHERE)
