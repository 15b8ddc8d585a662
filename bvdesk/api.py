"""What `import bvdesk` offers.

Charts, documents and exports are imported where they are used, since a script that only computes should not wait for them.
"""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bvdesk.core.errors import InputError, RowsWarning, SettingError
from bvdesk.core.formatting import describe_unknown
from bvdesk.diagnosis import breakdowns
from bvdesk.diagnosis.arguments import parse_fit_params
from bvdesk.diagnosis.redaction import without_rows
from bvdesk.diagnosis.results import best_diagnosis, leaderboard_of, table_of, verdict_text
from bvdesk.diagnosis.studies import Request, own_study
from bvdesk.diagnosis.study_tables import awaiting_consent, tables_of, with_current_rows, with_trusted_tables
from bvdesk.engine.execution.runner import Run
from bvdesk.engine.results.estimate_tables import accuracy_table, picks_table
from bvdesk.engine.results.result import Result as EngineResult
from bvdesk.engine.results.step import Step
from bvdesk.engine.study.presets import StudySource, find_study, preset_titles
from bvdesk.export import notebook
from bvdesk.tables.arrays import SplitArguments
from bvdesk.tables.frame import Frame

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from bvdesk.charts.view import View
    from bvdesk.document import Scene
    from bvdesk.document.script import Script
    from bvdesk.export.comparison import ModelComparison
    from bvdesk.export.comparison.choice import SeriesChoice, ValueChoice
    from bvdesk.export.notebook_page import InteractivePage

__all__ = ["Result", "diagnose", "load", "presets", "run"]


