"""Elastic graph matching, after Bienenstock and Doursat. docs/methods.md gives the cost and the search.

One source image is matched onto sixteen targets at once, a target in each vector lane. They share the source's graph, so
only the look-ups of the nearest pixel differ between lanes. `shapes.describe` gives each image's jumps and moments.

    nodes   (nodes, 3)        y, x and colour
    links   (nodes, 8)        each node's neighbours; a missing one is the node itself, with no weight
    blurs   (nodes, 9)        the smoothing weights of the links, and last the node's own
    pulls   (nodes, 9)        the edge weights w as shares of their sum, and last that sum
    field   (nodes, 2·WIDTH)  the displacements: u_y for each lane, then u_x
    tables                    the jumps of the sixteen targets, flat; `starts` says where each lane's begin
"""

from typing import Any

import numpy as np

from bvdesk.core.samples import Array
from bvdesk.kernels.jit import helper, kernel
from bvdesk.kernels.lanes import WIDTH, broadcast, clip, floor, gather, if_less, load, store
from bvdesk.kernels.shapes import BLACK, CENTRE_X, CENTRE_Y, N_MOMENTS, PLANE, SIGMA_X, SIGMA_Y, SLANT

MAX_NODES = PLANE * PLANE
ROUNDS = 3  # of jumping and smoothing
SMOOTHINGS = 3  # in each round
SWEEPS = 2  # of relaxing
X = WIDTH  # where u_x starts in a row of a field
_TABLE = PLANE * PLANE * 2  # bytes of `jumps` for one colour of one image


@kernel
def match(
    source_jumps: Array, source_moments: Array, jumps: Array, moments: Array, targets: Array,
    collision_cost: float, costs: Array, nodes: Array, field: Array,
) -> int:  # fmt: skip
    """Set costs[t] to H(source → targets[t]), with κ = `collision_cost`, and return the number of nodes.

    `jumps` and `moments` describe all possible targets. `nodes` is filled in, and `field` is left with the maps onto
    the last sixteen targets.
    """
    links = np.empty((MAX_NODES, 8), np.uint32)
    blurs = np.empty((MAX_NODES, 9), np.float32)
    pulls = np.empty((MAX_NODES, 9), np.float32)
    n_nodes = _build_graph(source_jumps, np.empty((PLANE, PLANE), np.int32), nodes, links, blurs, pulls)
    scratch = np.empty_like(field)
    lane_moments = np.empty((N_MOMENTS + 1, WIDTH), np.float32)  # the last row is `starts`
    strains = np.empty((1, WIDTH), np.float32)
    tables = np.empty(WIDTH * 2 * _TABLE + 4, np.int8)  # `gather` reads four bytes at a time
    flat_jumps = jumps.reshape(-1)
    stamps = np.zeros(64 * 64, np.int32)
    for first in range(0, len(targets), WIDTH):
        for lane in range(WIDTH):
            target = targets[min(first + lane, len(targets) - 1)]
            target_jumps = flat_jumps[target * 2 * _TABLE :]
            lane_table = tables[lane * 2 * _TABLE :]
            for i in range(2 * _TABLE):
                lane_table[i] = target_jumps[i]
            for i in range(N_MOMENTS):
                lane_moments[i, lane] = moments[target, i]
            lane_moments[N_MOMENTS, lane] = lane * 2 * _TABLE
        starts = load(lane_moments, N_MOMENTS, 0)
        _align(nodes, n_nodes, source_moments, lane_moments, scratch)
        for _ in range(ROUNDS):
            _jump(nodes, n_nodes, tables, starts, scratch, field, 0.5)  # the nodes that are on the wrong colour
            for step in range(SMOOTHINGS):  # an odd number, so that it ends in `scratch`
                _smooth(n_nodes, links, blurs, scratch if step % 2 else field, field if step % 2 else scratch)
        _jump(nodes, n_nodes, tables, starts, scratch, field, -1.0)  # all nodes
        for _ in range(SWEEPS):
            _relax(nodes, n_nodes, links, pulls, tables, starts, field)
        store(strains, 0, 0, _strain(n_nodes, links, pulls, field))
        for lane in range(min(WIDTH, len(targets) - first)):
            crowding = 0.0
            if collision_cost:
                crowding = 1 - _count_landings(nodes, n_nodes, field, lane, stamps, first + lane + 1) / n_nodes
            costs[first + lane] = strains[0, lane] + collision_cost * crowding
    return n_nodes


