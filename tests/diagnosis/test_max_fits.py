"""`max_fits` is a hard budget."""

from typing import ClassVar

import numpy as np
import pytest
from sklearn.linear_model import Ridge

import bvdesk
from bvdesk.core.errors import SettingError


class CountedRidge(Ridge):
    fits: ClassVar[list] = []

    def fit(self, inputs, y, sample_weight=None):
        self.fits.append(len(y))
        return super().fit(inputs, y, sample_weight)


@pytest.fixture
def fits():
    CountedRidge.fits.clear()
    return CountedRidge.fits


def curved(n_rows=150, n_columns=3):
    random = np.random.default_rng(0)
    inputs = random.normal(size=(n_rows, n_columns))
    return inputs, inputs[:, 0] + inputs[:, 1] ** 2 + 0.3 * random.normal(size=n_rows)


def test_a_dozen_fits_give_a_finding_and_advice(fits):
    result = bvdesk.diagnose(CountedRidge(), *curved(300), max_fits=12, workers=1)
    assert len(fits) <= 12
    assert result.complete
    assert result.diagnosis.finding == "high-bias"
    assert result.diagnosis.remedies[0].advised
    assert result.diagnosis.trials.out_of_fits


@pytest.mark.parametrize(
    ("max_fits", "arguments"),
    [
        (8, {}),
        (12, {"time": np.arange(150)}),
        (12, {"cv": 10}),
        (25, {"sweep": {"alpha": [0.1, 1, 10]}}),
        (31, {"groups": np.arange(150) // 5}),
        (40, {"seeds": 2, "replicates": 50}),
        (30, {"resampling": "bootstrap"}),
        (75, {"advice": True}),
    ],
)
def test_the_budget_is_never_passed_and_mostly_used(fits, max_fits, arguments):
    result = bvdesk.diagnose(CountedRidge(), *curved(), max_fits=max_fits, workers=1, **{"advice": False} | arguments)
    assert max_fits / 2 < len(fits) <= max_fits
    assert np.isfinite([result.diagnosis.error, result.diagnosis.variance]).all()


def test_fits_nearer_to_all_the_rows_count_too(fits):
    wide = curved(100, 75)
    bvdesk.diagnose(CountedRidge(alpha=1e-6), *wide, max_fits=60, advice=False, workers=1)
    assert len(fits) <= 60
    assert max(fits) == 95


def test_too_small_a_budget_is_refused_with_the_least_that_works(fits):
    with pytest.raises(SettingError, match="max_fits") as refusal:
        bvdesk.diagnose(CountedRidge(), *curved(), max_fits=3, workers=1)
    assert not fits
    least = int(str(refusal.value).split("at least ")[1].split()[0])
    assert bvdesk.diagnose(CountedRidge(), *curved(), max_fits=least, advice=False, workers=1).complete


def test_several_models_do_not_pass_a_budget_that_is_refused(fits):
    models = {name: CountedRidge() for name in "abc"}
    with pytest.raises(SettingError, match="max_fits"):
        bvdesk.diagnose(models, *curved(), max_fits=4, workers=1)
    assert not fits
