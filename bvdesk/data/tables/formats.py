"""From a file to a grid. Its first bytes tell its format, since a suffix often lies."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import IO

from bvdesk.core.errors import InputError
from bvdesk.core.files import MEGABYTE, decode, readable
from bvdesk.data.tables.decisions import Decided, Decision
from bvdesk.data.tables.delimited import read_delimited
from bvdesk.data.tables.grid import FILE_LIMIT, Grid
from bvdesk.data.tables.options import ReadingOptions
from bvdesk.data.tables.schemas import read_arff, read_arrow, read_spss_or_stata
from bvdesk.data.tables.workbooks import read_workbook

TABLE_SUFFIXES = (
    *(".csv", ".tsv", ".tab", ".txt", ".data", ".dat"),
    *(".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"),
    *(".arff", ".parquet", ".feather", ".sav", ".zsav", ".dta"),
)
SUFFIXES = (*TABLE_SUFFIXES, ".gz", ".bz2", ".xz", ".zip")

_ZIP, _XLS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_COMPRESSED = {rb"\x1f\x8b": gzip.open, rb"BZh\d1AY": bz2.open, rb"\xfd7zXZ": lzma.open}
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_ARFF = re.compile(r"^\s*@relation\b", re.IGNORECASE | re.MULTILINE)
_SPSS_OR_STATA = re.compile(rb"\$FL[23]|<stata_dta>|[\x68-\x73][\x01\x02]\x01")
_OTHER_FORMATS = {
    rb"%PDF": "a PDF",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "a picture",
    rb"SQLite format": "an SQLite database",
    rb"\x00{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}": "a SAS file",
    rb"RD[AX][23]\n|X\n\x00\x00\x00": "an R data file",
    rb"MATLAB \d": "a MATLAB file",
    rb"\x89HDF": "an HDF5 file",
    rb"\x93NUMPY": "a NumPy array",
    rb"\x80[\x02-\x05]": "a Python pickle",
    rb"7z\xbc\xaf|Rar!|\x28\xb5\x2f\xfd|(?s:.{257})ustar": "an archive of a kind that bvdesk does not unpack",
    rb"(?i)(\xef\xbb\xbf)?\s*<(\?xml|!doctype|html|table)": "an HTML or XML page",
    rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"[^"]*"\s*:': "JSON",
}


def read_grid(path: Path, options: ReadingOptions) -> Grid:
    found = readable(path, FILE_LIMIT)
    try:
        content, member = _unpacked(found.read_bytes(), path.name)
    except InputError:
        raise
    except (OSError, EOFError, RuntimeError, ValueError, zipfile.BadZipFile, zlib.error, lzma.LZMAError) as error:
        raise InputError(f"{path.name} is damaged, or locked with a password: {error}.") from None
    grid = _by_format(content, path.name, options)
    return grid.noting(Decision(Decided.ARCHIVE_MEMBER, value=member)) if member else grid


def _unpacked(content: bytes, name: str) -> tuple[bytes, str]:
    """The table's own bytes and, if they come from a zip file, their name in it."""
    for signature, opened in _COMPRESSED.items():
        if re.match(signature, content):
            with opened(io.BytesIO(content)) as stream:  # type: ignore[operator]
                return _within_limit(stream, name), ""
    if content.startswith(_ZIP):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if not _WORKBOOK_PARTS.intersection(archive.namelist()):
                member = _only_table(archive.namelist(), name)
                with archive.open(member) as stream:
                    return _within_limit(stream, name), member
    return content, ""


def _within_limit(stream: IO[bytes], name: str) -> bytes:
    content = stream.read(FILE_LIMIT + 1)
    if len(content) > FILE_LIMIT:
        raise InputError(f"{name} is too large once it is unpacked: the limit is {FILE_LIMIT // MEGABYTE:,} MB.")
    return content


def _only_table(members: list[str], name: str) -> str:
    visible = [path for path in map(PurePosixPath, members) if not path.name.startswith(".")]
    tables = [str(path) for path in visible if path.suffix.lower() in TABLE_SUFFIXES]
    tables = [table for table in tables if not table.lower().endswith(".txt")] or tables  # beside a table, a read-me
    if len(tables) != 1:
        raise InputError(f"{name} is a zip file with {len(tables) or 'no'} tables in it. Unpack it, and open one.")
    return tables[0]


def _by_format(content: bytes, name: str, options: ReadingOptions) -> Grid:
    if content.startswith((_ZIP, _XLS)):
        return read_workbook(content, name, options.sheet)
    if content.startswith((b"PAR1\x15", b"ARROW1\0")):
        return read_arrow(content, name)
    chosen = None if options.encoding == "auto" else options.encoding
    if _SPSS_OR_STATA.match(content):
        return read_spss_or_stata(content, name, chosen)
    for signature, other in _OTHER_FORMATS.items():
        if re.match(signature, content[:1000]):
            raise InputError(f"{name} is {other}, not a table that bvdesk reads. Save its data as CSV or XLSX.")
    try:
        text, encoding = decode(content, name, chosen)
    except InputError as error:
        raise InputError(f"{error} {options.encoding_advice}") from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(f"{name} is not text: line {line} has a zero byte. Save its data as CSV or XLSX.")
    grid = read_arff(text, name) if _ARFF.search(text, 0, 100_000) else read_delimited(text, name, options)
    if not (chosen or encoding.lower().startswith("utf") or text.isascii()):
        grid = grid.noting(Decision(Decided.ENCODING, value=encoding))
    return replace(grid, encoding=encoding)
