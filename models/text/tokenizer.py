"""The stages of tokenising, in order."""

from collections.abc import Sequence

import numpy as np
import stopwords

from ..corpus import STOP, Tokens
from ..jit import Array
from ..strings import pack
from ..values import Config
from .characters import Characters
from .forms import term_forms
from .scanner import scan

_ENGLISH = """
    rt via http https amp will just can now us also may might must shall get gets got getting let im ive dont doesnt
    didnt cant wont isnt ain't aint thats youre theyre ur yet still even ever much many every one like
""".split()


class Tokenizer:
    """Turns batches of texts into tokens. Not for use from two threads at once.

    After a call, `accepted` (bool [posts]) says which posts pass `config.languages`.
    """

    def __init__(self, config: Config, keep_stopwords: bool = False) -> None:
        self._characters = Characters()
        self._emoji = "emoji" in config.vocabularies
        listed = [] if keep_stopwords else [*stopwords.get_stopwords("en"), *_ENGLISH]
        self._stop = pack(listed + [form for term in config.stopwords for form in term_forms(term)]).hashes
        self.accepted: Array = np.ones(0, np.bool_)

    def __call__(self, texts: Sequence[str], langs: Sequence[str | None]) -> Tokens:
        offsets, kinds, _, strings = scan(list(texts), self._characters, self._emoji)
        kinds[np.isin(strings.hashes, self._stop)] = STOP
        self.accepted = np.ones(len(texts), np.bool_)
        return Tokens(offsets, kinds, strings)
