"""Seeding a caller's model, so that the same seed gives the same fits."""

import copy
import pickle
import random as python_random
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from inspect import isfunction
from threading import RLock
from typing import Any, NamedTuple

import numpy as np

from bvdesk.learners import introspection

SEED_LIMIT = 2**31
_SEEDED_BY_RANDOM_STATE = {"sklearn", "lightgbm", "xgboost"}

_lock = RLock()  # held by the fit that has the global generators


def draw_seeds(parameters: Mapping[str, Any], random: np.random.Generator) -> dict[str, int]:
    """Draw a seed for each random_state that is None."""
    unseeded = [name for name, seed in introspection.select_seeds(parameters).items() if seed is None]
    return {name: int(random.integers(SEED_LIMIT)) for name in unseeded}


def seed_parameters(model: Any, random: np.random.Generator) -> None:
    """Seed whatever has no random_state yet, including an inner cross-validator that shuffles, and the models in a grid.

    Those are copied first, since a function that makes the model may put the same ones into each.
    """
    from sklearn.base import clone

    parameters = introspection.get_parameters(model)
    if seeds := draw_seeds(parameters, random):
        model.set_params(**seeds)
    for name, splitter in introspection.select_splitters(parameters).items():
        if getattr(splitter, "random_state", 0) is None and getattr(splitter, "shuffle", True):
            seeded = copy.copy(splitter)
            seeded.random_state = int(random.integers(SEED_LIMIT))
            model.set_params(**{name: seeded})
    for name, grid in clone(introspection.select_grids(parameters), safe=False).items():
        for candidate in introspection.list_models_in(grid):
            seed_parameters(candidate, random)
        model.set_params(**{name: grid})


class GlobalGenerators:
    """One model's use of the global generators of Python, numpy and PyTorch, from which Keras also draws its seeds.

    All threads share them, so fits that draw from them must take turns. A model's first fit shows whether it does.
    """

    def __init__(self, estimator: Any) -> None:
        self._has_only_own_seeds = _has_only_own_seeds(estimator)
        self._is_drawn_from: dict[float, bool] = {}  # by the position in the sweep

    @contextmanager
    def seeded(self, position: float, random: np.random.Generator) -> Iterator[None]:
        """Seed the generators for one fit, if it may draw from them, and put their states back afterwards."""
        with ExitStack() as turn:
            if self._may_draw(position):
                turn.enter_context(_lock)
            if not self._may_draw(position):  # the fit that this one waited for may have shown it
                turn.close()
                yield
                return
            # A copy gives the seed, so that later draws from `random` are the same whether or not this one is made.
            seed = int(copy.deepcopy(random).integers(SEED_LIMIT, size=2)[1])
            for generator in _list_generators():
                turn.callback(generator.set_state, generator.get_state())
                generator.seed(seed)
            states = _read_states()
            yield
            self._is_drawn_from.setdefault(position, _read_states() != states)

    def _may_draw(self, position: float) -> bool:
        return not self._has_only_own_seeds and self._is_drawn_from.get(position, True)


def _has_only_own_seeds(model: Any) -> bool:
    """Tell whether `seed_parameters` reaches all of a model's randomness. It misses that of `mutual_info_classif`, say."""
    parameters = introspection.get_parameters(model)
    packages = {introspection.package_of(part) for part in introspection.list_parts(model)}
    holds_function = any(isfunction(value) or isinstance(value, partial) for value in parameters.values())
    candidates = introspection.list_models_in(introspection.select_grids(parameters))
    are_parts_seeded = bool(packages) and packages <= _SEEDED_BY_RANDOM_STATE
    return are_parts_seeded and not holds_function and all(map(_has_only_own_seeds, candidates))


class _Generator(NamedTuple):
    """The functions of one global generator."""

    seed: Callable[[int], Any]
    get_state: Callable[[], Any]
    set_state: Callable[[Any], Any]
    to_comparable: Callable[[Any], Any] = pickle.dumps  # converts a state


def _list_generators() -> list[_Generator]:
    generators = [
        _Generator(python_random.seed, python_random.getstate, python_random.setstate, tuple),
        _Generator(np.random.seed, np.random.get_state, np.random.set_state),
    ]
    if torch := sys.modules.get("torch"):
        generators.append(_Generator(torch.manual_seed, torch.get_rng_state, torch.set_rng_state, torch.Tensor.tolist))
    return generators


def _read_states() -> list[Any]:
    return [generator.to_comparable(generator.get_state()) for generator in _list_generators()]
