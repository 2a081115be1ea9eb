"""The spellings that a user's term matches."""

from .spelling import normalise


def term_forms(term: str) -> list[str]:
    """The normalised spellings that a watch, drop or search term matches. Raises ValueError if there are none."""
    spelt = normalise(term.strip())
    if not spelt or len(term.split()) > 1:
        raise ValueError(f"{term!r} is not one word, hashtag, cashtag or mention")
    return [spelt] if spelt[0] in "#$@" else [spelt, f"#{spelt}", f"${spelt}", f"@{spelt}"]