class Result(EngineResult):
    """The terms of a study, and all that its pictures need.

    Attributes
    ----------
    table : dict of str to ndarray
        Columns of equal length, with a row for each series and swept value. NaN marks what does not apply.
    notices : list
        Records of what a reader of the numbers should know; `notes` has them as sentences.
    diagnosis : Diagnosis or None
        For a table, the finding on the model with the lowest error; `verdict` has it as sentences.
    leaderboard : dict of str to ndarray
        For a table, each model at its best, with its paired difference from the first.
    estimates, picks : dict of str to ndarray
        With `estimate_error`, the bias and spread of each way to estimate the test error, and the model that it picks.
    study : Study
        What was run. `bvdesk.run` takes it.
    """

    # `load` sets these from the saved scene, so that figures look as its window did, and exports have its words.
    _view: "View | None" = None
    _script: "Script | None" = None

    @classmethod
    def of(cls, result: EngineResult) -> "Result":
        return cls(**{field.name: getattr(result, field.name) for field in fields(result)})

    @cached_property
    def table(self) -> notebook.Table:
        return notebook.Table(super().table)

    @cached_property
    def diagnosis(self) -> notebook.Diagnosis | None:
        diagnosis = best_diagnosis(self)
        return notebook.Diagnosis.of(diagnosis) if diagnosis else None

    @property
    def verdict(self) -> str:
        return verdict_text(self)

    @property
    def leaderboard(self) -> notebook.Table:
        return notebook.Table(leaderboard_of(self))

    @property
    def estimates(self) -> notebook.Table:
        return notebook.Table(accuracy_table(self))

    @property
    def picks(self) -> notebook.Table:
        return notebook.Table(picks_table(self))

    def compare(
        self,
        before: "SeriesChoice" = None,
        after: "SeriesChoice" = None,
        value: "ValueChoice | Sequence[ValueChoice]" = None,
        other: "Result | None" = None,
    ) -> "ModelComparison":
        """Show which term fell from one model to another, with paired standard errors.

        Without arguments, the models are those that the window compares.

        Parameters
        ----------
        before, after : str or int, optional
            A series: its label, a part of that, or its number from 1. By default the first, and then the second.
        value : float, mapping, or a pair of those, optional
            The swept value of both models, or of each, as in `(1, 9)`. None is the best. With two swept settings, give
            a mapping such as `{"k": 3, "size": 100}`; a setting that is left out is at its best.
        other : Result, optional
            The result that holds `after`, if this one does not. With the same seed, the two are still paired.

        Returns
        -------
        ModelComparison
            Where the training size was swept, it also has the examples that one model needs to equal the other.

        Raises
        ------
        InputError
            If the models are not found, or their errors are not in the same units.
        """
        from bvdesk.export.comparison import ModelComparison
        from bvdesk.export.comparison.choice import choose_pair

        if other is not None and not isinstance(other, EngineResult):
            raise SettingError("other", f"must be a result of bvdesk.run or bvdesk.load, not {type(other).__name__}.")
        return ModelComparison.of(choose_pair(self, self._view, before, after, value, other))

    def save(self, path: str | PathLike[str], rows: bool | None = None) -> None:
        """Write a .bvd file, which `bvdesk.load` and the window open.

        Parameters
        ----------
        path : path
        rows : bool, optional
            Whether a diagnosis is saved with its table's rows. By default it is, and a warning says so.
        """
        from bvdesk.document.storage.saved import save_result

        inside = save_result(self, Path(path), self._view, with_rows=rows is None or bool(rows))
        if inside and rows is None:
            advice = "Pass rows=False to leave them out, or rows=True to keep them without this warning."
            warnings.warn(f"{inside.stored_in(Path(path))} {advice}", RowsWarning, stacklevel=2)

    def plot(
        self,
        plot: str = "curves",
        series: int | None = None,
        value: float | None = None,
        x_axis: str | None = None,
        **size: Any,
    ) -> "Figure":
        """Draw the result.

        Parameters
        ----------
        plot : str
            "curves", "maps", "all", "point", or one map's name.
        series : int, optional
            The series in view, counted from 1. By default the study's own choice.
        value : float, optional
            The swept value in view; the nearest is taken. By default the study's own choice, or the best.
        x_axis : {"setting", "degrees_of_freedom", "1/k"}, optional
            What the error curves are drawn against. By default the study's own choice, or the swept setting.
        **size
            `width` and `height`, in inches; or `style="slide"`. Also `theme="dark"`; and `page`, counted from 1, if the
            charts take several pages of that size. Without it, a warning then lists the pages.

        Returns
        -------
        matplotlib.figure.Figure
            Its axes, titles, legends and colour bars are matplotlib's own, and its lines are labelled.
        """
        from bvdesk.export import figures
        from bvdesk.export.size import Size

        view = figures.with_x_axis(self, figures.choose_view(self, series, value, self._view), x_axis)
        return figures.draw_page(figures.choose_page(self, plot, view=view), Size(**size))

    def export(
        self,
        path: str | PathLike[str],
        plot: str | None = None,
        series: int | None = None,
        value: float | None = None,
        over: str | None = None,
        rows: bool | None = None,
        remedy: str | int | None = None,
        notes: bool = False,
        x_axis: str | None = None,
        **size: Any,
    ) -> None:
        """Write a file, whose suffix says what it holds.

        Parameters
        ----------
        path : path
            .png, .svg or .pdf for a figure; .gif for an animation; .csv, .xlsx, .json or .tex for the table; .npz for the
            maps; .html for a report; .py for a table's model, as a script for scikit-learn.
        plot : str, optional
            As in `plot`. By default a figure has the curves or, if the view has chosen its panels, those.
        series, value, x_axis, **size
            As in `plot`. `size` may also hold `dpi`. A PDF has all the pages, unless `page` chooses one.
        over : {"value", "replicate", "training"}, optional
            What an animation runs through.
        rows : bool, optional
            Whether single rows of a table may be shown. By default a report and the maps have none, and a figure has
            those that its charts draw, with a warning.
        remedy : str or int, optional
            The remedy that a script holds in place of the model: its name, its number from 1, or "best".
        notes : bool
            Whether the handout of a loaded scene has its speaker's notes.
        """
        from bvdesk.export import formats
        from bvdesk.export.size import Size

        path = Path(path)
        scene = self._scene(series, value, x_axis, with_rows=rows is None or bool(rows))
        if plot is None and scene.view.layout != "chosen" and path.suffix.lower() in formats.FIGURE_FORMATS:
            plot = "curves"
        inside = formats.export_scene(
            scene, path, Size(**size), plot, over, with_rows=bool(rows), remedy=remedy, with_notes=notes
        )
        if inside and rows is None:
            warnings.warn(inside.shown_in(path), RowsWarning, stacklevel=2)

    def explore(
        self, series: int | None = None, value: float | None = None, x_axis: str | None = None, rows: bool = False
    ) -> "InteractivePage":
        """Make the interactive page, with its sliders, New sample and Play. A notebook shows it, and needs no kernel for that.

        Parameters
        ----------
        series, value, x_axis
            Where the page opens, as in `plot`.
        rows : bool
            Whether its charts may show single rows of a table.

        Returns
        -------
        InteractivePage
            Its `save` writes one .html file, which works offline.
        """
        from bvdesk.document import Document
        from bvdesk.export.notebook_page import InteractivePage

        return InteractivePage(Document((self._scene(series, value, x_axis, with_rows=bool(rows)),)))

    def _scene(self, series: int | None, value: float | None, x_axis: str | None, with_rows: bool) -> "Scene":
        from bvdesk.document import Scene
        from bvdesk.document.script import Script
        from bvdesk.export import figures

        view = figures.with_x_axis(self, figures.choose_view(self, series, value, self._view), x_axis)
        result = self if with_rows else without_rows(self)
        return Scene(result.study, result, view.with_pin_replaced(self, result), self._script or Script())

    def segments(self, column: str) -> notebook.Table:
        """The best model's terms within each band or category of one input, at the table's `training_size`.

        The inputs of an array are called "column 1", "column 2" and so on.
        """
        step, frame = self._best_on_a_table()
        if column not in frame.names:
            raise SettingError("column", describe_unknown("input", column, frame.names))
        return notebook.Table(breakdowns.segments(step, frame, frame.names.index(column)))

    def worst_rows(self, count: int = breakdowns.WORST_ROW_COUNT) -> notebook.Table:
        """The rows that the best model predicts worst. `row` is a file's row number, or a position in X."""
        return notebook.Table(breakdowns.worst_rows(*self._best_on_a_table(), count))

    def _best_on_a_table(self) -> tuple[Step, Frame]:
        series, index = self.best_step
        table = table_of(self, series, index)
        if table is None:
            raise InputError("Only a diagnosis of a table has rows and inputs.")
        if not table.has_rows:
            raise InputError("This diagnosis was saved without its rows.")
        return self.steps[series][index], table.frame

    def __repr__(self) -> str:
        from bvdesk.export.tables import to_terminal_text

        return "\n".join([to_terminal_text(self), *self.table_notes])

    def _repr_html_(self) -> str:
        from bvdesk.export.web_pages import to_notebook_html

        return to_notebook_html(without_rows(self), self._view)


