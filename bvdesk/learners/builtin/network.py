"""The feedforward network, trained by backpropagation (section 3.5.3 of the paper)."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from bvdesk.core.cancel import checkpoint
from bvdesk.core.samples import Array, Domain, Points, Sample
from bvdesk.core.settings import RARE
from bvdesk.kernels import network as kernels
from bvdesk.kernels.lanes import aligned_zeros, along_lanes, padded
from bvdesk.learners.base import Fit, SweepingLearner

CALL = 2e8  # multiply-adds in one kernel call: about 10 ms
PAPERS_WIDEST = 24
RUNAWAY = 100  # a training error this many times its starting value has diverged
WARMED_UP = 20  # iterations, by which any sound gain has at least found the mean target
STUCK = "did not learn: their training error is above a constant's (check the gain)"


class Network(SweepingLearner):
    """One hidden layer of tanh units, trained by full-batch gradient descent from small random weights."""

    title: ClassVar[str] = "Network"
    interruptible: ClassVar[bool] = True
    swept_at_once: ClassVar[str] = "iterations"

    kind: Literal["network"] = "network"
    hidden: int = Field(5, ge=1, le=4096, title="Hidden units", description="More units can follow more detail.")
    gain: float = Field(0.15, ge=1e-9, le=1e9, title="Gain ε", description="The step size of gradient descent.")
    iterations: int = Field(
        3000, ge=1, le=1_000_000, title="Iterations", description="Stopping early smooths: more bias, less variance."
    )
    init_range: float = Field(
        0.2,
        ge=0,
        le=100,
        title="Initial range",
        description="Weights start uniform between minus and plus this.",
        json_schema_extra=RARE,
    )
    weight_decay: float = Field(
        0, ge=0, le=100, title="Weight decay λ", description="Adds λ‖w‖² to the training error.", json_schema_extra=RARE
    )
    full_gain_to: int = Field(
        0,
        ge=0,
        le=4096,
        title="Full gain up to",
        description="Beyond this many units the gain shrinks in proportion, or a wide network saturates. 0 keeps it as it is.",
        json_schema_extra=RARE,
    )
    stop: Literal["last", "best"] = Field(
        "last",
        title="Stop at",
        description="The last iteration, or the one with the lowest total on the test set, as in the paper's figure 16.",
    )

    @classmethod
    def defaults(cls, domain: Domain) -> dict[str, Any]:
        if domain.inputs == "pixels":
            return {"gain": 0.1, "init_range": 0.1, "iterations": 1000}
        if domain.inputs == "standardised":
            return {"gain": 0.05, "init_range": round(domain.dimensions**-0.5, 2), "iterations": 1000}
        if domain.task == "regression":
            return {"gain": 0.05, "init_range": 1.0}  # a linear output needs smaller steps
        return {}

    @classmethod
    def completed(cls, given: Mapping[str, Any], domain: Domain) -> dict[str, Any]:
        """A gain that is given is used as it is. The default one holds up to the paper's widest network."""
        return ({} if "gain" in given else {"full_gain_to": PAPERS_WIDEST}) | super().completed(given, domain)

    def scratch_bytes(self, domain: Domain) -> float:
        gram = domain.size**2 if domain.size < 2 * domain.dimensions else 0
        return 4 * (4 * self.hidden * (domain.size + domain.dimensions) + gram)

    def proposed_sweeps(self, domain: Domain) -> dict[str, Sequence[float]]:
        widths: dict[str, Sequence[int]] = {
            "coordinates": range(1, 16),
            "standardised": (1, 2, 4, 8, 16),
            "pixels": (2, 4, 6, 8, 12, 16, 20, 24),
        }
        return {
            "hidden": widths[domain.inputs],
            "iterations": _one_two_five(10_000),
            "gain": (0.01, 0.02, 0.05, 0.1, 0.2, 0.5),
            "weight_decay": (1e-5, 3e-5, 1e-4, 3e-4, 1e-3, 3e-3, 1e-2, 3e-2, 0.1),
        }

    def candidates(self) -> tuple[str, Sequence[float]] | None:
        if self.stop == "last":
            return None
        return "iterations", sorted({max(1, round(self.iterations / 1.5**step)) for step in range(12)})

    def remarks(self) -> list[str]:
        optimistic = "Each network is stopped where its total on the test set is lowest, which flatters it a little."
        return [optimistic] if self.stop == "best" else []

    def fit_sweep(
        self, values: Sequence[int], sample: Sample, queries: Points, random: np.random.Generator
    ) -> list[Fit]:
        training = _Training(self, sample, random)
        asked = training.columns(queries.values)
        fits, done, start = [], 0, training.error() if training.linear else np.inf  # tanh cannot run away
        constant = 1.05 * float(training.targets[:, : len(sample)].var(axis=1).sum()) or np.inf
        for iterations in values:
            training.descend(iterations - done)
            done, error = iterations, training.error()
            answers = training.answer(asked)[: len(queries)]
            if not error <= RUNAWAY * start:
                answers[:] = np.nan
            lines = training.first[:, [0, 1, -1]] if sample.domain.dimensions == 2 else None
            fits.append(Fit(answers, lines, (STUCK,) if iterations >= WARMED_UP and error > constant else ()))
        return fits


