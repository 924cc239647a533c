"""Speed benchmarks, most of them against a baseline: `python -m benchmarks`."""
