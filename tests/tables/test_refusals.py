"""One refusal lists every problem, and the workarounds that it names work."""

import re
import shlex
import tomllib

import numpy as np
import pandas as pd
import pytest

import bvdesk
from bvdesk.controllers.table_preview import read_preview
from bvdesk.diagnosis.table import Table
from tests.making import command

X, Y = np.random.default_rng(0).uniform(1, 9, (2, 60)).round(2)


def table(**columns):
    return pd.DataFrame({"x": X, "y": Y} | columns).to_csv(index=False)


def refusal_of(read, *arguments, **settings):
    with pytest.raises(bvdesk.InputError) as refusal:
        read(*arguments, **settings)
    return str(refusal.value)


def settings_in(advice):
    """Of a sentence such as: add 3, 4 to skip_rows and set decimal = "point"."""
    steps = re.sub(r"add ([\d, ]+) to skip_rows", r"set skip_rows = [\1]", advice)
    return tomllib.loads(steps.removeprefix("set ").replace(" and set ", "\n"))


REFUSED = {
    "a word": table(**{"my a": ["oops", *X[1:]]}),
    "bounds": table(a=["<0.5"] * 40 + list(X[:20])),
    "percent": table(a=["60", *(f"{value}%" for value in X[1:])]),
    "uneven": table() + "1,2,3\n4,5,6\n",
    "mark": "x;y\n" + "".join(f"{n % 7};{n + 1},234\n" for n in range(30)),
    "all at once": "x;y\n" + "".join(f"{n};{n + 1},234\n" for n in range(30)) + "oops;1,234\n1;2;3\n",
}


@pytest.mark.parametrize("content", REFUSED.values(), ids=REFUSED)
def test_a_refusal_names_workarounds_that_work_where_it_appears(read, tmp_path, content):
    in_a_study = re.findall(r", ((?:set|add) .*?)\.(?: |$)", refusal_of(read, content))
    assert in_a_study
    for advice in in_a_study:
        assert len(read(None, **settings_in(advice))) >= 20

    arguments = "diagnose", tmp_path / "t.csv", "--target", "y", "--learner", "ridge", "--replicates", 2, "--no-advice"
    options = re.findall(r", add (--.*?)\.(?: |$)", command(*arguments).stderr.strip())
    assert len(options) == len(in_a_study)
    assert command(*arguments, *shlex.split(options[0])).exit_code == 0


def test_stray_words_in_several_columns_have_one_workaround(case):
    message = refusal_of(case, "stray_words.csv")
    assert re.findall(r'Column "(\w+)", row (\d+)', message) == [("years", "13"), ("rooms", "27"), ("days", "42")]
    (advice,) = re.findall(r", (set .*)\.$", message)
    assert np.isnan(case("stray_words.csv", **settings_in(advice)).inputs).sum(axis=0).tolist() == [1, 1, 1]


def test_problems_behind_the_first_are_listed_with_it(read):
    message = refusal_of(read, REFUSED["all at once"])
    assert all(cause in message for cause in ("Row 33 has 3 fields", '"oops" is not a number', "thousands separator"))


def test_a_workaround_that_fails_is_not_named(read):
    few_numbers = table(y=[*Y[:15], "oops", *[""] * 44])
    assert re.fullmatch(
        r'Column "y", row 17: "oops" is not a number\. Too few rows: [^=]*', refusal_of(read, few_numbers)
    )
    names = table(x=[f"flat {n}" for n in range(60)])
    assert refusal_of(read, names).endswith('"x" (free text or an id). Choosing a type keeps one.')


def test_a_wide_table_with_a_word_in_every_column_has_a_short_list_of_causes(read):
    message = refusal_of(read, table(**{f"a{n}": [*X[:-1], "oops"] for n in range(40)}))
    assert (message.count("is not a number"), message.count('= "number"')) == (10, 40)
    assert "So it is in 30 more columns." in message


def test_the_preview_names_a_workaround_before_it_has_a_target(tmp_path):
    (tmp_path / "t.csv").write_text(REFUSED["uneven"])
    assert read_preview(Table(file=tmp_path / "t.csv")).problem.endswith("add 62, 63 to Leave out rows.")


@pytest.mark.parametrize(
    ("name", "target", "encoding"),
    [
        ("korean_cp949.csv", "가격", "cp949"),
        ("big5.csv", "體重", "big5"),
        ("gbk.csv", "价格", "gb18030"),
        ("dos.csv", "vægt", "cp850"),
        ("japanese_cp932.csv", "高さ", "cp932"),
    ],
)
def test_another_encoding_is_met_with_the_option_that_reads_it(case, name, target, encoding):
    assert re.search(f"the encoding option: .*{encoding}", refusal_of(case, name, target=target))
    assert case(name, target=target, encoding=encoding).target_name == target


@pytest.mark.parametrize("encoding", ["shift_jis", "cp1251"])
def test_advice_on_the_encoding_is_not_given_twice(case, encoding):
    message = refusal_of(case, "japanese_cp932.csv", target="高さ", encoding=encoding)
    assert message.endswith(f"not in {encoding}, change the encoding option, or save the file as UTF-8.")


def test_a_misspelt_name_in_unicode_is_not_put_down_to_the_encoding(read):
    assert "encoding" not in refusal_of(read, table(größe=X), target="große")


def test_a_far_off_cell_is_named_as_the_cause(case):
    message = refusal_of(case, "stray_mid.xlsx")
    assert "one value lies far from the rest" in message
    assert "damaged" not in message
