"""Rows of the benchmark, printed as a Markdown table."""

import importlib
import math
import warnings

HEADER = "| Work | bvdesk | Against | Which takes | Ratio |\n|---|---|---|---|---|"
SMALLER_UNITS = {"s": "ms", "MB": "kB"}


def rounded(number):
    """Give two significant digits, or all those before the point."""
    decimals = max(0, 1 - math.floor(math.log10(number)))
    return f"{number:,.{decimals}f}"


def with_unit(cost, unit):
    if cost < 1 and unit in SMALLER_UNITS:
        return f"{rounded(1000 * cost)} {SMALLER_UNITS[unit]}"
    return f"{rounded(cost)} {unit}"


def print_part(name):
    warnings.simplefilter("ignore")
    for row in importlib.import_module(f"tests.benchmarks.parts.{name}").comparisons():
        cells = row.work, with_unit(row.cost, row.unit), row.rival, with_unit(row.rival_cost, row.unit)
        print("|", " | ".join([*cells, rounded(row.ratio)]), "|", flush=True)
