"""What the studies that an earlier bvdesk wrote mean by the settings that they lack.

bvdesk writes a study with every setting spelled out. So such a study lacks only settings that did not exist yet, and
those take the values that were then built in. A study that a person wrote gets today's defaults.
"""

from collections.abc import Mapping
from typing import Any

_ALWAYS_WRITTEN = {"replicates", "seed", "seeds", "loss", "floor", "corrected"}
_BOOSTING_AS_WRITTEN = {"kind", "trees", "max_depth", "learning_rate"}
_BOOSTING_BUILT_IN = {"min_leaf": 5, "max_leaves": 31}


def is_spelled_out(study: Mapping[str, Any]) -> bool:
    """Tell whether bvdesk, and not a person, seems to have written the study."""
    return study.keys() >= _ALWAYS_WRITTEN


def with_former_settings(learner: Mapping[str, Any]) -> dict[str, Any]:
    """Complete a learner's settings in a spelled-out study, and those of any learner inside it."""
    settings = dict(learner)
    if settings.get("kind") == "boosting" and settings.keys() == _BOOSTING_AS_WRITTEN:
        settings |= _BOOSTING_BUILT_IN
    if isinstance(inner := settings.get("learner"), Mapping):
        settings["learner"] = with_former_settings(inner)
    return settings
