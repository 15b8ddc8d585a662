"""Rows that depend on each other are kept apart, and independent ones are left alone. All tables are model-made."""

import numpy as np
import pandas as pd
import pytest

import bvdesk
from bvdesk.diagnosis.checks import checks_of
from bvdesk.tables.arrays import SplitArguments, frame_from_arrays

DAYS = pd.date_range("2021-01-01", periods=400)


def found(table, kind=None, **given):
    frame = frame_from_arrays(table.drop(columns="y"), table["y"], SplitArguments(**given), kind)
    return frame.split, [(check.code, check.column) for check in checks_of(frame) if check.code != "left-out"]


def walks(seed=0):
    return pd.DataFrame(np.random.default_rng(seed).normal(size=(400, 4)).cumsum(axis=0), columns=list("abcy"))


def panel(name="person", effect=1, seed=0):
    random, people = np.random.default_rng(seed), np.arange(60).repeat(7)
    x = random.normal(size=420)
    y = x + effect * random.normal(size=60)[people] + random.normal(size=420)
    return pd.DataFrame({name: people + 1, "year": np.tile(np.arange(2001, 2008), 60), "x": x, "y": y})


@pytest.mark.parametrize("spelling", ["%Y-%m-%d", "%d.%m.%Y", "%m/%d/%Y", "%d %b %Y"])
def test_models_train_only_on_the_past_however_the_dates_are_spelt_and_ordered(read, spelling):
    table = walks().assign(date=DAYS.strftime(spelling)).sample(frac=1, random_state=0)
    frame, day = read(table.to_csv(index=False)), table.index.to_numpy()
    assert frame.split == "time"
    assert all(day[fold.train].max() < day[fold.test].min() for fold in frame.folds)
    assert sorted(np.concatenate([day[fold.test] for fold in frame.folds])) == list(range(200, 400))


def test_time_is_found_in_an_index_a_counter_or_the_rows_own_order():
    assert found(walks().set_index(DAYS)) == ("time", [("time-order", "index")])
    assert found(walks().assign(t=range(400))) == ("time", [("time-order", "t")])
    assert found(walks()) == ("time", [("time-order", "")])


def test_rows_of_one_date_stay_on_one_side():
    table = walks().assign(date=DAYS[np.arange(400) // 30])
    frame = frame_from_arrays(table.drop(columns="y"), table["y"], SplitArguments(), None)
    assert len(frame.folds) == 5
    assert all(table.date[fold.train].max() < table.date[fold.test].min() for fold in frame.folds)


@pytest.mark.parametrize("name", ["person", "PatientID", "store_id", "chick"])
def test_repeated_subjects_are_found_by_name_or_by_layout(name):
    assert found(panel(name)) == ("groups", [("repeated-subjects", name)])


def test_the_user_can_overrule(case, read):
    assert case("drift.csv").split == "time"
    assert case("drift.csv", time="").split == "random"
    text = panel().to_csv(index=False)
    assert ("person" in read(text).names, "person" in read(text, group="").names) == (False, True)
    assert read(text, types={"person": "category"}).split == "random"
    assert read(text, time="year").split == "time"
    assert found(panel(), groups="") == found(walks(), time=False) == ("random", [])
    with pytest.raises(bvdesk.InputError, match="dates or numbers"):
        read(panel().assign(note=["a", "b"] * 210).to_csv(index=False), time="note")


@pytest.mark.parametrize("seed", range(12))
def test_an_independent_table_is_not_mistaken_however_it_is_sorted(seed):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "date": DAYS[random.integers(400, size=400)],
            "age": random.integers(20, 60, 400),
            "dose": np.arange(400) % 20,
            "town": random.choice([f"town {number}" for number in range(25)], 400),
            "customer_id": random.integers(80, size=400),
            "x": random.normal(size=400),
        }
    )
    effect = table.town.map(lambda town: int(town[5:]) % 7)
    table["y"] = table.age / 5 + np.sqrt(table.dose) + effect + 3 * table.x + random.normal(size=400)
    for column in table:
        assert found(table.sort_values(column)) == ("random", []), column
    assert found(panel(effect=0, seed=seed)) == ("random", [])


def test_copies_are_kept_together_and_chance_repeats_are_not(case):
    twice, once = case("copies.csv"), case("copies_once.csv")
    assert (twice.groups.max() + 1, once.split) == (len(twice) // 2, "random")
    random = np.random.default_rng(0)
    few = pd.DataFrame(random.integers(3, size=(600, 4)), columns=list("abcy"))
    related = pd.DataFrame(random.random((600, 1)) + random.normal(0, 0.2, (600, 13)) > 0.5).rename(columns={0: "y"})
    assert found(few) == found(few.assign(y=few.a + few.b)) == found(related * 1) == ("random", [])


def test_a_column_that_gives_the_target_away_is_named():
    random = np.random.default_rng(0)
    table, slips = pd.DataFrame(random.normal(size=(500, 2)), columns=["x", "z"]), random.random(500) < 0.02
    number, label = table.x + random.normal(size=500), table.x + random.normal(size=500) > 0
    leaks = [
        table.assign(y=number, hint=number.where(~slips, 0)),
        table.assign(y=number, hint=np.exp(number)),
        table.assign(y=label, hint=np.where(label ^ slips, "paid", "open")),
        table.assign(y=label, hint=label + random.normal(0, 0.1, 500)),
    ]
    assert [found(each)[1] for each in leaks] == [[("leak", "hint")]] * 4
    rare = table.x > 2
    assert (
        found(table.assign(y=10 * table.x + random.normal(size=500)))[1]
        == found(table[["z"]].assign(y=rare, w=slips))[1]
        == []
    )
