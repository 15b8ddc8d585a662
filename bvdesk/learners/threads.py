"""Holding other libraries to one thread, since the workers already fill the cores."""

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from ctypes import byref, c_int
from functools import lru_cache
from typing import Any

from threadpoolctl import ThreadpoolController


def one_openmp_thread() -> AbstractContextManager[Any]:
    """Hold OpenMP, which scikit-learn and XGBoost use, to one thread. Each calling thread has its own limit."""
    return _find_thread_pools(count_modules()).select(user_api="openmp").limit(limits=1)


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
