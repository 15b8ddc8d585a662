"""Reading a sweep over epochs, rounds or trees from one fit, which is that of the largest value.

This is done only where an earlier stage is the very model that a shorter fit would give. `warm_start` and `partial_fit`
seldom are: scikit-learn's networks and SGD shuffle the rows otherwise, and reset their schedules.
"""

import copy
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import partial, update_wrapper
from importlib import import_module
from itertools import islice
from numbers import Integral
from typing import Any

from bvdesk.learners import introspection

_PREDICTING_METHODS = ("predict", "predict_proba", "decision_function")


class Stages(ABC):
    """The stages of one fit of a model, which is no pipeline. It is made before the fit, so that it can watch it."""

    def __init__(self, model: Any, counts: Collection[int]) -> None:
        self.model = model
        self.counts = counts

    @staticmethod
    @abstractmethod
    def applies(model: Any, parameter: str, fit_params: Collection[str]) -> bool:
        """Tell whether this parameter of the model counts such stages, given the names of the fit parameters."""

    @abstractmethod
    def at(self, count: int) -> Any:
        """Return a model that predicts as the fitted one did after so many stages. It must not be fitted again."""


class FirstMembers(Stages):
    """The first members of one of scikit-learn's ensembles, whose seeds are drawn in order."""

    @staticmethod
    def applies(model: Any, parameter: str, fit_params: Collection[str]) -> bool:
        from sklearn import ensemble

        ensembles = (
            ensemble.RandomForestRegressor,
            ensemble.RandomForestClassifier,
            ensemble.ExtraTreesRegressor,
            ensemble.ExtraTreesClassifier,
            ensemble.BaggingRegressor,
            ensemble.BaggingClassifier,
            ensemble.AdaBoostRegressor,
            ensemble.AdaBoostClassifier,
        )
        return parameter == "n_estimators" and isinstance(model, ensembles)

    def at(self, count: int) -> Any:
        stage = copy.copy(self.model)
        stage.n_estimators = count
        for name in ("estimators_", "estimators_features_", "estimator_weights_"):
            if hasattr(stage, name):
                setattr(stage, name, getattr(stage, name)[:count])
        return stage


class StagedPredictions(Stages):
    """The stages of a model with `staged_predict`, such as scikit-learn's gradient boosting."""

    PARAMETERS = ("n_estimators", "max_iter", "n_iter", "epochs", "n_epochs", "max_epochs")

    @staticmethod
    def applies(model: Any, parameter: str, fit_params: Collection[str]) -> bool:
        if introspection.package_of(model) == "catboost":  # it chooses its learning rate by the number of rounds
            return False
        # A subclass that overrides `predict` alone inherits stages of other predictions.
        methods = [name for name in _PREDICTING_METHODS if hasattr(model, name)]
        has_stages = all(_defining_class(model, name) is _defining_class(model, f"staged_{name}") for name in methods)
        return parameter in StagedPredictions.PARAMETERS and hasattr(model, "staged_predict") and has_stages

    def at(self, count: int) -> Any:
        return _with_methods(self.model, lambda name: partial(self._predict, name, count))

    def _predict(self, method: str, count: int, inputs: Any) -> Any:
        (last,) = deque(islice(getattr(self.model, f"staged_{method}")(inputs), count), maxlen=1)
        return last  # of an earlier stage, if the fit stopped early


class LightGBMRounds(Stages):
    """The first rounds of one of LightGBM's models."""

    @staticmethod
    def applies(model: Any, parameter: str, fit_params: Collection[str]) -> bool:
        if parameter != "n_estimators" or not _predicts_as_in(model, "lightgbm") or "callbacks" in fit_params:
            return False
        # Its further keywords have many spellings, and may stop it early or set the number of rounds.
        further = model.get_params().keys() - {"n_estimators"}
        sets_rounds = any(word in name for name in further for word in ("round", "iter", "early_stop", "num_tree"))
        drops_trees = any(str(value) == "dart" for value in model.get_params().values())
        return not (sets_rounds or drops_trees or "init_model" in fit_params)

    def at(self, count: int) -> Any:
        return _with_methods(self.model, lambda name: partial(getattr(self.model, name), num_iteration=count))


class XGBoostRounds(Stages):
    """The first rounds of one of XGBoost's boosted trees."""

    @staticmethod
    def applies(model: Any, parameter: str, fit_params: Collection[str]) -> bool:
        if parameter != "n_estimators" or not _predicts_as_in(model, "xgboost") or "xgb_model" in fit_params:
            return False
        settings = model.get_params()
        is_forest = any(base.__name__.startswith("XGBRF") for base in type(model).__mro__)  # of one round
        is_steered = any(settings.get(name) for name in ("early_stopping_rounds", "callbacks", "rate_drop", "one_drop"))
        return settings.get("booster") in (None, "gbtree") and not (is_forest or is_steered)

    def at(self, count: int) -> Any:
        return _with_methods(self.model, lambda name: partial(getattr(self.model, name), iteration_range=(0, count)))


