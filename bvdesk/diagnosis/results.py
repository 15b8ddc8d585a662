"""Reading a result as a diagnosis: its finding, its verdict, its remedies and its leaderboard."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np

from bvdesk.diagnosis.best_model import best_model_as_remedy
from bvdesk.diagnosis.breakdowns import Columns, leaderboard
from bvdesk.diagnosis.checks import UNNAMED_DOMINANT_ROWS, dominant_rows
from bvdesk.diagnosis.finding import Diagnosis, diagnose_step
from bvdesk.diagnosis.records import KeptFindings, OnHeldOutRows, Trials, all_rows_of, held_out_detail
from bvdesk.diagnosis.table import Table
from bvdesk.diagnosis.verdict import Verdict, verdict_on, verdict_without_diagnosis
from bvdesk.engine.results.result import Result
from bvdesk.engine.results.step import Step

# By result, then by the other arguments of `diagnosis_of`. The window asks for them at every redrawing.
_diagnoses: WeakKeyDictionary[Result, dict[tuple[int, int, bool], Diagnosis]] = WeakKeyDictionary()


def table_of(result: Result, series: int, index: int) -> Table | None:
    """The dataset of one step, if it is a table."""
    dataset = result.study.series[series].cases[index].dataset
    return dataset if isinstance(dataset, Table) else None


def trials_of(result: Result) -> Trials | None:
    """The remedies that were tried on the result's best model, if any were."""
    return result.follow_up if isinstance(result.follow_up, Trials) else None


def diagnosis_of(result: Result, series: int, index: int, in_words: bool = False) -> Diagnosis | None:
    """The diagnosis of one step. None where the truth is known, and in a result of format version 1.

    It names the study's models as `Result.model_name` does, given `in_words`.
    """
    table = table_of(result, series, index)
    if table is None or all_rows_of(result.steps[series][index]) is None:
        return None
    cached = _diagnoses.setdefault(result, {})
    key = (series, index, in_words)
    if key not in cached:
        cached[key] = _diagnose(result, series, index, table, in_words)
    return cached[key]


def _diagnose(result: Result, series: int, index: int, table: Table, in_words: bool) -> Diagnosis:
    detail = held_out_detail(result.steps[series][index])
    trials = trials_of(result)
    if trials and (trials.series, trials.index) != (series, index):
        trials = None
    diagnosis = diagnose_step(detail, table, result.model_name(series, index, in_words), result.study.options, trials)
    diagnosis = _with_floor_model_named(diagnosis, result, in_words)
    if (series, index) != result.best_step:
        diagnosis = _with_best_model_offered(diagnosis, result, series, index, in_words)
    kept = detail.kept_findings
    if table.has_rows or not (kept and kept.has_dominant_rows):
        return diagnosis
    return replace(diagnosis, checks=(*diagnosis.checks, UNNAMED_DOMINANT_ROWS))


def _with_best_model_offered(
    diagnosis: Diagnosis, result: Result, series: int, index: int, in_words: bool
) -> Diagnosis:
    """Give a model the study's best one as its remedy, if that was trained on the same rows and is clearly better."""
    if not (
        diagnosis.is_worth_mending and diagnosis.has_advice and table_of(result, *result.best_step) == diagnosis.table
    ):
        return diagnosis
    remedy = best_model_as_remedy(result, result.steps[series][index], diagnosis.table.frame, in_words)
    return replace(diagnosis, trials=Trials(series, index, (remedy,))) if remedy and remedy.advised else diagnosis


def _with_floor_model_named(diagnosis: Diagnosis, result: Result, in_words: bool) -> Diagnosis:
    """Give the floor the name of the user's other model that reached it, if one did. Series can be renamed at any time."""
    for series, index, step in _numbered_steps(result):
        all_rows = all_rows_of(step)
        if all_rows and all_rows.error.value == diagnosis.floor and not diagnosis.sets_own_floor:
            return replace(diagnosis, floor_model=result.model_name(series, index, in_words))
    return diagnosis


