"""Comparing what the diagnoses claimed with the truth, in Markdown tables."""

import math

import numpy as np

from bvdesk.diagnosis.finding import Finding
from tests.benchmarks.calibration.outcomes import GROWTHS

LARGE_GAIN = 0.15
WEAK_AUC = (0.67, 0.73)  # true values that count as 0.7
MIN_POSITIVES = 60
FINDING_KINDS = ("weak-signal", "no-signal", "optimal")  # which are there for their findings alone


def print_report(outcomes_by_kind):
    kinds = {kind: outcomes for kind, outcomes in outcomes_by_kind.items() if kind not in FINDING_KINDS}
    errors = {kind: [(each.claims.error, each.truth.error) for each in outcomes] for kind, outcomes in kinds.items()}
    scores = {
        f"{kind}, the score": [(each.claims.shortfall, each.truth.shortfall) for each in outcomes]
        for kind, outcomes in kinds.items()
        if all(each.claims.shortfall for each in outcomes)
    }
    print_table({kind: describe_errors(outcomes) for kind, outcomes in kinds.items()})
    print_table({kind: describe_gains(pairs) for kind, pairs in (errors | scores).items()})
    print_table({kind: describe_intervals(pairs) for kind, pairs in (errors | scores).items()})
    everything = [each for outcomes in kinds.values() for each in outcomes]
    print_table({kind: describe_advice(outcomes) for kind, outcomes in (kinds | {"all": everything}).items()})
    print_findings(outcomes_by_kind)


def print_table(cells_by_kind):
    """Print a row for each kind that has cells, which are by heading."""
    rows = [{"Kind": kind} | cells for kind, cells in cells_by_kind.items() if cells]
    if not rows:
        return
    for cells in (rows[0].keys(), ["---"] * len(rows[0]), *(row.values() for row in rows)):
        print("| " + " | ".join(map(str, cells)) + " |")
    print()


def share(conditions):
    conditions = list(conditions)
    return f"{np.mean(conditions):.0%}" if conditions else ""


def count(conditions):
    conditions = list(conditions)
    return f"{sum(conditions)} of {len(conditions)}"


def describe_errors(outcomes):
    errors = np.array([each.claims.error.value for each in outcomes])
    standard_errors = np.array([each.claims.error.se for each in outcomes])
    truths = np.array([each.truth.error.by_growth[1] for each in outcomes])
    variance_ratios = np.array([each.claims.variance / each.truth.variance for each in outcomes])
    variance_misses = np.maximum(variance_ratios, 1 / variance_ratios)[np.isfinite(variance_ratios)]
    return {
        "Cases": len(outcomes),
        "± 2 standard errors cover the truth": share(np.abs(errors - truths) <= 2 * standard_errors),
        "Median standard error": f"{np.median(standard_errors / errors):.0%}",
        "Median miss of the variance": f"× {np.median(variance_misses):.2f}" if len(variance_misses) else "",
        "Measured at 95%": share(each.claims.was_measured_nearer for each in outcomes),
    }


def with_forecasts(pairs):
    return [(claim, truth) for claim, truth in pairs if math.isfinite(claim.forecasts[2].error)]


def describe_gains(pairs):
    """Compare the forecast of the share that twice the rows remove with the truth, and with always saying 0."""
    given = with_forecasts(pairs)
    if len(given) < 2:
        return None
    foreseen = np.array([1 - claim.forecasts[2].error / claim.forecasts[1].error for claim, _ in given])
    removed = np.array([truth.removed for _, truth in given])
    misses = 100 * np.abs(foreseen - removed)
    return {
        "Forecasts": f"{len(given)} of {len(pairs)}",
        "Median miss": f"{np.median(misses):.1f}",
        'Median of "no change"': f"{np.median(100 * np.abs(removed)):.1f}",
        "90th percentile": f"{np.quantile(misses, 0.9):.1f}",
        '90th percentile of "no change"': f"{np.quantile(100 * np.abs(removed), 0.9):.1f}",
        "Correlation": f"{np.corrcoef(foreseen, removed)[0, 1]:.2f}",
    }


def describe_intervals(pairs):
    given = with_forecasts(pairs)
    if not given:
        return None
    return {
        f"The 80% interval covers, at {growth} times the rows": share(
            claim.forecasts[growth].low <= truth.by_growth[growth] <= claim.forecasts[growth].high
            for claim, truth in given
            if growth in truth.by_growth
        )
        for growth in GROWTHS[1:]
    }


def describe_advice(outcomes):
    tried = [each for each in outcomes if each.truth.remedy_gains]
    if not tried:
        return None
    advised = [each for each in tried if each.claims.first_advised is not None]
    return {
        "Cases with remedies": len(tried),
        "The first advice improves the user's metric": count(
            each.truth.remedy_gains[each.claims.first_advised] > 0 for each in advised
        ),
        f"There is advice where a remedy gains {LARGE_GAIN:.0%}": count(
            each.claims.first_advised is not None for each in tried if max(each.truth.remedy_gains) >= LARGE_GAIN
        ),
    }


def print_findings(outcomes_by_kind):
    def findings(kind, condition=lambda outcome: True):
        return [each.claims.finding for each in outcomes_by_kind.get(kind, ()) if condition(each)]

    def is_weak(outcome):
        return WEAK_AUC[0] <= outcome.truth.auc <= WEAK_AUC[1] and outcome.positives >= MIN_POSITIVES

    def describe(found, wrong_findings):
        if not found:
            return None
        return {
            "How often": count(finding in wrong_findings for finding in found),
            'The finding is "unsure"': count(finding == Finding.UNSURE for finding in found),
        }

    signals = set(Finding) - {Finding.NO_SIGNAL, Finding.UNSURE}
    print_table(
        {
            'Least squares on a linear truth is "high-bias"': describe(findings("least-squares"), {Finding.HIGH_BIAS}),
            'A true AUC of 0.7 is "no-signal"': describe(findings("weak-signal", is_weak), {Finding.NO_SIGNAL}),
            'An optimal model is "high-bias"': describe(findings("optimal"), {Finding.HIGH_BIAS}),
            "A signal is found in pure noise": describe(findings("no-signal"), signals),
        }
    )
