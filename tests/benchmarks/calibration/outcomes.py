"""Diagnosing a case, and measuring its truth on rows that the diagnosis did not see."""

import math
import time
import warnings
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from sklearn.base import clone
from sklearn.metrics import get_scorer, roc_auc_score
from threadpoolctl import threadpool_limits

import bvdesk
from bvdesk.diagnosis.forecast import Forecast
from bvdesk.diagnosis.records import held_out_detail
from tests.benchmarks.calibration.cases import CLASS_SCORERS, Case

MAX_TEST_ROWS = 4000
GROWTHS = (1, 2, 4, 10)  # times the rows, at which the truth is measured if the table is large enough
PAIRS = 4  # of fresh training sets, which give the variance and the average gain from twice the rows


@dataclass(frozen=True)
class Claim:
    """What a diagnosis says of the error, or of a score's shortfall from 1."""

    value: float
    se: float
    forecasts: dict[int, Forecast]  # by growth


@dataclass(frozen=True)
class Claims:
    error: Claim
    shortfall: Claim | None
    variance: float
    finding: str
    first_advised: int | None  # the index of that remedy
    was_measured_nearer: bool


@dataclass(frozen=True)
class TrueCurve:
    """The truth of a `Claim`."""

    by_growth: dict[int, float]  # for the diagnosed rows, and for so many times as many
    removed: float  # the share that twice the rows remove, on average over training sets


@dataclass(frozen=True)
class Truth:
    error: TrueCurve
    shortfall: TrueCurve
    variance: float  # NaN in time, and unless the loss is a squared one
    auc: float  # NaN unless there are two classes
    remedy_gains: tuple[float, ...]  # the share of the shortfall that each remedy removes


@dataclass(frozen=True)
class Outcome:
    case: Case
    claims: Claims
    truth: Truth
    positives: int  # among the diagnosed rows
    seconds: float  # of processor time


class Quality(NamedTuple):
    """How good a fit is on the test rows."""

    error: float
    shortfall: float  # of the case's score of classes from 1; without such a score, the error


def run_case(case):
    start = time.process_time()
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        experiment = Experiment(case)
        result = experiment.diagnose()
        truth = experiment.measure_truth(result.diagnosis.remedies)
    positives = np.count_nonzero(experiment.population.y[experiment.diagnosed] == 1)
    return Outcome(case, read_claims(result), truth, positives, time.process_time() - start)


def read_claims(result):
    found = result.diagnosis
    forecasts = {growth: found.all_rows.forecast(growth * found.rows) for growth in GROWTHS}
    return Claims(
        error=Claim(found.error, found.error_se, forecasts),
        shortfall=read_shortfall(found.score, found.rows) if found.score else None,
        variance=found.variance,
        finding=found.finding,
        first_advised=next((index for index, remedy in enumerate(found.remedies) if remedy.advised), None),
        was_measured_nearer=bool(held_out_detail(result.steps[0][0]).nearer_fits),
    )


def read_shortfall(score, rows):
    forecasts = {}
    for growth in GROWTHS:
        value, low, high = score.forecast(growth * rows)
        forecasts[growth] = Forecast(1 - value, 1 - high, 1 - low)
    return Claim(1 - score.value, score.se, forecasts)


