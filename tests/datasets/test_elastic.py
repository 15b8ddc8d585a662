import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

import bvdesk
from bvdesk.datasets.digits.collection import load_shipped_digits
from bvdesk.datasets.digits.elastic import Shapes, distances
from bvdesk.datasets.digits.pair_tables import PairTable
from tests.making import study

DIGITS = load_shipped_digits().images.reshape(-1, 16, 16)
images = st.integers(0, len(DIGITS) - 1).map(lambda row: DIGITS[row]) | st.tuples(
    st.integers(0, 999), st.floats(0, 1)
).map(lambda made: (np.random.default_rng(made[0]).random((16, 16)) < made[1]).astype(np.uint8))


def edges_of(nodes, black):
    steps = np.abs(nodes[:, None] - nodes[None])
    mass = np.where(black, 4, 1)
    return (steps.max(axis=2) == 1) * np.outer(mass, mass) / np.maximum(steps.sum(axis=2), 1)


def cost_of(nodes, black, ends):
    weights, u = edges_of(nodes, black), ends - nodes
    strain = (weights * ((u[:, None] - u[None]) ** 2).sum(axis=2)).sum() / weights.sum()
    return strain + 3 * (1 - len(np.unique(ends, axis=0)) / len(nodes))


def plain_search(source, target):
    """The search as docs/methods.md gives it, one node at a time."""
    source, target = np.pad(source, 16).astype(bool), np.pad(target, 16).astype(bool)
    nodes = np.argwhere(ndimage.binary_dilation(source))
    black, pixels = source[tuple(nodes.T)], {colour: np.argwhere(target == colour) for colour in (False, True)}

    def nearest(s, place):
        return pixels[black[s]][((pixels[black[s]] - place) ** 2).sum(axis=1).argmin()]

    def moments(ink):
        y, x = np.nonzero(ink)
        slant = np.cov(x, y, bias=True)[0, 1] / (y.var() + 0.25)
        return y.mean(), x.mean(), np.sqrt(y.var() + 0.25), np.sqrt((x - slant * y).var() + 0.25), slant

    (y0, x0, sy0, sx0, a0), (y1, x1, sy1, sx1, a1) = moments(source), moments(target)
    dy, dx = nodes[:, 0] - y0, nodes[:, 1] - x0
    f = np.column_stack([y1 + dy * sy1 / sy0, x1 + np.clip(sx1 / sx0, 0.5, 2) * (dx - a0 * dy) + a1 * dy * sy1 / sy0])
    blur = np.maximum(2 - np.abs(nodes[:, None] - nodes[None]), 0).prod(axis=2) * np.where(black, 4, 1)
    for _ in range(3):
        for s, place in enumerate(np.floor(f + 0.5).astype(int)):
            if target[tuple(place)] != black[s]:
                f[s] = nearest(s, place)
        for _ in range(3):
            f = nodes + blur @ (f - nodes) / blur.sum(axis=1, keepdims=True)
    f, weights = np.array([nearest(s, place) for s, place in enumerate(np.floor(f + 0.5))]), edges_of(nodes, black)
    corner = Shapes(source[None, 16:-16, 16:-16]).corners[0]
    for s in np.tile(np.argsort((nodes + corner) % 2 @ [2, 1], kind="stable"), 2):
        goal = nodes[s] + weights[s] @ (f - nodes) / weights[s].sum()
        for step in np.ndindex(2, 2):
            other = nearest(s, np.floor(goal + 1e-3) + step)
            if ((other - goal) ** 2).sum() < ((f[s] - goal) ** 2).sum() - 1e-4:
                f[s] = other
    return cost_of(nodes, black, f)


def test_the_kernel_finds_what_the_plain_search_finds():
    chosen = DIGITS[7::230]
    ready = Shapes(chosen)
    found = ready.costs(5, ready, np.arange(len(chosen)))
    plain = [plain_search(chosen[5], target) for target in chosen]
    assert np.median(np.abs(found - plain)) < 1e-5
    np.testing.assert_allclose(found, plain, rtol=0.05, atol=1e-5)  # float32 may round a node the other way


