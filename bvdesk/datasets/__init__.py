"""The datasets. A new one is a module and a name in `DATASETS`."""

from bvdesk.datasets.base import Dataset, Problem
from bvdesk.datasets.curve import Curve
from bvdesk.datasets.density import Density
from bvdesk.datasets.digits import Digits
from bvdesk.datasets.sinusoid import Sinusoid
from bvdesk.datasets.table import Table
from bvdesk.settings import registry

__all__ = ["DATASETS", "Dataset", "Problem"]

DATASETS: dict[str, type[Dataset]] = registry(Sinusoid, Digits, Curve, Density, Table)
