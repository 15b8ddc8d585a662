"""Diagnoses of made-up measurements, which go through the real rules for the finding."""

import math
from dataclasses import replace

import numpy as np

from bvdesk.diagnosis.finding import diagnose_step
from bvdesk.diagnosis.forecast import AllRows, ForecastLimit
from bvdesk.diagnosis.objective import Objective
from bvdesk.diagnosis.records import Comparison, OnHeldOutRows, OtherSplitError, Remedy, Score, ScorePoint, Trials
from bvdesk.diagnosis.table import Table
from bvdesk.engine.losses.estimates import Estimate
from bvdesk.engine.study.options import Options
from bvdesk.tables.decisions import Decision, DecisionKind
from bvdesk.tables.frame import Outline, SplitKind

NUMBER_LOSSES = ("squared", "absolute", "quantile", "poisson", "squared-log")
CLASS_LOSSES = ("brier", "log", "zero-one")
CLASS_SCORERS = ("roc_auc", "average_precision", "accuracy", "f1_macro", "neg_log_loss")
NUMBER_SCORERS = ("neg_median_absolute_error", "neg_mean_absolute_percentage_error", "score")
OBJECTIVES = (Objective("squared"), Objective("poisson"), Objective("quantile", 0.1))
REMEDIES = ("remedy A", "nearest neighbours", "remedy C", "a linear model")


def spread(random, low, high):
    """A number whose logarithm is uniform."""
    return math.exp(random.uniform(math.log(low), math.log(high)))


def made_up_diagnosis(random):
    loss = random.choice(NUMBER_LOSSES + CLASS_LOSSES)
    has_classes = loss in CLASS_LOSSES
    is_bounded = has_classes or loss == "squared-log"
    constant = spread(random, 0.02, 0.5) if is_bounded else spread(random, 1e-12, 1e16)
    error = constant * random.choice([spread(random, 1e-3, 1), random.uniform(0.9, 1.1), spread(random, 0.5, 1.9)])
    error *= random.choices([1, 0, math.nan, 1 if is_bounded else 50], [90, 3, 2, 5])[0]
    split = random.choices(list(SplitKind), [5, 2, 2, 1])[0]
    all_rows = _all_rows(random, error, has_classes)
    score = _score(random, all_rows, has_classes) if random.random() < 0.3 else None
    scorer = score.name if score else _scorer_that_is_the_loss(random, loss)
    if scorer and not score:
        all_rows = replace(all_rows, scores={scorer: Estimate(random.uniform(-1, 1))})  # a mean over the folds
    groups = random.choice(["farm", "groups"]) if split is SplitKind.GROUPS or random.random() < 0.4 else ""
    has_both = split is SplitKind.TIME and bool(groups)
    has_last_value = split is SplitKind.TIME and not has_both and (not has_classes or random.random() < 0.5)
    comparison = _comparison(random, all_rows, constant, has_last_value)
    other_objectives = [objective for objective in OBJECTIVES if objective.loss != loss or objective.quantile]
    detail = OnHeldOutRows(
        observed=np.zeros(0),
        learning_curve=(),
        comparison=comparison,
        all_rows=all_rows,
        metric=scorer,
        score=score,
        trained_for=random.choice(other_objectives) if not has_classes and random.random() < 0.2 else None,
        other_splits=_other_splits(random, None if has_both else split, error, is_bounded),
    )
    table = _table(random, all_rows.rows, has_classes, split, groups if has_both or split is SplitKind.GROUPS else "")
    options = Options(loss=loss, **({"quantile": 0.9} if loss == "quantile" else {}))
    untried = diagnose_step(detail, table, "the tree", options, None)
    if not (table.advice and untried.is_worth_mending and error > 0):
        return untried
    return diagnose_step(detail, table, "the tree", options, _trials(random, error, score))


def _scorer_that_is_the_loss(random, loss):
    name = {"squared": "r2", "quantile": "score", "absolute": "neg_mean_absolute_error"}.get(loss, "")
    return random.choice([name, ""])


def _all_rows(random, error, has_classes):
    rows = round(spread(random, 20, 2e6))
    variance = error * spread(random, 1e-3, 1)
    rate = spread(random, 0.005, 0.7)
    return AllRows(
        rows=rows,
        error=Estimate(error, error * spread(random, 0.002, 0.7)),
        bias2=Estimate(error - variance),
        variance=Estimate(variance),
        bias2_exponent=-spread(random, 1e-3, 0.5),
        variance_exponent=-random.uniform(0, 1.2),
        is_shown=True,
        loss_by_row=np.full(1, np.nan),
        train_error=Estimate(error / 2),
        error_rate=Estimate(rate, rate * spread(random, 0.02, 0.6)) if has_classes else None,
        auc=Estimate(random.uniform(0.05, 1), spread(random, 0.005, 0.1))
        if has_classes and random.random() < 0.5
        else None,
        limit=random.choice(list(ForecastLimit)) if random.random() < 0.3 else None,
        is_settled=random.random() < 0.9,
    )


