"""A few terms that name a story, and stay while they are true of it."""

import numpy as np

from ..jit import Array
from ..window import Lexicon
from .signatures import Signatures
from .stories import Story

LABEL_TERMS = 3
LABEL_CHARACTERS = 40
_CANDIDATES = 10


def relabel(stories: dict[int, Story], signatures: Signatures, terms: Lexicon) -> None:
    """A label stays while all its terms are among the candidates and it has one of the best three."""
    slots = list(stories)
    candidates: Array = signatures.terms[np.array(slots, np.int64), :_CANDIDATES]
    for story, text in zip(stories.values(), terms.spell(candidates), strict=True):
        best = text.split()
        kept = [term for term in story.label if term in best]
        if not any(term in best[:LABEL_TERMS] for term in kept):
            kept = []
        if len(kept) < LABEL_TERMS:
            story.label = _complete(kept, best) or story.label


def _complete(label: list[str], candidates: list[str]) -> tuple[str, ...]:
    for term in candidates:
        fits = not label or len(" ".join([*label, term])) <= LABEL_CHARACTERS
        if len(label) < LABEL_TERMS and fits and not any(_repeats(term, other) for other in label):
            label.append(term)
    return tuple(label)


def _repeats(one: str, other: str) -> bool:
    """Whether a reader would take them for the same: "flood" and "#floods", but not "art" and "party"."""
    short, long = sorted((one.lstrip("#$"), other.lstrip("#$")), key=len)
    return short == long or (len(short) > 3 and short in long)
