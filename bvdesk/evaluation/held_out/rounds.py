"""A table is run in rounds: hold out a fifth, fit to each of several training sets, and compare the fits on that fifth."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bvdesk.core.errors import SettingError
from bvdesk.data.tables.dataset import Table
from bvdesk.decomposition.losses import LOSSES, Loss, decisions
from bvdesk.decomposition.moments import Moments, squared_norm
from bvdesk.evaluation.held_out import splits
from bvdesk.evaluation.known_truth.replicates import TRAINING_POINTS, Job, attempt
from bvdesk.learners import Fit, Learner, build_learner
from bvdesk.learners.sweeping import Family, families
from bvdesk.samples import Array, Domain, Points, Sample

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
    optimisation: float = 0  # the part of the variance that comes from the seed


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
            frame.probabilities(held) if cls.of_classes else frame.targets(held),
            self.options.corrected,
            self.options.floor,
        )
        seeds = self.options.seeds if piece.role in ("main", "smaller") else 1
        fits: dict[int, list[Fit]] = defaultdict(list)
        seen = [rows[:TRAINING_POINTS] for rows in sets]
        for number, rows in enumerate(sets):
            inputs = frame.encoded(rows, np.concatenate([held, rows]))
            sample = Sample(Points(inputs[len(held) :], frame.lines[rows]), frame.targets(rows), table.domain)
            queries = Points(inputs[: len(held) + len(seen[number])], frame.lines[np.concatenate([held, seen[number]])])
            for repeat in range(seeds):
                seed = np.random.SeedSequence(self.options.seed, spawn_key=(replicate, 1, number, repeat))
                for place, fit in attempt(piece.families, sample, queries, seed).items():
                    fits[place].append(fit)
        targets = [frame.targets(rows) for rows in seen for _ in range(seeds)]
        judged = {place: self._judged(own, targets, loss, seeds) for place, own in fits.items()}
        return RoundOutcome(task, held, float(np.mean([len(rows) for rows in sets])), len(targets), judged)

    def _judged(self, fits: list[Fit], targets: list[Array], loss: Loss, seeds: int) -> Judged:
        """The fits come set by set, and within a set seed by seed. `targets` are those of each one's training rows."""
        flags, count = [flag for fit in fits for flag in fit.flags], len(loss.truth)
        if not all(len(fit.values) for fit in fits):
            return Judged(flags)
        values = [fit.values[:count] for fit in fits]
        codes = np.array(list(map(loss.encode, values)))
        means, within = map(
            np.array, zip(*map(loss.over_seeds, codes.reshape(-1, seeds, *codes.shape[1:])), strict=True)
        )
        mean, (optimisation, hidden) = means.mean(axis=0), within.mean(axis=0).T
        bias, variance = loss.split(Moments(np.array([len(means)]), mean, squared_norm(means - mean).sum(axis=0)))
        answers = np.mean(list(map(decisions, values)) if self.dataset.frame.classes else values, axis=0)
        errors = [
            loss.risk(fit.values[count:], own, fit.values[:count]) for fit, own in zip(fits, targets, strict=True)
        ]
        return Judged(
            flags,
            bias + variance + hidden,
            variance + hidden,
            answers,
            float(np.mean(errors)),
            float(optimisation.mean()),
        )

    def _references(self) -> list[tuple[int, dict[str, Learner]]]:
        """Any model's bias² + noise bounds the noise from above, whatever it trained on. So the dear ones get fewer rows."""
        domain = self.dataset.domain

        def learner(kind: str, **settings: object) -> Learner:
            return build_learner({"kind": kind, **settings}, domain)

        found = [(domain.size, {CONSTANT: learner("tree", max_depth=0)})]
        if self.dataset.frame.names:
            trees = max(15, 100 // max(1, domain.classes // 2))
            near = {
                f"nearest neighbours with k = {k}": learner("knn", k=k) for k in (3, 10, 30) if 2 * k <= domain.size
            }
            found += [
                (min(domain.size, 5000), near | {"a linear model": learner("logistic" if domain.classes else "ridge")}),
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