def run(study: StudySource, workers: int | None = None, executor: Any = None) -> Result:
    """Run a study.

    Parameters
    ----------
    study : str, path, mapping or Study
        A preset's name, a TOML file, or the same structure as a mapping. A data file that has changed is read again.
    workers : int, optional
        The number of threads: by default one for each core. The numbers do not depend on it.
    executor : dask Client or concurrent.futures.Executor, optional
        Where to run the replicates instead.

    Returns
    -------
    Result

    Raises
    ------
    InputError
        If a setting or a file is wrong, or the study would not fit in memory.
    """
    study = with_current_rows(find_study(study))
    for table in awaiting_consent(study.datasets):
        warnings.warn(
            f"{table.file} was not read, since the saved file may be someone else's. To run on its rows, load with trust=True.",
            RowsWarning,
            stacklevel=2,
        )
    return Result.of(Run(study).execute(workers, executor=executor))


def diagnose(
    estimator: Any,
    X: Any,
    y: Any,
    sweep: Mapping[str, Any] | None = None,
    seed: int = 0,
    *,
    groups: Any = None,
    time: Any = None,
    cv: Any = None,
    scoring: Any = None,
    loss: str | None = None,
    quantile: float | None = None,
    positive: Any = None,
    sample_weight: Any = None,
    fit_params: Mapping[str, Any] | None = None,
    params: Mapping[str, Any] | None = None,
    max_fits: int | None = None,
    advice: bool = True,
    task: str | None = None,
    resampling: str = "disjoint",
    size: int = 0,
    workers: int | None = None,
    executor: Any = None,
    **options: Any,
) -> Result:
    """Say what limits a model on these data, what more rows would buy, and which remedies help.

    Parameters
    ----------
    estimator : object, or mapping of str to object
        Anything with `fit` and `predict`, which is copied for each fit; or a function that makes one; or several by name.
    X : array-like or DataFrame of shape (rows, inputs)
        Or whatever else `cross_val_score` takes, such as texts, a sparse matrix or a precomputed kernel.
    y : array-like of shape (rows,) or (rows, targets)
        Models get its rows in the form that it has. Several targets are numbers, or the 0 and 1 of several labels.
    sweep : mapping, optional
        One of the estimator's parameters, or a keyword of its `fit` or of the function that makes it, and the values to try.
    seed : int
        Decides the splits and the training sets, and seeds any `random_state` that is None.
    groups : array-like of shape (rows,), or a column's name, optional
        Rows with the same value stay on one side of every split. By default repeated subjects are looked for; "" turns
        that off.
    time : array-like of shape (rows,), or a column's name, optional
        Models train on the past, and are tested on what follows. By default such an order is looked for; "" turns that off.
    cv : int, scikit-learn splitter or iterable of splits, optional
        Which rows to hold out, in place of bvdesk's choice.
    scoring : scorer or its name, or a list or mapping of several, optional
        Each adds a column to the table. The first chooses the sweep's best value and the remedies.
    loss : str, optional
        The loss that is split into bias and variance. By default that of the first scorer, or else the one that the
        estimator is trained for; for classes, the Brier score.
    quantile : float, optional
        The quantile of `loss="quantile"`, such as 0.9.
    positive : label, optional
        Of two classes, the one that scorers such as "f1" look at. By default 1 of 0 and 1, or else the rarer one.
    sample_weight : array-like of shape (rows,), optional
        Weighs the errors, and is passed to `fit` if that takes it.
    fit_params : mapping, optional
        Keyword arguments for the estimator's `fit`. Of a value with an entry for each row, each fit gets its own rows.
    params : mapping, optional
        The name that `cross_val_score` now has for `fit_params`.
    max_fits : int, optional
        How often the estimator may be fitted, in all, remedies included.
    advice : bool
        False gives the split alone, with no forecast, no remedies, and none of bvdesk's own models to estimate the noise.
    task : {"regression", "classification"}, optional
        Where the estimator and `y` leave it open.
    resampling : {"disjoint", "bootstrap"}
        How training sets are drawn. Bootstrap sets overlap, so they count part of the variance as bias².
    size : int
        The rows of each training set; 0 for as many as can be.
    workers, executor
        As in `run`.
    **options
        A study's: `replicates` (the rounds), `stop_early`, `corrected` and `remedy_seconds`.

    Returns
    -------
    Result
        Its `diagnosis` holds the finding, and its `verdict` says the same in words.
    """
    table_settings: dict[str, Any] = {"resampling": resampling, "size": size, "advice": advice}
    if max_fits is not None:
        table_settings["max_fits"] = max_fits
    request = Request(
        estimator=estimator,
        inputs=X,
        target=y,
        sweep=sweep,
        splits=SplitArguments(groups, time, cv, sample_weight),
        task=task,
        scoring=scoring,
        loss=loss,
        quantile=quantile,
        positive=positive,
        fit_params=parse_fit_params(fit_params, params),
        table_settings=table_settings,
        options={"seed": seed, **options},
    )
    return run(own_study(request), workers, executor)


