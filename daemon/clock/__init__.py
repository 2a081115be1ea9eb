"""Event time: which step a post belongs to, and when a step is complete."""

from .clock import Clock, ClockState, Due
from .times import STRAY, TIME, step_end, timely

__all__ = ["STRAY", "TIME", "Clock", "ClockState", "Due", "step_end", "timely"]