class _Training:
    """One network and its training set, in the layout that the kernels want."""

    def __init__(self, network: Network, sample: Sample, random: np.random.Generator) -> None:
        self.gain = network.gain * min(1.0, network.full_gain_to / network.hidden or 1.0)
        self.keep = 1 - 2 * self.gain * network.weight_decay
        self.size, dimensions = sample.inputs.values.shape
        # Targets that are not the class code need a linear output unit, and standardised data.
        self.linear = not sample.domain.classes
        self.input_units = _units(sample.inputs.values) if self.linear else (0.0, 1.0)
        self.target_units = _units(sample.targets) if self.linear else (0.0, 1.0)
        self.inputs = self.columns(sample.inputs.values)
        self.targets = along_lanes((sample.targets - self.target_units[0]) / self.target_units[1])
        self.share = along_lanes(np.full((self.size, 1), 2 / self.size))
        self.first, self.second = (
            random.uniform(-network.init_range, network.init_range, shape).astype(np.float32)
            for shape in ((network.hidden, len(self.inputs)), (len(self.targets), network.hidden + 1))
        )
        self.gram = np.empty((0, 0), np.float32)
        if self.size < 2 * dimensions:
            self.gram = np.matmul(
                self.inputs[:, : self.size].T, self.inputs, aligned_zeros(self.size, self.inputs.shape[1])
            )

    def columns(self, values: Array) -> Array:
        if self.linear:
            values = (values - self.input_units[0]) / self.input_units[1]
        columns = along_lanes(values, max(values.shape[1], 2) + 1)  # a single input gets a second that is always 0
        columns[-1] = 1
        return columns

    def descend(self, steps: int) -> None:
        per_step = len(self.first) * self.inputs.shape[1] * (16 + 3 * len(self.second) + 2 * len(self.inputs))
        at_once = max(
            24 if len(self.gram) else 1, int(CALL / per_step)
        )  # the Gram form pays a few steps' worth for each call
        for start in range(0, steps, at_once):
            checkpoint()
            rest = (self.share, self.first, self.second, self.gain, self.keep, self.linear, min(at_once, steps - start))
            if len(self.inputs) == 3 and len(self.targets) == 1:
                kernels.descend_plane(self.inputs, self.targets, *rest)
            else:
                kernels.descend(self.inputs, self.gram, self.targets, *rest)

    def error(self) -> float:
        residuals = (self._outputs(self.inputs) - self.targets)[:, : self.size]
        return float(np.einsum("kn,kn", residuals, residuals, dtype=float)) / self.size

    def answer(self, columns: Array) -> Array:
        outputs = self._outputs(columns).T.astype(float, order="C")
        return outputs * self.target_units[1] + self.target_units[0] if self.linear else outputs

    def _outputs(self, columns: Array) -> Array:
        outputs = np.empty((len(self.second), columns.shape[1]), np.float32)
        step = padded(max(1, int(CALL / 16 / self.first.size)))
        for start in range(0, columns.shape[1], step):
            checkpoint()
            block = np.ascontiguousarray(columns[:, start : start + step])
            hidden = np.empty((len(self.first) + 1, block.shape[1]), np.float32)
            kernels.multiply(hidden, 0.0, self.first, block)
            kernels.squash(hidden[:-1], hidden)
            hidden[-1] = 1
            sums = np.empty((len(self.second), block.shape[1]), np.float32)
            kernels.multiply(sums, 0.0, self.second, hidden)
            outputs[:, start : start + step] = sums
        if not self.linear:
            kernels.squash(outputs, outputs)
        return outputs


def _units(values: Array) -> tuple[Any, Any]:
    spread = values.std(axis=0)
    return values.mean(axis=0), np.where(spread > 0, spread, 1.0)


def _one_two_five(last: int) -> list[int]:
    return [value for power in range(7) for digit in (1, 2, 5) if (value := digit * 10**power) <= last]