def _comparison(random, all_rows, constant, has_last_value):
    error = all_rows.error.value
    has_classes = bool(all_rows.error_rate)
    last_value = constant * spread(random, 0.01, 0.99 if has_classes else 1.9) if has_last_value else math.nan
    rival = min(error * random.choice([spread(random, 0.05, 1), random.uniform(0.85, 1.1)]), constant, last_value)
    se = error * spread(random, 0.002, 0.5) or constant / 100
    return Comparison(
        constant_error=constant,
        lowest_error=min(rival, error),
        signal=(constant - min(rival, error)) / se if random.random() < 0.98 else math.nan,
        floor=rival,
        floor_model={constant: "a constant guess", last_value: "repeating the last known value"}.get(rival, "a spline"),
        excess_se=error * spread(random, 0.002, 0.5),
        gap_se=error * spread(random, 0.002, 0.5),
        all_data_size=0.8 * all_rows.rows,
        last_value_error=last_value,
        last_value_error_rate=spread(random, 0.01, 0.4) if has_last_value and has_classes else math.nan,
        baseline_se=se if random.random() < 0.9 else math.nan,
        constant_error_rate=spread(random, 0.01, 0.95) if has_classes and random.random() < 0.9 else math.nan,
        references_can_read=random.random() < 0.93,
        floor_is_reached=has_last_value or random.random() < 0.9,
    )


def _score(random, all_rows, has_classes):
    name = random.choice(CLASS_SCORERS if has_classes else NUMBER_SCORERS)
    perfect = 1 if has_classes and not name.startswith("neg_") else 0
    baseline_shortfall = random.uniform(0.05, 0.7)
    shortfall = baseline_shortfall * random.choice([spread(random, 1e-3, 1), random.uniform(0.8, 1.4)])
    se = shortfall * spread(random, 0.01, 0.6)
    exponent = -random.uniform(0, 0.6)
    curve = tuple(
        ScorePoint(share * all_rows.rows, Estimate(perfect - shortfall * (share / 0.8) ** exponent, se))
        for share in (0.1, 0.2, 0.4, 0.8)
    )
    return Score(
        name=name,
        value=perfect - shortfall,
        se=se,
        size=0.8 * all_rows.rows,
        baseline=perfect - baseline_shortfall,
        baseline_se=se * random.uniform(0.3, 1.2),
        positive="bad" if name == "average_precision" else "",
        curve=curve,
        all_rows=all_rows,
    )


def _other_splits(random, split, error, is_bounded):
    kinds = [kind for kind in (SplitKind.RANDOM, SplitKind.GROUPS, SplitKind.TIME) if kind is not split]
    others = []
    for kind in random.sample(kinds, random.choices([0, 1, len(kinds)], [6, 2, 2])[0]):
        other_error = error * random.choice([spread(random, 0.02, 0.7), spread(random, 1.3, 20)])
        other_error = min(other_error, 0.99) if is_bounded else other_error
        others.append(OtherSplitError(kind, "" if kind is SplitKind.RANDOM else "farm", other_error, other_error / 10))
    return tuple(others) if error > 0 else ()


def _table(random, rows, has_classes, split, groups):
    leaks = [Decision(DecisionKind.LEAK, name) for name in "abc"[: random.choices([0, 1, 3], [17, 2, 1])[0]]]
    frame = Outline.sized(
        rows,
        ("a", "b", "c"),
        [],
        categories=(0, 0, 0),
        target_name="price",
        classes=("bad", "good") if has_classes else (),
        decisions=(*leaks, *[Decision(DecisionKind.SUBJECTS, groups)] * bool(groups)),
        split=split,
        split_column=groups,
    )
    if not has_classes and random.random() < 0.1:
        frame = replace(frame, further_targets=np.zeros((0, 2)))
    return Table.model_construct(contents=frame, advice=random.random() < 0.9, max_fits=12)


def _trials(random, error, score):
    remedies = []
    for name in random.sample(REMEDIES, random.randint(0, 4)):
        gain = random.choice([random.uniform(-0.05, 0.05), random.uniform(-0.4, 0.95)])
        gain_se = spread(random, 0.003, 0.3)
        advised = gain > max(0.02, 2.3 * gain_se)
        remedy = Remedy(name, error * (1 - gain), gain, gain_se, advised)
        if score:
            gained = score.value + gain * (score.perfect - score.value)
            remedy = replace(remedy, score=gained, error=error * random.uniform(0.7, 1.05))
        remedies.append(remedy)
    remedies.sort(key=lambda remedy: -remedy.gain)
    left_out = [tuple(f"change {letter}" for letter in "UVWXYZ"[: random.choice([0, 0, 1, 6])]) for _ in range(3)]
    return Trials(0, 0, tuple(remedies), *left_out)
