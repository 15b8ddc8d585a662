"""Full-batch gradient descent on a network with one hidden layer of tanh units.

Everything is float32 with the samples along the vector lanes. With n samples padded to a multiple of the lane width:

    inputs         (d + 1, n)             the last row is the bias input, 1
    targets        (outputs, n)
    sample_weight  (1, n)                 2/N for a real sample and 0 for padding, which so has no gradient
    first          (hidden, d + 1)        the weights of the first layer
    second         (outputs, hidden + 1)  and of the second

One step is w ← decay·w − learning_rate·∇E, where decay = 1 − 2·learning_rate·λ. A unit's delta is −learning_rate·∂E/∂(its sum).
"""

from typing import Any

import numpy as np

from bvdesk.core.samples import Array
from bvdesk.kernels.jit import helper, kernel
from bvdesk.kernels.lanes import WIDTH, aligned_zeros, broadcast, clip, lane_sum, load, store
from bvdesk.kernels.products import multiply, multiply_transposed

_UNITS_AT_ONCE = 32  # hidden units, whose rows stay in the cache from one operation to the next


@helper
def tanh(x: Any) -> Any:
    """Compute tanh by a minimax rational fit on [−8.5, 8.5], exact to float32 rounding. Unlike the library's, it vectorises."""
    x = clip(x, -8.5, 8.5)
    s = x * x
    numerator = (((1.43330307e-08 * s + 2.1299389e-05) * s + 0.00353707884) * s + 0.134158597) * s + 1.0
    denominator = (((8.17189087e-07 * s + 0.000335377285) * s + 0.0260344922) * s + 0.46749186) * s + 1.0
    return x * numerator / denominator


@kernel
def apply_tanh(values: Array, out: Array) -> None:
    """Write the tanh of `values` to the first rows of `out`, which may be the same array."""
    for row in range(values.shape[0]):
        for n in range(0, values.shape[1], WIDTH):
            store(out, row, n, tanh(load(values, row, n)))


@kernel
def descend_plane(
    inputs: Array, targets: Array, sample_weight: Array, first: Array, second: Array,
    learning_rate: float, decay: float, has_linear_output: bool, steps: int,
) -> None:  # fmt: skip
    """Train a network with two inputs and one output, where fusing the passes beats any matrix product."""
    n_hidden = first.shape[0]
    n_samples = inputs.shape[1]
    hidden = np.empty((n_hidden, n_samples), np.float32)
    deltas = np.empty((1, n_samples), np.float32)  # of the output unit; until they are known, its sums
    decay32 = np.float32(decay)
    for _ in range(steps):
        # The forward pass.
        for n in range(0, n_samples, WIDTH):
            x = load(inputs, 0, n)
            y = load(inputs, 1, n)
            output = broadcast(second[0, n_hidden])
            for h in range(n_hidden):
                activation = tanh(first[h, 0] * x + (first[h, 1] * y + first[h, 2]))
                store(hidden, h, n, activation)
                output += second[0, h] * activation
            store(deltas, 0, n, output)

        # The output unit's deltas, and its bias.
        output_bias_step = broadcast(0.0)
        for n in range(0, n_samples, WIDTH):
            output = load(deltas, 0, n)
            rate = learning_rate * load(sample_weight, 0, n)
            if not has_linear_output:
                output = tanh(output)
                rate *= 1.0 - output * output
            delta = (load(targets, 0, n) - output) * rate
            store(deltas, 0, n, delta)
            output_bias_step += delta
        second[0, n_hidden] = decay32 * second[0, n_hidden] + lane_sum(output_bias_step)

        # Each hidden unit's weights, in and out.
        for h in range(n_hidden):
            x_step = y_step = bias_step = outgoing_step = broadcast(0.0)
            for n in range(0, n_samples, WIDTH):
                delta = load(deltas, 0, n)
                activation = load(hidden, h, n)
                outgoing_step += delta * activation
                delta *= 1.0 - activation * activation
                x_step += delta * load(inputs, 0, n)
                y_step += delta * load(inputs, 1, n)
                bias_step += delta
            outgoing = second[0, h]
            first[h, 0] = decay32 * first[h, 0] + outgoing * lane_sum(x_step)
            first[h, 1] = decay32 * first[h, 1] + outgoing * lane_sum(y_step)
            first[h, 2] = decay32 * first[h, 2] + outgoing * lane_sum(bias_step)
            second[0, h] = decay32 * outgoing + lane_sum(outgoing_step)


