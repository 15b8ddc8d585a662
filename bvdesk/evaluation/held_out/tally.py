"""Folding the rounds of a table into rows of the result, and into what the verdict needs."""

from collections import Counter, defaultdict

import numpy as np

from bvdesk.core.cancel import checkpoint
from bvdesk.decomposition.moments import RunningMean
from bvdesk.evaluation.held_out.rounds import CONSTANT, Judged, RoundOutcome, TableJob
from bvdesk.evaluation.known_truth.replicates import Slot
from bvdesk.results.result import Step
from bvdesk.samples import Array

TERMS = ("bias2", "variance", "total")
PARTS = ("sampling_variance", "optimisation_variance")


class _Model:
    """Sums over rounds, by row, so that models can be paired row by row."""

    def __init__(self, rows: int) -> None:
        self.times, self.loss, self.variance = (
            np.zeros(rows, np.float32 if rows > 50_000 else float) for _ in range(3)
        )
        self.rounds: dict[str, RunningMean] = defaultdict(RunningMean)
        self.unit = 0.0  # of the sums, so that float32 holds any target's scale

    def add(self, outcome: RoundOutcome, judged: Judged) -> None:
        if judged.loss is None or judged.variance is None:
            return
        total, variance = float(judged.loss.mean()), float(judged.variance.mean())
        self.unit = self.unit or total
        self.times[outcome.held] += 1
        self.loss[outcome.held] += judged.loss / (self.unit or 1)
        self.variance[outcome.held] += judged.variance / (self.unit or 1)
        for name, value in zip(
            (*TERMS, "train_error", "size"),
            (total - variance, variance, total, judged.train_error, outcome.size),
            strict=True,
        ):
            self.rounds[name].add(value)
        self.rounds[PARTS[0]].add(variance - judged.optimisation)
        self.rounds[PARTS[1]].add(judged.optimisation)

    def by_row(self, term: str) -> Array:
        sums = {"total": self.loss, "variance": self.variance}.get(term)
        return (
            (self.loss - self.variance if sums is None else sums).astype(float)
            * self.unit
            / np.where(self.times, self.times, np.nan)
        )

    def mean(self, term: str) -> float:
        return self.rounds[term].mean if self.rounds[term].count else np.nan


