"""Notices as sentences. Nothing reads these back."""

from typing import assert_never

from bvdesk.engine.losses.decompositions import Loss
from bvdesk.engine.results.notices import (
    MixedCpus,
    Notice,
    Remark,
    Stopped,
    Trouble,
    TroubledFits,
    UncorrectedLoss,
    Unsettled,
    Where,
)

MOST_VALUES = 5  # of a sweep, that one sentence lists

_TROUBLES = {  # each follows "3 of 100 fits"
    Trouble.RAISED: "failed, and are left out ({})",
    Trouble.DIVERGED: "diverged or gave no number, and are left out",
    Trouble.NOT_CONVERGED: "did not converge",
    Trouble.WARNED: "gave a warning: {}",
    Trouble.FLAGGED: "{}",
}


def loss_text(loss: type[Loss]) -> str:
    """For a table of results, whose columns do not say it."""
    return f"The errors and their terms are in {loss.title}."


def notice_text(notice: Notice) -> str:
    match notice:
        case TroubledFits(where, problem, count, out_of):
            trouble = _TROUBLES[problem.trouble].format(problem.detail)
            return f"{where.label}: {count} of {out_of} fits{_at(where)} {trouble}."
        case Unsettled(where):
            return f"{where.label}: the estimate{_at(where)} has not settled; a few wild fits make it up."
        case Remark(text):
            return text
        case UncorrectedLoss():
            return (
                "This loss has no correction for the few fits of a round, so part of the variance is counted as bias."
            )
        case MixedCpus(kinds):
            return f"The workers had different kinds of CPU ({', '.join(kinds)}), so a rerun may give other numbers."
        case Stopped(done, planned):
            return f"Stopped after {done} of {planned} replicates."
        case _:
            assert_never(notice)


def _at(where: Where) -> str:
    """Such as " at k = 1, 2" or " at (k, size) = (1, 50), (2, 50)". Empty without a sweep."""
    if not where.settings:
        return ""

    def together(parts: tuple[str, ...]) -> str:
        return parts[0] if len(parts) == 1 else f"({', '.join(parts)})"

    listed = [*map(together, where.values[:MOST_VALUES]), *["…"] * (len(where.values) > MOST_VALUES)]
    return f" at {together(where.settings)} = {', '.join(listed)}"
