"""A result's steps as JSON and arrays. The keys are spelled out here, so that renaming a field cannot change the format."""

import math
from typing import Any, TypeVar

from bvdesk.core.samples import Array
from bvdesk.datasets import Dataset
from bvdesk.datasets.geometry import Cloud, Images, Interval, Plane, Rows
from bvdesk.diagnosis.forecast import AllRows, ForecastLimit, ForecastRule, LearningPoint
from bvdesk.diagnosis.input_grid import input_grid
from bvdesk.diagnosis.objective import Objective
from bvdesk.diagnosis.records import (
    Coefficients,
    Comparison,
    DrawnFits,
    OnHeldOutRows,
    OtherSplitError,
    Score,
    ScorePoint,
)
from bvdesk.diagnosis.results import trials_of
from bvdesk.diagnosis.table import Table
from bvdesk.document.storage.migrations import Get, Json, Put
from bvdesk.document.storage.trials_format import decode_trials, encode_trials
from bvdesk.engine.losses.decompositions import LOSSES
from bvdesk.engine.losses.estimates import JACKKNIFE_BLOCKS, Estimate
from bvdesk.engine.results.error_estimates import ErrorEstimates
from bvdesk.engine.results.notices import FitProblem, FreedomLimit, Trouble
from bvdesk.engine.results.result import Result
from bvdesk.engine.results.step import (
    PAIRED_MEASURES,
    AgainstTruth,
    BestSetting,
    Choices,
    KeptFits,
    LeftOut,
    Measures,
    Pointwise,
    Setup,
    Step,
)
from bvdesk.engine.study.study import Study
from bvdesk.tables.frame import SplitKind

R = TypeVar("R")
Shape = tuple[int | str, ...]  # a named length is the same throughout a step

OWN_FLOOR = "this model itself"  # what a file has for the name of the model that sets its own floor
MIN_STORED_EXPONENT = -2  # of a learning curve; a damaged file's could make a forecast overflow

MEASURES = (
    *("bias2", "variance", "total", "training_size", "all_data_error"),
    *("sampling_variance", "optimisation_variance", "noise", "risk", "train_error", "error_rate"),
    *("member_bias2", "member_variance", "diversity", "bayes_error", "degrees_of_freedom", "coverage"),
)
COMPARISON = ("constant_error", "lowest_error", "signal", "floor", "excess_se", "gap_se", "all_data_size")
BASELINES = (
    "last_value_error",
    "last_value_error_rate",
    "baseline_se",
    "constant_error_rate",
)  # of a comparison; version 2 has none
SCORE = ("value", "se", "size", "baseline", "baseline_se")
ALL_ROWS = ("error", "bias2", "variance", "train_error", "error_rate", "auc")
ARRAYS: dict[type, dict[str, Shape]] = {
    Pointwise: dict.fromkeys(("bias2", "variance", "noise", "sampling_variance", "optimisation_variance"), ("points",)),
    Plane: {"extent": (4,), "shape": (2,), "boundary": (2, "along"), "weights": ("points",)},
    Interval: {"x": ("line",), "dense_x": ("dense",), "dense_truth": ("dense",), "weights": ("line",)},
    Cloud: {
        "points": ("points", "dimensions"),
        "groups": ("points",),
        "sliced": ("slices",),
        "slice_x": ("along",),
        "slice_truth": ("slices", "along"),
    },
    Images: {"images": ("points", "pixels"), "clean": ("points", "pixels"), "labels": ("points",)},
    Rows: {"numbers": ("points",)},
    AgainstTruth: {
        "truth": ("points", "outputs"),
        "mean_fit": ("points", "outputs"),
        "dense_mean_fit": ("dense",),
        "votes": ("points", "classes"),
        "coverage": ("points",),
        "spread": ("dense",),
    },
    KeptFits: {
        "values": ("kept", "points", "outputs"),
        "inputs": ("kept", "shown", "inputs"),
        "targets": ("kept", "shown"),
        "at_inputs": ("kept", "shown"),
        "dense": ("kept", "dense"),
        "unit_lines": ("kept", "units", 3),
        "coefficients": ("kept", "weights"),
        "filters": ("kept", "filters", "height", "width"),
        "deviations": ("kept", "dense"),
    },
    OnHeldOutRows: {
        **dict.fromkeys(("observed", "mean_prediction", "share_right"), ("points",)),
        "confusion": ("classes", "classes"),
    },
    DrawnFits: {"values": ("kept", "grid"), "trained_on": ("kept", "shown")},
    Coefficients: {"values": ("weights",)},
    AllRows: {"loss_by_row": ("points",)},
    Choices: {"values": ("choices",), "counts": ("choices",)},
    ErrorEstimates: dict.fromkeys(
        ("true_error", "train_error", "validation_set", "k_fold", "leave_one_out", "noise_variance"), ("sets",)
    ),
    LeftOut: {"values": ("blocks", len(PAIRED_MEASURES))},
}


