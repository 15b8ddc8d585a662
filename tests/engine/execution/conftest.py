import os

import pytest

from bvdesk.engine.execution.warm import pool_of_process
from tests.engine.execution.watching import EARLIER_WORKERS, eventually, running_workers


@pytest.fixture
def no_earlier_workers():
    """Hide earlier tests' warm workers from a test that counts workers. They are not ended, as new ones take seconds."""
    pool = pool_of_process(os.getpid())
    eventually(lambda: not pool.is_starting)
    EARLIER_WORKERS.update(running_workers())
    yield
    EARLIER_WORKERS.clear()
