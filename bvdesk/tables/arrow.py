"""Decoding Parquet and Feather files. Their library is written in Rust, and some damage makes it end the whole process.

So a file is first decoded in a worker process. That imports this module, whose imports are therefore light.
"""

import io
import multiprocessing
import os
from functools import partial
from typing import Any

from bvdesk.core.errors import InputError
from bvdesk.core.workers import WorkerPool

DAMAGED = "it is damaged"


def open_batches(content: bytes) -> Any:
    """Return a reader of the file's record batches."""
    from arro3.io import read_ipc, read_parquet

    return (read_parquet if content.startswith(b"PAR1") else read_ipc)(io.BytesIO(content))


def list_values(column: Any) -> list[object]:
    from arro3.core import DataType

    return (column.cast(column.type.value_type) if DataType.is_dictionary(column.type) else column).to_pylist()


def try_in_worker(content: bytes, max_rows: int, max_cells: int) -> tuple[int, int]:
    """Decode a file where that can do no harm, and count its rows and columns, until they pass a limit.

    Raises the library's error, or ValueError if the library gave up without one. Where no worker can be started, the
    file is not tried, and both counts are 0.
    """
    if multiprocessing.parent_process():  # the workers of joblib, dask and others may be unable to start their own
        return 0, 0
    with WorkerPool(low_priority=False) as pool:
        try:
            pool.share(len)(b"")  # so that a worker that cannot start is not blamed on the file
        except (InputError, OSError):
            return 0, 0
        try:
            return pool.share(partial(_decode_silently, max_rows=max_rows, max_cells=max_cells))(content)
        except InputError:  # the worker has died
            raise ValueError(DAMAGED) from None


def _decode_silently(content: bytes, max_rows: int, max_cells: int) -> tuple[int, int]:
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # where Rust reports a panic
    n_rows = n_columns = 0
    try:
        for batch in open_batches(content):
            n_rows += batch.num_rows
            n_columns = batch.num_columns
            if n_rows > max_rows or n_rows * n_columns > max_cells:
                break
            for column in batch.columns:
                list_values(column)
    except Exception:
        raise
    except BaseException:  # a panic is no Exception
        raise ValueError(DAMAGED) from None
    return n_rows, n_columns
