"""How true a diagnosis is. It sees a few hundred rows of a large table, and the truth is taken from the other rows.

After `pip install ".[dev,calibration]"`: python -m tests.benchmarks.calibration [--kinds KIND ...] [--tuning]

`populations` makes the large tables, and `cases` pairs them with models. `outcomes` diagnoses a case and measures its
truth, and `report` compares the two. The method's constants are chosen on the tuning tables, and the figures in
docs/performance.md come from the others. No real table is in both sets, and nor is a function of `MadeTable`. Of
`LinearTruth` and `WeakSignal`, only the draws differ.
"""
