"""The settings of a study as a whole."""

from collections.abc import Iterable
from typing import Any, Literal

from pydantic import Field, field_validator

from bvdesk.core.errors import SettingError
from bvdesk.core.settings import Settings, section, shown, unknown
from bvdesk.data import Dataset
from bvdesk.decomposition.losses import LOSSES
from bvdesk.learners import Learner
from bvdesk.study.panel_names import MOST_PANELS, PANELS
from bvdesk.study.what_if import WhatIf

MOST_SERIES, MOST_COMPARED = 12, 4
Layout = Literal["overview", "hands-on", "side-by-side", "heat-map", "chosen"]
CURVES: tuple[str, ...] = ("bias2", "variance", "total", "noise", "risk", "train_error", "all_data_error", "error_rate")
CURVES += ("bayes_error", "member_variance", "diversity")


class Options(Settings):
    title: str = Field("", max_length=200)
    description: str = Field("", max_length=4000)
    replicates: int = Field(
        100, ge=2, le=100_000, title="Replicates", description="M: the number of training sets, each with its own fit."
    )
    stop_early: bool = Field(
        False,
        title="Stop early",
        description="Do fewer of the replicates, if the rest would hardly shrink the standard errors.",
    )
    seed: int = Field(0, ge=0, le=2**63 - 1, title="Seed", description="The same seed gives the same training sets.")
    seeds: int = Field(
        1,
        ge=1,
        le=1000,
        title="Fits to each set",
        description="R: more than one splits the variance into a part from sampling and a part from the learner's own randomness.",
    )
    loss: Literal["squared", "brier", "zero-one", "domingos", "log"] = Field(
        "squared",
        title="Loss",
        description="Squared error; the Brier score; 0-1 loss, split after Kohavi and Wolpert or after Domingos; or log loss.",
    )
    floor: float = Field(
        1e-3,
        ge=1e-12,
        le=0.1,
        title="Least probability",
        description="The smoothing constant of log loss, which cannot take 0.",
    )
    corrected: bool = Field(
        True,
        title="Corrected",
        description="Scale variance by M/(M−1). The paper's plug-in form counts variance/M as bias².",
    )
    remedy_seconds: float = Field(
        60, ge=0, le=86_400
    )  # of fitting, summed over the workers, that a diagnosis may spend

    def idle(self) -> set[str]:
        """The options that have no effect under this loss."""
        loss = LOSSES[self.loss]
        in_use = {"corrected": loss.has_correction, "floor": loss.takes_logarithms}
        return {name for name, used in in_use.items() if not used}


class Compared(Settings):
    """One column of the side-by-side layout."""

    series: int | None = Field(None, ge=1, le=MOST_SERIES)  # the one in view, if left out
    value: float | None = None  # the best one, if left out
    against: float | None = None


class Opening(Settings):
    """What the window shows first, and what a figure of the study holds."""

    series: int = Field(1, ge=1, le=MOST_SERIES)
    value: float | None = None  # of the sweep; the best one, if left out
    against: float | None = None  # likewise, on its second axis; the first one, if left out
    terms: tuple[str, ...] = ()  # the curves; the usual ones, if left out
    log: bool = False  # errors on a log axis
    layout: Layout | None = None  # the one that suits the study, if left out
    panels: tuple[str, ...] = ()  # of the layout "chosen"
    fits: int | None = Field(None, ge=1, le=100_000)  # how many are drawn; all that are kept, if left out
    own_scale: bool = False
    compare: tuple[Compared, ...] = ()
    replicate: int = Field(1, ge=1, le=100_000)
    what_if: WhatIf = Field(default_factory=WhatIf)

    @field_validator("panels")
    @classmethod
    def _in_the_catalogue(cls, panels: tuple[str, ...]) -> tuple[str, ...]:
        return known_panels(panels)

    @field_validator("compare", mode="before")
    @classmethod
    def _columns(cls, given: Any) -> Any:
        """A number stands for that value of the sweep."""
        if not isinstance(given, list | tuple) or len(given) not in (0, *range(2, MOST_COMPARED + 1)):
            raise SettingError("compare", f"must list 2 to {MOST_COMPARED} values or tables, not {shown(given)}.")
        columns = ({"value": each} if isinstance(each, int | float) else each for each in given)
        return tuple(_nested(Compared, column, "compare") for column in columns)

    @field_validator("what_if", mode="before")
    @classmethod
    def _changes(cls, given: Any) -> Any:
        return _nested(WhatIf, given, "what_if")

    @field_validator("terms")
    @classmethod
    def _known(cls, terms: tuple[str, ...]) -> tuple[str, ...]:
        for term in set(terms).difference(CURVES):
            raise SettingError("terms", unknown("term", term, CURVES))
        return terms


def known_panels(panels: tuple[str, ...]) -> tuple[str, ...]:
    for name in panels:
        if name not in PANELS:
            raise SettingError("panels", unknown("panel", name, PANELS))
    if len(set(panels)) > MOST_PANELS:
        raise SettingError("panels", f"may be at most {MOST_PANELS}.")
    return tuple(dict.fromkeys(panels))


def _nested(kind: type[Settings], given: Any, key: str) -> Settings:
    if isinstance(given, kind):
        return given
    settings = section(given, key)
    try:
        return kind.parse(settings)
    except SettingError as error:
        raise error.inside(key) from None


def losses_for(dataset: Dataset) -> list[str]:
    """The names of those that suit a dataset, its usual one first."""
    names = [name for name, loss in LOSSES.items() if loss.suits(dataset.domain)]
    return sorted(names, key=lambda name: name != dataset.usual_loss)


def usual_loss(dataset: Dataset, learners: Iterable[Learner]) -> str:
    """Classes in a table are judged by their probabilities, if every learner gives them."""
    lacks_probabilities = dataset.usual_loss == "brier" and not all(each.gives_probabilities for each in learners)
    return "zero-one" if lacks_probabilities else dataset.usual_loss
