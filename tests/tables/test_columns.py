"""From a body to typed columns, and from those to a frame."""

import numpy as np
import pandas as pd
import pytest

import bvdesk

RANDOM = np.random.default_rng(0)
X, Y = RANDOM.uniform(1, 9, (2, 60)).round(2)
WHOLE = RANDOM.permutation(np.arange(100, 900))[:60]


def table(**columns):
    return pd.DataFrame({"x": X, "y": Y} | columns).to_csv(index=False)


def cycled(*values):
    return (list(values) * 60)[:60]


def with_codes(values, *codes):
    return [*codes, *list(values)[len(codes) :]]


def kinds(frame):
    return {decision.kind for decision in frame.decisions}


@pytest.mark.parametrize(("name", "code"), [("sentinel.csv", -200), ("target999.csv", -999), ("y9999.csv", 9999)])
def test_a_repeated_far_code_is_missing_unless_overruled(case, cases, read, name, code):
    data, frame = pd.read_csv(cases / name), case(name)
    assert frame == read(data.replace(code, np.nan).to_csv(index=False), "blank.csv")
    assert any(f"{code} is far from the rest, so it is read as missing" in note for note in frame.notes)
    for overruled in (case(name, missing=[]), case(name, types=dict.fromkeys(data, "number"))):
        assert np.column_stack([overruled.inputs, overruled.target]).tolist() == data.to_numpy().tolist()


@pytest.mark.parametrize(
    ("coded", "blank", "note"),
    [
        ("sentinel.csv", "sentinel_blank.csv", "-200 is far from the rest"),
        ("survey_codes.csv", "survey_blank.csv", "888888 or 988888 or 999999 is far from the rest"),
        ("likert77.csv", "likert_blank.csv", "-88 or -77 is far from the rest"),
        ("stata_missing.csv", "survey_blank.csv", ".a or .m marks a missing value"),
    ],
)
def test_a_code_equals_a_blank(case, coded, blank, note):
    assert case(coded) == case(blank)
    assert note in " ".join(case(coded).notes)


def test_a_nine_above_a_short_scale_is_kept_and_pointed_out(read):
    values = with_codes(cycled(1, 2, 3, 4, 5), 9, 9, 9)
    frame = read(table(a=values))
    assert (frame.inputs[:, 1].tolist(), "possible_missing_code" in kinds(frame)) == (values, True)


def test_a_letter_after_a_point_is_missing_unless_it_is_a_file_type(read):
    frame = read(
        table(a=with_codes(X, ".z", ".A", "._"), b=cycled("agree", "refuse", ".d"), c=cycled(".py", ".c", ".h"))
    )
    assert (np.isnan(frame.inputs).sum(axis=0).tolist(), frame.categories) == ([0, 3, 20, 0], (0, 0, 2, 3))


def test_points_that_part_thousands(case):
    frame = case("thou_eur.csv")
    assert set(frame.inputs[:, 0]) == {875, 950, 1200, 3450, 12_500}
    assert "thousands" in kinds(frame)
    assert case("thou_eur.csv", decimal="point").inputs[0, 0] == 3.45


@pytest.mark.parametrize("form", ["€{}", "$ {}", "{}\u00a0€", "{} kr", "{} zł", "R$ {}", "{} EUR", "CHF {}"])
def test_thousands_in_any_currency_and_beside_decimal_points(read, form):
    frame = read(table(a=list(map(form.format, cycled("950", "1.200", "12.345")))))
    assert (frame.inputs[:3, 1].tolist(), frame.inputs[:, 0].tolist()) == ([950, 1200, 12_345], X.tolist())


@pytest.mark.parametrize("cells", [("1.200", "2.345", "7"), ("1.200", "0.345", "950"), ("123.456", "120", "950")])
def test_three_decimals_stay_decimals(read, cells):
    assert read(table(a=cycled(*cells))).inputs[:3, 1].tolist() == list(map(float, cells))


@pytest.mark.parametrize("odd", [["250"], ["-200"] * 9])
def test_a_few_whole_cells_leave_three_decimals_as_they_are(read, odd):
    cells = [f"{12 + n / 40:.3f}" for n in range(60 - len(odd))] + odd
    assert read(table(a=cells)).inputs[:2, 1].tolist() == [12, 12.025]


