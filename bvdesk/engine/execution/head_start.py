"""Starting the window's worker processes before a run needs them, since each takes seconds to load its libraries."""

import numpy as np

from bvdesk.core.workers import WorkerPool
from bvdesk.engine.evaluation.conditions import task_conditions
from bvdesk.engine.execution.machine import free_bytes, usable_cores
from bvdesk.engine.execution.memory import PROCESS_BYTES
from bvdesk.engine.losses.decompositions import decision_shares
from bvdesk.learners.adapter import load_scikit_learn

MAX_STARTED_AHEAD = 4  # workers
MAX_SHARE_AHEAD = 0.25  # of the free memory, that those may take


def start_ahead(pool: WorkerPool) -> None:
    """Start workers for a run that is likely to come, without waiting for them."""
    wanted = min(usable_cores(), MAX_STARTED_AHEAD, int(MAX_SHARE_AHEAD * free_bytes() / PROCESS_BYTES))
    for _ in range(wanted - pool.idle):
        pool.add_worker(_load_libraries)


def _load_libraries() -> None:
    load_scikit_learn()
    with task_conditions():
        decision_shares(np.zeros((1, 1)))  # the first kernel takes long to load
