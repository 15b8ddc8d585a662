"""Cosines and exponentials of many float64 values. The library's take one value at a time, and these vectorise.

Each is a Taylor series on a short interval. Its error is about that of rounding its argument.
"""

import math

import numpy as np

from bvdesk.core.samples import Array
from bvdesk.kernels.jit import helper, kernel

MIN_EXPONENT = -300.0  # below it, products of two values are subnormal numbers, which are many times slower

_SINE_TERMS = tuple((-1) ** k / math.factorial(2 * k + 1) for k in range(11))  # of sin(x)/x in x², for |x| ≤ π/2
_EXP_TERMS = tuple(1 / math.factorial(k) for k in range(14))  # for |x| ≤ log(2)/2
_EXPONENT_BIAS = 1023  # of a float64
_MANTISSA_BITS = 52


@helper
def _polynomial(terms: tuple[float, ...], x: float) -> float:
    total = 0.0
    for power in range(len(terms) - 1, -1, -1):
        total = total * x + terms[power]
    return total


@kernel
def apply_cos(angles: Array) -> None:
    """Replace each value of a vector by its cosine."""
    for i in range(len(angles)):
        turns = angles[i] * (0.5 / np.pi)
        x = 2 * np.pi * (0.25 - abs(turns - np.rint(turns)))  # whose sine is the same
        angles[i] = x * _polynomial(_SINE_TERMS, x * x)


@helper
def exp(x: float) -> float:
    """Return exp(x) for x up to 700, but at least exp(MIN_EXPONENT)."""
    doublings = max(x, MIN_EXPONENT) * (1 / np.log(2))
    whole = np.rint(doublings)
    power_of_two = np.int64((np.int32(whole) + _EXPONENT_BIAS) << _MANTISSA_BITS).view(np.float64)
    return power_of_two * _polynomial(_EXP_TERMS, (doublings - whole) * np.log(2))


@kernel
def exp_of_multiples(values: Array, factor: float, out: Array) -> None:
    """Set the vector `out` to exp(factor·values)."""
    for i in range(len(values)):
        out[i] = exp(factor * values[i])
