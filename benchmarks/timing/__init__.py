"""The parts of `python -m benchmarks.speed`. Each yields rows of a result table."""
