"""Diagnosing a model that bvdesk never trains. Its fits are listed beforehand, and the run replays their predictions."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar, NoReturn

import numpy as np
from pydantic import Field

from bvdesk.core.errors import InputError
from bvdesk.core.samples import Array, Points, Sample
from bvdesk.diagnosis.mismatches import describe_mismatches
from bvdesk.diagnosis.predictions import PredictionReader
from bvdesk.diagnosis.rounds.schedule import list_fits
from bvdesk.diagnosis.studies import Request, own_study
from bvdesk.diagnosis.table import Table
from bvdesk.engine.losses.decompositions import Needs, ZeroOne
from bvdesk.engine.study.study import Study
from bvdesk.learners import Fit
from bvdesk.learners.own import OwnModel
from bvdesk.tables.frame import Fold

SplitKey = tuple[bytes, bytes]  # of the training rows and the test rows


class ModelElsewhere:
    """Stands for the caller's model, where a study wants an estimator. It offers everything, and is never called."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> NoReturn:
        raise InputError("The model of a plan is trained by its user, and not by bvdesk.")

    predict = predict_proba = fit


def make_model_elsewhere() -> ModelElsewhere:
    return ModelElsewhere()


class ReplayedModel(OwnModel):
    """A caller's model, of which bvdesk has only the predictions for the splits of a plan."""

    predicts_training_rows: ClassVar[bool] = False

    predictions: Mapping[SplitKey, Any] = Field(exclude=True, repr=False)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, ReplayedModel)
            and self.predictions is other.predictions
            and self.mapping() == other.mapping()
        )

    __hash__ = OwnModel.__hash__

    def fit(self, sample: Sample, queries: Points, random: np.random.Generator) -> Fit:
        train_rows = sample.inputs.rows
        assert train_rows is not None and queries.rows is not None
        is_test = ~np.isin(queries.rows, train_rows)
        values = np.zeros((len(queries), sample.targets.shape[1]))
        values[is_test] = self.predictions[_key(train_rows, queries.rows[is_test])]
        return Fit(values)

    def predict_with(self, model: Any, inputs: Any) -> NoReturn:
        raise TypeError(f"{self.name} has predicted only the test rows")

    def with_estimator(self, *arguments: Any, **keywords: Any) -> Any:
        """Return the learner of a model that bvdesk does train, such as a reference model."""
        return OwnModel(**_own_fields(self)).with_estimator(*arguments, **keywords)


@dataclass(frozen=True, eq=False)
class FixedFits:
    """A study whose model is trained elsewhere, and the folds on which the run will ask for its predictions."""

    study: Study
    folds: tuple[Fold, ...]  # of the frame's rows
    is_loss_chosen: bool  # by the caller; otherwise it follows from what the predictions of classes are

    @classmethod
    def of(cls, request: Request) -> "FixedFits":
        """List the fits for a request whose estimator is `make_model_elsewhere`. Equal ones are listed once."""
        study = own_study(request)
        (series,) = study.series
        assert isinstance(series.dataset, Table)
        folds = {_key(fold.train, fold.test): fold for fold in list_fits(series.dataset, series.learner, study.options)}
        return cls(study, tuple(folds.values()), is_loss_chosen=request.loss is not None)

    @property
    def table(self) -> Table:
        table = self.study.series[0].dataset
        assert isinstance(table, Table)
        return table

    @property
    def classes(self) -> Array:
        """The labels as y has them, sorted; empty for numbers."""
        assert self._model.caller
        return self._model.caller.classes

    @property
    def splits(self) -> list[tuple[Array, Array]]:
        """The folds as positions in the caller's X, which may also have rows without a target."""
        positions = self.table.frame.lines
        return [(positions[fold.train], positions[fold.test]) for fold in self.folds]

    def replaying(self, predictions: Any) -> Study:
        """Return the study whose model gives these predictions. Raises InputError if they do not suit the splits.

        Predictions that seem to be for other rows get a warning, which the model keeps as a remark.
        """
        table = self.table
        options = self.study.options
        demand = self._find_demand_for_probabilities()
        positive = table.positive_class if table.positive else 1
        coded = PredictionReader(table.frame, self.folds, self.classes, positive, bool(demand)).read(predictions)
        if coded.are_labels and demand:
            raise InputError(f"The predictions are labels, and {demand} needs the probabilities of the classes.")
        if coded.are_labels and not self.is_loss_chosen:
            options = options.changed("loss", ZeroOne.name)

        remark = self._model.remark
        if doubt := describe_mismatches(table.frame, self.folds, coded.values):
            warnings.warn(doubt, stacklevel=3)
            remark = f"{doubt} {remark}".strip()

        by_split = {_key(*split): values for split, values in zip(self.splits, coded.values, strict=True)}
        use_probabilities = self._model.use_probabilities and not coded.are_labels
        model = ReplayedModel(
            **_own_fields(self._model) | {"use_probabilities": use_probabilities, "remark": remark},
            predictions=by_split,
        )
        return replace(self.study, options=options, series=(replace(self.study.series[0], learner=model),)).checked()

    @property
    def _model(self) -> OwnModel:
        model = self.study.series[0].learner
        assert isinstance(model, OwnModel)
        return model

    def _find_demand_for_probabilities(self) -> str:
        """Name the loss or the scorer of the caller's for which labels are not enough. It is empty if there is none."""
        from sklearn.metrics import get_scorer

        options = self.study.options
        if self.is_loss_chosen and options.loss_class.needs is not Needs.LABELS:
            return f'the loss "{options.loss}"'
        assert self._model.caller
        scorers = {name: name for name in self.table.scoring} | dict(self._model.caller.scorers)
        for name, scorer in scorers.items():
            methods = getattr(
                get_scorer(scorer), "_response_method", "predict"
            )  # scikit-learn has no public way to ask
            if "predict" not in np.atleast_1d(methods):
                return f'the scorer "{name}"'
        return ""


def _own_fields(model: OwnModel) -> dict[str, Any]:
    return {name: getattr(model, name) for name in OwnModel.model_fields}


def _key(train_rows: Array, test_rows: Array) -> SplitKey:
    return train_rows.astype(np.int64).tobytes(), test_rows.astype(np.int64).tobytes()
