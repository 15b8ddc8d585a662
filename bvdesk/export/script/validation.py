"""The part of a script that cross-validates the model, with the kind of split and the metric of the diagnosis."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from sklearn import metrics, model_selection

from bvdesk.diagnosis.metric import ONE_CLASS_SCORERS
from bvdesk.diagnosis.table import SMALL_TABLE, Table
from bvdesk.engine.losses import decompositions as losses
from bvdesk.engine.study.options import Options
from bvdesk.export.script.parts import validation as parts
from bvdesk.export.script.parts.cells import to_category
from bvdesk.export.script.reading import TableReading
from bvdesk.export.script.source import INDENT, Code, Expression, Source, function, statement
from bvdesk.tables.decisions import DecisionKind
from bvdesk.tables.frame import FOLDS, SplitKind

SEED = 0
SMALL_TABLE_REPEATS = 3
USUAL_STARTS = (0.5, 0.6, 0.7, 0.8, 0.9)  # of the blocks in time, as shares of the rows


class Splits:
    """Writes `make_splits`, and collects `notes` on where it differs from the diagnosis."""

    def __init__(self, table: Table, reading: TableReading, source: Source) -> None:
        self._table = table
        self._frame = table.frame
        self._kinds = {decision.kind: decision for decision in table.frame.decisions}
        self._reading = reading
        self._source = source
        self.notes: list[str] = []

    def write(self) -> str:
        split = self._frame.split
        groups = list(self._group_lines()) if split is not SplitKind.GIVEN else []
        times = list(self._time_lines())
        if times:
            summary = "Train on the past, and test on what follows" + (", in other groups." if groups else ".")
            body = [*times, *groups, statement("return ", self._in_time(bool(groups)), 1)]
        elif groups:
            summary = "Hold out a fifth of the rows at a time. Rows that belong together stay on one side."
            body = [*groups, *self._folds(with_groups=True)]
        else:
            summary = "Hold out a random fifth of the rows at a time."
            body = self._folds(with_groups=False)
            if split is not SplitKind.RANDOM:
                self.notes.append(
                    "This script cannot repeat how the diagnosis held rows out. It splits them at random, which may "
                    "flatter the model. Put your own splits into make_splits()."
                )
        return function("make_splits(table)", summary, body)

    def _column(self, name: str) -> Code:
        column = self._reading.name(name)
        return Code(f"table.iloc[:, {column}]" if isinstance(column, int) else f"table[{self._source.text(column)}]")

    def _group_lines(self) -> Iterator[str]:
        source = self._source
        if group := self._frame.group_column:
            column = self._column(group)
            labels: Expression = column
            if not self._reading.is_spelled_alike(group):
                labels = source.call(Code(f"{column.text}.apply"), to_category, merge=True)
            yield statement("labels = ", labels, 1)
            yield f"{INDENT}groups = table.groupby(labels, dropna=False).ngroup().to_numpy()"
        elif DecisionKind.COPIES in self._kinds:
            yield f"{INDENT}copies = pd.concat([select_inputs(table), table[TARGET]], axis=1)"
            yield f"{INDENT}groups = copies.groupby(list(copies.columns), dropna=False).ngroup().to_numpy()"
        elif DecisionKind.RUNS in self._kinds:
            yield statement("groups = ", self._runs(self._kinds[DecisionKind.RUNS].count), 1)
        elif DecisionKind.CLUSTERS in self._kinds:
            inputs = "clean(select_inputs(table))" if self._reading.needs_cleaning else "select_inputs(table)"
            count = self._kinds[DecisionKind.CLUSTERS].count
            yield statement("groups = ", source.call(parts.cluster_rows, Code(inputs), count), 1)

    def _runs(self, n_runs: int) -> Expression:
        """Write each row's run of consecutive rows. Without the rows, the runs are taken to be equally long."""
        groups = self._frame.groups
        if not self._table.has_rows or (groups == np.arange(len(groups)) * n_runs // len(groups)).all():
            return Code(f"table.index * {n_runs} // len(table)")
        first_rows = np.flatnonzero(np.diff(groups)) + 1
        return self._source.call(np.digitize, Code("table.index"), first_rows.tolist())

    def _time_lines(self) -> Iterator[str]:
        reading = self._reading
        times = [reading.applied(self._column(name), each) for name, each in reading.times.items()]
        if len(times) == 1:
            yield statement("times = ", times[0], 1)
        elif times:
            yield statement("date_parts = ", self._source.expression(times), 1)
            yield f"{INDENT}times = table.groupby(date_parts).ngroup()"
        elif DecisionKind.ROW_ORDER in self._kinds:
            yield f"{INDENT}times = table.index.to_series()  # the rows are in order of time"

    def _in_time(self, with_groups: bool) -> Expression:
        if with_groups:
            blocks = self._source.call(parts.split_in_time, Code("times"), starts=list(USUAL_STARTS))
            return self._source.call(parts.separate_groups, blocks, Code("groups"))
        n_rows = len(self._frame)
        scale = 10 ** len(str(n_rows))  # rounding down by less than a row moves no row
        starts = [len(fold.train) * scale // n_rows / scale for fold in self._frame.folds]
        return self._source.call(parts.split_in_time, Code("times"), starts=starts)

    def _folds(self, with_groups: bool) -> list[str]:
        is_stratified = bool(self._frame.classes) and not self._frame.has_rare_class
        settings: dict[str, Any] = {"n_splits": FOLDS, "shuffle": True, "random_state": SEED}
        if with_groups:
            splitter = model_selection.StratifiedGroupKFold if is_stratified else model_selection.GroupKFold
        elif len(self._frame) <= SMALL_TABLE:
            splitter = model_selection.RepeatedStratifiedKFold if is_stratified else model_selection.RepeatedKFold
            settings = {"n_splits": FOLDS, "n_repeats": SMALL_TABLE_REPEATS, "random_state": SEED}
        else:
            splitter = model_selection.StratifiedKFold if is_stratified else model_selection.KFold
        return [
            statement("folds = ", self._source.call(splitter, **settings), 1),
            f"{INDENT}return list(folds.split(table, table[TARGET]{', groups' * with_groups}))",
        ]


class Scorers:
    """The scorers of a script, and `notes` on where they differ from the diagnosis.

    Attributes
    ----------
    by_title : dict of str to Expression
        The loss comes first, and then scikit-learn's scorers that the user named.
    positive : str or None
        The class that counts as positive, if a scorer looks at one of two.
    is_the_loss : bool
        Whether the first is in the units of the diagnosis's error.
    """

    def __init__(self, table: Table, options: Options, estimator: Any, positive: str, source: Source) -> None:
        self._source = source
        self.notes: list[str] = []
        self.is_the_loss = True
        has_classes = bool(table.frame.classes)
        self.by_title = self._for_classes(options, estimator) if has_classes else self._for_numbers(options)
        self.by_title |= {name: source.expression(name) for name in table.scoring}

        self.positive = None
        if len(table.frame.classes) == 2 and any(name in ONE_CLASS_SCORERS for name in table.scoring):
            self.positive = table.frame.classes[table.positive_class] if table.has_rows else positive or table.positive
            self.by_title |= {name: self._for_one_class(name) for name in table.scoring if name in ONE_CLASS_SCORERS}
            if not self.positive:
                self.positive = table.frame.classes[1]
                self.notes.append(
                    "The diagnosis was saved without its rows, so check that POSITIVE is the right class."
                )
        if table.own_metric:
            self.notes.append(
                "The scorer that decided was given in Python. Add it to the scoring in main() to see it here."
            )
        if table.frame.weights is not None:
            self.notes.append("The diagnosis weighed the rows, and this script does not.")

    def _for_one_class(self, name: str) -> Expression:
        function_name, response_method = ONE_CLASS_SCORERS[name]
        if response_method != "predict":
            return self._source.expression(partial(parts.average_precision, positive=Code("POSITIVE")))
        return self._source.call(metrics.make_scorer, getattr(metrics, function_name), pos_label=Code("POSITIVE"))

    def _for_numbers(self, options: Options) -> dict[str, Expression]:
        function, settings = {
            losses.Squared.name: (metrics.mean_squared_error, {}),
            losses.Absolute.name: (metrics.mean_absolute_error, {}),
            losses.Quantile.name: (metrics.mean_pinball_loss, {"alpha": options.quantile}),
            losses.Poisson.name: (parts.poisson_deviance, {"stand_in": losses.STAND_IN_COUNT}),
            losses.SquaredLog.name: (parts.squared_log_error, {}),
        }[options.loss]
        return {options.loss_class.title: self._source.call(metrics.make_scorer, function, **settings)}

    def _for_classes(self, options: Options, estimator: Any) -> dict[str, Expression]:
        loss = options.loss_class
        self.is_the_loss = loss.needs is not losses.Needs.VALUES
        if not self.is_the_loss:
            self.notes.append("The diagnosis took the squared loss of codes for the classes, which scikit-learn lacks.")
        if loss.is_error_rate or not hasattr(estimator, "predict_proba"):
            return {"error rate": self._source.expression(parts.error_rate)}
        if loss.takes_logarithms:
            return {
                loss.title: self._source.expression(partial(parts.clipped_log_loss, least_probability=options.floor))
            }
        return {losses.Brier.title: self._source.expression(parts.brier_score)}
