"""Decides merges and retirements. Changes nothing itself."""

import numpy as np

from ..jit import Array
from ..sampler import NOWHERE
from .signatures import Signatures, similarities

P = dict(surge=8.0, least=3, twin=0.4, ytwin=0.2, young=.7, left=1.5, most=16, about=8, seedsize=0.3, lead=10, split=4.0, nsplit=4,
  sliver=8, boost=0.2, margin=1.5, drift=0.3, sweeps=3, floor=0.1, horizon=8000, old=4000, nstray=4, rounds=4, evid=50., recent=300, power=.7, per=1.5, sure=0.)


def endings(signatures: Signatures, live: Array, sizes: Array, numbered: Array, rise: Array, young: Array, least: float, ceiling: int) -> Array:
    """Each slot's target: itself, the twin that it merges into, or NOWHERE."""
    target = np.arange(len(live))
    alike = similarities(signatures, P["power"])
    rank = sizes + numbered * (sizes.max() + 1)
    ones, others = np.nonzero(np.triu(alike) >= np.where(young[:, None] & young, P["ytwin"], P["twin"]))
    grown = np.zeros(len(live), bool)
    for i in np.argsort(-alike[ones, others], kind="stable"):
        loser, winner = sorted((ones[i], others[i]), key=lambda slot: rank[slot])
        if target[loser] == loser and target[winner] == winner and not grown[loser]:
            target[loser], grown[winner] = winner, True
    stays = live & (target == np.arange(len(live)))
    strength = signatures.weights.sum(axis=1)
    margin = np.where(numbered, P["margin"], 1)
    worth = np.bincount(target, strength * np.maximum(1, P["boost"] * rise), len(live)) * margin
    weak = stays & ((worth < least * 10 * P["per"]) | (np.bincount(target, strength, len(live)) * margin**2 < P["evid"]))
    order = np.flatnonzero(stays & ~weak)
    weak[order[np.argsort(-worth[order], kind="stable")][ceiling:]] = True
    target[weak[target]] = NOWHERE
    return target
