"""The edge distance against a plain version, and the stored held-out answers against the recogniser."""

import numpy as np
import pytest
from scipy import ndimage

from bvdesk.recognition.few_references import (
    HELD_OUT_ROWS,
    N_VOTING_SETS,
    count_votes,
    held_out_results,
    predict_held_out,
)
from bvdesk.recognition.portraits import edge_mismatches
from bvdesk.recognition.recogniser import Recogniser
from bvdesk.recognition.references import ALL, COUNTS, LETTER, shipped_references
from tests.making import drawn


def plain_edges(portrait):
    down, across = (np.pad(ndimage.sobel(portrait.astype(float), axis)[1:-1, 1:-1], 1) for axis in (0, 1))
    least, lead = np.minimum(abs(across), abs(down)), abs(across) - abs(down)
    axes = [lead.clip(0) * (sign * across > 0) for sign in (1, -1)] + [
        (-lead).clip(0) * (sign * down > 0) for sign in (1, -1)
    ]
    diagonals = [2**0.5 * least * (x * across > 0) * (y * down > 0) for y in (1, -1) for x in (1, -1)]
    edges = np.pad(np.stack(axes + diagonals, axis=-1), ((2, 2), (2, 2), (0, 0)))
    blurred = ndimage.gaussian_filter(edges, 0.8, mode="constant", radius=2, axes=(0, 1))
    return np.sqrt(blurred / blurred.sum())


def test_the_edge_distance_is_that_of_a_plain_version():
    portraits = shipped_references("scans").portraits[::2000]
    ours, expected = plain_edges(portraits[0])[2:26:2, 2:26:2], []
    for theirs in map(plain_edges, portraits):
        gaps = [((ours - theirs[y : y + 24 : 2, x : x + 24 : 2]) ** 2).sum(axis=2) for y in range(5) for x in range(5)]
        expected.append(ndimage.correlate(np.array(gaps), np.ones((1, 3, 3)), mode="constant").min(axis=0).sum())
    np.testing.assert_allclose(edge_mismatches(portraits[0], portraits), expected, rtol=1e-3, atol=1e-6)


def test_the_stored_answers_are_the_recognisers_own():
    indices = np.arange(3, len(HELD_OUT_ROWS), 97)
    fresh = np.array([predict_held_out(int(row)) for row in HELD_OUT_ROWS[indices]])
    assert (fresh == held_out_results().predictions[indices]).mean() > 0.99  # a tie may fall otherwise on another CPU


def test_sets_of_references_are_balanced_nested_and_free_of_letters():
    references = shipped_references("paths")
    few, more = references.rows(3, seed=7), references.rows(10, seed=7)
    assert np.bincount(references.labels[few]).tolist() == [3] * 10 and set(few) < set(more)
    assert set(few) != set(references.rows(3, seed=8)) and LETTER not in references.labels[references.rows(ALL)]


@pytest.mark.parametrize("count", [1, 3, 5])
def test_what_hamming_needs_lies_between_the_counts_that_fall_short_and_suffice(count):
    measured = held_out_results()
    suffices = measured.errors("hamming") <= measured.errors("elastic")[COUNTS.index(count)]
    assert measured.counts[~suffices].max() <= measured.hamming_needs(count) <= measured.counts[suffices].min()
    assert f"about {measured.hamming_needs(count)}." in measured.sentence(count)


def test_votes_scatter_with_one_reference_and_agree_with_many():
    comparison = Recogniser().read(drawn(8)).comparison
    few, many = count_votes(comparison, 1), count_votes(comparison, 200)
    assert few.sum(axis=1).tolist() == [N_VOTING_SETS] * 2 and few[1].max() < N_VOTING_SETS == many[0, 8]
