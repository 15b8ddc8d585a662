"""The decomposition of predictions that were made elsewhere."""

import warnings

import numpy as np
from numpy.typing import ArrayLike

from bvdesk.errors import InputError, SettingError
from bvdesk.experiment.losses import LOSSES, Terms
from bvdesk.experiment.moments import Batches
from bvdesk.samples import Array
from bvdesk.settings import unknown


def decompose(predictions: ArrayLike, truth: ArrayLike, loss: str = "squared", corrected: bool = True) -> Terms:
    """Split the error of M fits, each judged at the same n points, into bias² and variance.

    `predictions` is (M, n) or (M, n, outputs), and `truth` is (n,) or (n, outputs). `corrected` scales the variance by
    M/(M−1). Fits that hold NaN or infinity are left out, with a warning, and counted in `failed`.
    """
    if loss not in LOSSES:
        raise SettingError("loss", unknown("loss", loss, LOSSES))
    fits, target = _values(predictions, truth)
    sound = [fit for fit in fits if np.isfinite(fit).all()]
    failed = len(fits) - len(sound)
    if len(sound) < 2:
        left_out = f", as {failed} hold NaN or infinity" if failed else ""
        raise SettingError("predictions", f"variance needs at least 2 fits (replicates), not {len(sound)}{left_out}.")
    if failed:
        warnings.warn(f"{failed} of {len(fits)} fits hold NaN or infinity, and are left out.", stacklevel=2)
    batches = Batches(target.shape, len(sound))
    for fit in sound:
        batches.add(fit)
    return LOSSES[loss](target, corrected).terms(batches, failed)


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
