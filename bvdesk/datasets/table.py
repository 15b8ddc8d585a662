"""The user's own table."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, Literal, Self

from pydantic import ConfigDict, Field, field_serializer, field_validator

from bvdesk.datasets.base import Dataset, Problem, Shapes
from bvdesk.errors import SettingError
from bvdesk.samples import Domain
from bvdesk.settings import AUTOMATIC, shown
from bvdesk.tables.columns import Kind
from bvdesk.tables.frame import ONE_HOT, Frame
from bvdesk.tables.reading import Reading, forget_grid, read_table
from bvdesk.tables.splits import FOLDS

KINDS = ("number", "category", "ignore")
MOST_PARTS = 6


class Table(Dataset):
    """Your own data. Noise cannot be told from bias² here, so the two are reported together."""

    model_config = ConfigDict(arbitrary_types_allowed=True)
    title: ClassVar[str] = "Your table"

    kind: Literal["table"] = "table"
    resampling: Literal["disjoint", "bootstrap"] = Field(
        "disjoint",
        title="Training sets",
        description="Disjoint ones measure variance truly. The bootstrap, which other tools use, mistakes much of it for bias.",
    )
    size: int = Field(
        0,
        ge=0,
        le=2_000_000,
        title="Training size",
        description="Rows in a training set; 0 for as many as can be.",
        json_schema_extra=AUTOMATIC,
    )
    # How the file is read. The window sets these in its preview, not in a form.
    file: Path | None = None
    target: str = ""
    group: str = ""
    sheet: str = ""
    header_row: int | None = Field(None, ge=0, le=2_000_000)
    separator: Literal["auto", "comma", "semicolon", "tab", "bar", "space"] = "auto"
    decimal: Literal["auto", "point", "comma"] = "auto"
    encoding: str = "auto"
    types: tuple[tuple[str, Kind], ...] = ()
    contents: Frame | None = Field(None, exclude=True, repr=False)

    @field_validator("types", mode="before")
    @classmethod
    def _pairs(cls, given: Any) -> Any:
        pairs = given if isinstance(given, tuple) else tuple(given.items()) if isinstance(given, Mapping) else None
        if pairs is None or any(str(kind).lower() not in KINDS for _, kind in pairs):
            raise SettingError("types", f'must map columns to "number", "category" or "ignore", not {shown(given)}.')
        return tuple((name, kind.lower()) for name, kind in pairs)

    @field_serializer("types")
    def _by_name(self, types: tuple[tuple[str, Kind], ...]) -> dict[str, Kind]:
        return dict(types)

    def reading(self) -> Reading:
        if self.file is None:
            raise SettingError("file", "is missing; give a CSV, TSV, XLSX or ODS file.")
        how = self.sheet, self.separator, self.encoding, self.header_row, self.decimal
        return read_table(self.file, *how, self.target, dict(self.types))

    def loaded(self) -> Self:
        if self.contents is not None:
            return self
        try:
            return self.changed("contents", self.reading().frame(self.target, self.group, dict(self.types)))
        finally:
            forget_grid()

    @property
    def frame(self) -> Frame:
        assert self.contents is not None
        return self.contents

    @property
    def available(self) -> int:
        """Rows that are left for training in every round."""
        return len(self.frame) - -(-len(self.frame) // FOLDS)

    @property
    def largest(self) -> int:
        return self.available // 2 if self.resampling == "disjoint" else self.available

    @property
    def parts(self) -> int:
        """Training sets in a round."""
        return max(2, min(self.available // self.domain.size, MOST_PARTS)) if self.resampling == "disjoint" else 4

    @property
    def domain(self) -> Domain:
        dimensions = sum(min(count, ONE_HOT) or 1 for count in self.frame.categories)
        return Domain("table", self.size or self.largest, dimensions, len(self.frame.classes), extent=(-2, 2))

    @property
    def evaluation_size(self) -> int:
        return len(self.frame)

    @property
    def usual_replicates(self) -> int:
        return 50 if len(self.frame) <= 3000 else 10 if len(self.frame) <= 30_000 else FOLDS

    def describe(self) -> str:
        return f"{shown(self.frame.target_name)}" + (f" in {self.file.name}" if self.file else "")

    def proposed_sweeps(self) -> dict[str, Sequence[float]]:
        return {"size": [size for halvings in range(5) if (size := self.largest >> halvings) >= 4]}

    def check(self) -> None:
        if not 2 <= self.domain.size <= self.largest:
            raise SettingError(
                "size", f"must be from 2 to {self.largest} for {self.resampling} sets of this table, not {self.size}."
            )

    def remarks(self) -> list[str]:
        overlap = "Bootstrap samples overlap, so part of the variance is counted as bias² + noise."
        return [*self.frame.notes, *[overlap] * (self.resampling == "bootstrap")]

    def array_shapes(self) -> Shapes:
        shapes: Shapes = dict.fromkeys(("bias2", "variance", "mean", "truth", "rows"), (len(self.frame),))
        return shapes | {"learning": ("sizes", 7)}

    def problem(self) -> Problem:
        raise NotImplementedError("A table has no known truth, and is run in rounds.")
