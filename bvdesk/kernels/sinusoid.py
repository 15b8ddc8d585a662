"""Sampling the sinusoid's training sets."""

import math

from bvdesk.core.samples import CODE, Array
from bvdesk.kernels.jit import kernel


@kernel
def take_draws(
    uniform: Array, corner: tuple[float, float], frequency: float, blur: float,
    wanted: Array, points: Array, targets: Array,
) -> bool:  # fmt: skip
    """Fill in `points` and `targets` from draws of the classes that are still `wanted`, and say if that was enough.

    Each row of `uniform` gives a point within ±`corner`, and an offset of up to `blur`. The point gets the class of its
    offset position. `wanted` counts down, for the classes below and above the curve.
    """
    for u in uniform:
        x = (2 * u[0] - 1) * corner[0]
        y = (2 * u[1] - 1) * corner[1]
        dx = dy = 0.0
        if blur:
            radius = blur * math.sqrt(u[2])
            angle = 2 * math.pi * u[3]
            dx = radius * math.cos(angle)
            dy = radius * math.sin(angle)
        is_above = int(y + dy >= math.sin(frequency * (x + dx)))
        if wanted[is_above]:
            row = len(points) - wanted[0] - wanted[1]
            points[row, 0] = x
            points[row, 1] = y
            targets[row, 0] = CODE if is_above else -CODE
            wanted[is_above] -= 1
            if row == len(points) - 1:
                return True
    return False
