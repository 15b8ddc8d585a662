"""Model-made tables whose rows are known to depend on each other, or known not to. The target is always `y`."""

import numpy as np
import pandas as pd


def with_neutral_names(table):
    return table.set_axis([name if name == "y" else f"x{index}" for index, name in enumerate(table)], axis=1)


def shuffled(table, random):
    return table.iloc[random.permutation(len(table))]


def as_classes(table):
    return table.assign(y=np.where(table.y > table.y.median(), "high", "low"))


def numbers(values):
    return pd.DataFrame(values).add_prefix("v")


def labels(indices):
    return np.array([f"k{index:03d}x" for index in indices])


def clusters(random, sizes):
    """Return each row's subject, and a table in which a subject's inputs are alike, and its targets share an effect."""
    subject = np.arange(len(sizes)).repeat(sizes)
    width = random.integers(3, 8)
    inputs = random.normal(size=(len(sizes), width))[subject]
    inputs += random.uniform(0.05, 0.4) * random.normal(size=inputs.shape)
    y = (
        inputs[:, 0]
        + random.normal(size=len(sizes))[subject]
        + random.uniform(0.1, 0.6) * random.normal(size=len(subject))
    )
    return subject, numbers(inputs).assign(y=y)


def equal_sizes(random):
    return np.full(random.integers(25, 80), random.integers(5, 15))


def unequal_sizes(random):
    return random.integers(3, 20, random.integers(25, 80))


def drift(random, n_rows, width, persistence):
    values = random.normal(size=(n_rows, width))
    for row in range(1, n_rows):
        values[row] += persistence * values[row - 1]
    return values / values.std(axis=0)


def drifting(random, n_rows, persistence=0.98):
    series = drift(random, n_rows, 4, persistence)
    return numbers(series[:, :3]).assign(y=series[:, 0] + series[:, 3] + 0.2 * random.normal(size=n_rows))


# Dependent


def labelled_subjects(random):
    subject, table = clusters(random, unequal_sizes(random))
    return shuffled(table.assign(plot=labels(subject)), random)


def numbered_subjects(random):
    subject, table = clusters(random, unequal_sizes(random))
    return shuffled(table.assign(batch=subject), random)


def subjects_of_one_class(random):
    subject, table = clusters(random, equal_sizes(random))
    return shuffled(
        table.assign(tank=1000 + 7 * subject, y=random.choice(["ill", "well"], subject.max() + 1)[subject]), random
    )


def subjects_with_visits(random):
    sizes = random.integers(4, 10, random.integers(15, 60))
    subject = np.arange(len(sizes)).repeat(sizes)
    visit = np.concatenate([np.arange(size) for size in sizes])
    y = 0.3 * visit + random.normal(size=len(sizes))[subject] + 0.6 * random.normal(size=len(subject))
    return pd.DataFrame({"tree": subject, "visit": visit, "v": random.normal(size=len(subject)), "y": y})


def replicated_assays(random):
    run, dose, _ = np.indices((random.integers(9, 16), 8, 3)).reshape(3, -1)
    y = np.sqrt(dose) + 0.3 * random.normal(size=16)[run] + 0.1 * random.normal(size=len(run))
    return pd.DataFrame({"v0": labels(run), "v1": dose, "y": y})


def subjects_numbered_by_their_means(random):
    subject, visit = np.indices((random.integers(10, 19), 8)).reshape(2, -1)
    y = np.sort(random.normal(size=subject.max() + 1))[subject] + visit / 4 + 0.2 * random.normal(size=len(visit))
    return pd.DataFrame({"v0": subject + 1, "v1": visit, "y": y})


def many_blocks_with_strays(random):
    block = np.arange(150).repeat(random.integers(3, 20, 150))
    block[random.integers(len(block), size=5)] = 0
    y = 0.6 * random.normal(size=150)[block] + random.normal(size=len(block))
    return pd.DataFrame({"v0": labels(block), "v1": random.normal(size=len(block)), "y": y})


def short_yearly_series(random):
    return pd.DataFrame({"time": 1950 + np.arange(40), "y": drift(random, 40, 1, 0.8)[:, 0]})


def subjects_called_idcode(random):
    subject = random.integers(150, size=600)
    x = random.normal(size=600)
    return pd.DataFrame(
        {"idcode": subject, "v": x, "y": x + random.normal(size=150)[subject] + random.normal(size=600)}
    )


def subjects_known_by_their_traits(random):
    subject, table = clusters(random, unequal_sizes(random))
    traits = random.normal(size=(subject.max() + 1, 2)).round(3)[subject]
    return shuffled(table.assign(v1=traits[:, 0], v2=traits[:, 1]), random)


def equal_runs(random):
    return clusters(random, equal_sizes(random))[1]


def unequal_runs(random):
    return clusters(random, unequal_sizes(random))[1]


def runs_of_classes(random):
    return as_classes(unequal_runs(random))


def runs_sorted_by_class(random):
    return subjects_of_one_class(random).drop(columns="tank").sort_index().sort_values("y", kind="stable")


def undated_series(random):
    return drifting(random, random.integers(200, 900), random.uniform(0.85, 1))


def undated_classes(random):
    return as_classes(undated_series(random))


def lagged_series(random):
    series = pd.Series(drift(random, 400, 1, random.uniform(0.5, 0.95))[:, 0])
    return pd.DataFrame({"v1": series.shift(1), "v2": series.shift(2), "y": series}).dropna()


def dates_in_parts(random):
    days = pd.date_range("2019-03-05", periods=random.integers(300, 900))
    table = drifting(random, len(days)).assign(year=days.year, month=days.month, day=days.day)
    return shuffled(table, random)


