"""The sinusoid's training sets, and its probabilities."""

import math

from bvdesk.core.samples import CODE, Array
from bvdesk.kernels.jit import kernel


@kernel
def take_draws(
    uniforms: Array, half_extent: tuple[float, float], frequency: float, max_offset: float,
    remaining: Array, points: Array, targets: Array,
) -> bool:  # fmt: skip
    """Fill `points` and `targets` by rejection sampling, and say whether the `uniforms` were enough to fill them.

    Each row of four `uniforms` gives a point within ±`half_extent`, and an offset within a disc of radius `max_offset`.
    The point's class is the side of the curve that it lies on once it is offset. `remaining` has the number of points
    still needed below and above the curve, and is counted down. A point of a class that is full is rejected.
    """
    for draw in uniforms:
        x = (2 * draw[0] - 1) * half_extent[0]
        y = (2 * draw[1] - 1) * half_extent[1]
        dx = dy = 0.0
        if max_offset:
            radius = max_offset * math.sqrt(draw[2])
            angle = 2 * math.pi * draw[3]
            dx = radius * math.cos(angle)
            dy = radius * math.sin(angle)
        is_above = int(y + dy >= math.sin(frequency * (x + dx)))
        if remaining[is_above]:
            row = len(points) - remaining[0] - remaining[1]
            points[row, 0] = x
            points[row, 1] = y
            targets[row, 0] = CODE if is_above else -CODE
            remaining[is_above] -= 1
            if row == len(points) - 1:
                return True
    return False


@kernel
def disk_shares_above(phases: Array, heights: Array, factors: Array, areas: Array, shares: Array) -> None:
    """Fill in the share of the unit disk around each point that lies above the curve, by summing over vertical chords.

    A point has a phase a of the sine, and a height y. The chords' `factors`, (4, chords), times (y, 1, −sin a, −cos a)
    give the share of each chord that is above the curve, before it is clipped. Their `areas` sum to 1.
    """
    for i in range(len(phases)):
        sine = math.sin(phases[i])
        cosine = math.cos(phases[i])
        share = 0.0
        for c in range(len(areas)):
            of_chord = heights[i] * factors[0, c] + factors[1, c] - sine * factors[2, c] - cosine * factors[3, c]
            share += areas[c] * min(max(of_chord, 0.0), 1.0)
        shares[i] = share
