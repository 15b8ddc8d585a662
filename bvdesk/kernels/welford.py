"""Running means and spreads of fits, in batches."""

from bvdesk.kernels.jit import kernel
from bvdesk.samples import Array


@kernel
def update(fits: Array, sound: Array, counts: Array, means: Array, spreads: Array) -> None:
    """Add each variant's fit, if it is sound, to that variant's next batch.

    `fits` is (variants, points, outputs) and `means` (variants, batches, points, outputs). `spreads` sums the squared
    distances from the mean, and `counts` the fits so far.
    """
    for v in range(len(fits)):
        if not sound[v]:
            continue
        before, batch = counts[v] // means.shape[1], counts[v] % means.shape[1]
        fit, mean, spread, share = fits[v], means[v, batch], spreads[v, batch], 1 / (before + 1)
        counts[v] += 1
        if fit.shape[1] == 1:  # the same, in a loop that vectorises
            for i in range(len(fit)):
                step = fit[i, 0] - mean[i, 0]
                mean[i, 0] += share * step
                spread[i] += before * share * step * step
            continue
        for i in range(len(fit)):
            squares = 0.0
            for c in range(fit.shape[1]):
                step = fit[i, c] - mean[i, c]
                mean[i, c] += share * step
                squares += step * step
            spread[i] += before * share * squares


@kernel
def pool(sizes: Array, count: int, means: Array, spreads: Array, pooled_means: Array, pooled_spreads: Array) -> None:
    """Row b of the pooled arrays gets the moments without batch b, and their last row those of all the batches."""
    batches, points, outputs = means.shape
    whole, spread = pooled_means[batches], pooled_spreads[batches]
    for i in range(points):
        spread[i] = 0.0
        for c in range(outputs):
            offset = 0.0  # from the first batch, so that a large common part costs no precision
            for b in range(batches):
                offset += (means[b, i, c] - means[0, i, c]) * sizes[b]
            whole[i, c] = means[0, i, c] + offset / count
    for b in range(batches):
        rest = max(count - sizes[b], 1)
        for i in range(points):
            between = 0.0
            for c in range(outputs):
                offset = means[b, i, c] - whole[i, c]
                pooled_means[b, i, c] = whole[i, c] - offset * (sizes[b] / rest)
                between += sizes[b] * offset * offset
            spread[i] += spreads[b, i] + between
            pooled_spreads[b, i] = -spreads[b, i] - between * (count / rest)
    for b in range(batches):
        for i in range(points):
            pooled_spreads[b, i] += spread[i]