def load(path: str | PathLike[str], scene: int | None = None, trust: bool = False) -> Result:
    """Open a .bvd file, and return the result of one scene. Its figures show what the saved window showed, pins included.

    Parameters
    ----------
    path : path
    scene : int, optional
        Counted from 1. By default the scene that was in view.
    trust : bool
        Whether running the study again may read a table's file that someone else's document names. Otherwise the file is
        read only if you saved the document with its rows, and the stored rows are used in its place.

    Returns
    -------
    Result

    Raises
    ------
    InputError
        If the file cannot be read, or the scene has no result.
    """
    from bvdesk.charts.focus import Focus
    from bvdesk.document.storage.saved import load_scene
    from bvdesk.export.scenes import describe_kind

    stored = load_scene(Path(path), scene)
    saved = stored.result
    view = stored.view
    if saved is None:
        raise InputError(
            f"That scene of {Path(path).name} shows {describe_kind(stored)}, and has no result. "
            "Choose another with `scene`."
        )
    result = Result.of(saved)
    was_moved = view != view.opening(saved)  # from where the study opens
    if was_moved:  # exports hold the study, which should then open on the saved view
        result = replace(result, study=Focus(saved, view).study_opening_here())
    if trust:
        result = replace(result, study=with_trusted_tables(result.study, tables_of(result.study)))
    result._view = view.with_pin_replaced(saved, result)
    result._script = stored.script
    return result


def presets() -> dict[str, str]:
    """The built-in studies: name → title."""
    return preset_titles()
