"""The metrics that the window offers for a table, and the edits that choose one. They apply to every series."""

from bvdesk.diagnosis.metric import ONE_CLASS_SCORERS, is_the_loss
from bvdesk.diagnosis.objective import objective_of_scorer
from bvdesk.diagnosis.table import Table
from bvdesk.document import edits
from bvdesk.document.scenes import Scene
from bvdesk.engine.study.options import suitable_losses

_FOR_NUMBERS = (
    "neg_root_mean_squared_error",
    "r2",
    "neg_mean_absolute_error",
    "neg_median_absolute_error",
    "neg_mean_absolute_percentage_error",
    "neg_mean_squared_log_error",
    "neg_mean_poisson_deviance",
    "neg_max_error",
)
_FOR_ANY_CLASSES = ("accuracy", "balanced_accuracy", "matthews_corrcoef", "neg_log_loss")
_FOR_TWO_CLASSES = ("roc_auc", "average_precision", "f1", "precision", "recall", *_FOR_ANY_CLASSES)
_FOR_MORE_CLASSES = ("roc_auc_ovr", "f1_macro", "f1_weighted", *_FOR_ANY_CLASSES)


def offered_metrics(table: Table) -> list[str]:
    """List the scorers that suit the table's target, and the one that it has, which a study file may have given."""
    return list(dict.fromkeys(filter(None, [*_suitable_metrics(table), table.first_scorer])))


def _suitable_metrics(table: Table) -> list[str]:
    if table.frame.classes:
        return list(_FOR_TWO_CLASSES if len(table.frame.classes) == 2 else _FOR_MORE_CLASSES)
    losses = suitable_losses(table)
    objectives = {name: objective_of_scorer(name) for name in _FOR_NUMBERS}
    return [name for name, objective in objectives.items() if objective is None or objective.loss in losses]


def needs_positive_class(table: Table) -> bool:
    """Tell whether any of the table's scorers looks at one of its two classes."""
    return len(table.frame.classes) == 2 and any(name in ONE_CLASS_SCORERS for name in table.scoring)


def choose_metric(scene: Scene, name: str) -> Scene:
    """Let this scorer decide, in place of the first one; "" leaves it to the loss. A scorer that is a loss sets the loss."""
    table = scene.series.dataset
    assert isinstance(table, Table)
    if name == table.first_scorer:
        return scene
    further = table.scoring if table.own_metric else table.scoring[1:]
    scoring = tuple(dict.fromkeys([name, *further])) if name else ()
    edited = edits.change_tables(scene, scoring=scoring, own_metric="")
    objective = objective_of_scorer(name)
    return edits.set_option(edited, "loss", objective.loss if objective else scene.study.options.loss)


def set_positive_class(scene: Scene, name: str) -> Scene:
    """Count this class as the positive one; "" leaves the choice to bvdesk."""
    return edits.change_tables(scene, positive=name)


def set_option(scene: Scene, name: str, value: object) -> Scene:
    """Set one of the study's options. A new loss also takes the place of a metric that was the old loss."""
    edited = edits.set_option(scene, name, value)
    table = scene.series.dataset
    scorer = table.first_scorer if isinstance(table, Table) else ""
    is_replaced = is_the_loss(scorer, scene.study.options) and not is_the_loss(scorer, edited.study.options)
    return choose_metric(edited, "") if is_replaced else edited


def with_suitable_metric(table: Table, before: Table) -> Table:
    """Drop from a table, read anew, the choices that were made for another target and do not suit this one."""
    changes: dict[str, object] = {}
    if table.frame.classes != before.frame.classes or table.target != before.target:
        changes["positive"] = ""
    if _suitable_metrics(table) != _suitable_metrics(before) and table.first_scorer not in _suitable_metrics(table):
        changes["scoring"] = ()
    return table.with_settings(changes) if changes else table
