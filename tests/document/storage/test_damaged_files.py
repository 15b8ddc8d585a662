"""Whatever is done to a file, its reader gives something usable or an InputError."""

import copy
import io
import json
import pickle
import tempfile
import zipfile
from contextlib import nullcontext, suppress
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from arro3.core import Array, Table
from arro3.io import write_parquet
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import bvdesk
from bvdesk.charts.focus import Focus
from bvdesk.charts.pages import result_pages
from bvdesk.charts.view import View
from bvdesk.core.workers import WorkerPool
from bvdesk.datasets import build_dataset
from bvdesk.engine.study.presets import find_study, preset, preset_files
from bvdesk.recognition import taught
from bvdesk.recognition.drawing import draw_with_pen
from bvdesk.recognition.numbers import read_number
from bvdesk.recognition.pictures import read_picture
from bvdesk.recognition.recogniser import Recogniser
from bvdesk.recognition.segmentation import segment_picture, segment_strokes
from bvdesk.recognition.strokes import read_stroke_file
from tests.making import drawn

SAVED = Path(__file__).parent / "saved" / "version-1.bvd"
RECOGNISER = Recogniser()
PIECES = [
    b"",
    b"\0",
    b'"',
    b",",
    b";",
    b"\n",
    b"\r",
    b"-",
    b"1e999",
    b"[",
    b"=",
    b"\xff\xfe",
    b"nan",
    b" ",
    b"9" * 30,
    b".",
]
damage = st.lists(
    st.tuples(st.floats(0, 1), st.sampled_from([0, 1, 1, 5, 10**6]), st.sampled_from(PIECES) | st.binary(max_size=2)),
    min_size=1,
    max_size=4,
)
odd_values = st.sampled_from(
    [
        None,
        True,
        -1,
        0,
        2,
        1.5,
        1e300,
        10**400,
        float("nan"),
        "",
        "x",
        "\0",
        "~nobody/x",
        [],
        [[]],
        [1, "a"],
        {},
        {"kind": "knn"},
    ]
)


def damaged(content, changes):
    for where, length, piece in changes:
        start = int(where * len(content))
        content = content[:start] + piece + content[start + length :]
    return content


def with_one_value_replaced(document, choose, value):
    def places(node):
        for key in node if isinstance(node, dict) else range(min(len(node), 3)) if isinstance(node, list) else ():
            yield node, key
            yield from places(node[key])

    document = copy.deepcopy(document)
    node, key = (found := list(places(document)))[choose % len(found)]
    node[key] = value
    return document


def look_at(path):
    result = bvdesk.load(path)
    return [repr(result), *(result_pages(Focus(result, View(series))) for series in range(len(result.steps)))]


def read_table(path):
    frame = build_dataset({"kind": "table", "file": path, "target": "y"}).frame
    assert np.isfinite(frame.target).all()
    assert np.isfinite(frame.encode_rows(rows := np.arange(len(frame)), rows)).all()
    return frame


READINGS = {}  # by picture, since most damage that can be decoded at all leaves the pixels as they were


def read_digits(path):
    picture = read_picture(path)
    key = pickle.dumps(picture)
    if key not in READINGS:
        READINGS[key] = read_number(RECOGNISER, *segment_picture(picture))
    return READINGS[key]


def written_by(write, table):
    with tempfile.TemporaryDirectory() as folder:
        write(table, path := Path(folder, "table"))
        return path.read_bytes()


