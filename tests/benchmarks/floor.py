"""The floor of a diagnosis over the true noise, on model-made tables: python -m tests.benchmarks.floor

The reference models were not tuned on these truths. The noise is the loss of the true function on many fresh rows.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, softmax
from scipy.stats import norm
from sklearn.linear_model import LinearRegression, LogisticRegression, PoissonRegressor, Ridge
from sklearn.metrics import mean_pinball_loss, mean_poisson_deviance, mean_squared_log_error
from sklearn.neighbors import KNeighborsRegressor
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import bvdesk

FRESH_ROWS = 20_000
QUANTILE = 0.8


# Inputs


def normal(random, shape):
    return random.normal(size=shape)


def uniform(random, shape):
    return random.uniform(-1.7, 1.7, shape)


def correlated(random, shape):
    return 0.9 * random.normal(size=(shape[0], 1)) + 0.44 * random.normal(size=shape)


def heavy_tailed(random, shape):
    return random.standard_t(3, shape)


def binary(random, shape):
    return random.integers(2, size=shape).astype(float)


def twins(random, shape):
    return random.normal(size=(shape[0], 1)) + 0.003 * random.normal(size=shape)


# Targets. Each takes a signal of variance 1, and returns the targets and the loss of the best predictions.


def gaussian(random, signal, spread):
    return signal + spread * random.normal(size=len(signal)), spread**2


def laplace(random, signal, spread):
    return signal + random.laplace(scale=spread, size=len(signal)), spread


def uneven(random, signal, spread):
    spreads = spread * (0.5 + expit(2 * signal))
    y = signal + spreads * random.normal(size=len(signal))
    return y, mean_pinball_loss(y, signal + norm.ppf(QUANTILE) * spreads, alpha=QUANTILE)


def counts(random, signal, spread):
    means = np.exp(1.5 + 0.8 * signal)
    y = random.poisson(means)
    return y, mean_poisson_deviance(y, means)


def amounts(random, signal, spread):
    y = np.expm1(7 + signal + spread * random.normal(size=len(signal)))
    return y, mean_squared_log_error(y, np.expm1(7 + signal))


def two_classes(random, signal, spread):
    chances = expit(signal / spread)
    return random.random(len(signal)) < chances, np.mean(chances * (1 - chances))


def rare_class(random, signal, spread):
    return two_classes(random, signal - 2, spread)


def three_classes(random, signal, spread):
    chances = softmax(np.outer(signal, [-1, 0, 1]) / spread + [0, 1, 0], axis=1)
    y = (random.random((len(signal), 1)) > chances.cumsum(axis=1)).sum(axis=1)
    return y, np.mean(np.sum(chances * (1 - chances), axis=1))


LOSSES = {
    laplace: {"loss": "absolute"},
    uneven: {"loss": "quantile", "quantile": QUANTILE},
    counts: {"loss": "poisson"},
    amounts: {"loss": "squared-log"},
}


@dataclass(frozen=True)
class Case:
    name: str
    shape: tuple[int, int]
    inputs: Callable
    truth: Callable  # of the columns
    spread: float  # of the noise, where the signal has a spread of 1
    model: object
    target: Callable = gaussian


def weighted_sum(columns, decay=0.0):
    """Add the columns up, with alternating signs, and with weights that fall as a power of their position."""
    positions = np.arange(1, len(columns) + 1)
    return ((-1.0) ** positions / positions**decay) @ columns


def robot_arm(x):
    return np.hypot(np.cos(x[0]) + (1.5 + x[2] / 2) * np.cos(x[0] + x[1]), np.sin(x[0]) + np.sin(x[0] + x[1]))


def ishigami(x):
    return np.sin(1.8 * x[0]) * (1 + x[2] ** 4) + 7 * np.sin(1.8 * x[1]) ** 2


def rules(x):
    return np.where(x[0] > 0, np.where(x[1] > 0.5, 3, 1), np.where(x[2] > -0.5, 0, -2))


RIDGE, TREE, NEIGHBOURS = Ridge(), DecisionTreeRegressor(max_depth=6), KNeighborsRegressor()
LOGISTIC, CLASS_TREE = LogisticRegression(), DecisionTreeClassifier(max_depth=4)
CASES = [
    Case("a line", (60, 2), normal, weighted_sum, 0.6, TREE),
    Case("correlated and linear", (300, 25), correlated, weighted_sum, 0.5, NEIGHBOURS),
    Case("a difference of twins", (250, 6), twins, lambda x: x[0] - x[1], 0.4, RIDGE),
    Case("linear, half as wide as long", (160, 70), normal, lambda x: weighted_sum(x, 1), 0.6, LinearRegression()),
    Case("linear, nearly square", (150, 110), normal, lambda x: weighted_sum(x[:6]), 0.5, LinearRegression()),
    Case("sparse among 1000", (200, 1000), normal, lambda x: weighted_sum(x[:4]), 0.4, RIDGE),
    Case("decaying weights", (250, 300), correlated, lambda x: weighted_sum(x, 1.5), 0.5, RIDGE),
    Case("heavy-tailed inputs", (700, 7), heavy_tailed, lambda x: np.tanh(x[0]) + np.arctan(x[1] * 2), 0.3, RIDGE),
    Case("a chirp", (400, 1), uniform, lambda x: np.sin(2 * (x[0] + 1.7) ** 2), 0.3, TREE),
    Case("a sawtooth and a slope", (900, 4), uniform, lambda x: x[0] % 1.2 + 0.3 * x[1], 0.4, NEIGHBOURS),
    Case("hinges", (500, 15), normal, lambda x: weighted_sum(np.maximum(x[:5] - 0.3, 0)), 0.35, RIDGE),
    Case("curves among 120", (800, 120), uniform, lambda x: x[0] ** 3 + 3 * np.cos(2 * x[1]) + x[2], 0.4, RIDGE),
    Case("a quadratic form", (450, 7), correlated, lambda x: weighted_sum(x[:4]) * weighted_sum(x[3:]), 0.3, TREE),
    Case("a ratio", (350, 5), uniform, lambda x: x[0] / (2.2 + x[1]), 0.25, RIDGE),
    Case("a robot's arm", (1000, 6), uniform, robot_arm, 0.2, TREE),
    Case("Ishigami's function", (1500, 3), uniform, ishigami, 0.2, NEIGHBOURS),
    Case("the largest of four", (600, 9), normal, lambda x: x[:4].max(axis=0), 0.4, RIDGE),
    Case("a ripple", (2000, 4), normal, lambda x: np.cos(3 * np.hypot(x[0], x[1])), 0.4, TREE),
    Case("rules", (700, 10), normal, rules, 0.35, RIDGE),
    Case("a chequerboard", (1200, 4), uniform, lambda x: np.sign(x[0] * x[1]), 0.5, RIDGE),
    Case("two regimes", (800, 6), normal, lambda x: np.where(x[0] > 0, x[1] + x[2], -x[3]), 0.4, TREE),
    Case("switches", (500, 18), binary, lambda x: x[0] * x[1] + (x[2] != x[3]) + x[4] * x[5] * x[6], 0.4, RIDGE),
    Case("a ridge in 12 inputs", (6000, 12), normal, lambda x: expit(weighted_sum(x)), 0.25, TREE),
    Case("mostly noise", (200, 12), normal, lambda x: x[0] + np.abs(x[1]), 3, TREE),
    Case("the median of a saddle", (500, 6), uniform, lambda x: x[0] ** 2 - x[1] ** 2, 0.25, TREE, laplace),
    Case("a quantile of a bump", (800, 5), uniform, lambda x: np.exp(-2 * x[0] ** 2) + x[1] / 3, 0.4, TREE, uneven),
    Case("counts", (700, 8), uniform, lambda x: x[0] + np.sin(2 * x[1]) * x[2], 0, PoissonRegressor(), counts),
    Case("amounts", (500, 8), normal, lambda x: weighted_sum(x[:4]) + np.abs(x[4]), 0.35, TREE, amounts),
    Case("a ring of classes", (600, 6), normal, lambda x: np.hypot(x[0], x[1]), 0.25, LOGISTIC, two_classes),
    Case("sparse classes", (300, 150), normal, lambda x: weighted_sum(x[:3]), 0.3, CLASS_TREE, two_classes),
    Case("a rare class", (1500, 10), normal, lambda x: x[0] + x[1] * x[2], 0.6, CLASS_TREE, rare_class),
    Case("three classes", (600, 5), uniform, lambda x: x[0] * np.cos(x[1]) + x[2], 0.3, CLASS_TREE, three_classes),
]


def measure(case, seed):
    """Return the floor over the noise, and the model that set it."""
    random = np.random.default_rng(seed)
    n_rows, n_inputs = case.shape
    X = case.inputs(random, (n_rows + FRESH_ROWS, n_inputs))
    signal = case.truth(X.T)
    y, noise = case.target(random, (signal - signal.mean()) / signal.std(), case.spread)
    options = LOSSES.get(case.target, {})
    diagnosis = bvdesk.diagnose(case.model, X[:n_rows], y[:n_rows], workers=1, **options).diagnosis
    return diagnosis.floor / noise, diagnosis.floor_model


if __name__ == "__main__":
    ratios = []
    for seed, case in enumerate(CASES):
        start = time.process_time()
        ratio, model = measure(case, seed)
        ratios.append(ratio)
        size = "{} × {}".format(*case.shape)
        print(f"{case.name:30} {size:>10} {ratio:6.2f} {time.process_time() - start:5.1f} s  {model}", flush=True)
    print(f"Within 1.5 times the noise: {np.sum(np.less_equal(ratios, 1.5))} of {len(ratios)}")
    print(f"Under 0.7 of it: {np.sum(np.less(ratios, 0.7))} of {len(ratios)}")
    print(f"Median: {np.median(ratios):.2f}")
