import os

import pytest

from bvdesk.engine.execution.warm import pool_of_process
from tests.engine.execution.watching import eventually


@pytest.fixture
def no_earlier_workers():
    """End the warm workers that earlier tests have left, for a test that counts this process's children."""
    pool = pool_of_process(os.getpid())
    eventually(lambda: not pool.is_starting)
    pool.close()
