"""Holding other libraries to one thread, since the workers already fill the cores."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from ctypes import byref, c_int
from functools import lru_cache

from threadpoolctl import ThreadpoolController


@contextmanager
def one_openmp_thread() -> Iterator[None]:
    """Hold OpenMP, which scikit-learn and XGBoost use, to one thread. Each calling thread has its own limit."""
    pools = [pool for pool in _find_thread_pools(count_modules()).lib_controllers if pool.user_api == "openmp"]
    former_limits = [pool.num_threads for pool in pools]
    for pool in pools:  # the controller's own `limit` takes a twentieth as long as a small fit
        pool.set_num_threads(1)
    try:
        yield
    finally:
        for pool, limit in zip(pools, former_limits, strict=True):
            pool.set_num_threads(limit)


@contextmanager
def one_thread_in_process() -> Iterator[None]:
    """Hold BLAS and LightGBM to one thread. Their limits are those of the whole process."""
    import scipy.linalg  # noqa: F401  (scipy has a BLAS of its own, which must be loaded to be found)

    with ExitStack() as undo:
        undo.enter_context(_find_thread_pools(count_modules()).limit(limits=1, user_api="blas"))
        # LightGBM counts the cores for itself, whatever OpenMP allows. From version 4.2, its C library has a limit.
        lightgbm = getattr(sys.modules.get("lightgbm.basic"), "_LIB", None)
        if lightgbm is not None and hasattr(lightgbm, "LGBM_SetMaxThreads"):
            former_limit = c_int()
            lightgbm.LGBM_GetMaxThreads(byref(former_limit))
            undo.callback(lightgbm.LGBM_SetMaxThreads, former_limit)
            lightgbm.LGBM_SetMaxThreads(c_int(1))
        yield


def count_modules() -> int:
    """Count the imported modules. A library with threads of its own can have been loaded only if that has changed."""
    return len(sys.modules)


@lru_cache(maxsize=1)
def _find_thread_pools(_n_modules: int) -> ThreadpoolController:
    return ThreadpoolController()
