"""Which of scikit-learn's scorers suit a table."""

from collections.abc import Sequence

from bvdesk.core.errors import SettingError
from bvdesk.core.settings import unknown

_OF_NUMBERS = ("r2", "explained_variance", "neg_max_error", "d2_absolute", "neg_mean_", "neg_median_", "neg_root_")


def check_scoring(names: Sequence[str], is_classes: bool) -> None:
    """Raises SettingError."""
    if not names:
        return
    from sklearn.metrics import get_scorer_names  # late: scikit-learn is slow to load

    for name in names:
        if name not in get_scorer_names():
            raise SettingError("scoring", unknown("scorer", name, get_scorer_names()))
        if name.startswith(_OF_NUMBERS) == is_classes:
            target, scored = ("classes", "numbers") if is_classes else ("a number", "classes")
            raise SettingError("scoring", f'"{name}" scores {scored}, and the target is {target}.')
