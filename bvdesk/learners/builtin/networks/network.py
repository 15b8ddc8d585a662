"""The dense feedforward network: by default the paper's (section 3.5.3), or deeper, with ReLU units and Adam."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Literal

import numpy as np
from pydantic import Field, model_validator

from bvdesk.core.samples import Domain, Points, Sample
from bvdesk.core.settings import RARE, UNLIMITED, choice_titles, field_specs
from bvdesk.learners.base import Fit, SweepingLearner
from bvdesk.learners.builtin.networks.network_defaults import (
    MAX_HIDDEN_IN_PAPER,
    PAPER_METHOD,
    PAPER_WIDTHS,
    method_defaults,
    paper_defaults,
)
from bvdesk.learners.builtin.networks.recipe import Recipe

TYPICAL_DOMAIN = Domain("regression", 100, 1)  # stands in for a dataset that is not known yet


class Network(SweepingLearner):
    """Fully connected layers. By default it is the paper's: one layer of tanh units, trained by gradient descent."""

    title: ClassVar[str] = "Network"
    interruptible: ClassVar[bool] = True
    is_slow: ClassVar[bool] = True
    swept_at_once: ClassVar[str] = "iterations"
    has_dependent_defaults: ClassVar[bool] = True

    kind: Literal["network"] = "network"
    hidden: int = Field(
        5, ge=1, le=4096, title="Hidden units", description="In each layer. More units can follow more detail."
    )
    layers: int = Field(1, ge=1, le=32, title="Layers", description="The number of hidden layers.")
    activation: Literal["tanh", "relu"] = Field(
        "tanh",
        title="Activation",
        description="What a hidden unit does with its sum: tanh squashes it, and ReLU keeps it if it is positive.",
        json_schema_extra=choice_titles(tanh="tanh", relu="ReLU"),
    )
    optimizer: Literal["gradient", "adam"] = Field(
        "gradient",
        title="Optimizer",
        description="Gradient descent takes every point in each step. Adam takes a batch, and adapts each weight's step.",
        json_schema_extra=choice_titles(gradient="Gradient descent", adam="Adam"),
    )
    gain: float = Field(
        0.15,
        ge=1e-9,
        le=1e9,
        title="Learning rate",
        description="The step size of the optimizer, which the paper calls the gain ε.",
    )
    iterations: int = Field(
        3000, ge=1, le=1_000_000, title="Iterations", description="Stopping early smooths: more bias, less variance."
    )
    batch_size: int = Field(
        32,
        ge=1,
        le=1_000_000,
        title="Batch size",
        description="The training points in each step, if the optimizer is Adam.",
        json_schema_extra=RARE,
    )
    output: Literal["tanh", "softmax"] = Field(
        "tanh",
        title="Output",
        description="For classes: tanh units trained on squared error, as in the paper, or a softmax trained on log loss.",
        json_schema_extra=RARE | choice_titles(tanh="tanh"),
    )
    start: Literal["uniform", "scaled"] = Field(
        "uniform",
        title="Start from",
        description="Weights within a given range, as in the paper, or scaled to the inputs and to each layer's size.",
        json_schema_extra=RARE | choice_titles(uniform="Uniform weights", scaled="Scaled weights"),
    )
    init_range: float = Field(
        0.2,
        ge=0,
        le=100,
        title="Initial weights",
        description="If the start is uniform, the weights of the first and last layers begin between minus and plus this.",
        json_schema_extra=RARE,
    )
    weight_decay: float = Field(
        0, ge=0, le=100, title="Weight decay λ", description="Adds λ‖w‖² to the training error.", json_schema_extra=RARE
    )
    full_gain_to: int = Field(
        0,
        ge=0,
        le=4096,
        title="Full rate up to",
        description="Beyond this many units the learning rate shrinks in proportion, or a wide network saturates. 0 sets no limit.",
        json_schema_extra=RARE | UNLIMITED,
    )
    stop: Literal["last", "best"] = Field(
        "last",
        title="Stop at",
        description="The last iteration, or the one with the lowest total on the test set, as in the paper's figure 16.",
        json_schema_extra=RARE | choice_titles(last="The last iteration", best="Lowest test error"),
    )

    @model_validator(mode="before")
    @classmethod
    def _suit_method(cls, settings: Any) -> Any:
        """Spare `Network(optimizer="adam")`, which knows no dataset, the declared defaults: they are the paper's."""
        return method_defaults(settings, TYPICAL_DOMAIN) | settings if isinstance(settings, dict) else settings

    @classmethod
    def defaults(cls, domain: Domain) -> dict[str, Any]:
        return paper_defaults(domain)

    @classmethod
    def fill_defaults(cls, settings: Mapping[str, Any], domain: Domain) -> dict[str, Any]:
        """Shrink the default gain for networks wider than it was chosen for. A gain that the user gave is used as it is."""
        return (
            cls.defaults(domain)
            | {"full_gain_to": MAX_HIDDEN_IN_PAPER}
            | method_defaults(settings, domain)
            | dict(settings)
        )

    @property
    def _is_gain_shrunk(self) -> bool:
        return 0 < self.full_gain_to < self.hidden

    @property
    def recipe(self) -> Recipe:
        return Recipe(
            hidden=(self.hidden,) * self.layers,
            activation=self.activation,
            optimizer=self.optimizer,
            rate=self.gain * (self.full_gain_to / self.hidden if self._is_gain_shrunk else 1),
            batch_size=self.batch_size if self.optimizer == "adam" else 0,
            weight_decay=self.weight_decay,
            init_range=self.init_range if self.start == "uniform" else None,
            output=self.output,
        )

    def ignored_settings(self, domain: Domain) -> set[str]:
        has_effect = {
            "batch_size": self.optimizer == "adam",
            "output": domain.classes > 0,
            "init_range": self.start == "uniform",
        }
        return {name for name in has_effect if not has_effect[name]}

    def scratch_bytes(self, domain: Domain) -> float:
        from bvdesk.learners.builtin.networks.paper_training import is_paper_recipe, paper_scratch_bytes

        recipe = self.recipe
        return paper_scratch_bytes(recipe, domain) if is_paper_recipe(recipe, domain) else recipe.scratch_bytes(domain)

    def proposed_sweeps(self, domain: Domain) -> dict[str, Sequence[float]]:
        is_adam = self.optimizer == "adam"
        return {
            "hidden": (1, 2, 4, 8, 16, 32, 64) if self._method_names else PAPER_WIDTHS[domain.inputs],
            "iterations": (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000),
            "layers": (1, 2, 3, 4, 6, 8),
            "gain": (0.0005, 0.001, 0.002, 0.004, 0.008, 0.016, 0.032)
            if is_adam
            else (0.01, 0.02, 0.05, 0.1, 0.2, 0.5),
            "weight_decay": (1e-5, 3e-5, 1e-4, 3e-4, 1e-3, 3e-3, 1e-2, 3e-2, 0.1),
        }

    @property
    def _method_names(self) -> list[str]:
        """The names of the activation and of the optimizer, where they are not the paper's."""
        specs = field_specs(Network)
        choices = {name: getattr(self, name) for name in PAPER_METHOD}
        return [specs[name].title_of_choice(choice) for name, choice in choices.items() if choice != PAPER_METHOD[name]]

    def describe(self) -> str:
        names = self._method_names
        return f"{self.title} with {' and '.join(names)}" if names else self.title

    def candidates(self) -> tuple[str, Sequence[float]] | None:
        if self.stop == "last":
            return None
        return "iterations", sorted({max(1, round(self.iterations / 1.5**step)) for step in range(12)})

    def remarks(self) -> list[str]:
        remarks = []
        if self.stop == "best":
            remarks.append(
                "Each network is stopped where its total on the test set is lowest, which flatters it a little."
            )
        if self._is_gain_shrunk:
            remarks.append(
                f"Beyond {self.full_gain_to} hidden units the learning rate shrinks in proportion, also if it is swept. "
                "full_gain_to = 0 turns that off."
            )
        if self.optimizer != "adam" and not self.is_default("batch_size"):
            remarks.append("The batch size is only for Adam: gradient descent takes every training point in each step.")
        return remarks

    def fit_sweep(
        self, values: Sequence[int], sample: Sample, queries: Points, random: np.random.Generator
    ) -> list[Fit]:
        # Late, since the trainers load numba.
        from bvdesk.learners.builtin.networks.paper_training import fit_paper_networks, is_paper_recipe
        from bvdesk.learners.builtin.networks.training import fit_networks

        recipe = self.recipe
        fit = fit_paper_networks if is_paper_recipe(recipe, sample.domain) else fit_networks
        return fit(recipe, values, sample, queries, random)
