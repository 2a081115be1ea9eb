"""Where records come from: Kafka, files or the simulation, behind one interface."""

from .source import Delivery, Place, Poll, Source, Span

__all__ = ["Delivery", "Place", "Poll", "Source", "Span"]
