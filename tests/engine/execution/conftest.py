import pytest

from tests.engine.execution.watching import EARLIER_WORKERS, running_workers


@pytest.fixture
def no_earlier_workers():
    """Hide earlier tests' shared workers from a test that counts workers. They are not ended, as new ones take seconds."""
    EARLIER_WORKERS.update(running_workers())
    yield
    EARLIER_WORKERS.clear()
