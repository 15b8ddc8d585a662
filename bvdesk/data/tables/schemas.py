"""Formats that declare their columns: Weka's ARFF, Parquet and Feather, and SPSS and Stata files."""

import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import timedelta
from decimal import Decimal
from itertools import chain, tee
from typing import Any

from bvdesk.core.cancel import Cancelled
from bvdesk.core.errors import InputError
from bvdesk.data.tables.decisions import Decided, Omission, about_rows
from bvdesk.data.tables.grid import Declaration, Grid, gather

_STORED_NUMBERS = {int, float, Decimal}
_ARFF_ATTRIBUTE = re.compile(r"""(?im)^[ \t]*@attribute\s+('.*?'|".*?"|[^\s{]+)\s*(\{.*\}|[a-z]+).*""")
_ARFF_TYPES = {"integer": "numeric", "date": "string"}  # the library would truncate the one, and refuse the other


def grid_of_values(rows: Iterable[Sequence[object]], name: str) -> Grid:
    """From typed values, as libraries give them."""
    for_texts, for_numbers = tee(rows)
    texts = (list(map(_text, row)) for row in for_texts)
    return gather(texts, name, (list(map(_STORED_NUMBERS.__contains__, map(type, row))) for row in for_numbers))


def _text(value: object) -> str:
    """A typed value as a spreadsheet would write it to a CSV file."""
    if type(value) is float:
        return str(value).removesuffix(".0")
    if isinstance(value, timedelta):
        minutes, seconds = divmod(abs(value).total_seconds(), 60)
        clock = f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:09.6f}".rstrip("0").rstrip(".")
        return "-" + clock if value < timedelta(0) else clock
    return "" if value is None else str(value)


def read_arff(text: str, name: str) -> Grid:
    import arff

    text = re.sub(r"(?m),[ \t]*$", "", re.sub(r"\r\n?", "\n", text))  # Weka allows a comma after a row
    types = [attribute[2].lower() for attribute in _ARFF_ATTRIBUTE.finditer(text)]
    schema = [Declaration(each.startswith("{"), Omission.DATE if each == "date" else None) for each in types]
    plain = _ARFF_ATTRIBUTE.sub(lambda each: f"@attribute {each[1]} {_ARFF_TYPES.get(each[2].lower(), each[2])}", text)
    try:
        document = arff.load(io.StringIO(plain), return_type=arff.DENSE_GEN)
        return _grid([column for column, _ in document["attributes"]], document["data"], schema, name)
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
        index = json.loads(batches.schema.metadata.get(b"pandas", "{}")).get("index_columns", [])
        schema = [
            Declaration(DataType.is_dictionary(field.type), Omission.INDEX if field.name in index else None)
            for field in batches.schema
        ]
        return _grid(batches.schema.names, _arrow_rows(batches), schema, name)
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


def read_spss_or_stata(content: bytes, name: str, encoding: str | None) -> Grid:
    """Declared missing values become empty cells. A variable whose other values all have labels is categories."""
    import pyreadstat

    form, read = ("an SPSS", pyreadstat.read_sav) if content.startswith(b"$FL") else ("a Stata", pyreadstat.read_dta)
    try:
        variables, about = read(io.BytesIO(content), encoding=encoding, user_missing=True, output_format="dict")
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, ArithmeticError) as error:
        raise InputError(f"{name} is {form} file that cannot be read: {error}. Save its data as CSV.") from None
    schema, decisions = [], []
    for variable, values in variables.items():
        present = set(values) - {None, ""}
        ranges = about.missing_ranges.get(variable, [])
        missing = {value for value in present for each in ranges if each["lo"] <= value <= each["hi"]}
        missing.update(about.missing_user_values.get(variable, []))
        variables[variable] = [None if value in missing else value for value in values]
        rows = [row for row, value in enumerate(values, 2) if value in missing]
        decisions += about_rows(Decided.DECLARED_MISSING, rows, variable, " or ".join(sorted(map(_text, missing))))
        labels = about.variable_value_labels.get(variable, {})
        is_categorical = bool(labels) and present - missing <= labels.keys()
        value_labels = {_text(code): label for code, label in labels.items() if label.strip()}
        schema.append(Declaration(is_categorical, None, about.column_names_to_labels[variable] or "", value_labels))
    grid = _grid(list(variables), zip(*variables.values(), strict=True), schema, name)
    return replace(grid, encoding=encoding or about.file_encoding or "Windows-1252", decisions=tuple(decisions))


def _grid(names: Sequence[str], rows: Iterable[Sequence[object]], schema: list[Declaration], name: str) -> Grid:
    return replace(grid_of_values(chain([names], rows), name), schema=tuple(schema))
