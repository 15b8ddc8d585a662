"""The running moments, against those of all the fits at once."""

import numpy as np
import pytest

from bvdesk.engine.losses.estimates import JACKKNIFE_BLOCKS, RunningMoments


def spreads_of(fits):
    return np.square(fits - fits.mean(axis=0)).sum(axis=(0, 2))


@pytest.mark.parametrize("n_outputs", [1, 2, 5])
def test_each_block_is_left_out_as_if_its_fits_had_not_been_made(n_outputs):
    random = np.random.default_rng(0)
    fits = 1000 + random.normal(size=(47, 37, n_outputs))
    weights = random.dirichlet(np.ones(37))
    blocks = np.arange(len(fits)) % JACKKNIFE_BLOCKS
    succeeded = (blocks != 3) & (np.arange(len(fits)) != 30)
    running = RunningMoments(n_variants=1, max_fits=len(fits), weights=3 * weights)  # only their proportions count
    for start in range(0, len(fits), 13):
        running.add(start, fits[start : start + 13, None], succeeded[start : start + 13, None])

    whole, left_out = running.moments(0)
    np.testing.assert_allclose(whole.mean, fits[succeeded].mean(axis=0), rtol=1e-13)
    np.testing.assert_allclose(whole.sum_of_squares, spreads_of(fits[succeeded]), rtol=1e-10)
    others = [fits[succeeded & (blocks != block)] for block in np.unique(blocks[succeeded])]
    assert left_out.count.ravel().tolist() == [len(kept) for kept in others]
    np.testing.assert_allclose(left_out.mean, [kept.mean(axis=0) for kept in others], rtol=1e-13)
    np.testing.assert_allclose(left_out.sum_of_squares, [[weights @ spreads_of(kept)] for kept in others], rtol=1e-10)
    sums = [fits[succeeded & (blocks == block)].sum(axis=0).ravel() for block in range(JACKKNIFE_BLOCKS)]
    np.testing.assert_allclose(running.block_sums(0), sums, rtol=1e-13)
