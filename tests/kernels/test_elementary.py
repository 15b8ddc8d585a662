import numpy as np

from bvdesk.kernels.elementary import MIN_EXPONENT, apply_cos, exp_of_multiples

EPSILON = np.finfo(float).eps


def test_a_cosine_is_as_exact_as_its_angle():
    angles = np.concatenate([np.linspace(-7, 7, 10_001), np.geomspace(1e-9, 1e9, 1000)])
    apply_cos(found := angles.copy())
    np.testing.assert_array_less(abs(found - np.cos(angles)), 3 * EPSILON * (1 + abs(angles)))


def test_an_exponential_is_as_exact_as_its_exponent():
    values = np.linspace(-100, 100, 10_001)
    exp_of_multiples(values, -2.0, found := np.empty_like(values))
    np.testing.assert_array_less(abs(found / np.exp(-2 * values) - 1), 3 * EPSILON * (1 + abs(values)))


def test_an_exponential_is_1_at_0_and_never_subnormal():
    exp_of_multiples(np.array([0, 720, 1e300, np.inf]), -1.0, found := np.empty(4))
    assert found[0] == 1
    np.testing.assert_allclose(found[1:], np.exp(MIN_EXPONENT))
