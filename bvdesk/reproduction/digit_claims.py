"""What the paper says of figures 13 to 17."""

from collections.abc import Iterator
from functools import partial

from bvdesk.reproduction.scorecard import (
    NO_EXCESS,
    NO_REVERSAL,
    POSITIVE,
    Claim,
    Curves,
    Laboratory,
    Measured,
    about,
    below,
)

STAND_IN = "stand-in digits"
ELASTIC = "stand-in digits; our own elastic distance"
line = partial(Claim, rests_on=STAND_IN)


def inner_minimum(curves: Curves) -> Measured:
    """How far the better end of the sweep is above the lowest total."""
    return curves.excess(curves.values[0], curves.values[-1])


def local_methods_on_digits(laboratory: Laboratory) -> Iterator[Claim]:
    (knn,), (parzen,) = laboratory.curves("figure-13"), laboratory.curves("figure-14")
    quantity = "The better end of the sweep over the lowest total"
    yield line(
        "Figure 13", "k trades bias² against variance", quantity, POSITIVE, inner_minimum(knn), remark=knn.at_best
    )
    yield line("Figure 14", "So does the bandwidth", quantity, POSITIVE, inner_minimum(parzen), remark=parzen.at_best)
    ratio = parzen("total") / knn("total")
    yield line(
        "Figure 14", "Parzen windows do much like nearest neighbours", "Ratio of lowest totals", about(1, 0.1), ratio
    )
    ratio = knn("error_rate") / knn("total") / Measured(0.01, 0)
    yield line(
        "Section 3.5.5",
        "Percent misclassified is about 20 times the total",
        "That ratio, at the best k",
        about(20),
        ratio,
    )


def networks_on_digits(laboratory: Laboratory) -> Iterator[Claim]:
    (time,), (size,) = laboratory.curves("figure-15"), laboratory.curves("figure-16")
    quantity = "The lowest total from 50 to 200 iterations, over the lowest of all"
    yield line(
        "Figure 15",
        "About 100 iterations are best",
        quantity,
        NO_EXCESS,
        time.excess(50, 100, 200),
        remark=time.at_best,
    )
    for claim, term, direction in (
        ("The training error keeps falling", "train_error", -1),
        ("Bias² falls throughout", "bias2", -1),
        ("Variance rises throughout", "variance", 1),
    ):
        step, where = time.worst_step(term, direction)
        yield line("Figure 15", claim, "The clearest step the other way", NO_REVERSAL, step, remark=where)
    yield line("Figure 16", "Bias² falls with more units", "Fall from 1 to 24 units", POSITIVE, size.fall("bias2"))
    peak = max(size.values, key=lambda units: size("variance", units).value)
    for claim, end in (
        ("Variance rises at first", size.values[0]),
        ("Variance dips at the largest sizes", size.values[-1]),
    ):
        gap = size("variance", peak) - size("variance", end)
        yield line(
            "Figure 16",
            claim,
            f"Its peak over its value at hidden = {end}",
            POSITIVE,
            gap,
            remark=f"peak at {peak} units",
        )
    yield line(
        "Figure 16", "The lowest total is about 2", "That total", about(2, 0.1), size("total"), remark=size.at_best
    )


def elastic_matching(laboratory: Laboratory) -> Iterator[Claim]:
    hamming, elastic, network = (curves("total") for curves in laboratory.curves("figure-17"))
    yield line(
        "Figure 17",
        "Hamming distance and the network are about level",
        "Ratio of lowest totals",
        about(1),
        network / hamming,
    )
    ratio = elastic / min(hamming, network, key=lambda found: found.value)
    yield Claim(
        "Figure 17",
        "Elastic matching is clearly better",
        "Its lowest total over the next best",
        below(0.75),
        ratio,
        ELASTIC,
    )


GROUPS = (local_methods_on_digits, networks_on_digits, elastic_matching)
