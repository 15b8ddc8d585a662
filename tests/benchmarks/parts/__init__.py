"""The parts of `python -m tests.benchmarks`. Each module has a function `comparisons`, which yields its rows."""
