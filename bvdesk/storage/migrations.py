"""Bringing the index of an older .bvd file up to the present version. Readers know the present version alone."""

from collections.abc import Callable
from typing import Any

Index = dict[str, Any]

VERSION = 2


def migrated(index: Index) -> Index:
    """`index`, of any version up to VERSION, as that version would have written it. Its arrays keep their names."""
    while index["version"] != VERSION:
        index = _MIGRATIONS[index["version"]](index)
    return index


def version_1_to_2(old: Index) -> Index:
    """Version 1 held one result. It becomes the only scene, whose view is where its study opens."""
    settings = old["study"]
    all_series = settings.get("series", [settings])
    tables: list[Index] = []
    table_numbers: list[int | None] = []
    for number, series in enumerate(all_series):
        if str(series["dataset"]["kind"]).lower() != "table":
            table_numbers.append(None)
            continue
        table = old["tables"][number]  # listed again for each series that shared it
        if table not in tables:
            tables.append(table)
        table_numbers.append(tables.index(table))

    study = {"settings": settings, "tables": table_numbers, "proposed": [False] * len(all_series)}
    complete = old["replicates"] == settings.get("replicates")
    one_dataset = all(series["dataset"] == all_series[0]["dataset"] for series in all_series)
    return {
        "format": old["format"],
        "version": 2,
        "current": 0,
        "scenes": [{"study": study, "result": 0, "view": None, "text": "", "one_dataset": one_dataset}],
        "results": [{"study": study, "complete": complete, "content": _result_content_1_to_2(old)}],
        "tables": tables,
        "routes": old.get("routes", {}),
    }


def _result_content_1_to_2(old: Index) -> Index:
    """From the index of version 1, what `result_format.restored_result` takes."""
    return {key: old[key] for key in ("bvdesk", "replicates", "series")}


_MIGRATIONS: dict[int, Callable[[Index], Index]] = {1: version_1_to_2}