@helper
def _build_graph(jumps: Array, node_at: Array, nodes: Array, links: Array, blurs: Array, pulls: Array) -> int:
    """Fill in the nodes, in the order of their parity classes, and their links and weights. Return their number."""
    n_nodes = 0
    for parity in range(4):
        for y in range(parity // 2, PLANE, 2):
            for x in range(parity % 2, PLANE, 2):
                to_ink = abs(jumps[BLACK, y, x, 0]) + abs(jumps[BLACK, y, x, 1])
                node_at[y, x] = n_nodes if to_ink <= 1 else -1
                if to_ink <= 1:
                    nodes[n_nodes, 0] = y
                    nodes[n_nodes, 1] = x
                    nodes[n_nodes, 2] = 1 - to_ink
                    n_nodes += 1
    for s in range(n_nodes):
        mass = 1 + 3 * nodes[s, 2]  # 1 if white, 4 if black
        blurs[s, 8] = 4 * mass
        pulls[s, 8] = 0
        total_blur = 4 * mass
        for link in range(8):
            cell = link + (link >= 4)  # of the 3 × 3 around the node, but for the middle one
            dy = cell // 3 - 1
            dx = cell % 3 - 1
            t = node_at[int(nodes[s, 0]) + dy, int(nodes[s, 1]) + dx]
            weight = 0.0
            if t >= 0:
                weight = (1 + 3 * nodes[t, 2]) * (0.5 if dy and dx else 1.0)
            links[s, link] = s if t < 0 else t
            blurs[s, link] = 2 * weight
            pulls[s, link] = mass * weight
            total_blur += 2 * weight
            pulls[s, 8] += mass * weight
        for link in range(8):
            pulls[s, link] /= pulls[s, 8]
        for link in range(9):
            blurs[s, link] /= total_blur
    return n_nodes


@helper
def _align(nodes: Array, n_nodes: int, source: Array, targets: Array, field: Array) -> None:
    """Fill the field with the affine map that matches the source's moments to the targets'."""
    y_scale = load(targets, SIGMA_Y, 0) / source[SIGMA_Y]
    x_scale = clip(load(targets, SIGMA_X, 0) / source[SIGMA_X], 0.5, 2.0)
    for s in range(n_nodes):
        y = nodes[s, 0]
        x = nodes[s, 1]
        down = (y - source[CENTRE_Y]) * y_scale
        store(field, s, 0, load(targets, CENTRE_Y, 0) + down - y)
        across = x_scale * (x - source[CENTRE_X] - source[SLANT] * (y - source[CENTRE_Y]))
        store(field, s, X, load(targets, CENTRE_X, 0) + across + load(targets, SLANT, 0) * down - x)


@helper
def _locate(colour: float, starts: Any, y: Any, x: Any) -> tuple[Any, Any, Any]:
    """Return the index of the pixel (y, x) in the tables, and the row and column that its jump starts from.

    Beyond the plane a white node is already on its colour, and a black one first comes back to the edge.
    """
    row = clip(y, 0.0, PLANE - 2.0)
    column = clip(x, 0.0, PLANE - 2.0)
    index = starts + colour * _TABLE + row * (2 * PLANE) + column * 2
    return (index, row, column) if colour else (index, y, x)


@helper
def _jump(nodes: Array, n_nodes: int, tables: Array, starts: Any, field: Array, out: Array, min_step: float) -> None:
    """Move nodes to the nearest pixel of their colour, if the squared step there is above `min_step`."""
    for s in range(n_nodes):
        y = nodes[s, 0]
        x = nodes[s, 1]
        u_y = load(field, s, 0)
        u_x = load(field, s, X)
        index, row, column = _locate(nodes[s, 2], starts, floor(u_y + (y + 0.5)), floor(u_x + (x + 0.5)))
        dy, dx, _, _ = gather(tables, index)
        step = dy * dy + dx * dx
        store(out, s, 0, if_less(min_step, step, row + dy - y, u_y))
        store(out, s, X, if_less(min_step, step, column + dx - x, u_x))


@helper
def _sum_neighbours(s: int, links: Array, weights: Array, field: Array) -> tuple[Any, Any]:
    """Return the weighted sum of the displacements of node s's neighbours."""
    u_y = u_x = broadcast(0.0)
    for link in range(8):
        u_y += weights[s, link] * load(field, links[s, link], 0)
        u_x += weights[s, link] * load(field, links[s, link], X)
    return u_y, u_x


@helper
def _smooth(n_nodes: int, links: Array, blurs: Array, field: Array, out: Array) -> None:
    for s in range(n_nodes):
        u_y, u_x = _sum_neighbours(s, links, blurs, field)
        store(out, s, 0, u_y + blurs[s, 8] * load(field, s, 0))
        store(out, s, X, u_x + blurs[s, 8] * load(field, s, X))


@helper
def _keep_closer(best: tuple[Any, Any, Any], u_y: Any, u_x: Any, goal_y: Any, goal_x: Any) -> tuple[Any, Any, Any]:
    """Replace `best`, which is (squared gap, u_y, u_x), in the lanes where this displacement is closer to the goal."""
    gap = (u_y - goal_y) * (u_y - goal_y) + (u_x - goal_x) * (u_x - goal_x)
    limit = best[0] - 1e-4  # rounding must not decide between equals
    return if_less(gap, limit, gap, best[0]), if_less(gap, limit, u_y, best[1]), if_less(gap, limit, u_x, best[2])


@helper
def _relax(nodes: Array, n_nodes: int, links: Array, pulls: Array, tables: Array, starts: Any, field: Array) -> None:
    """Move each node toward where its neighbours would have it, keeping to its colour."""
    for s in range(n_nodes):
        y = nodes[s, 0]
        x = nodes[s, 1]
        goal_y, goal_x = _sum_neighbours(s, links, pulls, field)
        index, row, column = _locate(nodes[s, 2], starts, floor(goal_y + (y + 1e-3)), floor(goal_x + (x + 1e-3)))
        u_y = load(field, s, 0)
        u_x = load(field, s, X)
        best = (u_y - goal_y) * (u_y - goal_y) + (u_x - goal_x) * (u_x - goal_x), u_y, u_x
        for down in range(2):  # try the jumps from the four pixels around the goal
            dy, dx, next_dy, next_dx = gather(tables, index + down * 2 * PLANE)
            best = _keep_closer(best, row + (down - y) + dy, column - x + dx, goal_y, goal_x)
            best = _keep_closer(best, row + (down - y) + next_dy, column + (1 - x) + next_dx, goal_y, goal_x)
        store(field, s, 0, best[1])
        store(field, s, X, best[2])


@helper
def _strain(n_nodes: int, links: Array, pulls: Array, field: Array) -> Any:
    """Return Σ w‖u_s − u_t‖² / Σ w. The first four links of every node name each edge once."""
    strain = broadcast(0.0)
    weight = 0.0
    for s in range(n_nodes):
        node_strain = broadcast(0.0)
        for link in range(4):
            dy = load(field, s, 0) - load(field, links[s, link], 0)
            dx = load(field, s, X) - load(field, links[s, link], X)
            node_strain += pulls[s, link] * (dy * dy + dx * dx)
        strain += pulls[s, 8] * node_strain
        weight += pulls[s, 8] / 2
    return strain / weight


@helper
def _count_landings(nodes: Array, n_nodes: int, field: Array, lane: int, stamps: Array, stamp: int) -> int:
    """Count the different pixels that the nodes land on, |f(V)|. A new `stamp` marks them, so `stamps` needs no clearing."""
    count = 0
    for s in range(n_nodes):
        position = int((nodes[s, 0] + field[s, lane]) * np.float32(64) + nodes[s, 1] + field[s, X + lane])
        pixel = np.uint64(position & (64 * 64 - 1))
        count += stamps[pixel] != stamp
        stamps[pixel] = stamp
    return count
