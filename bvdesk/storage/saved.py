"""The .bvd file: a zip of result.json and .npy arrays. docs/formats.md describes it."""

import json
import math
import zipfile
import zlib
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np

from bvdesk.core.cancel import checkpoint
from bvdesk.core.errors import InputError
from bvdesk.core.files import MEGABYTE, check_readable
from bvdesk.core.writing import Inputs, replacing
from bvdesk.data.tables.dataset import Table
from bvdesk.learners import stand_in_if_missing
from bvdesk.results.result import Result
from bvdesk.samples import Array
from bvdesk.storage import frames
from bvdesk.storage.result_format import restored_result, stored_result
from bvdesk.storage.whereabouts import places_of, routes
from bvdesk.study.study import Sources, Study

FORMAT, VERSION = "bvdesk result", 1
INDEX = "result.json"
LIMIT = 4000 * MEGABYTE  # unpacked
INDEX_LIMIT = 20 * MEGABYTE


def save_result(result: Result, path: Path, other_inputs: Inputs = ()) -> None:
    files: dict[int, tuple[str, Array]] = {}  # steps share arrays, such as the truth, and each is stored once

    def put(array: Array) -> str:
        return files.setdefault(id(array), (f"arrays/{len(files)}.npy", array))[0]

    tables = [series.dataset.frame for series in result.study.series if isinstance(series.dataset, Table)]
    index = {
        "format": FORMAT,
        "version": VERSION,
        "study": result.study.mapping(),
        "routes": routes(result.study.data_files, path),
        "tables": [frames.stored(frame, put) for frame in tables],
        **stored_result(result, put),
    }
    if (size := sum(array.nbytes for _, array in files.values())) > LIMIT - INDEX_LIMIT:
        raise InputError(f"The result is {size // MEGABYTE:,} MB; a saved one may be {LIMIT // MEGABYTE:,} MB.")
    inputs = [*result.study.inputs(saving="result"), *other_inputs]
    with replacing(path, inputs) as file, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(INDEX, json.dumps(index, allow_nan=False))
        for name, array in files.values():
            checkpoint()
            with archive.open(name, "w", force_zip64=array.nbytes > 2**30) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)


def load_result(path: Path) -> Result:
    check_readable(path, LIMIT)
    try:
        with zipfile.ZipFile(path) as archive:
            return _read(archive, path)
    except _Refusal as refusal:
        raise InputError(f"{path.name} {refusal}.") from None
    except zipfile.BadZipFile as error:
        with path.open("rb") as file:
            cause = f"is truncated or damaged ({error})" if file.read(2) == b"PK" else "is not a bvdesk result"
        raise InputError(f"{path.name} {cause}.") from None
    except (
        ValueError,
        TypeError,
        LookupError,
        AttributeError,
        ArithmeticError,
        RuntimeError,
        OSError,
        EOFError,
        zlib.error,
    ) as error:
        raise InputError(f"{path.name} is damaged: {'it lacks ' * isinstance(error, KeyError)}{error}") from None


def is_saved_result(path: Path) -> bool:
    """Whatever its name."""
    try:
        with zipfile.ZipFile(path) as archive:
            return INDEX in archive.namelist()
    except (OSError, ValueError, RuntimeError, zipfile.BadZipFile):
        return False


def holds_finished_result(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive, archive.open(INDEX) as member:
            index = json.loads(member.read(INDEX_LIMIT))
        return bool(index["replicates"] == index["study"]["replicates"])
    except (OSError, EOFError, ValueError, TypeError, LookupError, RuntimeError, zipfile.BadZipFile, zlib.error):
        return False


class _Refusal(Exception):
    pass


def _read(archive: zipfile.ZipFile, path: Path) -> Result:
    if INDEX not in archive.namelist():
        raise _Refusal("is a zip file, but not a bvdesk result")
    if sum(member.file_size for member in archive.infolist()) > LIMIT or archive.getinfo(INDEX).file_size > INDEX_LIMIT:
        raise _Refusal(f"is too large: a result may unpack to {LIMIT // MEGABYTE:,} MB")
    index = json.loads(archive.read(INDEX))
    if not isinstance(index, dict) or index.get("format") != FORMAT:
        raise _Refusal("is not a bvdesk result")
    if index["version"] > VERSION:
        raise _Refusal(
            f"has format version {index['version']}, from a newer bvdesk; this one reads up to version {VERSION}"
        )
    get = cache(partial(_array, archive))
    data_files: list[Path] = []
    for number, series in enumerate(index["study"].get("series", [index["study"]])):
        series["learner"] = stand_in_if_missing(series)
        if str(series["dataset"]["kind"]).lower() == "table":  # from the file itself, never from the path that it names
            series["dataset"]["contents"] = frames.restored(index["tables"][number], get)
        if file := series["dataset"].get("file"):
            places = places_of(path.absolute().parent / file, index.get("routes", {}).get(file), path)
            series["dataset"]["file"] = places[0]
            data_files += places
    sources = Sources(result_file=path.absolute(), data_files=tuple(data_files))
    study = replace(Study.parse(index["study"], path.parent), sources=sources)
    return restored_result(index, study, get)


def _array(archive: zipfile.ZipFile, name: str) -> Array:
    """Only plain numbers, and no more of them than the file holds."""
    checkpoint()
    with archive.open(name) as member:
        np.lib.format.read_magic(member)
        shape, _, kind = np.lib.format.read_array_header_1_0(member)
        if (
            kind.kind not in "biuf"
            or math.prod(shape) * kind.itemsize != archive.getinfo(name).file_size - member.tell()
        ):
            raise ValueError(f"{name} is not the array of numbers that its header describes")
        member.seek(0)
        return np.lib.format.read_array(member, allow_pickle=False)