def test_bare_numbers_that_may_part_thousands_are_refused(read):
    content = table(a=cycled("950", "1.200", "12.345"))
    with pytest.raises(bvdesk.InputError, match="may have a decimal mark or a thousands separator"):
        read(content)


def test_dollars_keep_their_point(read):
    assert read(table(x=cycled("$2.381", "$3.450"), y=WHOLE)).inputs[:2, 0].tolist() == [2.381, 3.45]


def test_money_that_nothing_settles_is_refused(read):
    with pytest.raises(bvdesk.InputError, match="may have a decimal mark or a thousands separator"):
        read(table(x=cycled("1.200 €", "3.450 €"), y=WHOLE))


@pytest.mark.parametrize(
    ("values", "missing"),
    [
        (with_codes(cycled(1, 2, 3, 4, 5), 98, 99, 99), 3),
        (with_codes(WHOLE, -9, -9), 2),
        (with_codes(WHOLE * 2, -200, -200), 2),
        (with_codes(X - 5, -999.9, -999.9, 9999, 9999), 4),
        (with_codes(X, 1000, 1000), 2),
        (with_codes(cycled(1, 2, 3, 4, 5), -66, -77, -99), 3),
        (with_codes(cycled(*range(11)), 66, 77, 88, 99), 4),
        (with_codes(WHOLE, 9999995, 9999996, 9999997, 9999998, 9999999), 5),
        (with_codes(X, -1111, 55555, 8888.88), 3),
        (with_codes(cycled(1, 2, 3, 4, 5), -1, -1, -2, -2), 0),  # floors, or degrees
        (with_codes(cycled(*range(1, 25)), 66, 77), 0),
        (with_codes(cycled(0, 1, 2, 3, 4), -1, -1, -2, -2), 0),  # the scale goes on through 0
        (cycled(-3, -2, -1, 1, 2, 3), 0),
        (cycled(3, 7, 11, 22, 77), 0),
        (with_codes(WHOLE, -44, -2), 0),  # outliers
        (with_codes(X, 2e34, 6e39, 4e41, 1e50), 0),
        (with_codes(X, 9999), 0),  # once only
        (with_codes(WHOLE + 5000, 0, 0, 0), 0),  # none is an amount
        (with_codes(WHOLE, 1000, 1000, 1000), 0),  # a cap
        (with_codes(WHOLE - 500, -500, -500), 0),
        (cycled(0, 1, 10, 100, 1000), 0),  # doses
        (cycled(99, 199, 299, 999), 0),  # prices
        (cycled(-9, 0, 9), 0),
        (with_codes(X, 437.5, 437.5), 0),
    ],
)
def test_only_codes_are_taken_for_codes(read, values, missing):
    expected = [np.nan] * missing + values[missing:]
    np.testing.assert_array_equal(read(table(a=values)).inputs[:, 1], expected)


def test_chosen_markers_replace_the_usual_ones(read):
    content = table(a=with_codes(X, "n.d.", "-1.0", ""), b=cycled("NA", "yes", "?"))
    frame = read(content, missing=["N.D.", -1])
    np.testing.assert_array_equal(frame.inputs[:4, 1], [np.nan, np.nan, np.nan, X[3]])
    assert frame.categories == (0, 0, 3)