def weekly_panel(random):
    weeks = pd.date_range("2020-01-05", periods=random.integers(30, 80), freq="W").strftime("%Y-%m-%d")
    areas = []
    for label in labels(range(random.integers(3, 12))):
        area = drifting(random, len(weeks), 0.9)
        areas.append(area.assign(date=weeks, area=label, y=area.y + 5 * random.normal()))
    return shuffled(pd.concat(areas), random)


# Independent


def ordinary(random):
    """Make a table with a town, a brand, a month, an age and a dose, each of which has an effect."""
    n_rows = random.integers(200, 1500)
    n_towns = random.integers(10, 60)
    town = random.integers(n_towns, size=n_rows)
    brand = np.minimum(random.geometric(0.15, n_rows), 25) - 1
    month = random.integers(1, 13, n_rows)
    age = random.integers(18, 70, n_rows)
    dose = 5 * random.integers(12, size=n_rows)
    x = random.normal(size=(n_rows, 3))
    x[:, 1] += 0.7 * random.normal(size=25)[brand]
    x[:, 2] += (age - 44) / 10
    y = np.sin(2 * x[:, 0]) + x[:, 1] + ((age - 40) / 20) ** 2 + np.sqrt(dose) / 3 + 0.5 * random.normal(size=n_rows)
    y += random.normal(size=n_towns)[town] + random.normal(size=25)[brand] + np.cos(month / 2)
    return numbers(x).assign(town=labels(town), brand=labels(brand), month=month, age=age, dose=dose, y=y)


def ordinary_with_codes(random):
    table = ordinary(random)
    return with_neutral_names(table.assign(town=table.town.factorize()[0], brand=table.brand.factorize()[0]))


def sorted_by_target(random):
    return ordinary(random).sort_values("y")


def sorted_by_class(random):
    return as_classes(ordinary(random)).sort_values("y", kind="stable")


def sorted_by_an_input(random):
    return ordinary(random).sort_values(random.choice(["v0", "v2", "age", "dose", "month"]))


def sorted_by_town(random):
    return ordinary(random).sort_values("town")


def sorted_by_two_columns(random):
    return ordinary(random).sort_values([random.choice(["brand", "dose"]), random.choice(["y", "v1", "age"])])


def towns_in_regions(random):
    table = ordinary(random)
    return table.assign(region=table.town.factorize()[0] % 4)


def sales_with_year_and_month(random):
    table = ordinary(random)
    return table.assign(year=random.integers(2015, 2021, len(table)), y=table.y + 2 * np.cos(table.month / 2))


def sampled_curve(random):
    x = np.linspace(0, 1, random.integers(100, 600))
    y = np.sin(random.uniform(5, 40) * x) + random.uniform(0.01, 0.3) * random.normal(size=len(x))
    return pd.DataFrame({"x": x, "square": x**2, "wave": np.cos(9 * x), "y": y})


def curve_at_sorted_points(random):
    x = np.sort(random.uniform(-3, 3, random.integers(100, 600)))
    y = np.sin(random.uniform(1, 6) * x) + random.choice([0, 0.02, 0.2]) * random.normal(size=len(x))
    return pd.DataFrame({"x": x, "square": x**2, "wave": np.cos(3 * x), "y": y})


def sorted_in_parts(random):
    table = ordinary(random)
    return table.iloc[np.lexsort((table.y, random.integers(4, size=len(table))))]


def ranked_within_doses(random):
    table = ordinary(random)[["dose", "town", "y"]]
    return table.iloc[np.lexsort((table.y + 0.3 * random.normal(size=len(table)), table.dose))]


def grid_of_settings(random):
    first, second = np.indices(random.integers(10, 25, 2)).reshape(2, -1)
    y = np.sin(first / 4) * np.cos(second / 5) + first / 10 + 0.1 * random.normal(size=len(first))
    return pd.DataFrame({"heat": first, "pressure": second, "y": y})


def factorial_in_the_order_of_its_plan(random):
    settings = random.permutation(np.indices((3, 4, 5)).reshape(3, -1).T).repeat(8, axis=0)
    y = sum(random.normal(size=5)[factor] for factor in settings.T) + 0.5 * random.normal(size=len(settings))
    return numbers(settings).assign(y=y)


def sorted_by_month(random):
    table = ordinary(random).sort_values("month")
    return table.assign(y=table.y + 3 * np.cos(table.month / 2))


def blobs(random):
    kind = np.arange(4).repeat(random.integers(40, 150))
    return numbers(3 * random.normal(size=(4, 5))[kind] + random.normal(size=(len(kind), 5))).assign(y=labels(kind))


def related_counts(random):
    size = random.gamma(4, size=800)
    counts = random.poisson(size[:, None] * [1, 3, 8, 20])
    return numbers(counts).assign(y=np.sqrt(counts[:, 1]) + np.log1p(counts[:, 2]) + 0.1 * random.normal(size=800))


DEPENDENT = (
    labelled_subjects, numbered_subjects, subjects_of_one_class, subjects_with_visits, subjects_called_idcode,
    subjects_known_by_their_traits, equal_runs, unequal_runs, runs_of_classes, runs_sorted_by_class, undated_series,
    undated_classes, lagged_series, dates_in_parts, weekly_panel, replicated_assays, subjects_numbered_by_their_means,
    many_blocks_with_strays, short_yearly_series,
)  # fmt: skip
INDEPENDENT = (
    ordinary, ordinary_with_codes, sorted_by_target, sorted_by_class, sorted_by_an_input, sorted_by_town,
    sorted_by_two_columns, towns_in_regions, sales_with_year_and_month, sampled_curve, grid_of_settings, blobs,
    related_counts, curve_at_sorted_points, sorted_in_parts, ranked_within_doses, factorial_in_the_order_of_its_plan,
    sorted_by_month,
)  # fmt: skip
