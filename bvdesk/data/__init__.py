"""The datasets. A new one is a module and a name in `DATASETS`."""

from bvdesk.core.settings import registry
from bvdesk.data.base import Dataset, KnownTruth, Problem
from bvdesk.data.digits.dataset import Digits
from bvdesk.data.synthetic.curve import Curve
from bvdesk.data.synthetic.density import Density
from bvdesk.data.synthetic.plane import PaintedPlane
from bvdesk.data.synthetic.sinusoid import Sinusoid
from bvdesk.data.tables.dataset import Table

__all__ = ["DATASETS", "Dataset", "KnownTruth", "Problem"]

DATASETS: dict[str, type[Dataset]] = registry(Sinusoid, Digits, Curve, PaintedPlane, Density, Table)
