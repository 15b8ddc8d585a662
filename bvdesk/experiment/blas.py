"""BLAS threads inside worker threads cost 20 times or more, so runs limit BLAS to one, and then give the limit back."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from threading import Lock

from threadpoolctl import ThreadpoolController

_lock = Lock()
_limit = ExitStack()
_runs = 0


@cache
def _libraries() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  (scipy has a BLAS of its own, which must be loaded to be found)

    return ThreadpoolController()


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """Runs may overlap: the first to start sets the limit, and the last to end lifts it."""
    global _runs
    with _lock:
        if not _runs:
            _limit.enter_context(_libraries().limit(limits=1, user_api="blas"))
        _runs += 1
    try:
        yield
    finally:
        with _lock:
            _runs -= 1
            if not _runs:
                _limit.close()
