import numpy as np
import pytest
from scipy.optimize import approx_fprime

from bvdesk.kernels.network import apply_tanh
from bvdesk.kernels.products import multiply
from tests.making import predict, sample_of


def forward(first, second, x, linear):
    hidden = np.tanh(np.column_stack([x, np.ones(len(x))]) @ first.T)
    sums = np.column_stack([hidden, np.ones(len(x))]) @ second.T
    return hidden, sums if linear else np.tanh(sums)


def gradient(first, second, x, y, linear, decay):
    hidden, output = forward(first, second, x, linear)
    delta = 2 / len(x) * (output - y) * (1 if linear else 1 - output**2)
    back = delta @ second[:, :-1] * (1 - hidden**2)
    one = np.ones(len(x))
    return back.T @ np.column_stack([x, one]) + 2 * decay * first, delta.T @ np.column_stack(
        [hidden, one]
    ) + 2 * decay * second


def test_the_plain_gradient_is_that_of_the_stated_error():
    random = np.random.default_rng(0)
    x, y, weights = random.normal(size=(9, 2)), random.normal(size=(9, 2)), random.normal(size=17)

    def error(w):
        return ((forward(w[:9].reshape(3, 3), w[9:].reshape(2, 4), x, False)[1] - y) ** 2).sum() / 9 + 0.1 * w @ w

    parts = gradient(weights[:9].reshape(3, 3), weights[9:].reshape(2, 4), x, y, False, 0.1)
    np.testing.assert_allclose(
        np.concatenate([part.ravel() for part in parts]), approx_fprime(weights, error), atol=1e-5
    )


@pytest.mark.parametrize("linear", [False, True])
@pytest.mark.parametrize("decay", [0, 0.02])
@pytest.mark.parametrize(
    ("size", "inputs", "hidden", "outputs"),
    [(37, 2, 5, 1), (50, 6, 7, 3), (21, 40, 6, 10), (16, 2, 1, 2), (50, 6, 70, 3), (40, 30, 70, 2)],
    ids=["plane", "direct", "gram", "one unit", "wide and direct", "wide with gram"],
)
def test_kernels_follow_plain_gradient_descent(size, inputs, hidden, outputs, decay, linear):
    random = np.random.default_rng(1)
    x, y = random.normal(size=(size, inputs)), random.choice([-0.9, 0.9], (size, outputs))
    if linear:
        x, y = (x - x.mean(axis=0)) / x.std(axis=0), (y - y.mean(axis=0)) / y.std(axis=0)
    start = np.random.default_rng(0)
    first, second = (start.uniform(-0.2, 0.2, shape) for shape in ((hidden, inputs + 1), (outputs, hidden + 1)))
    for _ in range(150):
        slopes = gradient(first, second, x, y, linear, decay)
        first, second = first - 0.05 * slopes[0], second - 0.05 * slopes[1]
    queries = random.normal(size=(33, inputs))
    settings = {"kind": "network", "hidden": hidden, "gain": 0.05, "iterations": 150, "weight_decay": decay}
    settings["init_range"] = 0.2
    found = predict(settings, sample_of(x, y, classes=0 if linear else 2), queries)
    np.testing.assert_allclose(found, forward(first, second, queries, linear)[1], atol=2e-4)


def test_tanh_is_exact_to_float32():
    x = np.linspace(-12, 12, 16_000, dtype=np.float32)[None]
    apply_tanh(x, found := np.empty_like(x))
    np.testing.assert_allclose(found, np.tanh(x.astype(float)), atol=5e-7)


@pytest.mark.parametrize("rows", [1, 2, 3, 4, 9, 10, 11])
def test_multiply_equals_numpy(rows):
    random = np.random.default_rng(rows)
    left, right, out = (random.random(shape, np.float32) for shape in ((rows, 7), (7, 48), (rows, 48)))
    expected = 0.5 * out + left @ right
    multiply(out, 0.5, left, right)
    np.testing.assert_allclose(out, expected, rtol=1e-5)
