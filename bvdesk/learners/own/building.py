"""Making an untrained copy of a caller's model, with some of its parameters changed."""

import copy
from collections.abc import Mapping
from inspect import Parameter, getmembers, isfunction, signature, unwrap
from types import CodeType
from typing import Any

from bvdesk.core.errors import SettingError
from bvdesk.learners import introspection

# Their models read every parameter when they are fitted, so `set_params` is enough.
_CONVENTIONAL_LIBRARIES = ("sklearn", "lightgbm", "xgboost", "catboost", "skorch", "keras", "scikeras")
_PLAIN_TYPES = (bool, int, float, str)


def build_model(estimator: Any, changes: Mapping[str, Any]) -> Any:
    """Copy an estimator, or call the function that makes one, and change some parameters.

    A function is given the parameters that it takes. Raises SettingError if a change could have no effect.
    """
    from sklearn.base import clone

    changes = clone(dict(changes), safe=False)  # a value may be a step of a pipeline, which a fit changes
    arguments = {name: value for name, value in changes.items() if takes_argument(estimator, name)}
    model = estimator(**arguments) if is_factory(estimator) else copy_unfitted(estimator)
    for name, value in changes.items():
        if name not in arguments:
            model = _with_parameter(model, name, value)
    return model


def is_factory(estimator: Any) -> bool:
    """Tell whether this is a function that makes a model, and not a model itself."""
    return callable(estimator) and not hasattr(estimator, "fit")


def takes_argument(estimator: Any, name: str) -> bool:
    """Tell whether this is a function that makes a model, and has a keyword argument of that name."""
    if not is_factory(estimator):
        return False
    try:
        argument = signature(estimator).parameters.get(name)
    except ValueError:  # it is compiled, and has no signature
        return False
    return argument is not None and _is_keyword(argument)


def copy_unfitted(estimator: Any) -> Any:
    from sklearn.base import clone

    return clone(estimator) if hasattr(estimator, "get_params") else copy.deepcopy(estimator)


def ineffective_sweep(model: Any, name: str) -> SettingError:
    """Return the error for a sweep of a parameter that a model uses only while it is made."""
    class_name = type(model).__name__
    return SettingError(
        "sweep",
        f"{class_name} reads {name} only when it is made, so changing it would have no effect. "
        f"Pass a function that takes it, such as lambda {name}: {class_name}({name}={name}).",
    )


def _with_parameter(model: Any, name: str, value: Any) -> Any:
    """Change one parameter of a model, or of one of its parts, which is made anew if its `__init__` may use the value."""
    part_name, _, inner_name = name.rpartition("__")
    part = introspection.get_parameters(model).get(part_name)
    if hasattr(part, "fit") and not _is_conventional(part):
        name, value = part_name, _with_parameter(part, inner_name, value)
    rebuilt = None if _is_conventional(model) else _rebuild(model, name, value)
    if rebuilt is not None:
        return rebuilt
    if hasattr(model, "set_params"):
        model.set_params(**{name: value})
        return model
    if not _is_read_later(model, name):
        raise ineffective_sweep(model, name)
    setattr(model, name, value)
    return model


def _is_conventional(model: Any) -> bool:
    module = getattr(type(model).__init__, "__module__", "")
    return module.partition(".")[0] in _CONVENTIONAL_LIBRARIES


def _is_keyword(argument: Parameter) -> bool:
    return argument.kind in (Parameter.POSITIONAL_OR_KEYWORD, Parameter.KEYWORD_ONLY)


def _rebuild(model: Any, name: str, value: Any) -> Any:
    """Call the model's class again, with one argument changed. Return None unless it keeps its arguments as they were."""
    declared = signature(type(model)).parameters
    attributes = getattr(model, "__dict__", {})
    if name not in declared or not all(_is_keyword(declared[key]) and key in attributes for key in declared):
        return None
    arguments = {key: attributes[key] for key in declared}
    unchanged = vars(type(model)(**arguments))
    set_afterwards = {key: attribute for key, attribute in attributes.items() if _differ(attribute, unchanged.get(key))}
    if set_afterwards.keys() & declared.keys():
        return None
    rebuilt = type(model)(**(arguments | {name: value}))
    vars(rebuilt).update(set_afterwards)
    return rebuilt


def _differ(first: Any, second: Any) -> bool:
    """Tell whether two attributes clearly differ. Objects of one class, such as two networks, cannot be compared."""
    return type(first) is not type(second) or (isinstance(first, _PLAIN_TYPES) and repr(first) != repr(second))


def _is_read_later(model: Any, name: str) -> bool:
    """Tell whether any code of the model's class, apart from `__init__`, may read an attribute."""
    model_class = type(model)
    if isinstance(getattr(model_class, name, None), property):
        return True
    methods = [unwrap(method) for key, method in getmembers(model_class, isfunction) if key != "__init__"]
    methods += [member.fget for _, member in getmembers(model_class) if isinstance(member, property)]
    return any(_may_read(method.__code__, name) for method in methods if isfunction(method))


def _may_read(code: CodeType, name: str) -> bool:
    inner_code = [constant for constant in code.co_consts if isinstance(constant, CodeType)]
    names_it = name in code.co_names or name in code.co_consts
    return names_it or any(_may_read(inner, name) for inner in inner_code)
