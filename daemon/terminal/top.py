"""The table of a stream's topics."""


def print_topics(db: str, stream: str, limit: int = 20) -> None:
    """Prints the topics of the stream's newest snapshot to standard output, as `topicd top` does."""
