"""A table is run in rounds: hold out a fifth, fit to each of several training sets, and compare the fits on that fifth."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bvdesk.datasets.table import Table
from bvdesk.errors import SettingError
from bvdesk.experiment.losses import LOSSES, decisions
from bvdesk.experiment.moments import Moments, squared_norm
from bvdesk.experiment.tasks import TRAINING_POINTS, Job, attempt
from bvdesk.learners import Learner, build_learner
from bvdesk.learners.sweeping import Family, families
from bvdesk.samples import Array, Domain, Points, Sample
from bvdesk.tables import splits

SMALLEST = 8  # rows in a training set of the learning curve
CONSTANT = "the constant predictor"


@dataclass(frozen=True)
class Piece:
    """One task of a round."""

    role: str  # "main", "smaller", "whole" or "reference"
    size: int
    families: tuple[Family, ...]
    names: tuple[str, ...] = ()  # of reference models


@dataclass(frozen=True)
class Judged:
    """One variant in one round, at each held-out row. The arrays are None if a fit failed."""

    flags: list[str]
    loss: Array | None = None
    variance: Array | None = None
    answers: Array | None = None  # the mean number, or each class's share of the decisions
    train_error: float = np.nan


@dataclass(frozen=True)
class RoundOutcome:
    piece: int
    held: Array
    size: float  # of the training sets, on average
    fits: int
    judged: dict[int, Judged]  # by the variant's place


@dataclass(frozen=True)
class TableJob(Job):
    dataset: Table

    @cached_property
    def pieces(self) -> tuple[Piece, ...]:
        """The user's models first. The rest give the learning curve, the error with all the data, and the floor."""
        size = self.dataset.domain.size
        found = [Piece("main", size, (family,)) for family in families(self.variants)]
        sizes = [
            ("whole", self.dataset.available),
            *(("smaller", size >> n) for n in (1, 2, 3) if size >> n >= SMALLEST),
        ]
        for role, rows in sizes:
            fitting = [
                variant if _fits(variant, replace(self.dataset.domain, size=rows)) else None
                for variant in self.variants
            ]
            found.append(Piece(role, rows, tuple(families(fitting))))
        for rows, named in self._references():
            found.append(Piece("reference", rows, tuple(families(list(named.values()))), tuple(named)))
        return tuple(found)

    @property
    def extra_rounds(self) -> int:
        """Those that do more than the user's models."""
        return splits.FOLDS * (2 if len(self.dataset.frame) <= 3000 else 1)

    def tasks_in(self, replicate: int) -> int:
        return sum(replicate < self.extra_rounds or piece.role == "main" for piece in self.pieces)

    def run(self, replicate: int, task: int) -> RoundOutcome:
        table, frame, piece = self.dataset, self.dataset.frame, self.pieces[task]
        held, rest = splits.hold_out(frame, self.options.seed, replicate)
        random = np.random.default_rng(np.random.SeedSequence(self.options.seed, spawn_key=(replicate, 0)))
        draw = splits.disjoint if table.resampling == "disjoint" else splits.bootstrap
        sets = (
            [random.permutation(rest)] if piece.role == "whole" else draw(frame, rest, table.parts, piece.size, random)
        )
        cls = LOSSES[self.options.loss]
        loss = cls(
            frame.chances(held) if cls.of_classes else frame.targets(held), self.options.corrected, self.options.floor
        )
        gathered: dict[int, list[tuple[Array, Array, float] | None]] = {}
        flags: dict[int, list[str]] = {}
        for number, rows in enumerate(sets):
            seen = rows[:TRAINING_POINTS]
            inputs = frame.encoded(rows, np.concatenate([held, rows]))
            sample = Sample(Points(inputs[len(held) :], frame.lines[rows]), frame.targets(rows), table.domain)
            queries = Points(inputs[: len(held) + len(seen)], frame.lines[np.concatenate([held, seen])])
            seed = np.random.SeedSequence(self.options.seed, spawn_key=(replicate, 1, number))
            for place, fit in attempt(piece.families, sample, queries, seed).items():
                flags.setdefault(place, []).extend(fit.flags)
                values, own = fit.values[: len(held)], fit.values[len(held) :]
                gathered.setdefault(place, []).append(
                    (
                        loss.encode(values),
                        decisions(values) if frame.classes else values,
                        loss.risk(own, frame.targets(seen), values),
                    )
                    if len(values)
                    else None
                )
        judged = {}
        for place, fits in gathered.items():
            judged[place] = Judged(flags[place])
            if all(fits):
                codes, answers, errors = (np.array(part) for part in zip(*filter(None, fits), strict=True))
                mean = codes.mean(axis=0)
                bias, variance = loss.split(
                    Moments(np.array([len(codes)]), mean, squared_norm(codes - mean).sum(axis=0))
                )
                judged[place] = Judged(
                    flags[place], bias + variance, variance, answers.mean(axis=0), float(errors.mean())
                )
        return RoundOutcome(task, held, float(np.mean([len(rows) for rows in sets])), len(sets), judged)

    def _references(self) -> list[tuple[int, dict[str, Learner]]]:
        """Any model's bias² + noise bounds the noise from above, whatever it trained on. So the dear ones get fewer rows."""
        domain = self.dataset.domain

        def learner(kind: str, **settings: object) -> Learner:
            return build_learner({"kind": kind, **settings}, domain)

        found = [(domain.size, {CONSTANT: learner("tree", max_depth=0), "a full tree": learner("tree")})]
        if self.dataset.frame.names:
            trees = max(15, 100 // max(1, domain.classes // 2))
            near = {
                f"nearest neighbours with k = {k}": learner("knn", k=k) for k in (3, 10, 30) if 2 * k <= domain.size
            }
            found += [
                (min(domain.size, 5000), near | {"a linear model": learner("ridge")}),
                (
                    min(domain.size, 50_000),
                    {"gradient boosting": learner("boosting", trees=trees, max_depth=6, learning_rate=0.2)},
                ),
            ]
        return found


def _fits(learner: Learner, domain: Domain) -> bool:
    try:
        learner.check(domain)
    except SettingError:
        return False
    return True
