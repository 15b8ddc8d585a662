"""Drawing the sinusoid's training sets."""

import math

from bvdesk.core.samples import CODE, Array
from bvdesk.kernels.jit import kernel


@kernel
def take_draws(
    uniform: Array,
    corner: tuple[float, float],
    frequency: float,
    blur: float,
    wanted: Array,
    points: Array,
    targets: Array,
) -> bool:
    """Fill in `points` and `targets` from draws of the classes that are still `wanted`, and say if that was enough.

    Each row of `uniform` gives a point within ±`corner`, and a place within `blur` of it, which is labelled in its stead.
    `wanted` counts down, for the classes below and above the curve.
    """
    for u in uniform:
        x, y = (2 * u[0] - 1) * corner[0], (2 * u[1] - 1) * corner[1]
        across = up = 0.0
        if blur:
            radius, angle = blur * math.sqrt(u[2]), 2 * math.pi * u[3]
            across, up = radius * math.cos(angle), radius * math.sin(angle)
        above = int(y + up >= math.sin(frequency * (x + across)))
        if wanted[above]:
            place = len(points) - wanted[0] - wanted[1]
            points[place, 0], points[place, 1], targets[place, 0] = x, y, CODE if above else -CODE
            wanted[above] -= 1
            if place == len(points) - 1:
                return True
    return False
