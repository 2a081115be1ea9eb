"""From a post's text to its terms. `term_forms` needs neither numba nor numpy, so `Tokenizer` loads on first use."""

from typing import TYPE_CHECKING, Any

from .forms import term_forms

if TYPE_CHECKING:
    from .tokenizer import Tokenizer

__all__ = ["Tokenizer", "term_forms"]


def __getattr__(name: str) -> Any:
    if name != "Tokenizer":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from .tokenizer import Tokenizer

    return Tokenizer
