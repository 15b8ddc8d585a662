"""The user's own table."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self
from weakref import WeakKeyDictionary

from pydantic import ConfigDict, Field, field_validator

from bvdesk.core.assets import is_shipped
from bvdesk.core.errors import InputError, SettingError
from bvdesk.core.files import Stamp, stamp_of
from bvdesk.core.formatting import format_value
from bvdesk.core.samples import Domain, TaskKind
from bvdesk.core.settings import AUTOMATIC, RARE, UNLIMITED, Spec, choice_titles
from bvdesk.datasets.base import Dataset
from bvdesk.datasets.geometry import Geometry, Rows
from bvdesk.diagnosis.metric import ONE_CLASS_SCORERS, check_scoring, choose_positive_class
from bvdesk.diagnosis.objective import objective_of_scorer
from bvdesk.engine.losses.decompositions import Brier, Squared
from bvdesk.tables.frame import FOLDS, Frame, Outline
from bvdesk.tables.options import ReadingOptions

if TYPE_CHECKING:
    from bvdesk.tables.reading import ParsedTable

MAX_TRAINING_SETS = 6  # in each round
SMALL_TABLE = 3000  # rows, at most
LARGE_TABLE = 30_000  # rows, beyond which each fold is held out only once
SMALL_TABLE_ROUNDS = 50
MEDIUM_TABLE_ROUNDS = 10
BOOTSTRAP_SETS = 4  # in each round

# The states of their files that frames were read from.
# Equal frames share an entry, so a file that was saved again unchanged is read only once more. If the first of them is
# collected, the entry goes with it, which costs one needless reading.
_read_from: WeakKeyDictionary[Frame, set[Stamp]] = WeakKeyDictionary()


class Table(ReadingOptions, Dataset):
    """Your own data. Noise cannot be told from bias² here, so the two are reported together."""

    model_config = ConfigDict(arbitrary_types_allowed=True)
    title: ClassVar[str] = "Your table"
    geometry: ClassVar[type[Geometry]] = Rows
    evaluation: ClassVar[str] = "bvdesk.diagnosis.evaluation:HeldOutEvaluation"
    bias_includes_noise: ClassVar[bool] = True

    kind: Literal["table"] = "table"
    resampling: Literal["disjoint", "bootstrap"] = Field(
        "disjoint",
        title="Training sets",
        description="Sets that share no rows measure variance truly. The bootstrap mistakes much of it for bias.",
        json_schema_extra=RARE | choice_titles(disjoint="No shared rows"),
    )
    size: int = Field(
        0,
        ge=0,
        le=2_000_000,
        title="Training size",
        description="Rows in a training set; 0 for as many as can be.",
        json_schema_extra=AUTOMATIC | RARE,
    )
    scoring: tuple[str, ...] = Field((), title="Metric")  # names of scikit-learn's scorers; the first decides
    own_metric: str = ""  # the name of a Python caller's own scorer, if that came first
    positive: str = Field("", title="Positive class")  # which scorers such as "f1" look at; by default the rarer one
    max_fits: int = Field(
        0,
        ge=0,
        le=1_000_000,
        title="Fits, at most",
        description="How often your models may be trained, remedies included; 0 sets no limit.",
        json_schema_extra=UNLIMITED | RARE,
    )
    has_fixed_fits: bool = False  # whether they were listed beforehand, so that none depends on another's result
    advice: bool = True  # False leaves out the references, the forecast and the remedies
    contents: Frame | None = Field(None, exclude=True, repr=False)
    # Whether it came in a document that may be someone else's, so that `file` is not read unasked.
    is_received: bool = Field(False, exclude=True)

    @field_validator("scoring", mode="before")
    @classmethod
    def _as_tuple(cls, names: Any) -> Any:
        return (names,) if isinstance(names, str) else names

    @field_validator("positive", mode="before")
    @classmethod
    def _as_text(cls, label: Any) -> Any:
        return str(label) if isinstance(label, int | float) else label

    def reading(self) -> "ParsedTable":
        from bvdesk.tables.reading import read_table  # late: every study loads this class, and few read a file

        return read_table(self)

    def loaded(self) -> Self:
        if self.contents is not None:
            return self
        from bvdesk.tables.reading import read_frame

        stamp = stamp_of(self.file)
        table = self.without_provenance().changed("contents", read_frame(self))
        table.note_reading(stamp)
        return table

    def note_reading(self, stamp: Stamp | None) -> None:
        """Record that the rows are those of the file as it was at `stamp`, which was taken before the reading."""
        if stamp:
            _read_from.setdefault(self.frame, set()).add(stamp)

    @property
    def is_outdated(self) -> bool:
        """Whether the file may hold other rows by now. A table whose file is gone keeps the rows that it has."""
        stamp = stamp_of(self.file)
        return stamp is not None and stamp not in _read_from.get(self.frame, ())

    def without_provenance(self) -> Self:
        """Copy the table as the user's own, whose file may be read unasked."""
        return self.changed("is_received", False) if self.is_received else self

    def check_has_data(self) -> None:
        """Raise InputError for a table that was saved without its rows, and has not been read since."""
        if self.has_rows:
            return
        if self.file is None:
            cause = "They were given in Python, so diagnose them there."
        elif stamp_of(self.file):
            cause = f"{self.file} was not read."
        else:
            cause = f"There is no {self.file} to read them from."
        raise InputError(f"This diagnosis cannot be run, since it was stored without its rows. {cause}")

    @property
    def frame(self) -> Frame:
        assert self.contents is not None
        return self.contents

    @property
    def has_rows(self) -> bool:
        """Whether the rows are there. A table may have been saved without them."""
        return not isinstance(self.frame, Outline)

    @property
    def is_private(self) -> bool:
        """Whether the table is a user's, and not one that comes with bvdesk."""
        return not (self.file and is_shipped(self.file))

    @property
    def has_private_rows(self) -> bool:
        return self.has_rows and self.is_private

    @property
    def n_train_rows(self) -> int:
        """The number of rows that every round leaves for training."""
        if self.frame.folds:
            return min(len(fold.train) for fold in self.frame.folds)
        return len(self.frame) - math.ceil(len(self.frame) / FOLDS)

    @property
    def max_size(self) -> int:
        """The largest training size at which a round can still compare two fits."""
        return self.n_train_rows // 2 if self.resampling == "disjoint" else self.n_train_rows

    def count_training_sets(self, size: int) -> int:
        """Count a round's training sets of this size."""
        if self.resampling == "bootstrap":
            return BOOTSTRAP_SETS
        return max(2, min(self.n_train_rows // size, MAX_TRAINING_SETS))

    @property
    def domain(self) -> Domain:
        size = self.size or self.max_size
        classes = len(self.frame.classes)
        task: TaskKind = "classification" if classes else "regression"
        return Domain(task, size, self.frame.encoded_width, classes, extent=(-2, 2), inputs="standardised")

    @property
    def evaluation_size(self) -> int:
        return len(self.frame)

    @property
    def default_replicates(self) -> int:
        """The most rounds that a run takes by default, with every fold held out equally often.

        Rounds that share their fits have half as many each, so there are twice as many of them.
        """
        rows = len(self.frame)
        if rows > LARGE_TABLE:
            wanted = FOLDS
        else:
            wanted = SMALL_TABLE_ROUNDS if rows <= SMALL_TABLE else MEDIUM_TABLE_ROUNDS
            wanted *= 2 if self.shares_fits else 1
        folds = self.frame.fold_count
        return max(2, folds * max(1, round(wanted / folds)))

    @property
    def can_share_fits(self) -> bool:
        """Whether the rounds of one shuffle may share their fits. Only freshly drawn sets are sure to get a rare class."""
        return self.resampling == "disjoint" and not (self.frame.folds or self.frame.has_rare_class)

    @property
    def shares_fits(self) -> bool:
        """Whether they do so at the table's training size. Smaller sets, which the user chose, need all their fits."""
        return self.can_share_fits and self.domain.size == self.max_size

    @property
    def default_loss(self) -> str:
        if self.frame.classes:
            return Brier.name
        objective = objective_of_scorer(self.scoring[0]) if self.scoring else None
        return objective.loss if objective else Squared.name

    @property
    def lowest_target(self) -> float:
        return math.nan if self.frame.classes else float(self.frame.target.min())

    @property
    def first_scorer(self) -> str:
        """The name of the scorer that decides. It is empty if there is none, and then the loss decides."""
        return self.own_metric or next(iter(self.scoring), "")

    @property
    def positive_class(self) -> int:
        """The index of the positive class. Raises SettingError unless there are two."""
        return choose_positive_class(self.frame, self.positive)

    def with_frame(self, frame: Frame) -> Self:
        return self.model_copy(update={"contents": frame})

    def numeric_specs(self) -> dict[str, Spec]:
        """Offer only the training size. The other numbers say how the file is read, or what the run may cost."""
        return {"size": super().numeric_specs()["size"]}

    def has_same_units(self, other: Dataset) -> bool:
        return super().has_same_units(other) and self.describe() == other.describe()

    def describe(self) -> str:
        return f"{format_value(self.frame.target_name)}" + (f" in {self.file.name}" if self.file else "")

    def proposed_sweeps(self) -> dict[str, Sequence[float]]:
        sizes = [self.max_size // divisor for divisor in (1, 2, 4, 8, 16)]
        return {"size": [size for size in sizes if size >= 4]}

    def check(self) -> None:
        if not 2 <= self.domain.size <= self.max_size:
            raise SettingError(
                "size", f"must be from 2 to {self.max_size} for {self.resampling} sets of this table, not {self.size}."
            )
        check_scoring(self.scoring, has_classes=bool(self.frame.classes))
        if self.positive and self.has_rows:
            choose_positive_class(self.frame, self.positive)

    def remarks(self) -> list[str]:
        remarks = list(self.frame.notes)
        one_class_scorers = [name for name in self.scoring if name in ONE_CLASS_SCORERS]
        if one_class_scorers and len(self.frame.classes) == 2 and self.has_rows:
            positive = format_value(self.frame.classes[self.positive_class])
            remarks.append(f"The positive class of {' and '.join(one_class_scorers)} is {positive}.")
        if self.resampling == "bootstrap":
            remarks.append("Bootstrap samples overlap, so part of the variance is counted as bias² + noise.")
        return remarks