@pytest.mark.parametrize(
    ("name", "target", "counts"),
    [
        ("booltarget.csv", "y", {"No": 97, "Yes": 103}),
        ("signs3.csv", "y", {"+": 79, "++": 49, "-": 72}),
        ("casey.csv", "y", {"AA": 17, "Aa": 15, "aa": 12, "Bb": 16}),
        ("case_classes.arff", "y", dict.fromkeys(["bit", "bIt", "bet", "bEt"], 20)),
        ("eleven_codes.csv", "y", {str(code): 19 if code < 3 else 18 for code in range(1, 12)}),
        ("class_gap.csv", "kind", dict.fromkeys("123567", 10)),
    ],
)
def test_classes(case, name, target, counts):
    frame = case(name, target=target)
    assert dict(zip(frame.classes, np.bincount(frame.target.astype(int)), strict=True)) == counts
    assert f'The target "{target}" is read as {len(counts)} classes, not as a number.' in frame.notes


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        (["TRUE", "no", "1", "0", "Yes", "false"], 2),
        (["M", "male", "F", "Female"], 2),
        (["<=50K", ">50K", "<=50K.", ">50K."], 2),
        (["T", "F", "N"], 3),
        (["hid", "hId", "had", "hAd"], 4),
        (["A", "a", "B", "b"], 4),
        (["Polish", "polish", "wax"], 3),
        (["red", "Red", "blue", "BLUE", "green"], 3),
        (["red"] * 14 + ["Red"] + ["blue"] * 15, 2),
        (range(15), 15),
        ([*range(12), *[3, 4, 5] * 6], 0),  # a score
        (["yes", "no", "maybe", "y"], 4),
        (["+", "-"], 2),
        ([1, 2, 3, 5, 6, 7], 6),
        ([3, 4, 5, 6, 7, 8], 0),
        ([0, 1, 2, 3] * 14 + [4, 4, 4, 6], 0),  # a count
    ],
)
def test_the_choice_between_classes_and_a_number_is_made_and_stated(read, labels, classes):
    frame = read(table(y=cycled(*labels)))
    assert len(frame.classes) == classes
    assert ("target_classes" if classes else "target_number") in kinds(frame)


def test_the_type_category_merges_letter_case(case):
    assert case("casey.csv", types={"y": "category"}).classes == ("AA", "Bb")


def test_the_type_text_merges_nothing(case):
    assert case("booltarget.csv", types={"y": "text"}).classes == ("N", "No", "Y", "Yes")


@pytest.mark.parametrize(("name", "column"), [("day.csv", "day"), ("no.csv", "NO")])
def test_real_inputs_are_kept(case, cases, name, column):
    frame = case(name)
    assert frame.inputs[:, frame.names.index(column)].tolist() == pd.read_csv(cases / name)[column].tolist()


