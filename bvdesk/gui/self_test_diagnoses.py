"""The self-test's diagnoses. Each reference model, loss and scorer loads its part of scikit-learn late."""

import ast
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from bvdesk.diagnosis.table import Table
from bvdesk.engine.study.options import suitable_losses
from bvdesk.learners.builtin.reference.recipes import MODEL_NAMES, Goal

Settings = dict[str, Any]  # of a study
ROWS = 90


def diagnosis_studies(folder: Path) -> Iterator[tuple[str, Settings]]:
    """Yield each step's name, and a small study that must run without a failed fit."""
    numbers = _table(folder, "count", advice=False)
    classes = _table(folder, "answer", advice=False)
    for table in (numbers, classes):
        for model in filter(Goal(has_classes=bool(table.frame.classes)).allows, MODEL_NAMES):
            step = f"the reference {model}, predicting the {table.target}"
            yield step, _study(table, {"kind": "reference", "model": model})
    for loss in suitable_losses(numbers):
        yield f"the loss {loss}", _study(numbers, {"kind": "tree"}, loss=loss)
    judged = classes.with_settings({"scoring": ("f1", "roc_auc"), "positive": "no"})
    sweep = {"parameter": "max_depth", "values": [1, 3]}
    yield "a scorer that decides", _study(judged, {"kind": "tree"}, sweep=sweep)


def advised_study(folder: Path) -> Settings:
    """Return a study that goes on to the reference models and the remedies, under a loss that they must be trained for."""
    return _study(_table(folder, "count"), {"kind": "tree"}, loss="quantile", quantile=0.8, replicates=5)


def is_script(path: Path) -> bool:
    """Tell whether a file is Python that defines `make_model`. The app has no pandas to run it with."""
    statements = ast.parse(path.read_text("utf-8")).body if path.exists() else []
    return any(isinstance(statement, ast.FunctionDef) and statement.name == "make_model" for statement in statements)


def _study(table: Table, learner: Settings, **options: Any) -> Settings:
    return {"replicates": 2, "dataset": table, "learner": learner} | options


def _table(folder: Path, target: str, **settings: Any) -> Table:
    path = folder / "counts.csv"
    if not path.exists():
        random = np.random.default_rng(0)
        first, second = random.random((2, ROWS)).round(3)
        counts = random.poisson(1 + 30 * first * second) + random.random(ROWS).round(2)
        answers = np.where(first + random.random(ROWS) > 1, "yes", "no")
        lines = (",".join(map(str, row)) for row in zip(first, second, counts, answers, strict=True))
        path.write_text("\n".join(["first,second,count,answer", *lines]))
    return Table(file=path, target=target, group="", time="", **settings).loaded()