class RoundTally:
    def __init__(self, job: TableJob) -> None:
        self.job, self._frame = job, job.dataset.frame
        self._models: dict[tuple[str, int, int | str], _Model] = defaultdict(lambda: _Model(len(self._frame)))
        self._answers: dict[int, Array] = defaultdict(lambda: np.zeros(len(self._frame)))
        self._confusions: dict[int, Array] = defaultdict(lambda: np.zeros((len(self._frame.classes),) * 2))
        self._flags: dict[int, Counter[str]] = defaultdict(Counter)
        self._fits: Counter[int] = Counter()
        self._failed: Counter[int] = Counter()
        self._shared: tuple[str, _Model, dict[str, float | str]] | None = None

    def add(self, outcome: RoundOutcome) -> None:
        piece, self._shared = self.job.pieces[outcome.piece], None
        for place, judged in outcome.judged.items():
            checkpoint()
            self._models[piece.role, piece.size, piece.names[place] if piece.names else place].add(outcome, judged)
            if piece.role != "main":
                continue
            self._flags[place].update(judged.flags)
            self._fits[place] += outcome.fits
            if judged.answers is None:
                self._failed[place] += 1
            elif self._frame.classes:
                labels = self._frame.target[outcome.held].astype(int)
                self._answers[place][outcome.held] += judged.answers[np.arange(len(labels)), labels]
                np.add.at(self._confusions[place], labels, judged.answers)
            else:
                self._answers[place][outcome.held] += judged.answers[:, 0]

    def step(self, slot: Slot) -> Step:
        checkpoint()
        size, frame = self.job.dataset.domain.size, self._frame
        place = min(
            slot.variants, key=lambda each: np.nan_to_num(self._models["main", size, each].mean("total"), nan=np.inf)
        )
        model, whole = self._models["main", size, place], self._models["whole", self.job.dataset.available, place]
        numbers = dict(zip((name + end for name in TERMS for end in ("", "_se")), self._terms(model), strict=True))
        numbers |= {"train_error": model.mean("train_error"), "training_size": np.round(model.mean("size"))}
        numbers |= dict(zip(("all_data_error", "all_data_error_se"), self._terms(whole)[4:], strict=True))
        arrays = {name: model.by_row(name) for name in TERMS[:2]} | {"truth": frame.target, "rows": frame.lines}
        arrays["mean"] = self._answers[place] / np.where(
            model.times, model.times, np.nan
        )  # for classes: the share right
        if frame.classes:
            arrays["confusion"] = confusion = self._confusions[place].copy()
            numbers["error_rate"] = 1 - np.trace(confusion) / confusion.sum() if confusion.any() else np.nan
        curve = [each for (role, _, key), each in self._models.items() if key == place and role in ("main", "smaller")]
        arrays["learning"] = np.array(sorted([each.mean("size"), *self._terms(each)] for each in curve))
        for part in PARTS if self.job.options.seeds > 1 else ():
            numbers[part], numbers[part + "_se"] = model.mean(part), model.rounds[part].error
        if slot.setting:
            numbers["best_" + slot.setting] = self.job.variants[place].value_of(slot.setting)
        if self._failed[place]:
            numbers["failed"] = self._failed[place]

        name, floor, facts = self._shared = self._shared or self._floor_and_signal()
        excess = model.by_row("bias2") - floor.by_row("bias2")
        facts = facts | {
            "fits": self._fits[place],
            "all_data_size": whole.mean("size"),
            "floor": floor.mean("bias2"),
            "floor_model": "this model itself" if floor is model else name,
            "excess_se": self._row_error(excess),
            "gap_se": self._row_error(excess - model.by_row("variance")),
        }
        return Step({key: float(value) for key, value in numbers.items()}, arrays, dict(self._flags[place]), facts)

    def _floor_and_signal(self) -> tuple[str, _Model, dict[str, float | str]]:
        """The model with the lowest bias² + noise, and how clearly any model beats the constant."""
        rivals = {
            key: model for key, model in self._models.items() if key[0] in ("main", "reference") and model.times.any()
        }
        if not rivals:
            return "", _Model(len(self._frame)), {}
        # A rival must be clearly below the best model: the least of many noisy values would lie below the noise itself.
        best = min(rivals.values(), key=lambda model: model.mean("total")).by_row("bias2")
        lowest = min(
            rivals,
            key=lambda key: (
                rivals[key].mean("bias2") + 2 * np.nan_to_num(self._row_error(rivals[key].by_row("bias2") - best))
            ),
        )
        constant = self._models["reference", self.job.dataset.domain.size, CONSTANT]
        gains = (
            [constant.by_row("total") - model.by_row("total") for model in rivals.values()]
            if constant.times.any()
            else []
        )
        clearest = max((np.nanmean(gain) / (self._row_error(gain) or 1e-300) for gain in gains), default=np.nan)
        facts: dict[str, float | str] = {"constant": constant.mean("total"), "signal": float(clearest)}
        facts["lowest_total"] = min(model.mean("total") for model in rivals.values())
        return lowest[2] if isinstance(lowest[2], str) else "another setting that you tried", rivals[lowest], facts

    def _terms(self, model: _Model) -> list[float]:
        """Each term and its standard error, which has the sampling of rows in it as well as that of rounds."""
        errors = [
            np.hypot(self._row_error(model.by_row(term)), np.nan_to_num(model.rounds[term].error)) for term in TERMS
        ]
        return [value for term, error in zip(TERMS, errors, strict=True) for value in (model.mean(term), float(error))]

    def _row_error(self, by_row: Array) -> float:
        """Of the mean over rows. A group's rows are not independent, so they count as one."""
        known = ~np.isnan(by_row)
        if known.sum() < 2:
            return np.nan
        deviations = by_row[known] - by_row[known].mean()
        if self._frame.grouped:
            deviations = np.bincount(self._frame.groups[known], deviations)
        units = max(int(np.count_nonzero(deviations)), 2)
        return float(np.sqrt(deviations @ deviations * units / (units - 1)) / known.sum())