def encode_result(result: Result, put: Put) -> Json:
    """Turn all of a result but its study into JSON, and `put` its arrays."""
    trials = trials_of(result)
    return {
        "bvdesk": result.version,
        "replicates": result.replicates,
        "needed_no_more": result.needed_no_more,
        "mixed_cpus": list(result.mixed_cpus),
        "series": [[_encode_step(step, put) for step in steps] for steps in result.steps],
        "trials": encode_trials(trials) if trials else None,
    }


def decode_result(entry: Json, study: Study, get: Get) -> Result:
    """Rebuild a result. Raises ValueError, TypeError or LookupError unless the entry is a whole result of this study."""
    steps = tuple(
        tuple(
            _StepReader(Setup(case.dataset, study.options), get, int(entry["replicates"])).step(step)
            for case, step in zip(series.cases, stored, strict=True)
        )
        for series, stored in zip(study.series, entry["series"], strict=True)
    )
    return Result(
        study,
        steps,
        replicates=int(entry["replicates"]),
        version=str(entry["bvdesk"]),
        mixed_cpus=tuple(map(str, entry["mixed_cpus"])),
        follow_up=decode_trials(entry["trials"], study) if entry["trials"] else None,
        needed_no_more=bool(entry.get("needed_no_more")),
    )


def _encode_step(step: Step, put: Put) -> Json:
    measures = step.measures.by_name()
    entry: Json = {
        "measures": {key: _encode_estimate(measures[key]) for key in MEASURES if key in measures},
        "pointwise": _encode_arrays(step.pointwise, put),
        "geometry": _encode_arrays(step.geometry, put),
        "fits": step.fits,
        "failed": step.failed,
        "unsettled": bool(step.unsettled),
        "problems": [
            {"trouble": problem.trouble, "detail": problem.detail, "count": count}
            for problem, count in step.problems.items()
        ],
        "best": {"setting": step.best.setting, "value": step.best.value} if step.best else None,
        "choices": {"setting": step.choices.setting, **_encode_arrays(step.choices, put)} if step.choices else None,
        "left_out": _encode_arrays(step.left_out, put) if step.left_out else None,
        "freedom_limit": step.freedom_limit,
    }
    if estimates := step.error_estimates:
        entry["error_estimates"] = _encode_arrays(estimates, put) | {
            "point_error": _encode_number(estimates.point_error)
        }
    match step.detail:
        case AgainstTruth() as detail:
            entry["against_truth"] = _encode_arrays(detail, put) | {"kept": _encode_arrays(detail.kept, put)}
        case OnHeldOutRows() as detail:
            entry["on_held_out_rows"] = _encode_held_out_detail(detail, put)
    return entry


def _encode_arrays(record: object, put: Put) -> Json:
    """Store those of a record's arrays that it has, and return their names in the file by key."""
    arrays = {key: vars(record)[key] for key in ARRAYS[type(record)]}  # which leaves kept fits packed
    return {key: put(array) for key, array in arrays.items() if array is not None}


