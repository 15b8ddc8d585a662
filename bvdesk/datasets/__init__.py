"""The datasets. A new one is a module and a name in `DATASETS`."""

from bvdesk.core.settings import registry
from bvdesk.datasets.base import Dataset, KnownTruth, Problem
from bvdesk.datasets.curve.dataset import Curve
from bvdesk.datasets.density import Density
from bvdesk.datasets.digits.dataset import Digits
from bvdesk.datasets.plane import PaintedPlane
from bvdesk.datasets.sinusoid import Sinusoid
from bvdesk.diagnosis.table import Table

__all__ = ["DATASETS", "Dataset", "KnownTruth", "Problem"]

DATASETS: dict[str, type[Dataset]] = registry(Sinusoid, Digits, Curve, PaintedPlane, Density, Table)
