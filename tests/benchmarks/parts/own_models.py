"""A user's own model against mlxtend, and a wide table against the last release."""

import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from tests.benchmarks.comparison import CURRENT, RELEASE_COMMIT, Comparison, release

# Each script prints the seconds of its calls. The first includes importing the library that is called.
TIMED_CALLS = """
import time
from sklearn.datasets import load_diabetes, make_friedman1
from sklearn.ensemble import RandomForestRegressor
from sklearn.model_selection import train_test_split
from sklearn.tree import DecisionTreeRegressor

def with_bvdesk(model, **options):
    import bvdesk
    bvdesk.diagnose(model, X, y, **options).verdict

def with_mlxtend(model, **options):
    from mlxtend.evaluate import bias_variance_decomp
    X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.3, random_state=0)
    bias_variance_decomp(model, X_train, y_train, X_test, y_test, "mse", **options)

X, y = {table}
for _ in range({n_calls}):
    start = time.perf_counter()
    {call}
    print(time.perf_counter() - start)
"""
DIABETES = "load_diabetes(return_X_y=True)"
FRIEDMAN = "make_friedman1({}, noise=1, random_state=0)"
MLXTEND_ROUNDS = 200
TIMED_FOREST_ROUNDS = 2  # since all would take ten minutes


def time_calls(table, call, n_calls=1, tries=1, checkout=CURRENT):
    script = TIMED_CALLS.format(table=table, call=call, n_calls=n_calls)
    return np.min([np.array(checkout.python("-c", script).split(), float) for _ in range(tries)], axis=0)


def time_command(checkout, path):
    start = time.perf_counter()
    checkout.python("-m", "bvdesk", "diagnose", path, "--target", "y", "--no-advice")
    return time.perf_counter() - start


def own_tree():
    ours = time_calls(DIABETES, "with_bvdesk(DecisionTreeRegressor(), advice=False)", n_calls=2, tries=3)
    theirs = time_calls(DIABETES, "with_mlxtend(DecisionTreeRegressor())", n_calls=2, tries=3)
    yield Comparison(
        "Your own tree on the diabetes table: a script's first two calls", ours.sum(), "mlxtend", theirs.sum()
    )
    yield Comparison("The first of those, with each library's import", ours[0], "mlxtend", theirs[0])
    yield Comparison("The second of those", ours[1], "mlxtend", theirs[1])
    (advised,) = time_calls(DIABETES, "with_bvdesk(DecisionTreeRegressor())")
    yield Comparison("A first call with advice, of which mlxtend gives none", advised, "mlxtend", theirs[0])


def own_forest():
    table = FRIEDMAN.format(5000)
    (ours,) = time_calls(table, "with_bvdesk(RandomForestRegressor(), advice=False)")
    _, theirs = time_calls(table, f"with_mlxtend(RandomForestRegressor(), num_rounds={TIMED_FOREST_ROUNDS})", n_calls=2)
    yield Comparison("Your own forest on 5000 rows", ours, "mlxtend", theirs * MLXTEND_ROUNDS / TIMED_FOREST_ROUNDS)


def wide_table():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(200, 2000)).round(4)).add_prefix("gene ")
    table["y"] = table["gene 0"] + random.normal(size=200)
    with tempfile.TemporaryDirectory() as folder:
        small, wide = Path(folder, "small.csv"), Path(folder, "wide.csv")
        table[["gene 0", "y"]].to_csv(small, index=False)
        table.to_csv(wide, index=False)
        for checkout in (CURRENT, release()):
            time_command(checkout, small)  # which compiles its kernels
        ours, before = (time_command(checkout, wide) for checkout in (CURRENT, release()))
    yield Comparison("`bvdesk diagnose --no-advice` on 200 rows of 2000 columns", ours, RELEASE_COMMIT, before)


def comparisons():
    yield from own_tree()
    yield from own_forest()
    yield from wide_table()
