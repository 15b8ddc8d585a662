"""What the paper says, topic by topic. Each function runs the studies that it needs, and yields its claims."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from bvdesk.core.samples import CODE
from bvdesk.reproduction.scorecard import (
    NEAR_ZERO,
    NOT_POSITIVE,
    POSITIVE,
    Claim,
    Curves,
    Measurement,
    StudyCache,
    about,
    above,
    below,
)

# The changes from the paper that a finding may rest on.
HIGHER_GAIN = "gain 0.15, where the paper prints 0.05"
STAND_IN_DIGITS = "stand-in digits"
OUR_ELASTIC_DISTANCE = "stand-in digits; our own elastic distance"
OUR_EXPERIMENT = "an experiment of our own"

EXCESS = "Its total over the lowest"


# The sinusoid: figures 4 to 11


def nearest_neighbours(studies: StudyCache) -> Iterator[Claim]:
    deterministic, ambiguous = studies.curves("figure-04")
    claim = partial(Claim, "Figure 4")
    for task, curves, best_ks in (("deterministic", deterministic, (2, 3)), ("ambiguous", ambiguous, (8, 9))):
        yield claim(f"Bias² rises with k ({task})", "Rise from k = 1 to 10", POSITIVE, curves.rise("bias2"))
        yield claim(f"Variance falls with k ({task})", "Fall from k = 1 to 10", POSITIVE, curves.fall("variance"))
        statement = f"The best k is {best_ks[0]} or {best_ks[1]} ({task})"
        yield claim(statement, EXCESS, NEAR_ZERO, curves.excess(*best_ks), remark=curves.best_remark)

    mean_square = Measurement(CODE**2 - ambiguous.term("noise").value, 0)
    ratio = ambiguous.term("bias2", 5) / mean_square
    statement = "The mean fit with k = 5 is close to the regression"
    yield Claim("Figures 5, 6", statement, "Bias² over the regression's mean square", below(0.1), ratio)


def networks(studies: StudyCache) -> Iterator[Claim]:
    presets = (("figure-08", HIGHER_GAIN, ""), ("figure-08-printed-gain", "", ", at the printed gain"))
    for preset, rests_on, at_gain in presets:
        deterministic, ambiguous = studies.curves(preset)
        claim = partial(Claim, "Figure 8", rests_on=rests_on)
        for task, curves, best in (("deterministic", deterministic, 15), ("ambiguous", ambiguous, 1)):
            statement = f"The best number of hidden units is {best} ({task}{at_gain})"
            yield claim(statement, EXCESS, NEAR_ZERO, curves.excess(best), remark=curves.best_remark)
        for term, title, value in (("bias2", "Bias²", 0.05), ("variance", "Variance", 0.13)):
            statement = f"With 5 units, {title.lower()} is about {value} (ambiguous{at_gain})"
            yield claim(statement, title, about(value), ambiguous.term(term, 5))


# The digits: figures 13 to 17


def local_methods_on_digits(studies: StudyCache) -> Iterator[Claim]:
    (knn,) = studies.curves("figure-13")
    (parzen,) = studies.curves("figure-14")
    claim = partial(Claim, rests_on=STAND_IN_DIGITS)
    quantity = "The better end of the sweep over the lowest total"
    trade_offs = (("Figure 13", "k trades bias² against variance", knn), ("Figure 14", "So does the bandwidth", parzen))
    for where, statement, curves in trade_offs:
        excess = curves.excess(curves.values[0], curves.values[-1])
        yield claim(where, statement, quantity, POSITIVE, excess, remark=curves.best_remark)

    statement = "Parzen windows do much like nearest neighbours"
    ratio = parzen.term("total") / knn.term("total")
    yield claim("Figure 14", statement, "Ratio of lowest totals", about(1, rtol=0.1), ratio)

    statement = "Percent misclassified is about 20 times the total"
    one_percent = Measurement(0.01, 0)
    ratio = knn.term("error_rate") / knn.term("total") / one_percent
    yield claim("Section 3.5.5", statement, "That ratio, at the best k", about(20), ratio)


def networks_on_digits(studies: StudyCache) -> Iterator[Claim]:
    (by_iterations,) = studies.curves("figure-15")
    claim = partial(Claim, "Figure 15", rests_on=STAND_IN_DIGITS)
    quantity = "The lowest total from 50 to 200 iterations, over the lowest of all"
    excess = by_iterations.excess(50, 100, 200)
    yield claim("About 100 iterations are best", quantity, NEAR_ZERO, excess, remark=by_iterations.best_remark)
    reversals = {
        "The training error keeps falling": by_iterations.clearest_reversal("train_error", should_rise=False),
        "Bias² falls throughout": by_iterations.clearest_reversal("bias2", should_rise=False),
        "Variance rises throughout": by_iterations.clearest_reversal("variance", should_rise=True),
    }
    for statement, (reversal, remark) in reversals.items():
        yield claim(statement, "The clearest step the other way", NOT_POSITIVE, reversal, remark=remark)

    (by_units,) = studies.curves("figure-16")
    claim = partial(Claim, "Figure 16", rests_on=STAND_IN_DIGITS)
    yield claim("Bias² falls with more units", "Fall from 1 to 24 units", POSITIVE, by_units.fall("bias2"))
    peak = max(by_units.values, key=lambda units: by_units.term("variance", units).value)
    ends = {"Variance rises at first": by_units.values[0], "Variance dips at the largest sizes": by_units.values[-1]}
    for statement, end in ends.items():
        gap = by_units.term("variance", peak) - by_units.term("variance", end)
        quantity = f"Its peak over its value at hidden = {end}"
        yield claim(statement, quantity, POSITIVE, gap, remark=f"peak at {peak} units")
    lowest = by_units.term("total")
    yield claim("The lowest total is about 2", "That total", about(2, rtol=0.1), lowest, remark=by_units.best_remark)


def elastic_matching(studies: StudyCache) -> Iterator[Claim]:
    hamming, elastic, network = (curves.term("total") for curves in studies.curves("figure-17"))
    statement = "Hamming distance and the network are about level"
    yield Claim("Figure 17", statement, "Ratio of lowest totals", about(1), network / hamming, STAND_IN_DIGITS)

    statement = "Elastic matching is clearly better"
    ratio = elastic / min(hamming, network)
    yield Claim("Figure 17", statement, "Its lowest total over the next best", below(0.75), ratio, OUR_ELASTIC_DISTANCE)


# Smoothing, consistency, capacity, and the limits of general learners


def curve_fitting(studies: StudyCache) -> Iterator[Claim]:
    fixed, cross_validated = studies.curves("figure-02")
    claim = partial(Claim, "Figure 2")
    gap = fixed.term("bias2", 1) - fixed.term("variance", 1)
    yield claim("Too smooth a spline suffers from bias", "Bias² minus variance at λ = 1", POSITIVE, gap)
    gap = fixed.term("variance", 1e-7) - fixed.term("bias2", 1e-7)
    yield claim("Too rough a spline suffers from variance", "Variance minus bias² at λ = 10⁻⁷", POSITIVE, gap)
    ratio = cross_validated.term("total") / fixed.term("total")
    yield claim("Cross-validation comes close to the best λ", "Its total over the best fixed λ's", below(1.5), ratio)

    dataset = {"kind": "curve", "noise": 0.2, "judged": "at"}
    (knn,) = studies.curves({"dataset": dataset, "learner": {"kind": "knn", "k": 5}})
    statement = "With fixed inputs, the variance of k neighbours is σ²/k"
    rule = about(0.2**2 / 5, rtol=0.1)
    yield Claim("Section 3.2", statement, "Variance at k = 5, σ = 0.2", rule, knn.term("variance"))


def consistency(studies: StudyCache) -> Iterator[Claim]:
    growing_k, fixed_k = (
        curves.term("total", 10_000) / curves.term("total", 100) for curves in studies.curves("consistency")
    )
    quantity = "Total at N = 10000 over that at 100"
    yield Claim("Section 3.3", "With k = √N the error vanishes", quantity, below(0.1), growing_k, OUR_EXPERIMENT)
    yield Claim("Section 3.3", "With k = 1 it does not", quantity, about(1), fixed_k, OUR_EXPERIMENT)


def capacity(studies: StudyCache) -> Iterator[Claim]:
    _, degree_3, degree_9 = studies.curves("capacity")

    def gap(curves: Curves, size: int) -> Measurement:
        return curves.term("risk", size) - curves.term("train_error", size)

    statement = "The gap between test error and training error closes"
    quantity = "Its fall from N = 50 to 1000, at degree 9"
    yield Claim("Section 4.2", statement, quantity, POSITIVE, gap(degree_9, 50) - gap(degree_9, 1000), OUR_EXPERIMENT)

    statement = "It closes more slowly for a richer class"
    quantity = "The gap at degree 9 minus that at 3, N = 50"
    yield Claim("Section 4.2", statement, quantity, POSITIVE, gap(degree_9, 50) - gap(degree_3, 50), OUR_EXPERIMENT)


def extrapolation(studies: StudyCache) -> Iterator[Claim]:
    claim = partial(Claim, "Section 5.2", rests_on=OUR_EXPERIMENT)
    baseline_knn, baseline_right, _ = _lowest_totals(studies, period=4)
    harder_tasks = {
        "beyond the rectangle": _lowest_totals(studies, period=4, region=[6, 12]),
        "with 12 periods": _lowest_totals(studies, period=1, periods=12),
    }
    for task, (knn, right, wrong) in harder_tasks.items():
        yield claim(f"Nearest neighbours fail {task}", "Rise in the lowest total", POSITIVE, knn - baseline_knn)
        statement = f"The right period, built in, holds up {task}"
        yield claim(statement, "Its total over that on the usual task", about(1, rtol=0.1), right / baseline_right)
        yield claim(f"A wrong period does not, {task}", "Its total minus the right one's", POSITIVE, wrong - right)

    erratic = _fraction_off_axis(studies, k=1, size=100)
    statement = "Far outside, the boundary strays from the horizontal axis (k = 1, N = 100)"
    yield claim(statement, "The share of x₁ in [12, 24] on the wrong side of that axis", above(0.15), erratic)

    settled = _fraction_off_axis(studies, k=50, size=2500)
    statement = "It settles on that axis as k and N grow (k = 50, N = 2500)"
    yield claim(statement, "That share, over the one before", below(0.5), settled / erratic)


def _lowest_totals(studies: StudyCache, period: float, **sinusoid: Any) -> list[Measurement]:
    """Measure nearest neighbours, and Fourier fits with the right period and a wrong one, on a sinusoid."""
    series = [
        {"learner": {"kind": "knn"}, "sweep": {"parameter": "k", "values": "1 to 20"}},
        {"learner": {"kind": "fourier", "period": period}},
        {"learner": {"kind": "fourier", "period": period * 1.5}},
    ]
    study = {"dataset": {"kind": "sinusoid", **sinusoid}, "series": series}
    return [curves.term("total") for curves in studies.curves(study)]


def _fraction_off_axis(studies: StudyCache, k: int, size: int) -> Measurement:
    """Measure how much of a distant region nearest neighbours class otherwise than the horizontal axis would."""
    dataset = {"kind": "sinusoid", "size": size, "region": [12, 24]}
    step = studies.run({"replicates": 30, "dataset": dataset, "learner": {"kind": "knn", "k": k}}).steps[0][0]
    fits = step.against_truth.kept.values[:, :, 0]  # (replicates, points)
    is_in_upper_half = np.arange(fits.shape[1]) >= fits.shape[1] // 2
    fractions = ((fits > 0) != is_in_upper_half).mean(axis=1)
    return Measurement(float(fractions.mean()), float(fractions.std(ddof=1) / np.sqrt(len(fractions))))


def dimensions_and_trees(studies: StudyCache) -> Iterator[Claim]:
    (by_inputs,) = studies.curves("dimensionality")
    statement = "Irrelevant inputs ruin a local method"
    quantity = "Rise in the total, from none to 32"
    yield Claim("Section 5.2", statement, quantity, POSITIVE, by_inputs.rise("total"), OUR_EXPERIMENT)

    (by_depth,) = studies.curves("trees")
    statement = "A tree's depth trades bias² against variance"
    quantity = "The lesser of bias²'s fall and variance's rise"
    lesser = min(by_depth.fall("bias2"), by_depth.rise("variance"))
    yield Claim("Section 2.3", statement, quantity, POSITIVE, lesser, OUR_EXPERIMENT, by_depth.best_remark)


CLAIMS = (
    nearest_neighbours,
    networks,
    local_methods_on_digits,
    networks_on_digits,
    elastic_matching,
    curve_fitting,
    consistency,
    capacity,
    extrapolation,
    dimensions_and_trees,
)
