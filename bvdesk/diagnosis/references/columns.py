"""Giving another model the columns that the caller's models see, as numbers without gaps."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from bvdesk.core.samples import Array, column_names, take_rows
from bvdesk.diagnosis.references.cells import cells_as_numbers, cells_as_text, flatten_rows
from bvdesk.diagnosis.references.preprocessing import (
    UnknownColumnsError,
    find_seen_columns,
    list_candidates,
    list_preprocessing,
    may_drop_columns,
    take_columns,
)
from bvdesk.learners import Learner
from bvdesk.learners.adapter import load_scikit_learn
from bvdesk.learners.introspection import list_parts
from bvdesk.learners.own import OwnModel
from bvdesk.tables.decisions import DecisionKind, Omission
from bvdesk.tables.frame import Frame

SAMPLED_ROWS = 100  # on which a model's preprocessing is tried, besides those with some column's extremes
MAX_EXTREME_ROWS = 600
MAX_DENSE_CATEGORIES = 300  # one-hot inputs; with more, trees grow faster on a sparse matrix


@dataclass(frozen=True)
class Inputs:
    """How another model gets its inputs from what the user's models are given."""

    steps: tuple[Any, ...] = ()  # unfitted transformers
    width: int = 0  # about how many columns they give; 0 if that is not known
    n_numbers: int = 0  # how many of those are numbers, and not categories
    is_usable: bool = True  # False if no other model can be given the inputs
    is_complete: bool = True  # whether bvdesk itself reads all that the user's models see
    may_be_sparse: bool = False  # True if the steps are the caller's own, whose output bvdesk does not know

    def before(self, estimator: Any, takes_sparse: bool = False) -> Any:
        """Put copies of the steps before an estimator, so that it takes what the user's models take.

        One that `takes_sparse` matrices gets one if there are many categories.
        """
        from sklearn.base import clone
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import OneHotEncoder

        if not self.steps:
            return estimator
        steps = clone(list(self.steps), safe=False)
        if takes_sparse and self.width - self.n_numbers > MAX_DENSE_CATEGORIES:
            for part in list_parts(steps[-1]):
                if isinstance(part, OneHotEncoder):
                    part.set_params(sparse_output=True)
        own_steps = [step for _, step in estimator.steps] if hasattr(estimator, "steps") else [estimator]
        return make_pipeline(*steps, *own_steps)


UNUSABLE = Inputs(is_usable=False, is_complete=False)


def read_inputs(frame: Frame, variants: Sequence[Learner]) -> Inputs:
    """Work out how to give another model every column that any of the variants sees, and no other."""
    own_models = [variant for variant in variants if isinstance(variant, OwnModel) and variant.caller]
    if len(own_models) < len(variants) or not own_models:
        return _encoded_inputs(frame)
    load_scikit_learn()
    try:
        models = [model for learner in own_models for model in list_candidates(learner.make_estimator())]
        chains = [chain for model in models for chain in list_preprocessing(model)]
    except Exception:  # the caller's code; the model's own fits will report the cause
        return UNUSABLE
    caller = own_models[0].caller
    assert caller
    if caller.inputs is not None:
        return UNUSABLE if caller.is_pairwise else _caller_inputs(frame, caller.inputs, chains)
    return _encoded_inputs(frame) if _some_chain_keeps_all(chains) else _after_own_steps(chains[0])


def _encoded_inputs(frame: Frame) -> Inputs:
    """Describe the inputs that bvdesk's learners get, which need no further steps."""
    if not frame.names:
        return UNUSABLE
    width = _encoded_width(frame, range(len(frame.names)))
    return Inputs((), width, frame.categories.count(0), is_complete=not frame.has_unreadable_inputs)


def _caller_inputs(frame: Frame, X: Any, chains: list[list[Any]]) -> Inputs:
    from sklearn.preprocessing import FunctionTransformer

    from bvdesk.diagnosis.references.column_numbers import NumberColumns

    if not frame.names:
        return _after_own_steps(chains[0]) if chains[0] or hasattr(X, "toarray") else UNUSABLE
    rows = _rows_that_vary(frame)
    sample = take_rows(X, frame.lines[rows])
    is_table = len(getattr(X, "shape", ())) == 2 and not hasattr(X, "toarray")
    table = sample if is_table else flatten_rows(sample)
    try:
        seen = _find_seen(chains, sample, frame.target[rows], table.shape[1])
    except UnknownColumnsError:
        return _after_own_steps(chains[0])

    positions = {f"column {position + 1}": position for position in range(table.shape[1])}
    positions |= {name: position for position, name in enumerate(column_names(table))}
    is_complete = not any(positions.get(name) in seen for name in _unreadable_names(frame))
    if not is_complete and chains[0]:
        return _after_own_steps(chains[0])
    columns = {column: positions[name] for column, name in enumerate(frame.names) if positions.get(name) in seen}
    if len(set(column_names(table))) < len(column_names(table)):  # then only their order tells the columns apart
        has_all_columns = len(frame.names) == table.shape[1]
        columns = {position: position for position in sorted(seen)} if has_all_columns else {}
    if not columns:
        return UNUSABLE
    flattening = [] if is_table else [FunctionTransformer(flatten_rows)]
    numbering = [NumberColumns()] if _has_refused_names(table) else []
    table = X if is_table else table
    encoder = _encoder(frame, numbering[0].fit_transform(table) if numbering else table, columns)
    # The caller may have asked scikit-learn for data frames, but these steps do not keep the index.
    steps = (*numbering, *(step.set_output(transform="default") for step in (*flattening, encoder)))
    n_numbers = sum(not frame.categories[column] for column in columns)
    return Inputs(steps, _encoded_width(frame, list(columns)), n_numbers, is_complete=is_complete)


