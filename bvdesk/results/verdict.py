"""What a diagnosis means, in a few plain sentences. docs/tables.md gives the rules."""

import math
from typing import TYPE_CHECKING

from bvdesk.core.settings import figure_text

if TYPE_CHECKING:
    from bvdesk.results.result import Result

SIGNAL, CLEAR_SIGNAL = 2, 3  # standard errors; the best of many models passes the first by luck now and then
SLIGHT = 0.05  # of the total
EXACT = 1e-12  # of the constant predictor's error
RARE_CLASSES = 0.2
DOMINANT = 1.5
UNSURE = "The data cannot tell"


def verdict(result: "Result", series: int, index: int) -> str:
    """On one series at one value of its sweep."""
    step, sweep = result.steps[series][index], result.study.series[series].sweep
    numbers, facts = (
        step.numbers,
        {name: math.nan if isinstance(value, str) else value for name, value in step.facts.items()},
    )
    model = result.study.labels[series] + (f" at {sweep.setting(index)}" if sweep else "")
    if math.isnan(numbers["total"] + facts.get("signal", math.nan)):
        return f"There is no verdict on {model}: its fits failed."
    of_errors = result.study.options.loss in ("zero-one", "domingos")
    if numbers["total"] < EXACT * facts["constant"]:
        return f"An exact fit: {model} makes no error on held-out rows. If that is a surprise, an input may give the target away."
    if facts["signal"] < SIGNAL and of_errors and facts["constant"] < RARE_CLASSES:
        return (
            f"{UNSURE} by the error rate: {1 - facts['constant']:.0%} of the rows are of one class, and no model clearly beats "
            "always guessing it. Use log loss, which also sees whether the rare classes are given higher chances."
        )
    if facts["signal"] < SIGNAL:
        return (
            f"No signal found: no model, yours or a flexible reference, beats a constant guess by two standard errors. "
            f"The constant's error is {figure_text(facts['constant'])}, "
            f"and the lowest of any model is {figure_text(facts['lowest_total'])}. "
            f"Look for more informative inputs, or for far more rows than these {len(step.arrays['rows']):,}."
        )
    variance, excess = (
        max(round(numbers["variance"] / numbers["total"], 9), 0) * numbers["total"],
        max(numbers["bias2"] - max(facts["floor"], 0), 0),
    )
    finding = _finding(
        excess, variance, numbers["total"], facts, tuned=sweep is not None and index == result.best(series)
    )
    unit = "error rate" if of_errors else "error"
    floor, total, error = map(
        figure_text, (max(min(facts["floor"], numbers["bias2"]), 0), numbers["total"], numbers["total_se"])
    )
    if result.study.options.loss == "squared" and "error_rate" not in numbers:
        error += f" (typically off by {figure_text(numbers['total'] ** 0.5)})"
    text = (
        f"{finding} Trained on {numbers['training_size']:,.0f} rows, {model} has an {unit} of {total} ± {error}: "
        f"{figure_text(variance)} from changing with its training set, {figure_text(excess)} from missing what another "
        f"model finds, and a floor of {floor} (set by {step.facts['floor_model']}), which may be noise."
    )
    if not math.isnan(numbers["all_data_error"]):
        text += f" With all {facts['all_data_size']:,.0f} training rows it is {figure_text(numbers['all_data_error'])}."
    return text


def _finding(excess: float, variance: float, total: float, facts: dict[str, float], tuned: bool) -> str:
    if facts["signal"] < CLEAR_SIGNAL:
        return f"{UNSURE} whether there is any signal: the best model beats a constant guess only narrowly."
    if (
        variance + excess * (excess > 2 * facts["excess_se"]) < SLIGHT * total
        and facts["excess_se"] < 2 * SLIGHT * total
    ):
        return "Near the floor: neither more rows nor any model tried here would help much, though new inputs might."
    clear = abs(excess - variance) > 2 * facts["gap_se"]
    if clear and excess > DOMINANT * variance:
        return "High bias: a richer model should help, and more data will not."
    if clear and variance > DOMINANT * excess:
        return f"High variance: more data, or {'a steadier kind of' if tuned else 'a simpler'} model, should help."
    if excess > 2 * facts["excess_se"] and facts["gap_se"] < 0.25 * (excess + variance):
        return "Bias and variance are about even: a better-suited model, or more data, should each help a little."
    return f"{UNSURE} whether bias or variance matters more; more rows would settle it."
