"""What the paper says of smoothing, consistency, capacity and the limits of general learners."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from bvdesk.reproduction.scorecard import POSITIVE, Claim, Laboratory, Measured, Rule, about, below

OURS = "an experiment of our own"


def curve_fitting(laboratory: Laboratory) -> Iterator[Claim]:
    fixed, chosen = laboratory.curves("figure-02")
    smooth, rough = (fixed("bias2", value) - fixed("variance", value) for value in (1, 1e-7))
    yield Claim("Figure 2", "Too smooth a spline suffers from bias", "Bias² minus variance at λ = 1", POSITIVE, smooth)
    rough = Measured(-rough.value, rough.error)
    yield Claim(
        "Figure 2", "Too rough a spline suffers from variance", "Variance minus bias² at λ = 10⁻⁷", POSITIVE, rough
    )
    ratio = chosen("total") / fixed("total")
    yield Claim(
        "Figure 2", "Cross-validation comes close to the best λ", "Its total over the best fixed λ's", below(1.5), ratio
    )
    papers_curve = {"kind": "curve", "noise": 0.2, "judged": "at"}
    (knn,) = laboratory.curves({"dataset": papers_curve, "learner": {"kind": "knn", "k": 5}})
    claim = "With fixed inputs, the variance of k neighbours is σ²/k"
    yield Claim("Section 3.2", claim, "Variance at k = 5, σ = 0.2", about(0.2**2 / 5, 0.1), knn("variance"))


def consistency(laboratory: Laboratory) -> Iterator[Claim]:
    following, one = laboratory.curves("consistency")
    quantity = "Total at N = 10000 over that at 100"
    shrinking, staying = (curves("total", 10_000) / curves("total", 100) for curves in (following, one))
    yield Claim("Section 3.3", "With k = √N the error vanishes", quantity, below(0.1), shrinking, OURS)
    yield Claim("Section 3.3", "With k = 1 it does not", quantity, about(1), staying, OURS)


def capacity(laboratory: Laboratory) -> Iterator[Claim]:
    _, cubic, ninth = laboratory.curves("capacity")
    gaps = {
        (curves, size): curves("risk", size) - curves("train_error", size)
        for curves in (cubic, ninth)
        for size in (50, 1000)
    }
    claim, quantity = (
        "The gap between test error and training error closes",
        "Its fall from N = 50 to 1000, at degree 9",
    )
    yield Claim("Section 4.2", claim, quantity, POSITIVE, gaps[ninth, 50] - gaps[ninth, 1000], OURS)
    claim, quantity = "It closes more slowly for a richer class", "The gap at degree 9 minus that at 3, N = 50"
    yield Claim("Section 4.2", claim, quantity, POSITIVE, gaps[ninth, 50] - gaps[cubic, 50], OURS)


def extrapolation(laboratory: Laboratory) -> Iterator[Claim]:
    def totals(period: float, **dataset: Any) -> list[Measured]:
        series: list[dict[str, Any]] = [{"learner": {"kind": "knn"}, "sweep": {"parameter": "k", "values": "1 to 20"}}]
        series += [{"learner": {"kind": "fourier", "period": period * factor}} for factor in (1, 1.5)]
        return [
            curves("total")
            for curves in laboratory.curves({"dataset": {"kind": "sinusoid", **dataset}, "series": series})
        ]

    usual = totals(4)
    for where, (knn, right, wrong) in {
        "beyond the rectangle": totals(4, region=[6, 12]),
        "with 12 periods": totals(1, periods=12),
    }.items():
        yield Claim(
            "Section 5.2",
            f"Nearest neighbours fail {where}",
            "Rise in the lowest total",
            POSITIVE,
            knn - usual[0],
            OURS,
        )
        claim = f"The right period, built in, holds up {where}"
        yield Claim(
            "Section 5.2", claim, "Its total over that on the usual task", about(1, 0.1), right / usual[1], OURS
        )
        yield Claim(
            "Section 5.2",
            f"A wrong period does not, {where}",
            "Its total minus the right one's",
            POSITIVE,
            wrong - right,
            OURS,
        )
    erratic, settled = _off_the_axis(laboratory, 1, 100), _off_the_axis(laboratory, 50, 2500)
    quantity = "The share of x₁ in [12, 24] on the wrong side of that axis"
    wild = Rule("above 0.15", lambda found: found.value > 0.15)
    yield Claim(
        "Section 5.2",
        "Far outside, the boundary strays from the horizontal axis (k = 1, N = 100)",
        quantity,
        wild,
        erratic,
        OURS,
    )
    claim = "It settles on that axis as k and N grow (k = 50, N = 2500)"
    yield Claim("Section 5.2", claim, "That share, over the one before", below(0.5), settled / erratic, OURS)


def _off_the_axis(laboratory: Laboratory, k: int, size: int) -> Measured:
    dataset = {"kind": "sinusoid", "size": size, "region": [12, 24]}
    step = laboratory.run({"replicates": 30, "dataset": dataset, "learner": {"kind": "knn", "k": k}}).steps[0][0]
    fits = step.against_truth.kept.values[:, :, 0]
    is_in_upper_half = np.arange(fits.shape[1]) >= fits.shape[1] // 2
    shares = ((fits > 0) != is_in_upper_half).mean(axis=1)
    return Measured(float(shares.mean()), float(shares.std(ddof=1) / np.sqrt(len(shares))))


def dimensions_and_trees(laboratory: Laboratory) -> Iterator[Claim]:
    (curse,), (tree,) = laboratory.curves("dimensionality"), laboratory.curves("trees")
    claim, quantity = "Irrelevant inputs ruin a local method", "Rise in the total, from none to 32"
    yield Claim("Section 5.2", claim, quantity, POSITIVE, curse.rise("total"), OURS)
    claim, quantity = "A tree's depth trades bias² against variance", "The lesser of bias²'s fall and variance's rise"
    lesser = min(tree.fall("bias2"), tree.rise("variance"), key=lambda found: found.value)
    yield Claim("Section 2.3", claim, quantity, POSITIVE, lesser, OURS, tree.at_best)


GROUPS = (curve_fitting, consistency, capacity, extrapolation, dimensions_and_trees)
