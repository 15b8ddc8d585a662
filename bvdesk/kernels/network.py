"""Full-batch gradient descent on a network with one hidden layer of tanh units.

Everything is float32 with the samples along the vector lanes. With n samples padded to a multiple of the lane width:

    inputs   (d + 1, n)   the last row is the threshold input, 1
    targets  (outputs, n)
    share    (1, n)       2/N for a real sample and 0 for padding, which so has no gradient
    first    (hidden, d + 1)
    second   (outputs, hidden + 1)

One step is w ← keep·w − gain·∇E, where keep = 1 − 2·gain·λ is the weight decay.
"""

from typing import Any

import numpy as np

from bvdesk.core.samples import Array
from bvdesk.kernels.jit import helper, kernel
from bvdesk.kernels.lanes import WIDTH, clip, load, repeat, store, total


@helper
def tanh(x: Any) -> Any:
    """A minimax rational fit on [−8.5, 8.5], exact to float32 rounding. Unlike the library's tanh, it vectorises."""
    x = clip(x, -8.5, 8.5)
    s = x * x
    above = (((1.43330307e-08 * s + 2.1299389e-05) * s + 0.00353707884) * s + 0.134158597) * s + 1.0
    below = (((8.17189087e-07 * s + 0.000335377285) * s + 0.0260344922) * s + 0.46749186) * s + 1.0
    return x * above / below


@helper
def _dot(left: Array, i: int, right: Array, j: int) -> Any:
    partial = repeat(0.0)
    for n in range(0, left.shape[1], WIDTH):
        partial += load(left, i, n) * load(right, j, n)
    return total(partial)


@kernel
def multiply(out: Array, keep: float, left: Array, right: Array) -> None:
    """out[:rows] ← keep·out[:rows] + left[:, :inner] @ right, where `right` is (inner, n) and `left` has `rows` rows.

    Four rows at a time fill the registers and the multiply-add pipeline.
    """
    rows, inner = left.shape[0], right.shape[0]
    last = rows - 1
    for n in range(0, right.shape[1], WIDTH):
        for r0 in range(0, rows, 4):
            r1, r2, r3 = min(r0 + 1, last), min(r0 + 2, last), min(r0 + 3, last)  # a short block repeats its last row
            a, b, c, d = repeat(0.0), repeat(0.0), repeat(0.0), repeat(0.0)
            for k in range(inner):
                column = load(right, k, n)
                a += left[r0, k] * column
                b += left[r1, k] * column
                c += left[r2, k] * column
                d += left[r3, k] * column
            if keep != 0:
                a += keep * load(out, r0, n)
                b += keep * load(out, r1, n)
                c += keep * load(out, r2, n)
                d += keep * load(out, r3, n)
            store(out, r0, n, a)
            store(out, r1, n, b)
            store(out, r2, n, c)
            store(out, r3, n, d)


@kernel
def squash(values: Array, out: Array) -> None:
    for row in range(values.shape[0]):
        for n in range(0, values.shape[1], WIDTH):
            store(out, row, n, tanh(load(values, row, n)))


@kernel
def descend_plane(
    inputs: Array, targets: Array, share: Array, first: Array, second: Array,
    gain: float, keep: float, linear: bool, steps: int,
) -> None:  # fmt: skip
    """For two inputs and one output, where fusing the passes beats any matrix product."""
    units, count = first.shape[0], inputs.shape[1]
    hidden = np.empty((units, count), np.float32)
    push = np.empty((1, count), np.float32)  # the output unit's sum, then −gain·∂E/∂(that sum)
    keep32 = np.float32(keep)
    for _ in range(steps):
        for n in range(0, count, WIDTH):
            x, y, output = load(inputs, 0, n), load(inputs, 1, n), repeat(second[0, units])
            for h in range(units):
                activity = tanh(first[h, 0] * x + (first[h, 1] * y + first[h, 2]))
                store(hidden, h, n, activity)
                output += second[0, h] * activity
            store(push, 0, n, output)
        threshold = repeat(0.0)
        for n in range(0, count, WIDTH):
            output, rate = load(push, 0, n), gain * load(share, 0, n)
            if not linear:
                output = tanh(output)
                rate *= 1.0 - output * output
            delta = (load(targets, 0, n) - output) * rate
            store(push, 0, n, delta)
            threshold += delta
        second[0, units] = keep32 * second[0, units] + total(threshold)
        for h in range(units):
            by_x, by_y, by_one, by_unit = repeat(0.0), repeat(0.0), repeat(0.0), repeat(0.0)
            for n in range(0, count, WIDTH):
                delta, activity = load(push, 0, n), load(hidden, h, n)
                by_unit += delta * activity
                delta *= 1.0 - activity * activity
                by_x += delta * load(inputs, 0, n)
                by_y += delta * load(inputs, 1, n)
                by_one += delta
            weight = second[0, h]
            first[h, 0] = keep32 * first[h, 0] + weight * total(by_x)
            first[h, 1] = keep32 * first[h, 1] + weight * total(by_y)
            first[h, 2] = keep32 * first[h, 2] + weight * total(by_one)
            second[0, h] = keep32 * weight + total(by_unit)


@kernel
def descend(
    inputs: Array, gram: Array, targets: Array, share: Array, first: Array, second: Array,
    gain: float, keep: float, linear: bool, steps: int,
) -> None:  # fmt: skip
    """For any shape. `gram` is empty, or the (N, n) products of the inputs with each other.

    Updates of `first` stay in the span of the inputs. So with `gram` the hidden sums are updated directly, by one
    N × N product instead of two with the inputs, and `first` catches up once, at the end.
    """
    units, outputs, count = first.shape[0], second.shape[0], inputs.shape[1]
    sums = np.empty((units, count), np.float32)
    hidden = np.ones((units + 1, count), np.float32)
    push = np.empty((outputs, count), np.float32)  # −gain·∂E/∂(output sums)
    back = np.empty((units, count), np.float32)  # −gain·∂E/∂(hidden sums)
    owed = np.zeros((units, count), np.float32)  # first ← kept·first + owed @ inputsᵀ is still to be done
    transposed = np.empty((units, outputs), np.float32)
    kept = 1.0
    multiply(sums, 0.0, first, inputs)
    for step in range(steps):
        squash(sums, hidden)
        multiply(push, 0.0, second, hidden)
        for k in range(outputs):
            for n in range(0, count, WIDTH):
                output, rate = load(push, k, n), gain * load(share, 0, n)
                if not linear:
                    output = tanh(output)
                    rate *= 1.0 - output * output
                store(push, k, n, (load(targets, k, n) - output) * rate)
            for h in range(units):
                transposed[h, k] = second[k, h]
            for h in range(units + 1):
                second[k, h] = keep * second[k, h] + _dot(push, k, hidden, h)
        multiply(back, 0.0, transposed, push)
        for h in range(units):
            for n in range(0, count, WIDTH):
                activity = load(hidden, h, n)
                delta = load(back, h, n) * (1.0 - activity * activity)
                store(back, h, n, delta)
                store(owed, h, n, (keep * load(owed, h, n) + delta) if len(gram) else delta)
        kept *= keep
        if len(gram):
            multiply(sums, keep, back, gram)
        if not len(gram) or step == steps - 1:
            for h in range(units):
                for i in range(inputs.shape[0]):
                    first[h, i] = kept * first[h, i] + _dot(owed, h, inputs, i)
            kept = 1.0
        if not len(gram):
            multiply(sums, 0.0, first, inputs)
