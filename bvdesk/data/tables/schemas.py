"""Formats that declare their columns: Weka's ARFF, and Parquet and Feather."""

import io
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import timedelta
from decimal import Decimal
from itertools import chain, tee
from typing import Any

from bvdesk.core.cancel import Cancelled
from bvdesk.core.errors import InputError
from bvdesk.data.tables.grid import Grid, gather

_STORED_NUMBERS = {int, float, Decimal}


def grid_of_values(rows: Iterable[Sequence[object]], name: str) -> Grid:
    """From typed values, as libraries give them."""
    for_texts, for_numbers = tee(rows)
    texts = (
        [str(value).removesuffix(".0") if type(value) is float else _text(value) for value in row] for row in for_texts
    )
    return gather(texts, name, (list(map(_STORED_NUMBERS.__contains__, map(type, row))) for row in for_numbers))


def _text(value: object) -> str:
    """A typed value as a spreadsheet would write it to a CSV file."""
    if isinstance(value, timedelta):
        minutes, seconds = divmod(abs(value).total_seconds(), 60)
        clock = f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:09.6f}".rstrip("0").rstrip(".")
        return "-" + clock if value < timedelta(0) else clock
    return "" if value is None else str(value)


def read_arff(text: str, name: str) -> Grid:
    import arff

    try:
        document = arff.load(io.StringIO(text, newline=None), return_type=arff.DENSE_GEN)
        names, types = zip(*document["attributes"], strict=True)
        nominal = [place for place, declared in enumerate(types) if isinstance(declared, list)]
        return _grid(names, document["data"], nominal, name)
    except InputError:
        raise
    except (arff.ArffException, ValueError, IndexError, ArithmeticError) as error:
        raise InputError(f"{name} is an ARFF file that cannot be read: {error} Save its data as CSV.") from None


def read_arrow(content: bytes, name: str) -> Grid:
    from arro3.core import DataType
    from arro3.io import read_ipc, read_parquet

    form, read = ("Parquet", read_parquet) if content.startswith(b"PAR1") else ("Feather", read_ipc)
    try:
        batches = read(io.BytesIO(content))
        names, types = batches.schema.names, batches.schema.types
        dictionaries = [place for place, declared in enumerate(types) if DataType.is_dictionary(declared)]
        return _grid(names, _arrow_rows(batches), dictionaries, name)
    except (InputError, Cancelled, KeyboardInterrupt):
        raise
    except BaseException as error:  # at a damaged file the library panics, which is not an Exception
        raise InputError(f"{name} is a {form} file that cannot be read: {error}. Save its data as CSV.") from None


def _arrow_rows(batches: Any) -> Iterator[Sequence[object]]:
    from arro3.core import DataType

    for batch in batches:
        plain = [
            each.cast(each.type.value_type) if DataType.is_dictionary(each.type) else each for each in batch.columns
        ]
        yield from zip(*(column.to_pylist() for column in plain), strict=True)


def _grid(names: Sequence[str], rows: Iterable[Sequence[object]], categorical: list[int], name: str) -> Grid:
    grid = grid_of_values(chain([names], rows), name)
    return replace(grid, has_schema=True, categorical=frozenset(categorical))
