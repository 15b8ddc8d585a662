"""The decomposition of predictions that were made elsewhere."""

import warnings

import numpy as np
from numpy.typing import ArrayLike

from bvdesk.core.errors import InputError, SettingError
from bvdesk.core.samples import Array
from bvdesk.core.settings import unknown
from bvdesk.engine.losses.decompositions import LOSSES, Brier, Log, Terms, ZeroOne
from bvdesk.engine.losses.moments import Batches

MOST_CELLS = 20_000_000  # points times classes


def decompose(
    predictions: ArrayLike, truth: ArrayLike, loss: str = "squared", corrected: bool = True, floor: float = 1e-12
) -> Terms:
    """Split the error of M fits, each judged at the same n points, into a bias term and variance.

    Parameters
    ----------
    predictions, truth
        ========  ==============================  ====================================================
        loss      predictions                     truth
        ========  ==============================  ====================================================
        squared   values, (M, n[, outputs])       values, (n[, outputs])
        zero-one  labels, (M, n)                  labels (n,), or probabilities (n, classes) of 0, 1 …
        domingos  labels, (M, n)                  labels (n,)
        brier     probabilities, (M, n, classes)  class numbers (n,), or probabilities (n, classes)
        log       probabilities, (M, n, classes)  class numbers (n,), or probabilities (n, classes)
        ========  ==============================  ====================================================
    loss
        "squared", "brier", "zero-one", "domingos" or "log".
    corrected
        Scale the variance by M/(M−1), under the first three.
    floor
        The least probability, under log loss.

    Returns
    -------
    Terms
        Fits that hold NaN or infinity are left out, with a warning, and counted in its `failed`.
    """
    if loss not in LOSSES:
        raise SettingError("loss", unknown("loss", loss, LOSSES))
    fits, target = {"squared": _values, "brier": _probabilities, "log": _probabilities}.get(loss, _labels)(
        predictions, truth
    )
    if loss == "domingos" and not np.isin(target, (0, 1)).all():
        raise SettingError("truth", "must be observed labels for Domingos's decomposition, not probabilities.")
    sound = [fit for fit in fits if np.isfinite(fit).all()]
    failed = len(fits) - len(sound)
    if len(sound) < 2:
        left_out = f", as {failed} hold NaN or infinity" if failed else ""
        raise SettingError("predictions", f"variance needs at least 2 fits (replicates), not {len(sound)}{left_out}.")
    if failed:
        warnings.warn(f"{failed} of {len(fits)} fits hold NaN or infinity, and are left out.", stacklevel=2)
    batches, judge = Batches(1, len(sound)), LOSSES[loss](target, corrected, floor)
    for fit in sound:
        if isinstance(judge, ZeroOne):
            fit = (fit[:, None] == np.arange(target.shape[1])) * 1.0
        elif isinstance(judge, Brier):
            fit = judge.scaled(fit)
        batches.add((judge.logarithms(fit) if isinstance(judge, Log) else fit)[None, None], np.ones((1, 1), bool))
    return judge.terms(batches.moments(0), failed)


def _labels(predictions: ArrayLike, truth: ArrayLike) -> tuple[Array, Array]:
    """Predictions as class numbers, with NaN where they had it, and the truth as probabilities."""
    fits, target = (np.asarray(given, object) for given in (predictions, truth))
    fits = fits[..., 0] if fits.shape[2:] == (1,) else fits
    if fits.ndim != 2 or target.shape[:1] != fits.shape[1:] or target.ndim > 2 or not target.size:
        raise InputError(
            f"The predictions have the shape {fits.shape} and truth {target.shape}; they must be (M, n) and (n,)."
        )
    if target.size > len(target):
        probabilities = _distributions(_numbers(truth, "truth"), "truth")
        numbers = _numbers(fits, "predictions")
        if not np.isin(numbers[np.isfinite(numbers)], range(probabilities.shape[1])).all():
            raise SettingError("predictions", f"must be class numbers from 0 to {probabilities.shape[1] - 1}.")
        return numbers, probabilities
    labels = dict.fromkeys([*target.flat, *fits.flat])
    numbering = {label: number for number, label in enumerate(filter(_is_label, labels))}
    if not all(map(_is_label, target.flat)):
        raise SettingError("truth", "holds NaN or None.")
    if len({isinstance(label, str) for label in numbering}) > 1:
        raise InputError("The labels mix text and numbers, which would never be equal.")
    fractions = sum(isinstance(label, float) and not label.is_integer() for label in numbering)
    if len(numbering) * len(target) > MOST_CELLS or fractions > 20:
        raise SettingError("predictions", f"hold {len(numbering)} different values; this loss needs class labels.")
    numbered = np.vectorize(lambda label: numbering.get(label, np.nan), otypes=[float])
    return numbered(fits), (numbered(target).reshape(-1, 1) == np.arange(len(numbering))) * 1.0


def _is_label(value: object) -> bool:
    return value is not None and value == value


def _probabilities(predictions: ArrayLike, truth: ArrayLike) -> tuple[Array, Array]:
    fits, target = _numbers(predictions, "predictions"), _numbers(truth, "truth")
    if fits.ndim == 3 and target.shape in ((fits.shape[1],), (fits.shape[1], 1)):
        if not np.isin(target, range(fits.shape[2])).all():
            raise SettingError("truth", f"must be class numbers from 0 to {fits.shape[2] - 1}, or probabilities.")
        target = (target.reshape(-1, 1) == np.arange(fits.shape[2])) * 1.0
    if fits.ndim != 3 or fits.shape[1:] != target.shape or not target.size:
        given = f"predictions have the shape {fits.shape} and truth {target.shape}"
        raise InputError(f"The {given}; they must be (M, n, classes), and (n,) or (n, classes).")
    _distributions(fits[np.isfinite(fits).all(axis=2)], "predictions")
    return fits, _distributions(target, "truth")


def _distributions(probabilities: Array, name: str) -> Array:
    if (probabilities < 0).any() or not np.allclose(probabilities.sum(axis=-1), 1, atol=1e-3):
        raise SettingError(name, "must be probabilities that sum to 1 over the classes.")
    return probabilities / probabilities.sum(axis=-1, keepdims=True)


def _values(predictions: ArrayLike, truth: ArrayLike) -> tuple[Array, Array]:
    fits, target = _numbers(predictions, "predictions"), _numbers(truth, "truth")
    given = f"predictions have the shape {fits.shape} and truth {target.shape}"
    fits, target = fits[..., None] if fits.ndim == 2 else fits, target[:, None] if target.ndim == 1 else target
    if fits.ndim != 3 or fits.shape[1:] != target.shape or not target.size:
        raise InputError(f"The {given}; they must be (M, n) and (n,), or (M, n, outputs) and (n, outputs).")
    if not np.isfinite(target).all():
        raise SettingError("truth", "holds NaN or infinity.")
    return fits, target


def _numbers(given: ArrayLike, name: str) -> Array:
    try:
        return np.asarray(given, float)
    except (TypeError, ValueError) as error:
        raise SettingError(name, f"must be a rectangular array of numbers: {error}.") from None