def _encode_held_out_detail(detail: OnHeldOutRows, put: Put) -> Json:
    comparison = {key: _encode_number(getattr(detail.comparison, key)) for key in COMPARISON + BASELINES}
    floor_model = detail.comparison.floor_model
    coefficients = detail.coefficients
    return _encode_arrays(detail, put) | {
        "learning_curve": list(map(_encode_learning_point, detail.learning_curve)),
        "nearer_fits": list(map(_encode_learning_point, detail.nearer_fits)),
        "comparison": comparison | {"floor_model": OWN_FLOOR if floor_model is None else floor_model},
        "floor_is_reached": detail.comparison.floor_is_reached,
        "references_can_read": bool(detail.comparison.references_can_read),
        "metric": detail.metric,
        "trained_for": detail.trained_for._asdict() if detail.trained_for else None,
        "score": _encode_score(detail.score) if detail.score else None,
        "other_splits": list(map(_encode_other_split, detail.other_splits)),
        "all_rows": _encode_all_rows(detail.all_rows, put) if detail.all_rows else None,
        "drawn": _encode_arrays(detail.drawn, put) if detail.drawn else None,
        "coefficients": _encode_arrays(coefficients, put) | {"names": coefficients.names} if coefficients else None,
    }


def _encode_all_rows(all_rows: AllRows, put: Put) -> Json:
    estimates = {key: getattr(all_rows, key) for key in ALL_ROWS}
    return {key: _encode_estimate(estimate) for key, estimate in estimates.items() if estimate} | {
        "exponents": [all_rows.bias2_exponent, all_rows.variance_exponent],
        "is_shown": all_rows.is_shown,
        "is_settled": bool(all_rows.is_settled),
        "limit": all_rows.limit,
        "rule": {key: float(value) for key, value in all_rows.rule._asdict().items() if math.isfinite(value)},
        "scores": {name: _encode_estimate(estimate) for name, estimate in all_rows.scores.items()},
        **_encode_arrays(all_rows, put),
    }


def _encode_score(score: Score) -> Json:
    curve = [{"size": _encode_number(point.size), "score": _encode_estimate(point.score)} for point in score.curve]
    numbers = {key: _encode_number(getattr(score, key)) for key in SCORE}
    return numbers | {"name": score.name, "positive": score.positive, "curve": curve}


def _encode_other_split(other: OtherSplitError) -> Json:
    return {
        "name": other.name,
        "column": other.column,
        "error": _encode_estimate(Estimate(other.error, other.error_se)),
    }


def _encode_learning_point(point: LearningPoint) -> Json:
    terms = {"bias2": point.bias2, "variance": point.variance, "total": point.total}
    return {"size": _encode_number(point.size)} | {key: _encode_estimate(term) for key, term in terms.items()}


def _encode_estimate(estimate: Estimate) -> Json:
    entry = {"value": _encode_number(estimate.value)}
    if estimate.se is not None:
        entry["se"] = _encode_number(estimate.se)
    return entry


