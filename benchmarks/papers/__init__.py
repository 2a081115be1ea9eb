"""The experiments of both papers: `python -m benchmarks.papers`. docs/papers.md discusses the results."""