class PerceptronEpochs(Stages):
    """The epochs of one of scikit-learn's networks, whose weights are copied as it trains.

    It has no callbacks, so this wraps the private method that ends each epoch. A release without that is fitted afresh.
    """

    END_OF_EPOCH = "_update_no_improvement_count"

    def __init__(self, model: Any, counts: Collection[int]) -> None:
        super().__init__(model, counts)
        self._weights: dict[int, tuple[Any, Any]] = {}
        setattr(model, self.END_OF_EPOCH, partial(self._end_epoch, getattr(model, self.END_OF_EPOCH)))

    @staticmethod
    def applies(model: Any, parameter: str, fit_params: Collection[str]) -> bool:
        from sklearn.neural_network import MLPClassifier, MLPRegressor

        has_epochs = isinstance(model, MLPRegressor | MLPClassifier) and model.solver != "lbfgs"
        return parameter == "max_iter" and has_epochs and hasattr(model, PerceptronEpochs.END_OF_EPOCH)

    def at(self, count: int) -> Any:
        stage = copy.copy(self.model)
        if count in self._weights:  # or else the fit stopped before, as a shorter one would have
            stage.coefs_, stage.intercepts_ = self._weights[count]
        return stage

    def _end_epoch(self, original_method: Callable[..., None], *args: Any, **kwargs: Any) -> None:
        original_method(*args, **kwargs)
        model = self.model
        if model.n_iter_ not in self.counts:
            return
        if model.early_stopping:  # it ends with the best weights so far
            self._weights[model.n_iter_] = copy.deepcopy((model._best_coefs, model._best_intercepts))
        else:
            self._weights[model.n_iter_] = copy.deepcopy((model.coefs_, model.intercepts_))


class SkorchEpochs(Stages):
    """The epochs of a skorch network, whose module is copied as it trains."""

    def __init__(self, model: Any, counts: Collection[int]) -> None:
        super().__init__(model, counts)
        modules: dict[int, Any] = {}
        self._modules = modules

        class CopyModule(import_module("skorch.callbacks").Callback):  # type: ignore[misc]
            def on_epoch_end(self, net: Any, **kwargs: Any) -> None:
                if len(net.history) in counts:
                    modules[len(net.history)] = copy.deepcopy(net.module_)

        model.callbacks = [CopyModule()]

    @staticmethod
    def applies(model: Any, parameter: str, fit_params: Collection[str]) -> bool:
        # A callback may set the learning rate by the number of epochs, and a subclass may train further modules.
        is_plain = introspection.package_of(model) == "skorch" and not model.callbacks
        return is_plain and parameter == ("epochs" if "epochs" in fit_params else "max_epochs")

    def at(self, count: int) -> Any:
        stage = object.__new__(type(self.model))  # `copy.copy` would serialise the module
        vars(stage).update(vars(self.model), module_=self._modules[count])
        return stage


class KerasEpochs(Stages):
    """The epochs of a network in Keras' wrapper, whose weights are copied as it trains."""

    def __init__(self, model: Any, counts: Collection[int]) -> None:
        super().__init__(model, counts)
        self._weights: dict[int, Any] = {}
        callback: Any = import_module("keras.callbacks").LambdaCallback(
            on_epoch_end=lambda epoch, logs: self._end_epoch(epoch + 1, callback.model)
        )
        model.fit_kwargs = {**(model.fit_kwargs or {}), "callbacks": [callback]}

    @staticmethod
    def applies(model: Any, parameter: str, fit_params: Collection[str]) -> bool:
        if parameter != "epochs" or introspection.package_of(model) != "keras" or not hasattr(model, "fit_kwargs"):
            return False
        return not {"callbacks", "initial_epoch"} & {*fit_params, *(model.fit_kwargs or ())}

    def at(self, count: int) -> Any:
        return _with_methods(self.model, lambda name: partial(self._predict, name, count))

    def _end_epoch(self, count: int, network: Any) -> None:
        if count in self.counts:
            self._weights[count] = network.get_weights()

    def _predict(self, method: str, count: int, inputs: Any) -> Any:
        self.model.model_.set_weights(self._weights[count])  # the stages share the network, and are used by one thread
        return getattr(self.model, method)(inputs)


_KINDS: tuple[type[Stages], ...] = (
    FirstMembers,
    LightGBMRounds,
    XGBoostRounds,
    PerceptronEpochs,
    SkorchEpochs,
    KerasEpochs,
    StagedPredictions,
)


def find_stages(
    model: Any, parameter: str, values: Iterable[Any], fit_params: Mapping[str, Any]
) -> type[Stages] | None:
    """Return the kind of stages that a swept parameter counts, if any. In a pipeline, it must be of the last step."""
    prefix = introspection.final_step_prefix(model)
    are_counts = all(isinstance(value, Integral) and not isinstance(value, bool) and int(value) > 0 for value in values)
    if not (are_counts and parameter.startswith(prefix)):
        return None
    last_step = introspection.final_step(model)
    keywords = [name.rpartition("__")[2] for name in fit_params]
    return next((kind for kind in _KINDS if kind.applies(last_step, parameter.removeprefix(prefix), keywords)), None)


def with_final_step(model: Any, step: Any) -> Any:
    """Return a pipeline that shares all its fitted steps but the last. In place of any other model, return that step."""
    if not getattr(model, "steps", None):
        return step
    *before, (name, last_step) = model.steps
    pipeline = copy.copy(model)
    pipeline.steps = [*before, (name, with_final_step(last_step, step))]
    return pipeline


def _with_methods(model: Any, make_method: Callable[[str], Callable[..., Any]]) -> Any:
    """Copy a fitted model, with other predicting methods. They keep their names, which scorers look at."""
    stage = copy.copy(model)
    for name in _PREDICTING_METHODS:
        if hasattr(model, name):
            vars(stage)[name] = update_wrapper(make_method(name), getattr(model, name))
    return stage


def _defining_class(model: Any, method: str) -> type | None:
    return next((base for base in type(model).__mro__ if method in vars(base)), None)


def _predicts_as_in(model: Any, package: str) -> bool:
    """Tell whether all of a model's predicting methods are a library's own."""
    classes = [_defining_class(model, name) for name in _PREDICTING_METHODS if hasattr(model, name)]
    return all(base and base.__module__.partition(".")[0] == package for base in classes)