def best_diagnosis(result: Result) -> Diagnosis | None:
    """The diagnosis of the best model."""
    return diagnosis_of(result, *result.best_step)


def verdict_of(result: Result, series: int, index: int, best_of: int = 1, in_words: bool = False) -> Verdict | None:
    """One step's diagnosis as sentences. None where the truth is known."""
    if diagnosis := diagnosis_of(result, series, index, in_words):
        return verdict_on(diagnosis, best_of)
    if table_of(result, series, index):
        model = result.model_name(series, index, in_words)
        return verdict_without_diagnosis(model, result.steps[series][index].measures, result.loss)
    return None


def best_verdict(result: Result) -> Verdict | None:
    """The best model's diagnosis as sentences. None where the truth is known."""
    return verdict_of(result, *result.best_step, best_of=sum(map(len, result.steps)))


def verdict_text(result: Result) -> str:
    """The same as one text, which is empty where the truth is known."""
    return str(best_verdict(result) or "")


def leaderboard_of(result: Result) -> Columns:
    """Each series at its best, in the order of their errors, with the paired difference from the first."""
    models = []
    for series in result.ranked_series:
        index = result.best(series)
        if table := table_of(result, series, index):
            models.append((result.model_name(series, index), result.steps[series][index], table.frame))
    columns = leaderboard(models)
    if kept := kept_row_findings(result):
        columns["behind_se"] = np.array(kept.behind_se)
    return columns


@dataclass(frozen=True)
class RowFindings:
    """What a whole diagnosis concludes from the errors of single rows."""

    behind_se: tuple[float, ...]  # the leaderboard's paired standard errors, best model first
    with_dominant_rows: frozenset[tuple[int, int]]  # the series and steps in which a few rows hold most of the error


def row_findings(result: Result) -> RowFindings:
    """Work the findings out from the rows, unless they were kept in the rows' place."""
    if kept := kept_row_findings(result):
        return kept
    dominated = set()
    for series, index, step in _numbered_steps(result):
        table = table_of(result, series, index)
        all_rows = all_rows_of(step)
        if table and all_rows and dominant_rows(table.frame, all_rows.loss_by_row):
            dominated.add((series, index))
    return RowFindings(tuple(leaderboard_of(result)["behind_se"].tolist()), frozenset(dominated))


def kept_row_findings(result: Result) -> RowFindings | None:
    """The findings that `with_row_findings` stored in the steps, if it did."""
    behind_se = {}
    dominated = set()
    for series, index, step in _numbered_steps(result):
        if not (isinstance(step.detail, OnHeldOutRows) and step.detail.kept_findings):
            return None
        behind_se[series] = step.detail.kept_findings.behind_se
        if step.detail.kept_findings.has_dominant_rows:
            dominated.add((series, index))
    ranked = [behind_se[series] for series in result.ranked_series]
    series, index = result.best_step
    if ranked[0] != 0 and math.isfinite(result.steps[series][index].terms.total.value):
        ranked = [0.0] + [math.nan] * (len(ranked) - 1)  # they were paired with a model that `Result.only` has dropped
    return RowFindings(tuple(ranked), frozenset(dominated))


def with_row_findings(result: Result, findings: RowFindings) -> Result:
    """Copy a diagnosis, with the findings stored in its steps, so that they outlast its rows."""
    behind_se = dict(zip(result.ranked_series, findings.behind_se, strict=True))
    steps: list[list[Step]] = [[] for _ in result.steps]
    for series, index, step in _numbered_steps(result):
        kept = KeptFindings(behind_se[series], (series, index) in findings.with_dominant_rows)
        steps[series].append(replace(step, detail=replace(held_out_detail(step), kept_findings=kept)))
    return replace(result, steps=tuple(map(tuple, steps)))


def _numbered_steps(result: Result) -> Iterator[tuple[int, int, Step]]:
    for series, steps in enumerate(result.steps):
        for index, step in enumerate(steps):
            yield series, index, step