@cache
def sample(suffix):
    buffer, random = io.BytesIO(), np.random.default_rng(0)
    table = pd.DataFrame(
        {"x": random.random(24).round(3), "kind": random.choice(["a", "b c"], 24), "y": random.random(24).round(2)}
    )
    picture = Image.fromarray(255 * draw_with_pen(drawn(3).path)[::2, ::2].astype(np.uint8))
    {
        ".toml": lambda: buffer.write(preset_files()["consistency"].read_bytes()),
        ".bvd": lambda: buffer.write(SAVED.read_bytes()),
        ".csv": lambda: table.to_csv(buffer, index=False),
        ".xlsx": lambda: table.to_excel(buffer, index=False, engine="openpyxl"),
        ".ods": lambda: table.to_excel(buffer, index=False, engine="odf"),
        ".gz": lambda: table.to_csv(buffer, index=False, compression={"method": "gzip", "mtime": 0}),
        ".parquet": lambda: write_parquet(
            Table.from_pydict({name: Array(table[name].to_numpy()) for name in "xy"}), buffer
        ),
        ".arff": lambda: buffer.write(
            b"@relation t\n@attribute x real\n@attribute y real\n@data\n"
            + table[["x", "y"]].to_csv(index=False, header=False).encode()
        ),
        ".sav": lambda: buffer.write(written_by(pyreadstat.write_sav, table)),
        ".dta": lambda: buffer.write(written_by(pyreadstat.write_dta, table)),
        ".png": lambda: picture.save(buffer, "png"),
        ".jpg": lambda: picture.save(buffer, "jpeg"),
        ".jsonl": lambda: buffer.write(b'{"strokes": [[[0, 0], [50, 2.5], [20, 90]], [[5, 40], [45, 40]]]}'),
    }[suffix]()
    return buffer.getvalue()


READERS = {
    ".toml": find_study,
    ".bvd": look_at,
    **dict.fromkeys((".csv", ".xlsx", ".ods", ".gz", ".parquet", ".arff", ".sav", ".dta"), read_table),
    **dict.fromkeys((".png", ".jpg"), read_digits),
    ".jsonl": lambda path: [
        read_number(RECOGNISER, segment_strokes(strokes)) for strokes in read_stroke_file(path).values()
    ],
}


@pytest.mark.parametrize("suffix", READERS)
def test_the_samples_are_sound(tmp_path, suffix):
    (tmp_path / f"f{suffix}").write_bytes(sample(suffix))
    assert READERS[suffix](tmp_path / f"f{suffix}")


@pytest.fixture
def one_pool_for_parquet(monkeypatch):
    """Try all the files in one worker, until one of them ends it. Starting one for each takes most of a minute."""
    with WorkerPool(low_priority=False) as pool:
        monkeypatch.setattr("bvdesk.tables.arrow.WorkerPool", lambda **_: nullcontext(pool))
        yield


@pytest.mark.usefixtures("one_pool_for_parquet")
@pytest.mark.parametrize("suffix", READERS)
@settings(max_examples=150)
@given(damage)
def test_damaged_bytes(tmp_path, suffix, changes):
    (tmp_path / f"f{suffix}").write_bytes(damaged(sample(suffix), changes))
    with suppress(bvdesk.InputError):
        READERS[suffix](tmp_path / f"f{suffix}")


@settings(max_examples=600)
@given(
    st.sampled_from(["consistency", "cross-validation", "bagging", "figure-17", "histogram"]),
    st.integers(0, 999),
    odd_values,
)
def test_a_study_with_one_odd_value(name, choose, value):
    with suppress(bvdesk.InputError):
        find_study(with_one_value_replaced(preset(name).mapping(), choose, value)).check_ready()


@settings(max_examples=300)
@given(st.integers(0, 9999), odd_values)
def test_a_saved_result_with_one_odd_value(tmp_path, choose, value):
    with zipfile.ZipFile(SAVED) as source, zipfile.ZipFile(tmp_path / "f.bvd", "w") as target:
        for name in source.namelist():
            content = source.read(name)
            target.writestr(
                name,
                json.dumps(with_one_value_replaced(json.loads(content), choose, value))
                if name == "result.json"
                else content,
            )
    with suppress(bvdesk.InputError):
        look_at(tmp_path / "f.bvd")


@given(st.integers(0, 999), odd_values)
def test_taught_digits_with_one_odd_value(choose, value):
    stored = {
        "format": taught.FORMAT,
        "version": 1,
        "digits": [
            {"key": "k", "digit": 1, "strokes": [[[0, 0], [2, 50]]]},
            {"key": "l", "digit": 1, "ink": ["#"] * 9},
        ],
    }
    taught.taught_file().parent.mkdir(exist_ok=True)
    taught.taught_file().write_text(json.dumps(with_one_value_replaced(stored, choose, value)))
    with suppress(bvdesk.InputError):
        assert Recogniser(taught.read_taught_digits()).read(drawn(7)).digit == 7
