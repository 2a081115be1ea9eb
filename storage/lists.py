"""A topic's term lists as one JSON array, which the views `topic_lists` and `topic_terms` take apart.

An entry is `[vocabulary, rankings, terms, umass, pmi, npmi, nz]`. `rankings` has a bit for each ranking that gave
these very terms, and coherence is in ten-thousandths. An entry of the ranking shown has an eighth item, its scores
separated by commas. The shown words come first and the shown hashtags second, each null if there are none.
"""

from collections.abc import Iterable
from typing import Any

from msgspec import json

from ..models.values import Ranking, TermList, Vocabulary
from .encoding import dumps
from .rows import ListRow

# These are stored, so they must not follow a change of order in the model.
_VOCABULARIES: tuple[Vocabulary, ...] = ("word", "hashtag", "emoji")
_BITS: dict[Ranking, int] = {"cohesive": 1, "norm": 2, "sdw": 4, "sdwts": 8, "chi": 16}
_CODES = {vocabulary: code for code, vocabulary in enumerate(_VOCABULARIES)}
_SCALE = 1e4


def pack(lists: Iterable[TermList]) -> str:
    entries: dict[tuple[int, str], list[Any]] = {}
    shown: list[list[Any] | None] = [None, None]
    for each in lists:
        code = _CODES[each.vocabulary]
        entry = entries.get((code, each.text))
        if entry is None:
            entry = entries[code, each.text] = [
                code,
                0,
                each.text,
                _scaled(each.umass),
                _scaled(each.pmi),
                _scaled(each.npmi),
                _scaled(each.nz),
            ]
        entry[1] |= _BITS[each.ranking]
        if len(each.scores):
            entry.append((",%.4g" * len(each.scores) % tuple(each.scores))[1:])
            if code < len(shown):
                shown[code] = entry
    return dumps(shown + [entry for entry in entries.values() if entry is not shown[0] and entry is not shown[1]])


def _scaled(value: float | None) -> int | None:
    return None if value is None else round(value * _SCALE)


def _unscaled(value: int | None) -> float | None:
    return None if value is None else value / _SCALE


def headline(packed: str) -> dict[str, Any]:
    """The `words`, `hashtags` and `npmi` of the ranking shown."""
    words, hashtags, *_ = json.decode(packed)
    return {
        "words": words[2].split(" ") if words else [],
        "hashtags": hashtags[2].split(" ") if hashtags else [],
        "npmi": words and _unscaled(words[5]),
    }


def unpack(packed: str, shown: Ranking) -> list[ListRow]:
    """Every list, by ranking and then by vocabulary, starting with the ranking shown."""
    entries = sorted(filter(None, json.decode(packed)), key=lambda entry: entry[0])
    return [
        ListRow(
            _VOCABULARIES[code],
            ranking,
            terms.split(" "),
            _unscaled(umass),
            _unscaled(pmi),
            _unscaled(npmi),
            _unscaled(nz),
            [float(score) for score in scores[0].split(",")] if scores and ranking == shown else [],
        )
        for ranking in sorted(_BITS, key=lambda ranking: ranking != shown)
        for code, bits, terms, umass, pmi, npmi, nz, *scores in entries
        if bits & _BITS[ranking]
    ]
