"""Finding subjects that neither a column nor the order shows: many small clusters of rows with nearly equal inputs."""

import numpy as np

from bvdesk.core.samples import Array
from bvdesk.tables.splitting.memorising import squared_distances
from bvdesk.tables.splitting.rows import LabelledRows
from bvdesk.tables.splitting.statistics import standard_ranks
from bvdesk.tables.splitting.subjects import MANY_SUBJECTS, are_memorable

MIN_ROWS = 60
MAX_ROWS = 20_000  # all rows must be compared, so a longer table is not searched
MAX_COLUMNS = 10
MIN_VALUES = 20  # distinct ones in a column; rows agree by chance in a coarser one
PROBES = 100  # rows whose surroundings are examined
MAX_CLUSTER_ROWS = 40
MIN_GAP = 2.5  # the distance to the nearest row outside a cluster, over that to the farthest inside
MIN_CLUSTERED_SHARE = 0.75  # of the probes; along a curve, about half have such a gap by chance


def find_clusters(data: LabelledRows) -> Array | None:
    """Give each row its cluster, counted from 0, if the rows form clusters that a model gains much from memorising."""
    if not MIN_ROWS <= len(data) <= MAX_ROWS:
        return None
    fine = [column for column in data.inputs if not column.labels and len(np.unique(column.values)) >= MIN_VALUES]
    if len(fine) < 2:
        return None
    points = np.column_stack([standard_ranks(column.values) for column in fine[:MAX_COLUMNS]])
    radius = _find_radius(points)
    if radius is None:
        return None
    clusters = _link(points, radius)
    are_many = clusters.max() + 1 >= MANY_SUBJECTS and np.bincount(clusters).max() <= len(data) / 4
    return clusters if are_many and are_memorable(clusters, data) else None


def _find_radius(points: Array) -> float | None:
    """Find a distance that reaches most rows' clusters and no further. None unless most rows have a gap around theirs."""
    probes = np.random.default_rng(0).permutation(len(points))[:PROBES]
    nearest = np.partition(squared_distances(points[probes], points), MAX_CLUSTER_ROWS, axis=1)
    distances = np.sqrt(
        np.sort(nearest[:, : MAX_CLUSTER_ROWS + 1], axis=1)[:, 1:].clip(1e-10)
    )  # the first is the probe
    gaps = distances[:, 1:] / distances[:, :-1]
    is_clustered = gaps.max(axis=1) > MIN_GAP
    if is_clustered.mean() < MIN_CLUSTERED_SHARE:
        return None
    farthest_inside = distances[np.arange(len(probes)), gaps.argmax(axis=1)]
    return float(1.5 * np.median(farthest_inside[is_clustered]))


def _link(points: Array, radius: float) -> Array:
    """Put two rows in one cluster if a chain of near neighbours joins them."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components
    from scipy.spatial import KDTree

    distinct, point_of_row = np.unique(points, axis=0, return_inverse=True)
    distances, neighbours = KDTree(distinct).query(distinct, MAX_CLUSTER_ROWS, distance_upper_bound=radius)
    is_near = np.isfinite(distances)
    links = coo_array((np.ones(is_near.sum()), (np.nonzero(is_near)[0], neighbours[is_near])), (len(distinct),) * 2)
    return connected_components(links, directed=False)[1][point_of_row.ravel()].astype(int)