@pytest.mark.parametrize(
    ("name", "values", "kept"),
    [
        ("NO", WHOLE, True),
        ("Index", WHOLE, True),
        ("key", cycled(*range(12)), True),
        ("store_id", cycled(*range(20)), True),
        ("ID", X * 1.1, True),
        ("date", cycled(1, 2, 3), True),
        ("week", range(60), True),
        ("smoker", cycled("x", ""), True),
        ("No.", range(1, 61), False),
        ("patnr", range(1, 61), False),
        ("patient_id", np.arange(60) // 3, False),
        ("same", [7] * 60, False),
    ],
)
def test_a_name_alone_never_drops_a_column(read, name, values, kept):
    frame = read(table(**{name: values}))
    assert (name in frame.names, "left_out" in kinds(frame)) == (kept, not kept)


def test_numbers_that_may_be_dates_are_kept_and_pointed_out(read):
    frame = read(table(sold=45_000 + WHOLE))
    assert (frame.names, "possible_dates" in kinds(frame)) == (("x", "sold"), True)


def test_a_column_of_many_categories_is_kept(read):
    towns = pd.DataFrame({"town": [f"town {n % 300}" for n in range(900)], "y": RANDOM.random(900)})
    assert read(towns.to_csv(index=False)).categories == (300,)


def test_learners_can_use_all_of_many_categories(case):
    frame = case("towns.csv")
    training, held = np.arange(2400), np.arange(2400, 3000)
    weights = np.linalg.lstsq(frame.encode_rows(training, training), frame.target[training])[0]
    error = np.mean((frame.encode_rows(training, held) @ weights - frame.target[held]) ** 2)
    assert error < 0.02 < 0.9 < frame.target.var()
    assert "rare_categories" not in kinds(frame)


def test_only_a_table_too_large_for_all_its_categories_pools_the_rarest(case, monkeypatch):
    monkeypatch.setattr("bvdesk.tables.frame.MAX_ONE_HOT_CELLS", 3000 * 50)
    frame = case("towns.csv")
    assert frame.encode_rows(rows := np.arange(3000), rows).shape == (3000, 51)
    assert 'all but the 50 commonest in "town"' in frame.notes[-1]


@pytest.mark.parametrize(
    ("name", "column", "first"),
    [
        ("kg.csv", "weight", [36.6, 83.8]),
        ("usd.csv", "p", [509, 860]),
        ("mmss.csv", "duration", [183, 419]),
        ("dur.xlsx", "lap", [133, 157]),
    ],
)
@pytest.mark.parametrize("forced", [False, True])
def test_units_and_durations(case, name, column, first, forced):
    frame = case(name, types={column: "number"} if forced else {})
    values = frame.inputs[:, frame.names.index(column)]
    assert (values[:2].tolist(), np.isnan(values).any()) == (first, False)
    assert kinds(frame) & {"unit", "durations"}


@pytest.mark.parametrize(
    ("form", "scale"),
    [("{} km/h", 1), ("{}m²", 1), ("R$ {}", 1), ("₹{}", 1), ("{} Years", 1), ("{}:00", 60), ("{}:00:00", 3600),
     ("{} days 00:00:00", 86400)],
)  # fmt: skip
def test_other_units(read, form, scale):
    assert read(table(a=list(map(form.format, WHOLE)))).inputs[:, 1].tolist() == (WHOLE * scale).tolist()


def test_units_are_never_mixed(read):
    mixed = read(table(a=[f"{value} {unit}" for value, unit in zip(WHOLE, cycled("g", "kg"), strict=True)]))
    assert 'Columns left out: "a" (numbers in several units). Choosing a type keeps one.' in mixed.notes
    assert '"a" (not all numbers)' in read(table(a=with_codes([f"{value}k" for value in X], "950"))).notes[-1]
    with pytest.raises(bvdesk.InputError, match='Column "a", row 2: "500 g" is not a number'):
        read(table(a=with_codes(X, "500 g")))


def test_codes_are_not_quantities(case, read):
    assert case("zip.csv").categories == (0, 5)
    assert case("zip.csv", types={"zip": "number"}).inputs[2, 1] == 501
    assert (len(case("codes.csv")), case("codes.csv").names) == (60, ("length",))
    assert read(table(bearing=[f"{5 * n:03}" for n in range(60)])).inputs[:3, 1].tolist() == [0, 5, 10]
    assert read(table(card=cycled(*range(2, 11), "J", "Q", "K", "A"))).categories == (0, 13)


def test_flags_and_colons(case):
    frame = case("flags.tsv", target="2021")
    assert (len(frame), frame.inputs[3, 1], np.isnan(frame.inputs[5, 0])) == (60, 5.76, True)
    assert any('as in "5.76 p": rows 5, 12' in note for note in frame.notes)


@pytest.mark.parametrize("form", ["%Y-%m-%d", "%d.%m.%Y", "%m/%d/%Y", "%d/%m/%Y", "%b %d, %Y"])
def test_dates_can_be_kept_as_numbers(read, form):
    days = pd.date_range("1971-01-01", periods=60)
    assert read(table(when=days.strftime(form)), types={"when": "number"}).inputs[:, 1].tolist() == list(
        range(365, 425)
    )


def test_a_compact_date_is_a_date(case):
    frame = case("compact_dates.csv")
    assert (frame.names, frame.split) == (("a",), "time")


@pytest.mark.parametrize(
    "form",
    ["%Y%m%dT%H%M%S", "%Y%m%dT%H%MZ", "%Y%m%d_%H%M%S", "%Y%m%d %H:%M", "%Y%m%d", "%Y%m%d%H%M%S", "%d%b%Y", "%Y%b%d",
     "%d%b%Y:%H:%M:%S", "%b%Y", "%YM%m", "%Y-W%V", "quarters"],
)  # fmt: skip
def test_compact_dates_order_the_rows(read, form):
    days = pd.date_range("1990-02-10", periods=60, freq="91D")
    texts = days.to_period("Q").astype(str) if form == "quarters" else days.strftime(form)
    frame = read(table(sold=texts[::-1], y=np.arange(60) + Y))
    assert (frame.names, frame.split) == (("x",), "time")
    assert frame.folds[-1].test.tolist() == [5, 4, 3, 2, 1, 0]


@pytest.mark.parametrize(
    ("first", "step", "form"),
    [
        ("1959", "YS", "%b-%y"),
        ("1974", "MS", "%d/%m/%y"),
        ("1998", "MS", "%b-%y"),
        ("2015", "MS", "%b-%y"),
        ("2015", "D", "%b-%d"),
    ],
)
def test_two_digit_years_keep_their_order(read, first, step, form):
    days = pd.date_range(first, periods=59, freq=step) + pd.Timedelta(days=12 * (step != "D"))
    frame = read(pd.DataFrame({"x": days.strftime(form), "y": np.arange(59) + Y[:59]}).to_csv(index=False))
    assert (np.diff(frame.inputs[:, 0]) > 0).all()


@pytest.mark.parametrize(("name", "first", "split"), [("Year", 1950, "time"), ("time", 0, "random")])
def test_a_year_orders_a_series_that_has_no_other_input(read, name, first, split):
    assert read(pd.DataFrame({name: first + np.arange(60), "y": np.arange(60) + Y}).to_csv(index=False)).split == split


def test_an_evenly_spread_amount_stays_a_number(read):
    assert read(table(weeks=cycled(*range(15))), target="weeks").classes == ()


def test_a_shuffled_index_is_no_input(read):
    shuffled = pd.DataFrame({"x": X, "y": Y}).sample(frac=0.8, random_state=0)
    assert read(shuffled.to_csv()).names == ("x",)
    assert read(shuffled.to_csv(header=False), target="column 3").names == ("column 1", "column 2")


def test_a_date_is_the_input_of_a_series_that_has_no_other(case, read):
    frame = case("date_and_value.csv")
    assert (frame.inputs[:, 0].tolist(), frame.split) == (list(range(17_897, 17_957)), "time")
    assert case("date_and_value.csv", time="").split == "random"
    noise = read(table(x=pd.date_range("2020", periods=60), remark=[f"remark {n}" for n in range(60)]))
    assert (noise.names, noise.split) == (("x",), "time")


def test_words_forced_to_numbers_are_refused(read):
    with pytest.raises(bvdesk.InputError, match="holds no numbers"):
        read(table(a=cycled("red", "blue")), types={"a": "number"})


def test_groups_ignore_letter_case_and_report_blanks(read):
    labels = [f"P{n // 6}" for n in range(60)]
    frame = read(table(g=["", "", *labels[2:-1], "p9"]), group="g")
    assert np.bincount(frame.groups).tolist() == [2, 4, *[6] * 9]
    assert 'The group "g" is blank in rows 2 and 3. Those rows form one group.' in frame.notes
    with pytest.raises(bvdesk.InputError, match="blank in 50 of 60 rows, the first being row 3"):
        read(table(g=[label * (n % 6 == 0) for n, label in enumerate(labels)]), group="g")


def test_a_result_carries_the_decisions_through_a_file(cases, tmp_path):
    dataset = {"kind": "table", "file": cases / "y9999.csv", "target": "y", "skip_rows": [3]}
    result = bvdesk.run({"replicates": 2, "dataset": dataset, "learner": {"kind": "ridge"}})
    result.save(tmp_path / "r.bvd")
    again = bvdesk.load(tmp_path / "r.bvd")
    decisions = again.study.series[0].dataset.frame.decisions
    assert decisions == result.study.series[0].dataset.frame.decisions
    assert [(each.kind, each.count) for each in decisions] == [
        ("skipped_rows", 1),
        ("target_number", 0),
        ("missing_code", 7),
        ("imputed", 7),
    ]
    assert any("9999" in note for note in again.notes)


def test_times_of_day(read):
    frame = read(table(at=cycled("12:30 AM", "12:30 pm", "1:05:10 PM")))
    assert frame.inputs[:3, 1].tolist() == [1800, 45_000, 47_110]


def test_rows_without_a_target_take_their_numbers_and_groups_with_them(read):
    frame = read(table(y=with_codes(Y, "", ""), g=[f"P{n // 6}" for n in range(60)]), group="g")
    assert (frame.lines.tolist(), np.bincount(frame.groups).tolist()) == (list(range(4, 62)), [4, *[6] * 9])
