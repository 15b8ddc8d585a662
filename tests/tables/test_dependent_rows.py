"""Dependence is found by how the rows behave, and each split keeps apart what it should. All tables are model-made."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.linear_model import Ridge
from sklearn.model_selection import GroupKFold, KFold, cross_val_score
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import bvdesk
from bvdesk.diagnosis.checks import checks_of
from bvdesk.document.storage.table_format import decode_table, encode_table
from bvdesk.tables.arrays import SplitArguments, frame_from_arrays
from tests.tables import made_up


def frame_of(table, **given):
    return frame_from_arrays(table.drop(columns="y"), table["y"], SplitArguments(**given), None)


def splits_of(frame):
    return [(frame.split, frame.split_column), *((other.kind, other.column) for other in frame.other_splits)]


def are_same_groups(first, second):
    return (pd.factorize(first)[0] == pd.factorize(second)[0]).all()


def yearly_panel(n_firms=30, n_years=10):
    random = np.random.default_rng(0)
    firm, year = np.indices((n_firms, n_years)).reshape(2, -1)
    y = random.normal(size=n_firms)[firm] + 0.1 * year + 0.3 * random.normal(size=len(firm))
    table = pd.DataFrame({"firm": firm, "year": 2001 + year, "v": random.normal(size=len(firm)), "y": y})
    return made_up.shuffled(table, random).reset_index(drop=True)


@pytest.mark.parametrize(
    ("name", "target", "split", "column"),
    [
        ("panel_farm.csv", "y", "groups", "farm"),
        ("balanced_subjects.csv", "y", "groups", "subject"),
        ("units_no_header.txt", "column 2", "groups", "column 1"),
        ("panel.csv", "y", "groups", ""),
        ("date_parts.csv", "y", "time", "year, month, day, hour"),
        ("weekly_panel.csv", "y", "time", "date"),
        ("timeclasses.csv", "y", "time", ""),
    ],
)
def test_a_dependent_table_is_split_with_caution_as_a_file_a_data_frame_or_an_array(
    case, cases, name, target, split, column
):
    frame = case(name, target=target)
    assert splits_of(frame)[:2] == [(split, column), ("random", "")]
    if name.endswith(".csv"):
        table = pd.read_csv(cases / name)
    else:
        table = pd.read_csv(cases / name, sep=" ", names=["column 1", "y", "a", "b", "c"])
    assert splits_of(frame_of(table)) == splits_of(frame)
    inputs = table.drop(columns="y").to_numpy()
    unnamed = frame_from_arrays(inputs, table["y"].to_numpy(), SplitArguments(), None)
    assert unnamed.split == split
    assert are_same_groups(unnamed.groups, frame.groups)


def test_places_are_not_called_a_time(case):
    assert "time" not in dict(splits_of(case("transects.csv")))
    track = made_up.undated_series(np.random.default_rng(0)).rename(columns={"v0": "latitude", "v1": "longitude"})
    assert splits_of(frame_of(track)) == [("groups", ""), ("random", "")]


@pytest.mark.parametrize("make", made_up.DEPENDENT)
def test_each_kind_of_dependence_is_found(make):
    assert frame_of(make(np.random.default_rng(0))).split != "random"


@pytest.mark.parametrize("make", made_up.INDEPENDENT)
def test_categories_sorting_and_curves_are_not_taken_for_dependence(make):
    assert frame_of(make(np.random.default_rng(0))).split == "random"


def test_a_town_stays_an_input_and_is_offered_as_another_split(case):
    frame = case("towns.csv")
    assert splits_of(frame) == [("random", ""), ("groups", "town")]
    by_town = frame.split_as(frame.other_splits[0])
    assert are_same_groups(by_town.groups, frame.inputs[:, frame.names.index("town")])
    assert splits_of(case("towns.csv", group="", time="")) == [("random", "")]


def test_a_model_that_fails_on_new_towns_loses_only_the_comparison_with_that_split():
    random = np.random.default_rng(0)
    town = random.choice(12, 400, p=np.arange(3, 15) / 102)
    inputs = pd.DataFrame({"town": made_up.labels(town), "v": random.normal(size=400)})
    y = random.normal(size=12)[town] + 0.3 * random.normal(size=400)

    def other_splits(handle_unknown):
        encoder = make_column_transformer((OneHotEncoder(handle_unknown=handle_unknown), ["town"]))
        model = make_pipeline(encoder, Ridge())
        diagnosis = bvdesk.diagnose(model, inputs, y, advice=False, replicates=5, workers=1).diagnosis
        assert diagnosis.error == pytest.approx(0.3**2, rel=0.3)
        return [other.column for other in diagnosis.other_splits]

    assert (other_splits("ignore"), other_splits("error")) == (["town"], [])


@pytest.mark.parametrize(
    ("name", "count", "split"),
    [("patient", 6, "groups"), ("type_id", 6, "random"), ("batch", 12, "groups"), ("brand", 12, "random")],
)
def test_a_name_decides_where_the_layout_does_not(name, count, split):
    random = np.random.default_rng(0)
    level = np.sort(random.integers(count, size=300))
    y = random.normal(size=count)[level] + 0.5 * random.normal(size=300)
    assert frame_of(pd.DataFrame({name: made_up.labels(level), "v": random.normal(size=300), "y": y})).split == split


def test_runs_end_where_the_subjects_do():
    random = np.random.default_rng(0)
    subject, table = made_up.clusters(random, np.full(40, 9))
    assert are_same_groups(frame_of(table).groups, subject)
    subject, table = made_up.clusters(random, random.integers(3, 20, 50))
    runs_per_subject = pd.Series(frame_of(table).groups).groupby(subject).nunique()
    assert (runs_per_subject == 1).mean() > 0.9


def test_a_measurement_that_shows_the_subjects_stays_an_input():
    frame = frame_of(made_up.subjects_known_by_their_traits(np.random.default_rng(0)))
    assert frame.split == "groups"
    assert frame.group_column in frame.names


def test_a_measurement_that_repeats_only_in_copies_is_not_called_a_subject():
    random = np.random.default_rng(0)
    table = made_up.numbers(random.normal(size=(200, 4))).assign(y=random.normal(size=200))
    frame = frame_of(made_up.shuffled(pd.concat([table, table.head(70)]), random))
    assert [check.code for check in checks_of(frame)] == ["copies"]


def test_even_a_few_copies_stay_together():
    table = made_up.numbers(np.random.default_rng(0).normal(size=(200, 5))).rename(columns={"v4": "y"})
    frame = frame_of(pd.concat([table, table.head(20)]))
    assert splits_of(frame) == [("groups", ""), ("random", "")]
    assert are_same_groups(frame.groups, np.arange(220) % 200)


@pytest.mark.parametrize("spelling", ["%Y %b", "%Y-%b", "%Y %B"])
def test_months_that_follow_their_year_give_an_order_in_time(spelling):
    random = np.random.default_rng(0)
    months = pd.date_range("1990-01-01", periods=120, freq="MS").strftime(spelling)
    table = pd.DataFrame({"when": months, "x": random.normal(size=120), "y": random.normal(size=120).cumsum()})
    frame = frame_of(table.sample(frac=1, random_state=0))
    assert (frame.split, frame.time_columns) == ("time", ("when",))


def test_a_name_and_a_trait_show_subjects_whose_targets_are_not_alike():
    table = yearly_panel().assign(y=np.random.default_rng(1).normal(size=300))
    assert frame_of(table).split == "random"
    assert frame_of(table.assign(is_listed=table.firm % 2)).group_column == "firm"


def test_the_error_is_that_for_new_subjects_though_their_column_was_dropped(cases):
    table = pd.read_csv(cases / "panel_farm.csv")
    inputs, model = table[list("abcd")], KNeighborsRegressor()
    errors = -cross_val_score(
        model, inputs, table.y, groups=table.farm, cv=GroupKFold(), scoring="neg_mean_squared_error"
    )
    diagnosis = bvdesk.diagnose(model, inputs, table.y, advice=False, replicates=5, workers=1).diagnosis
    assert diagnosis.error == pytest.approx(errors.mean(), rel=0.35)


@pytest.mark.parametrize("month", ["%m", "%b"])
def test_a_date_in_parts_orders_shuffled_rows(month):
    random = np.random.default_rng(0)
    days = pd.date_range("2019-10-05", periods=500)
    table = made_up.drifting(random, 500).assign(Day=days.day, Month=days.strftime(month), SaleYear=days.year)
    table = made_up.shuffled(table, random)
    frame, day = frame_of(table), table.index.to_numpy()
    assert frame.time_columns == ("SaleYear", "Month", "Day")
    assert all(day[fold.train].max() < day[fold.test].min() for fold in frame.folds)
    assert (np.where(frame.previous < 0, -1, day[frame.previous]) == day - 1).all()


def test_a_panel_offers_the_other_of_groups_and_time():
    table = yearly_panel()
    by_firm, by_year, at_random = ("groups", "firm"), ("time", "year"), ("random", "")
    assert splits_of(frame_of(table)) == splits_of(frame_of(table, groups="firm")) == [by_firm, at_random, by_year]
    assert splits_of(frame_of(table, time="year")) == [by_year, at_random, by_firm]
    assert splits_of(frame_of(table, time="")) == [by_firm, at_random]
    assert splits_of(frame_of(table, cv=3)) == [("given", "")]


def test_a_region_beside_the_year_is_not_taken_for_the_month():
    table = yearly_panel()
    table.insert(2, "region", table.firm % 9 + 1)
    assert splits_of(frame_of(made_up.with_neutral_names(table))) == [("groups", "x0"), ("random", ""), ("time", "x1")]


def test_the_previous_row_is_the_same_series_last(case, cases):
    table = pd.read_csv(cases / "weekly_panel.csv").rename_axis("row").reset_index()
    expected = table.sort_values("date").groupby(["area", "kind"]).row.shift(fill_value=-1).sort_index()
    assert case("weekly_panel.csv").previous.tolist() == expected.tolist()
    times = np.repeat([np.nan, 3, 1, 2], 10)
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 2)), columns=["v", "y"])
    assert frame_of(table, time=times).previous.tolist() == np.repeat([-1, 39, -1, 29], 10).tolist()


@pytest.mark.parametrize("layout", ["crossed", "staggered", "two waves"])
def test_groups_and_time_are_both_respected(read, layout):
    table = yearly_panel(n_years=2 if layout == "two waves" else 10)
    if layout == "staggered":
        table["year"] += 4 * table.firm
    for frame in (frame_of(table, groups="firm", time="year"), read(table.to_csv(), group="firm", time="year")):
        assert (frame.group_column, frame.time_columns, len(frame.folds)) == ("firm", ("year",), 5)
        for fold in frame.folds:
            train, test = table.iloc[fold.train], table.iloc[fold.test]
            assert train.year.max() < test.year.min()
            assert not set(train.firm) & set(test.firm)
        tested = np.concatenate([fold.test for fold in frame.folds])
        assert len(set(tested)) == len(tested) >= len(table) / 10
    with pytest.raises(bvdesk.InputError, match="Too few groups"):
        frame_of(table, groups=table.firm % 2, time="year")


def test_a_diagnosis_runs_by_groups_and_time():
    table = yearly_panel()
    model = ExtraTreesRegressor(5)
    options = {"advice": False, "replicates": 5, "workers": 1}
    diagnosis = bvdesk.diagnose(
        model, table[["firm", "year"]], table.y, groups=table.firm, time="year", **options
    ).diagnosis
    assert {"repeated-subjects", "time-order"} <= {check.code for check in diagnosis.checks}
    assert diagnosis.error > 0.5  # the noise is 0.09, and a new firm adds 1


@pytest.mark.filterwarnings("ignore:The groups parameter is ignored")
def test_a_splitter_that_ignores_the_groups_is_pointed_out():
    table = yearly_panel()
    careless, careful = (frame_of(table, groups="firm", cv=cv) for cv in (KFold(), GroupKFold()))
    assert "ignored-groups" in [check.code for check in checks_of(careless)]
    assert splits_of(careless) == [("given", ""), ("groups", "firm")]
    assert (checks_of(careful), careful.other_splits) == ([], ())


def test_a_long_or_wide_table_is_judged_by_samples():
    random = np.random.default_rng(0)
    subject, table = made_up.clusters(random, np.full(6000, 5))
    assert are_same_groups(frame_of(table).groups, subject)
    assert frame_of(made_up.shuffled(table.assign(plot=subject), random)).group_column == "plot"
    assert frame_of(made_up.drifting(random, 12_000)).split == "time"
    wide = made_up.numbers(random.normal(size=(300, 200))).join(yearly_panel())
    assert frame_of(wide).group_column == "firm"


def test_the_splits_are_saved_with_the_table():
    frame = frame_of(yearly_panel(), time="year")
    entry = encode_table(frame, lambda array: array)
    restored = decode_table(entry, lambda array: array)
    assert (restored, splits_of(restored)) == (frame, splits_of(frame))
    older = {key: value for key, value in entry.items() if key not in ("other_splits", "previous", "split_column")}
    assert splits_of(decode_table(older, lambda array: array)) == [("time", "")]
    assert decode_table(older, lambda array: array) != frame
    with pytest.raises(ValueError, match="do not fit"):
        decode_table(entry | {"previous": frame.previous + 10}, lambda array: array)


def test_reading_does_not_load_scikit_learn(cases):
    program = (
        "import sys; from bvdesk.tables.reading import ReadingOptions, read_frame;"
        "frame = read_frame(ReadingOptions(file=sys.argv[1], target='y')); print(frame.split, 'sklearn' in sys.modules)"
    )
    output = subprocess.check_output([sys.executable, "-c", program, cases / "panel_farm.csv"], text=True)
    assert output.split() == ["groups", "False"]
