"""What the paper says of figures 4 to 11."""

from collections.abc import Iterator

from bvdesk.core.samples import CODE
from bvdesk.reproduction.scorecard import NO_EXCESS, POSITIVE, Claim, Laboratory, Measured, about, below

TASKS = ("deterministic", "ambiguous")
GAIN = "gain 0.15, where the paper prints 0.05"
EXCESS = "Its total over the lowest"


def nearest_neighbours(laboratory: Laboratory) -> Iterator[Claim]:
    both = laboratory.curves("figure-04")
    for task, curves, best in zip(TASKS, both, ((2, 3), (8, 9)), strict=True):
        yield Claim("Figure 4", f"Bias² rises with k ({task})", "Rise from k = 1 to 10", POSITIVE, curves.rise("bias2"))
        yield Claim(
            "Figure 4", f"Variance falls with k ({task})", "Fall from k = 1 to 10", POSITIVE, curves.fall("variance")
        )
        claim = f"The best k is {best[0]} or {best[1]} ({task})"
        yield Claim("Figure 4", claim, EXCESS, NO_EXCESS, curves.excess(*best), remark=curves.at_best)
    signal = Measured(CODE**2 - both[1]("noise").value, 0)
    claim = "The mean fit with k = 5 is close to the regression"
    yield Claim(
        "Figures 5, 6", claim, "Bias² over the regression's mean square", below(0.1), both[1]("bias2", 5) / signal
    )


def networks(laboratory: Laboratory) -> Iterator[Claim]:
    for name, rests_on, which in (("figure-08", GAIN, ""), ("figure-08-printed-gain", "", ", at the printed gain")):
        both = laboratory.curves(name)
        for task, curves, best in zip(TASKS, both, (15, 1), strict=True):
            claim = f"The best number of hidden units is {best} ({task}{which})"
            yield Claim("Figure 8", claim, EXCESS, NO_EXCESS, curves.excess(best), rests_on, curves.at_best)
        for term, title, value in (("bias2", "Bias²", 0.05), ("variance", "Variance", 0.13)):
            claim = f"With 5 units, {title.lower()} is about {value} (ambiguous{which})"
            yield Claim("Figure 8", claim, title, about(value), both[1](term, 5), rests_on)


GROUPS = (nearest_neighbours, networks)