def _encode_number(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None


class _StepReader:
    """Rebuilds one step. It checks each array's shape, and that the step has all that its charts need."""

    def __init__(self, setup: Setup, get: Get, n_sets: int) -> None:
        dataset = setup.dataset
        self._setup = setup
        self._dataset = dataset
        self._get = get
        self._lengths = {"points": dataset.evaluation_size, "classes": dataset.domain.classes, "sets": n_sets}
        self._lengths["dimensions"] = dataset.domain.dimensions

    def step(self, entry: Json) -> Step:
        problems = {
            FitProblem(Trouble(problem["trouble"]), str(problem["detail"])): int(problem["count"])
            for problem in entry["problems"]
        }
        best = entry["best"]
        choices = entry["choices"]
        measures = Measures(**_decode_estimates(entry["measures"], MEASURES))
        step = Step(
            measures,
            self._record(Pointwise, entry["pointwise"]),
            self._record(self._dataset.geometry, entry["geometry"]),
            self._detail(entry),
            self._setup,
            fits=int(entry["fits"]),
            problems=problems,
            failed=_decode_count(entry["failed"]),
            unsettled=bool(entry["unsettled"]),
            best=BestSetting(str(best["setting"]), _decode_setting(best["value"])) if best else None,
            choices=self._record(Choices, choices, setting=str(choices["setting"])) if choices else None,
            left_out=self._left_out(entry["left_out"]) if entry.get("left_out") else None,
            freedom_limit=FreedomLimit(entry["freedom_limit"]) if entry.get("freedom_limit") else None,
            error_estimates=self._error_estimates(entry, measures) if self._setup.options.estimate_error else None,
        )
        if any(array is None for array in _needed_by_charts(step, self._dataset)):
            raise ValueError("an array that its charts need is missing")
        if isinstance(step.geometry, Cloud):
            self._check_cloud(step.geometry)
        return step

    def _check_cloud(self, cloud: Cloud) -> None:
        for indices, limit in ((cloud.groups, len(cloud.points)), (cloud.sliced, self._lengths["dimensions"])):
            if indices.dtype.kind != "i" or indices.min() < 0 or indices.max() >= limit:
                raise ValueError("a cloud names groups or inputs that it lacks")
        if cloud.slice_truth.size != self._lengths["dense"]:
            raise ValueError("the fits are not those of the slices")

    def _left_out(self, entry: Json) -> LeftOut:
        left_out = self._record(LeftOut, entry)
        if len(left_out.values) > JACKKNIFE_BLOCKS:
            raise ValueError(f"a step has more than {JACKKNIFE_BLOCKS} blocks of replicates")
        return left_out

    def _error_estimates(self, entry: Json, measures: Measures) -> ErrorEstimates:
        return self._record(
            ErrorEstimates,
            entry["error_estimates"],
            size=self._dataset.domain.size,
            degrees_of_freedom=measures.degrees_of_freedom,
            point_error=_decode_number(entry["error_estimates"]["point_error"]),
        )

    def _detail(self, entry: Json) -> AgainstTruth | OnHeldOutRows:
        if not self._dataset.bias_includes_noise:
            detail = entry["against_truth"]
            return self._record(AgainstTruth, detail, kept=self._record(KeptFits, detail["kept"]))
        detail = entry["on_held_out_rows"]
        all_rows = self._all_rows(detail["all_rows"]) if detail["all_rows"] else None
        return self._record(
            OnHeldOutRows,
            detail,
            learning_curve=tuple(map(_decode_learning_point, detail["learning_curve"])),
            nearer_fits=tuple(map(_decode_learning_point, detail.get("nearer_fits", ()))),
            comparison=self._comparison(detail),
            trained_for=_decode_objective(detail["trained_for"]) if detail.get("trained_for") else None,
            metric=str(detail.get("metric", "")),
            score=_decode_score(detail["score"], all_rows) if all_rows and detail.get("score") else None,
            other_splits=tuple(map(_decode_other_split, detail.get("other_splits", ()))),
            all_rows=all_rows,
            drawn=self._drawn_fits(detail["drawn"]) if detail.get("drawn") else None,
            coefficients=self._coefficients(detail["coefficients"]) if detail.get("coefficients") else None,
        )

    def _comparison(self, detail: Json) -> Comparison:
        assert isinstance(self._dataset, Table)
        entry = detail["comparison"]
        numbers = {key: _decode_number(entry[key]) for key in COMPARISON}
        numbers |= {key: _decode_number(entry.get(key)) for key in BASELINES}
        floor_model = str(entry["floor_model"])
        return Comparison(
            floor_model=None if floor_model == OWN_FLOOR else floor_model,
            floor_is_reached=bool(detail.get("floor_is_reached")),
            references_can_read=bool(detail.get("references_can_read", not self._dataset.frame.has_unreadable_inputs)),
            **numbers,
        )

    def _drawn_fits(self, entry: Json) -> DrawnFits:
        grid = input_grid(self._dataset.frame) if isinstance(self._dataset, Table) else None
        self._lengths["grid"] = len(grid.points) if grid else 0
        drawn = self._record(DrawnFits, entry)
        if drawn.trained_on.dtype.kind != "i" or drawn.trained_on.max() >= self._dataset.evaluation_size:
            raise ValueError("a fit names rows that its table lacks")
        return drawn

    def _coefficients(self, entry: Json) -> Coefficients:
        self._lengths["weights"] = len(entry["names"])
        return self._record(Coefficients, entry, names=tuple(map(str, entry["names"])))

    def _all_rows(self, entry: Json) -> AllRows:
        bias2_exponent, variance_exponent = (
            min(max(float(value), MIN_STORED_EXPONENT), 0) for value in entry["exponents"]
        )
        return self._record(
            AllRows,
            entry,
            **_decode_estimates(entry, ALL_ROWS),
            rows=self._dataset.evaluation_size,
            bias2_exponent=bias2_exponent,
            variance_exponent=variance_exponent,
            is_shown=bool(entry["is_shown"]),
            is_settled=bool(entry.get("is_settled", True)),
            limit=ForecastLimit(entry["limit"]) if entry.get("limit") else None,
            rule=ForecastRule(**{key: float(value) for key, value in dict(entry.get("rule", {})).items()}),
            scores={str(name): _decode_estimate(score) for name, score in entry["scores"].items()},
        )

    def _record(self, record_type: type[R], entry: Json, **others: object) -> R:
        arrays = {}
        for key, shape in ARRAYS[record_type].items():
            if key in entry:
                array = self._get(entry[key], packed=(record_type, key) == (KeptFits, "values"))
                arrays[key] = self._checked(array, key, shape)
        return record_type(**arrays, **others)

    def _checked(self, array: Array, key: str, shape: Shape) -> Array:
        expected = tuple(
            self._lengths.setdefault(axis, length) if isinstance(axis, str) else axis
            for axis, length in zip(shape, array.shape, strict=False)
        )
        if array.shape != expected or len(array.shape) != len(shape) or 0 in array.shape:
            raise ValueError(f"the array {key} has the wrong shape, {array.shape}")
        return array


def _needed_by_charts(step: Step, dataset: Dataset) -> list[Array | None]:
    if isinstance(step.detail, OnHeldOutRows):
        return (
            [step.detail.share_right, step.detail.confusion]
            if dataset.domain.classes
            else [step.detail.mean_prediction]
        )
    detail = step.against_truth
    if isinstance(step.geometry, Images):
        return [detail.votes]
    needed = [detail.kept.inputs, detail.kept.targets]
    if isinstance(step.geometry, Interval) and step.geometry.dense_x is not None:
        needed += [step.geometry.dense_truth, detail.kept.dense, detail.dense_mean_fit]
    if isinstance(step.geometry, Cloud):
        needed += [detail.kept.dense, detail.dense_mean_fit]
    if detail.kept.deviations is not None:
        plotted = detail.kept.values[..., 0] if detail.kept.dense is None else detail.kept.dense
        needed.append(detail.coverage if detail.kept.deviations.shape == plotted.shape else None)
    return needed


def _decode_learning_point(entry: Json) -> LearningPoint:
    terms = (_decode_estimate(entry[key]) for key in ("bias2", "variance", "total"))
    return LearningPoint(_decode_number(entry["size"]), *terms)


def _decode_score(entry: Json, all_rows: AllRows) -> Score:
    curve = tuple(
        ScorePoint(_decode_number(point["size"]), _decode_estimate(point["score"])) for point in entry["curve"]
    )
    numbers = {key: _decode_number(entry[key]) for key in SCORE}
    return Score(name=str(entry["name"]), positive=str(entry["positive"]), curve=curve, all_rows=all_rows, **numbers)


def _decode_objective(entry: Json) -> Objective:
    quantile = None if entry["quantile"] is None else float(entry["quantile"])
    return Objective(LOSSES[entry["loss"]].name, quantile)


def _decode_other_split(entry: Json) -> OtherSplitError:
    error = _decode_estimate(entry["error"])
    return OtherSplitError(SplitKind(entry["name"]), str(entry["column"]), error.value, error.se or 0)


def _decode_estimates(entry: Json, keys: tuple[str, ...]) -> dict[str, Estimate]:
    return {key: _decode_estimate(entry[key]) for key in keys if key in entry}


def _decode_estimate(entry: Json) -> Estimate:
    return Estimate(_decode_number(entry["value"]), _decode_number(entry["se"]) if "se" in entry else None)


def _decode_number(value: Any) -> float:
    return math.nan if value is None else float(value)


def _decode_count(value: Any) -> int:
    if not 0 <= value < 2**63:
        raise ValueError(f"{value} is not a count")
    return int(value)


def _decode_setting(value: Any) -> float:
    return value if isinstance(value, int) and abs(value) < 2**63 else float(value)
