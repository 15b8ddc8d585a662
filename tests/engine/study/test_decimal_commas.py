"""A comma in a list of numbers is read as it was meant, or refused. It is never guessed."""

import csv
import io

import pytest

import bvdesk
from bvdesk.engine.study.presets import read_study
from bvdesk.engine.study.study import Study
from tests.making import command, flats, study


def values_of(text, learner="ridge", parameter="alpha"):
    settings = study(learner, "curve") | {"sweep": {"parameter": parameter, "values": text}}
    return list(Study.parse(settings).series[0].sweep.values)


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("0,5; 1,25", [0.5, 1.25]),
        ("0,5;1,25", [0.5, 1.25]),
        ("0,001; 1; 2,5;", [0.001, 1, 2.5]),
        ("0,5; 1.25", [0.5, 1.25]),
        ("1,5E-3; 2", [0.0015, 2]),
        ("0,5 to 1,5 by 0,5; 3", [0.5, 1, 1.5, 3]),
        ("0.5,1.25", [0.5, 1.25]),
        ("0.5,1,2", [0.5, 1, 2]),
        ("1e-3,1e-2", [0.001, 0.01]),
        ("1,10,100", [1, 10, 100]),
        ("100,10,1", [1, 10, 100]),
        ("1,10", [1, 10]),
        ("0, 5, 1, 25", [0, 1, 5, 25]),
        ("1 ,2", [1, 2]),
    ],
)
def test_a_list_with_one_reading_is_read(text, meant):
    assert values_of(text) == meant


@pytest.mark.parametrize(
    "text",
    [
        *(
            "0,5",
            "2,50",
            "1,5",
            "0,05",
            "0,50",
            "1,5e-3",
            ",5; 1",
            "0,5 1,25",
            "0,5, 1,25",
            "0,5,1,25",
            "0,1,0,2",
            "0,5 1.25",
        ),
        *(
            "0,5 to 2 by 0,5",
            "0,5..2,5",
            "0,5\t1,25",
            "1,000",
            "1,500; 2,500",
            "1.000,5; 2",
            "1,2,3; 4",
            "1 000; 2 000",
        ),
    ],
)
def test_a_list_with_two_readings_is_refused(text):
    with pytest.raises(bvdesk.InputError, match=r"sweep\.values: .* can be read in two ways"):
        values_of(text)


def test_whole_numbers_have_no_decimals_but_may_have_thousands():
    assert values_of("1,5", "knn", "k") == [1, 5]
    assert values_of("5,1,3", "knn", "K") == [1, 3, 5]
    assert values_of("1 to 3,10", "knn", "k") == [1, 2, 3, 10]
    assert values_of("100,200", "knn", "size") == [100, 200]
    for text in ("1,500", "100, 1,000", "1,500 2,500", "100; 2,500"):
        with pytest.raises(bvdesk.InputError, match="two ways"):
            values_of(text, "knn", "size")


def test_a_study_file_reads_them_on_both_axes(tmp_path):
    (tmp_path / "s.toml").write_text(
        'dataset = { kind = "curve" }\nlearner = { kind = "ridge" }\n'
        'sweep = { parameter = "alpha", values = "0,5; 1,25", against = { parameter = "size", values = "10,25" } }'
    )
    sweep = read_study(tmp_path / "s.toml").series[0].sweep
    assert (sweep.values, sweep.against.values) == ((0.5, 1.25), (10, 25))


def test_the_command_line_reads_them(tmp_path):
    asked = ["diagnose", flats(tmp_path / "flats.csv"), "--target", "y", "--learner", "ridge", "--no-advice"]
    read = command(*asked, "--format", "csv", "--sweep", "alpha=0,5;1,25")
    assert [float(row["alpha"]) for row in csv.DictReader(io.StringIO(read.stdout))] == [0.5, 1.25]
    refused = command(*asked, "--sweep", "alpha=0,5,1,25")
    assert refused.exit_code == 2 and "two ways" in refused.stderr
