import json
import warnings
from xml.etree import ElementTree

import numpy as np
import openpyxl
import pandas as pd
import pytest
from PIL import Image

import bvdesk
from bvdesk.export.latex import escape
from tests.making import command, study

LABELS = ["=1+1", "<b>x</b>", "50%_a", "$\\alpha$ & σ²"]


@pytest.fixture(scope="module")
def result():
    series = [
        {"label": label, "dataset": {"kind": "sinusoid", "grid": 24, "size": 100 + n}} for n, label in enumerate(LABELS)
    ]
    return bvdesk.run(study(sweep=("k", [1, 3, 10, 100]), series=series, seed=7))


def test_a_workbook_holds_numbers_text_and_settings(result, tmp_path):
    result.export(tmp_path / "t.XLSX")
    book = openpyxl.load_workbook(tmp_path / "t.XLSX")
    columns = {column[0].value: column[1:] for column in book["Results"].columns}
    assert [(cell.value, cell.data_type) for cell in columns["series"][::4]] == [(label, "s") for label in LABELS]
    assert [cell.value for cell in columns["total"]] == pytest.approx(result.table["total"], rel=1e-15)
    assert {("seed", 7), ("bvdesk", bvdesk.__version__), ("series[2].dataset.size", 101)} <= set(
        book["Settings"].values
    )


def test_a_csv_is_exact_inert_and_can_be_repeated(result, tmp_path):
    result.export(tmp_path / "t.csv")
    frame = pd.read_csv(tmp_path / "t.csv", converters={"total": float})
    assert frame.series[::4].tolist() == ["'=1+1", *LABELS[1:]]
    assert (
        frame.total.tolist()
        == bvdesk.run(tmp_path / "t.csv.study.toml").table["total"].tolist()
        == result.table["total"].tolist()
    )


def test_latex_is_escaped(result, tmp_path):
    assert escape(" ".join(LABELS)) == (
        r"=1+1 \textless{}b\textgreater{}x\textless{}/b\textgreater{} 50\%\_a "
        r"\$\textbackslash{}alpha\$ \& $\sigma$\textsuperscript{2}"
    )
    result.export(tmp_path / "t.tex")
    text = (tmp_path / "t.tex").read_text(encoding="utf-8")
    assert "% seed = 7" in text
    assert rf"${result.table['total'][0]:.4f} \pm {result.table['total_se'][0]:.4f}$" in text


def test_maps_export_as_grids(result, tmp_path):
    result.export(tmp_path / "m.npz")
    with np.load(tmp_path / "m.npz") as maps:
        assert maps["series2_variance"].shape == (4, 6, 24)
        assert maps["series2_variance"].mean(axis=(1, 2)) == pytest.approx(result.table["variance"][4:8])
        assert json.loads(str(maps["study"]))["seed"] == 7


def test_figures_hold_real_text_and_their_origin(result, tmp_path):
    for suffix in ("svg", "pdf", "png"):
        result.export(tmp_path / f"f.{suffix}")
    assert set(LABELS) <= {node.text for node in ElementTree.parse(tmp_path / "f.svg").findall(".//{*}text")}
    assert b"/FontFile2" in (tmp_path / "f.pdf").read_bytes()
    assert b'"seed": 7' in (tmp_path / "f.pdf").read_bytes()
    with Image.open(tmp_path / "f.png") as picture:
        assert json.loads(picture.text["Description"])["study"] == result.study.mapping()


def test_a_png_4000_pixels_wide_is_the_same_picture(result, tmp_path):
    result.save(tmp_path / "r.bvd")
    for dpi in (200, 800):
        assert (
            command(
                "export", tmp_path / "r.bvd", tmp_path / f"{dpi}.png", "--width", 5, "--height", 3, "--dpi", dpi
            ).exit_code
            == 0
        )
    with Image.open(tmp_path / "200.png") as small, Image.open(tmp_path / "800.png") as large:
        assert large.size == (4000, 2400)
        ink = [
            255 - np.asarray(picture.convert("L").resize((50, 30), Image.Resampling.BOX), float)
            for picture in (small, large)
        ]
    assert ink[1].sum() == pytest.approx(ink[0].sum(), rel=0.05)
    assert np.corrcoef(ink[0].ravel(), ink[1].ravel())[0, 1] > 0.99


@pytest.mark.parametrize(
    ("name", "choices", "message"),
    [("f.bmp", {}, "must end in"), ("f.png", {"plot": "map"}, '"maps"'), ("f.png", {"dpi": 2400, "width": 50}, "megapixels"),
     ("f.png", {"value": 2}, "one of the sweep's"), ("no/f.csv", {}, "No such file")],
)  # fmt: skip
def test_bad_exports_are_refused(result, tmp_path, name, choices, message):
    with pytest.raises(bvdesk.InputError, match=message):
        result.export(tmp_path / name, **choices)


@pytest.mark.filterwarnings("ignore::bvdesk.core.errors.MissingGlyphsWarning")
@pytest.mark.parametrize("character", ["\x01", "\x1b", "\uffff"])
def test_an_svg_is_xml_whatever_a_label_holds(tmp_path, character):
    named = {"parameter": "k", "values": [1, 2], "names": [f"a{character}", "b"]}
    result = bvdesk.run(study(series=[{"label": f"one{character}two", "sweep": named}], title=f"T{character}"))
    result.export(tmp_path / "f.svg", style="slide")
    assert "one\ufffdtwo" in "".join(ElementTree.parse(tmp_path / "f.svg").getroot().itertext())


def test_drawing_leaves_the_callers_warning_filters_alone_and_warns_once(tmp_path):
    result = bvdesk.run(study(series=[{"label": "\U00010900\U0010fffd"}]))
    with warnings.catch_warnings(record=True, action="always") as heard:
        before = list(warnings.filters)
        result.plot()
        assert warnings.filters == before
        for suffix in ("png", "svg", "pdf"):
            result.export(tmp_path / f"f.{suffix}")
    assert [each.category.__name__ for each in heard] == ["MissingGlyphsWarning"] * 4
