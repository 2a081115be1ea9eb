"""The outside world: command line, settings, formats, sources, the loop, metrics, web."""