class Experiment:
    """A case's rows. The diagnosis sees the first ones of `pool`, and the truth is measured on `test`."""

    def __init__(self, case):
        self.case = case
        self.random = np.random.default_rng(case.seed)
        self.population = case.source.make(self.random)
        self.pool, self.test = self._split_in_time() if self.population.is_in_time_order else self._split_at_random()
        self.diagnosed = self.pool[: case.rows][::-1]  # the oldest first

    def _split_in_time(self):
        """Test on half as many rows as are diagnosed, which follow them. More rows reach further into the past."""
        n_test = self.case.rows // 2
        now = self.random.integers(2 * self.case.rows, len(self.population.y) - n_test)
        return np.arange(now)[::-1], np.arange(now, now + n_test)

    def _split_at_random(self):
        rows = self._shuffle(np.arange(len(self.population.y)))
        n_test = min(MAX_TEST_ROWS, len(rows) // 2)
        return rows[:-n_test], rows[-n_test:]

    def _shuffle(self, rows):
        """Shuffle the rows, keeping those of a group side by side."""
        groups = self.population.groups
        if groups is None:
            return self.random.permutation(rows)
        return rows[np.argsort(self.random.permutation(groups.max() + 1)[groups[rows]], kind="stable")]

    def diagnose(self):
        """Diagnose the case, telling bvdesk of its groups or its time."""
        case = self.case
        population = self.population
        rows = self.diagnosed
        return bvdesk.diagnose(
            case.model,
            population.inputs[rows],
            population.y[rows],
            seed=int(self.random.integers(9999)),
            groups="" if population.groups is None else population.groups[rows],
            time=rows if population.is_in_time_order else "",
            scoring=case.scoring,
            max_fits=case.max_fits,
            advice=case.has_references,
            workers=1,
            **({} if case.has_remedies else {"remedy_seconds": 0}),
        )

    def measure_truth(self, remedies):
        size = self.case.rows
        growths = [growth for growth in GROWTHS if growth * size <= len(self.pool)]
        fits = [self._fit(self.case.model, self.pool[: growth * size]) for growth in growths]
        errors, shortfalls = zip(*map(self._judge, fits), strict=True)
        if self.population.is_in_time_order:  # the rows have only one order
            removed = Quality(1 - errors[1] / errors[0], 1 - shortfalls[1] / shortfalls[0])
            variance = math.nan
        else:
            removed, variance = self._compare_fresh_sets()
        remedied = [self._fit(remedy.estimator, self.diagnosed) for remedy in remedies if self.case.has_remedies]
        has_two_classes = self.population.has_classes and self.population.y.max() == 1
        return Truth(
            error=TrueCurve(dict(zip(growths, errors, strict=True)), removed.error),
            shortfall=TrueCurve(dict(zip(growths, shortfalls, strict=True)), removed.shortfall),
            variance=variance if self._is_squared else math.nan,
            auc=roc_auc_score(self.population.y[self.test], self._predict(fits[0])) if has_two_classes else math.nan,
            remedy_gains=tuple(1 - self._judge(fit).shortfall / shortfalls[0] for fit in remedied),
        )

    def _compare_fresh_sets(self):
        """Measure the shares that twice the rows remove, and the variance."""
        single = []
        double = []
        variances = []
        for _ in range(PAIRS):
            rows = self._shuffle(self.pool)[: 2 * self.case.rows]
            fits = [self._fit(self.case.model, half) for half in np.split(rows, 2)]
            predictions = [self._predict(fit) for fit in fits]
            single += map(self._judge, fits, predictions)
            double.append(self._judge(self._fit(self.case.model, rows)))
            variances.append(np.var(predictions, axis=0, ddof=1).sum(axis=1).mean())
        return Quality(*1 - np.mean(double, axis=0) / np.mean(single, axis=0)), np.mean(variances)

    @property
    def _is_squared(self):
        return self.case.scoring is None or self.case.scoring in CLASS_SCORERS

    def _fit(self, model, rows):
        seeds = {key: int(self.random.integers(9999)) for key in model.get_params() if key.endswith("random_state")}
        return clone(model).set_params(**seeds).fit(self.population.inputs[rows], self.population.y[rows])

    def _encode(self, y):
        """Give each target a vector, so that the squared distance is the squared error or the Brier score."""
        n_classes = self.population.y.max() + 1 if self.population.has_classes else 0
        return np.eye(n_classes)[y] if n_classes > 2 else y[:, None].astype(float)

    def _predict(self, fit):
        inputs = self.population.inputs[self.test]
        if self.population.has_classes:
            return fit.predict_proba(inputs) @ self._encode(fit.classes_)
        return fit.predict(inputs)[:, None]

    def _judge(self, fit, predictions=None):
        y = self.population.y[self.test]
        score = get_scorer(self.case.scoring)(fit, self.population.inputs[self.test], y) if self.case.scoring else None
        if not self._is_squared:
            return Quality(-score, -score)
        if predictions is None:
            predictions = self._predict(fit)
        error = float(np.square(predictions - self._encode(y)).sum(axis=1).mean())
        return Quality(error, error if score is None else 1 - score)