@kernel
def descend(
    inputs: Array, gram: Array, targets: Array, sample_weight: Array, first: Array, second: Array,
    learning_rate: float, decay: float, has_linear_output: bool, steps: int,
) -> None:  # fmt: skip
    """Train a network of any shape. `gram` is empty, or the (N, n) products of the inputs with each other.

    Updates of `first` stay in the span of the inputs. So with `gram` the hidden sums are updated directly, by one
    N × N product instead of two with the inputs, and `first` catches up once, at the end.
    """
    n_hidden = first.shape[0]
    n_outputs, n_samples = targets.shape
    outgoing = second.T.copy()  # a row for each hidden unit, and a last for the bias
    hidden_sums = aligned_zeros(n_hidden, n_samples)
    hidden = aligned_zeros(n_hidden + 1, n_samples)
    hidden[n_hidden] = 1
    output_deltas = aligned_zeros(n_outputs, n_samples)
    delta_rows = aligned_zeros(min(n_hidden, _UNITS_AT_ONCE), n_samples)
    # With `gram`, this is still to be done: first ← decay^steps·first + pending_deltas @ inputsᵀ.
    pending_deltas = aligned_zeros(n_hidden if len(gram) else 0, n_samples)
    blocks = [(start, min(start + _UNITS_AT_ONCE, n_hidden)) for start in range(0, n_hidden, _UNITS_AT_ONCE)]
    for step in range(steps):
        # The forward pass, which leaves the output units' sums in `output_deltas`.
        multiply(output_deltas, 0.0, outgoing[n_hidden:].T, hidden[n_hidden:])
        for start, stop in blocks:
            if step == 0 or not len(gram):
                multiply(hidden_sums[start:stop], 0.0, first[start:stop], inputs)
            apply_tanh(hidden_sums[start:stop], hidden[start:stop])
            multiply(output_deltas, 1.0, outgoing[start:stop].T, hidden[start:stop])

        # The output units' deltas, and their biases.
        for k in range(n_outputs):
            for n in range(0, n_samples, WIDTH):
                output = load(output_deltas, k, n)
                rate = learning_rate * load(sample_weight, 0, n)
                if not has_linear_output:
                    output = tanh(output)
                    rate *= 1.0 - output * output
                store(output_deltas, k, n, (load(targets, k, n) - output) * rate)
        multiply_transposed(outgoing[n_hidden:], decay, hidden[n_hidden:], output_deltas)

        # Each hidden unit's deltas, and its weights, out and in.
        for start, stop in blocks:
            deltas = delta_rows[: stop - start]
            multiply(deltas, 0.0, outgoing[start:stop], output_deltas)
            for h in range(start, stop):
                for n in range(0, n_samples, WIDTH):
                    activation = load(hidden, h, n)
                    delta = load(deltas, h - start, n) * (1.0 - activation * activation)
                    store(deltas, h - start, n, delta)
                    if len(gram):
                        store(pending_deltas, h, n, decay * load(pending_deltas, h, n) + delta)
            multiply_transposed(outgoing[start:stop], decay, hidden[start:stop], output_deltas)
            if len(gram):
                multiply(hidden_sums[start:stop], decay, deltas, gram)
            else:
                multiply_transposed(first[start:stop], decay, deltas, inputs)

    if len(gram):
        multiply_transposed(first, decay**steps, pending_deltas, inputs)
    for k in range(n_outputs):
        for h in range(n_hidden + 1):
            second[k, h] = outgoing[h, k]