def _has_refused_names(table: Any) -> bool:
    """Tell whether a pandas data frame repeats a column's name, or has text for only some of them."""
    if not hasattr(table, "iloc"):
        return False
    return not table.columns.is_unique or len({isinstance(name, str) for name in table.columns}) > 1


def _some_chain_keeps_all(chains: list[list[Any]]) -> bool:
    return any(not any(map(may_drop_columns, chain)) for chain in chains)


def _find_seen(chains: list[list[Any]], sample: Any, y: Array, n_columns: int) -> set[int]:
    if _some_chain_keeps_all(chains):
        return set(range(n_columns))
    if isinstance(sample, list):
        sample = np.asarray(sample, object)
    if len(sample.shape) != 2:
        raise UnknownColumnsError
    seen: set[int] = set()
    for chain in chains:
        if len(seen) < n_columns:
            seen |= find_seen_columns(chain, sample, y)
    return seen


def _after_own_steps(chain: Sequence[Any]) -> Inputs:
    """Follow the caller's own preprocessing. Its output is not centred, since it may be sparse."""
    from sklearn.impute import SimpleImputer
    from sklearn.preprocessing import MaxAbsScaler

    return Inputs((*chain, SimpleImputer(strategy="mean"), MaxAbsScaler()), is_complete=False, may_be_sparse=True)


def _rows_that_vary(frame: Frame) -> Array:
    """Choose a few rows, among which each column takes different values, and each class is present."""
    values = np.nan_to_num(frame.inputs[:, : MAX_EXTREME_ROWS // 2], nan=-np.inf)
    spread = np.linspace(0, len(frame) - 1, SAMPLED_ROWS).astype(int)
    of_classes = np.unique(frame.target, return_index=True)[1] if frame.classes else spread
    return np.unique(np.concatenate([spread, of_classes, values.argmin(axis=0), values.argmax(axis=0)]))


def _unreadable_names(frame: Frame) -> list[str]:
    left_out = [decision for decision in frame.decisions if decision.kind is DecisionKind.LEFT_OUT_OF_REFERENCES]
    return [decision.column for decision in left_out if decision.value in (Omission.FREE_TEXT, Omission.UNREADABLE)]


def _encoded_width(frame: Frame, columns: Sequence[int]) -> int:
    has_gaps = np.isnan(frame.inputs).any(axis=0)
    return int(
        sum(max(1, min(frame.categories[column], frame.max_categories)) + has_gaps[column] for column in columns)
    )


def _encoder(frame: Frame, table: Any, columns: dict[int, int]) -> Any:
    """Build the step that imputes and scales numbers, and one-hot encodes categories.

    `columns` maps the frame's columns to their positions in X, of which `table` holds all or some of the rows.
    """
    from sklearn.compose import make_column_transformer
    from sklearn.impute import SimpleImputer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

    numbers = [position for column, position in columns.items() if not frame.categories[column]]
    categories = [position for column, position in columns.items() if frame.categories[column]]
    scaling: list[Any] = [StandardScaler()]
    is_plain = not numbers or _holds_plain_numbers(take_columns(table, numbers))
    if not is_plain or np.isnan(frame.inputs).any():
        scaling.insert(0, SimpleImputer(add_indicator=True, keep_empty_features=True))
    if not is_plain:
        scaling.insert(0, FunctionTransformer(cells_as_numbers))
    for_numbers = make_pipeline(*scaling) if len(scaling) > 1 else scaling[0]
    if len(numbers) == table.shape[1]:
        return for_numbers
    one_hot = OneHotEncoder(handle_unknown="ignore", max_categories=frame.max_categories, sparse_output=False)
    parts = [(for_numbers, numbers), (make_pipeline(FunctionTransformer(cells_as_text), one_hot), categories)]
    return make_column_transformer(*(part for part in parts if part[1]))


def _holds_plain_numbers(table: Any) -> bool:
    """Tell whether scikit-learn can read all the columns as numbers, none of which is infinite."""
    from sklearn.utils import check_array

    types = table.dtypes if hasattr(table, "iloc") else [np.asarray(table).dtype]
    if not all(dtype.kind in "biuf" for dtype in types):
        return False
    return not np.isinf(check_array(table, dtype=float, ensure_all_finite=False)).any()