@given(images, images)
def test_the_map_keeps_colours_and_has_the_stated_cost(source, target):
    if source.any() and target.any():
        ours, theirs = Shapes(source[None]), Shapes(target[None])
        match = ours.map(0, theirs, 0)
        assert np.array_equal(np.pad(target, 60)[tuple(match.ends.T.astype(int) + 60)], match.black)
        assert len(match.starts) == ndimage.binary_dilation(np.pad(source, 1)).sum()
        assert ours.costs(0, theirs, [0])[0] == pytest.approx(cost_of(match.starts, match.black, match.ends), rel=1e-4)


@given(images, images, images)
def test_symmetric_and_zero_on_identity(one, two, three):
    found, swapped = distances(np.array([one, two, one])), distances(np.array([three, two, one]))
    assert found[0, 1] == swapped[1, 2] >= 0
    assert found[0, 2] == 0


@given(images, images, st.integers(0, 8), st.integers(0, 8))
def test_shifts_are_free(one, two, down, right):
    shifted = np.pad(one, ((down, 8 - down), (right, 8 - right)))
    found = distances(np.array([shifted, np.pad(one, 4), np.pad(two, 4)]))
    assert (found[0, 1], found[0, 2]) == (0, distances(np.array([one, two]))[0, 1])


def test_the_table_resumes_and_equals_direct_distances():
    table = PairTable(DIGITS[::250].reshape(20, -1), pool_start=8)
    table.pending()[0]()
    assert len(table.pending()) == 19
    for chunk in table.pending():
        chunk()
    assert np.array_equal(table.between(np.arange(20), np.arange(8, 20)), distances(DIGITS[::250])[:, 8:])


def filled(images, pool=8):
    """A table, and how many of its rows had to be measured."""
    table = PairTable(images.reshape(len(images), -1), pool)
    return table, len([chunk() for chunk in table.pending()])


def test_a_table_measures_only_what_no_smaller_or_larger_pool_has(tmp_path, monkeypatch):
    monkeypatch.setattr("bvdesk.kernels.array_cache.KERNEL_CACHE_FOLDER", tmp_path)
    images = DIGITS[1::125]
    expected = distances(images)
    measure, n_measured = Shapes.costs, []
    monkeypatch.setattr(Shapes, "costs", lambda *given: n_measured.append(len(given[-1])) or measure(*given))
    tables = [filled(images[:size])[0] for size in (15, 40, 27)]
    assert sum(n_measured) == 40**2 - 8**2
    for table in tables:
        size = len(table.images)
        assert np.array_equal(table.between(np.arange(size), np.arange(8, size)), expected[:size, 8:size])


def test_a_full_table_is_kept_for_those_very_images(tmp_path, monkeypatch):
    monkeypatch.setattr("bvdesk.kernels.array_cache.KERNEL_CACHE_FOLDER", tmp_path)
    images, rows = DIGITS[::250].copy(), (np.arange(20), np.arange(8, 20))
    (first, measured), (second, measured_again) = filled(images), filled(images)
    assert (measured, measured_again) == (20, 0) and np.array_equal(first.between(*rows), second.between(*rows))
    (file,) = tmp_path.iterdir()
    content = bytearray(file.read_bytes())
    content[len(content) // 2] ^= 1
    file.write_bytes(content)
    assert filled(images)[1] == 20
    images[3, 0, 0] ^= 1
    assert filled(images)[1] == 20
    assert [filled(images, pool)[1] for pool in range(9, 20)] == [20] * 11
    assert len(list(tmp_path.iterdir())) == 12


def test_elastic_matching_is_far_better_on_clean_digits():
    series = [{"learner": {"kind": "knn", "metric": metric}} for metric in ("hamming", "elastic")]
    table = bvdesk.run(study(dataset={"kind": "digits", "flip": 0}, sweep=("k", range(1, 6)), series=series)).table
    assert table["total"][5:].min() <= 0.3 * table["total"][:5].min()
