"""Automatic smoothing (section 4.1 of the paper)."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np
from pydantic import Field, field_validator

from bvdesk.core.errors import SettingError
from bvdesk.core.number_lists import check_one_reading
from bvdesk.core.samples import Array, Domain, Points, Sample
from bvdesk.core.settings import RARE, Spec, unknown
from bvdesk.learners.base import Choice, Fit, Learner
from bvdesk.learners.checking import checked_fit
from bvdesk.learners.sweeping import Family, families
from bvdesk.learners.wrapper import Wrapper


class CrossValidated(Wrapper):
    """Chooses another learner's smoothing afresh in each training set, by its error on points that were left out."""

    title: ClassVar[str] = "Cross-validated…"

    kind: Literal["cross_validated"] = "cross_validated"
    parameter: str = Field(
        "", title="Chooses", description="The setting to choose; if empty, the main one.", json_schema_extra=RARE
    )
    values: tuple[float, ...] = Field(
        (),
        max_length=200,
        title="Among",
        description="The values to try; if empty, the usual ones.",
        json_schema_extra=RARE,
    )
    folds: int = Field(
        5,
        ge=2,
        le=100,
        title="Folds",
        description="Used where leave-one-out has no exact shortcut.",
        json_schema_extra=RARE,
    )

    @field_validator("values", mode="before")
    @classmethod
    def _have_one_reading(cls, given: Any) -> Any:
        for value in given if isinstance(given, list | tuple) else ():
            check_one_reading(str(value), "values")
        return given

    def describe(self) -> str:
        return f"{self.learner.describe()}, cross-validated"

    def proposed_sweeps(self, domain: Domain) -> dict[str, Sequence[float]]:
        return {}

    def overruled(self, domain: Domain) -> set[str]:
        return {"learner." + self._parameter(domain), *super().overruled(domain)}

    def scratch_bytes(self, domain: Domain) -> float:
        return max(variant.scratch_bytes(domain) for variant in _candidates(self, domain).variants)

    def check(self, domain: Domain) -> None:
        for variant in _candidates(self, domain).variants:
            Wrapper.check(self.model_copy(update={"learner": variant}), self._smaller(domain))

    def fit(self, sample: Sample, queries: Points, random: np.random.Generator) -> Fit:
        values, variants, groups = _candidates(self, sample.domain)
        seed = np.random.SeedSequence(random.integers(2**63))
        errors = np.empty(len(variants))
        for family in groups:
            errors[list(family.places)] = [_error(answers, sample) for answers in self._left_out(family, sample, seed)]
        best = int(np.nan_to_num(errors, nan=np.inf).argmin())
        fit = checked_fit(variants[best], sample, queries, np.random.default_rng(seed))
        return replace(fit, coefficients=None, choice=Choice(self._parameter(sample.domain), values, best))

    def _left_out(self, family: Family, sample: Sample, seed: np.random.SeedSequence) -> list[Array]:
        """Each variant's answers at the training points, from fits that did not see them."""
        if (exact := family.left_out(sample, seed)) is not None:
            return exact
        return family.over_folds(sample, fold_numbers(len(sample), self.folds, seed), seed)

    def tried(self, domain: Domain) -> tuple[str, tuple[float, ...], list[Learner]]:
        """The setting that it chooses, the values among which, and the learner at each."""
        values, variants, _ = _candidates(self, domain)
        return self._parameter(domain), values, variants

    def _parameter(self, domain: Domain) -> str:
        return self.parameter.strip().lower() or next(iter(self.learner.proposed_sweeps(domain)), "")

    def _smaller(self, domain: Domain) -> Domain:
        exact = domain.task != "density" and self.learner.has_shortcut
        return replace(domain, size=domain.size - (1 if exact else -(-domain.size // self.folds)))


def fold_numbers(points: int, folds: int, seed: np.random.SeedSequence) -> Array:
    return np.random.default_rng(seed).permutation(points) % folds


class _Candidates(NamedTuple):
    values: tuple[float, ...]  # of the setting that is chosen
    variants: list[Learner]  # one for each value
    families: list[Family]


@lru_cache(maxsize=64)
def _candidates(chooser: CrossValidated, domain: Domain) -> _Candidates:
    name, inner = chooser._parameter(domain), chooser.learner
    numeric: dict[str, Spec] = inner.numeric_specs()
    if name not in numeric:
        raise SettingError(
            "parameter", unknown("numeric setting", name, numeric) if numeric else f"{inner.kind} has none."
        )
    values = tuple(sorted(set(chooser.values or inner.proposed_sweeps(chooser._smaller(domain)).get(name, ()))))
    if not values:
        raise SettingError("values", f"must list the values of {name} to choose among.")
    try:
        variants = [inner.changed(name, value) for value in values]
    except SettingError as error:
        raise SettingError("values", f"{error.key} {error.problem}") from None
    return _Candidates(values, variants, families(variants))


def _error(answers: Array, sample: Sample) -> float:
    if sample.domain.task == "density":
        return float(-np.log(np.maximum(answers, 1e-300)).mean())
    return float(((answers - sample.targets) ** 2).sum())
