"""The self-test's table files. Each format's library loads late, so a packaged app could lack one unnoticed."""

import bz2
import gzip
import lzma
import struct
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from bvdesk.diagnosis.table import Table

TOWNS = ["Besançon", "Orléans", "Nîmes"] * 20
SIZES = [float(row * 7 % 23) for row in range(60)]
ROWS = "".join(f"{size},{town}\n" for size, town in zip(SIZES, TOWNS, strict=True))
CSV = "size,town\n" + ROWS
ARFF = "@relation towns\n@attribute size numeric\n@attribute town {Besançon,Orléans,Nîmes}\n@data\n" + ROWS


def file_checks(folder: Path) -> Iterator[tuple[str, Callable[[], bool]]]:
    """Write one table to `folder` in each format, and yield each step's name and its check."""
    (folder / "cp1252.csv").write_bytes(CSV.encode("cp1252"))
    packed = {"packed.csv.gz": gzip.compress, "packed.csv.bz2": bz2.compress, "packed.csv.xz": lzma.compress}
    for name, compress in packed.items():
        (folder / name).write_bytes(compress(CSV.encode()))  # type: ignore[operator]
    (folder / "table.arff").write_bytes(ARFF.encode())
    _write_arrow(folder)
    (folder / "table.dta").write_bytes(_encode_stata())
    for name in ("cp1252.csv", *packed, "table.arff", "table.parquet", "table.feather", "table.dta"):
        yield f"{name} is read", partial(_reads_back, folder / name)


def _write_arrow(folder: Path) -> None:
    from arro3 import core, io

    sizes = core.Array(SIZES, core.DataType.float64())
    towns = core.Array(TOWNS, core.DataType.string())
    table = core.Table.from_pydict({"size": sizes, "town": towns})
    io.write_parquet(table, folder / "table.parquet")
    io.write_ipc(table, folder / "table.feather")


def _encode_stata() -> bytes:
    """Encode the table in Stata's format 114 by hand. The library writes only from data frames, which the app lacks."""
    header = struct.pack("<4BHI81s18s", 114, 2, 1, 0, 2, len(SIZES), b"", b"")
    types = bytes([255, 10])  # a double, and a text of 10 bytes
    names = struct.pack("33s33s", b"size", b"town")
    formats = struct.pack("6x49s49s", b"%9.0g", b"%10s")
    no_labels = bytes(2 * 33 + 2 * 81 + 5)
    rows = (struct.pack("<d10s", size, town.encode("cp1252")) for size, town in zip(SIZES, TOWNS, strict=True))
    return b"".join([header, types, names, formats, no_labels, *rows])


def _reads_back(path: Path) -> bool:
    frame = Table(file=path, target="town").loaded().frame
    towns = [frame.classes[int(index)] for index in frame.target]
    return towns == TOWNS and np.array_equal(frame.inputs[:, 0], SIZES)
