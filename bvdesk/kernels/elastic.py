"""Elastic graph matching, after Bienenstock and Doursat. docs/methods.md gives the cost and the search.

One source image is matched onto sixteen targets at once, a target in each vector lane. They share the source's graph, so
only the look-ups of the nearest pixel differ between lanes. A field of displacements is (nodes, 2·WIDTH): u_y, then u_x.
"""

from typing import Any

import numpy as np

from bvdesk.core.samples import Array
from bvdesk.kernels.jit import helper, kernel
from bvdesk.kernels.lanes import WIDTH, clip, floor, if_less, load, look_up, repeat, store
from bvdesk.kernels.shapes import BLACK, PLANE

MOST_NODES = PLANE * PLANE
ROUNDS, SMOOTHINGS, SWEEPS = 3, 3, 2
X = WIDTH  # where u_x starts in a row of a field
_TABLE = PLANE * PLANE * 2  # bytes of `jumps` for one colour of one image


@kernel
def match(
    source_jumps: Array, source_moments: Array, jumps: Array, moments: Array, targets: Array,
    collisions: float, costs: Array, nodes: Array, field: Array,
) -> int:  # fmt: skip
    """costs[t] = H(source → targets[t]), with κ = `collisions`. `jumps` and `moments` describe all possible targets.

    Returns the number of nodes. `nodes` gets their (y, x, colour), and `field` the maps onto the last sixteen targets.
    """
    links = np.empty((MOST_NODES, 8), np.uint32)
    blurs, pulls = np.empty((MOST_NODES, 9), np.float32), np.empty((MOST_NODES, 9), np.float32)
    count = _graph(source_jumps, np.empty((PLANE, PLANE), np.int32), nodes, links, blurs, pulls)
    spare, lane_moments, out = np.empty_like(field), np.empty((6, WIDTH), np.float32), np.empty((1, WIDTH), np.float32)
    tables, everything = np.empty(WIDTH * 2 * _TABLE + 4, np.int8), jumps.reshape(-1)
    taken = np.zeros(64 * 64, np.int32)
    for first in range(0, len(targets), WIDTH):
        for lane in range(WIDTH):
            target = targets[min(first + lane, len(targets) - 1)]
            theirs, ours = everything[target * 2 * _TABLE :], tables[lane * 2 * _TABLE :]
            for i in range(2 * _TABLE):
                ours[i] = theirs[i]
            for i in range(5):
                lane_moments[i, lane] = moments[target, i]
            lane_moments[5, lane] = lane * 2 * _TABLE
        starts = load(lane_moments, 5, 0)
        _align(nodes, count, source_moments, lane_moments, spare)
        for _ in range(ROUNDS):
            _jump(nodes, count, tables, starts, spare, field, 0.5)
            for step in range(SMOOTHINGS):  # an odd number, so that it ends in `spare`
                _smooth(count, links, blurs, spare if step % 2 else field, field if step % 2 else spare)
        _jump(nodes, count, tables, starts, spare, field, -1.0)
        for _ in range(SWEEPS):
            _relax(nodes, count, links, pulls, tables, starts, field)
        store(out, 0, 0, _strain(count, links, pulls, field))
        for lane in range(min(WIDTH, len(targets) - first)):
            crowding = 1 - _distinct(nodes, count, field, lane, taken, first + lane + 1) / count if collisions else 0.0
            costs[first + lane] = out[0, lane] + collisions * crowding
    return count


@helper
def _graph(jumps: Array, numbers: Array, nodes: Array, links: Array, blurs: Array, pulls: Array) -> int:
    """Nodes, in the order of their parity classes, and each one's eight links; a missing link has no weight.

    `blurs` are the smoothing weights, with the node's own last. `pulls` are the edge weights w as shares of their sum,
    with that sum last.
    """
    count = 0
    for parity in range(4):
        for y in range(parity // 2, PLANE, 2):
            for x in range(parity % 2, PLANE, 2):
                to_ink = abs(jumps[BLACK, y, x, 0]) + abs(jumps[BLACK, y, x, 1])
                numbers[y, x] = count if to_ink <= 1 else -1
                if to_ink <= 1:
                    nodes[count, 0], nodes[count, 1], nodes[count, 2] = y, x, 1 - to_ink
                    count += 1
    for s in range(count):
        mass = 1 + 3 * nodes[s, 2]
        blurs[s, 8], pulls[s, 8] = 4 * mass, 0
        blur = 4 * mass
        for link in range(8):
            cell = link + (link >= 4)
            dy, dx = cell // 3 - 1, cell % 3 - 1
            t = numbers[int(nodes[s, 0]) + dy, int(nodes[s, 1]) + dx]
            weight = 0.0 if t < 0 else (1 + 3 * nodes[t, 2]) * (0.5 if dy and dx else 1.0)
            links[s, link], blurs[s, link], pulls[s, link] = s if t < 0 else t, 2 * weight, mass * weight
            blur += 2 * weight
            pulls[s, 8] += mass * weight
        for link in range(8):
            pulls[s, link] /= pulls[s, 8]
        for link in range(9):
            blurs[s, link] /= blur
    return count


@helper
def _align(nodes: Array, count: int, ours: Array, theirs: Array, field: Array) -> None:
    """The affine map that matches centroid, height, width and slant."""
    taller, wider = load(theirs, 2, 0) / ours[2], clip(load(theirs, 3, 0) / ours[3], 0.5, 2.0)
    for s in range(count):
        y, x = nodes[s, 0], nodes[s, 1]
        down = (y - ours[0]) * taller
        store(field, s, 0, load(theirs, 0, 0) + down - y)
        store(
            field,
            s,
            X,
            load(theirs, 1, 0) + wider * (x - ours[1] - ours[4] * (y - ours[0])) + load(theirs, 4, 0) * down - x,
        )


@helper
def _cell(colour: float, starts: Any, y: Any, x: Any) -> tuple[Any, Any, Any]:
    """Where the tables hold the pixel (y, x), and the pixel that their steps start from.

    Beyond the plane a white node is already on its colour, and a black one first comes back to the edge.
    """
    row, column = clip(y, 0.0, PLANE - 2.0), clip(x, 0.0, PLANE - 2.0)
    index = starts + colour * _TABLE + row * (2 * PLANE) + column * 2
    return (index, row, column) if colour else (index, y, x)


@helper
def _jump(nodes: Array, count: int, tables: Array, starts: Any, field: Array, out: Array, least: float) -> None:
    """Move nodes to the nearest pixel of their colour, if the squared step there is above `least`."""
    for s in range(count):
        y, x, u_y, u_x = nodes[s, 0], nodes[s, 1], load(field, s, 0), load(field, s, X)
        index, row, column = _cell(nodes[s, 2], starts, floor(u_y + (y + 0.5)), floor(u_x + (x + 0.5)))
        dy, dx, _, _ = look_up(tables, index)
        step = dy * dy + dx * dx
        store(out, s, 0, if_less(least, step, row + dy - y, u_y))
        store(out, s, X, if_less(least, step, column + dx - x, u_x))


@helper
def _around(s: int, links: Array, weights: Array, field: Array) -> tuple[Any, Any]:
    u_y, u_x = repeat(0.0), repeat(0.0)
    for link in range(8):
        u_y += weights[s, link] * load(field, links[s, link], 0)
        u_x += weights[s, link] * load(field, links[s, link], X)
    return u_y, u_x


@helper
def _smooth(count: int, links: Array, blurs: Array, field: Array, out: Array) -> None:
    for s in range(count):
        u_y, u_x = _around(s, links, blurs, field)
        store(out, s, 0, u_y + blurs[s, 8] * load(field, s, 0))
        store(out, s, X, u_x + blurs[s, 8] * load(field, s, X))


@helper
def _closer(best: tuple[Any, Any, Any], u_y: Any, u_x: Any, goal_y: Any, goal_x: Any) -> tuple[Any, Any, Any]:
    gap = (u_y - goal_y) * (u_y - goal_y) + (u_x - goal_x) * (u_x - goal_x)
    bar = best[0] - 1e-4  # rounding must not decide between equals
    return if_less(gap, bar, gap, best[0]), if_less(gap, bar, u_y, best[1]), if_less(gap, bar, u_x, best[2])


@helper
def _relax(nodes: Array, count: int, links: Array, pulls: Array, tables: Array, starts: Any, field: Array) -> None:
    """Move each node toward the place where its neighbours would have it, keeping to its colour."""
    for s in range(count):
        y, x = nodes[s, 0], nodes[s, 1]
        goal_y, goal_x = _around(s, links, pulls, field)
        index, row, column = _cell(nodes[s, 2], starts, floor(goal_y + (y + 1e-3)), floor(goal_x + (x + 1e-3)))
        u_y, u_x = load(field, s, 0), load(field, s, X)
        best = (u_y - goal_y) * (u_y - goal_y) + (u_x - goal_x) * (u_x - goal_x), u_y, u_x
        for down in range(2):
            dy, dx, next_dy, next_dx = look_up(tables, index + down * 2 * PLANE)
            best = _closer(best, row + (down - y) + dy, column - x + dx, goal_y, goal_x)
            best = _closer(best, row + (down - y) + next_dy, column + (1 - x) + next_dx, goal_y, goal_x)
        store(field, s, 0, best[1])
        store(field, s, X, best[2])


@helper
def _strain(count: int, links: Array, pulls: Array, field: Array) -> Any:
    """Σ w‖u_s − u_t‖² / Σ w. The first four links of every node name each edge once."""
    strain, weight = repeat(0.0), 0.0
    for s in range(count):
        own = repeat(0.0)
        for link in range(4):
            dy, dx = (
                load(field, s, 0) - load(field, links[s, link], 0),
                load(field, s, X) - load(field, links[s, link], X),
            )
            own += pulls[s, link] * (dy * dy + dx * dx)
        strain += pulls[s, 8] * own
        weight += pulls[s, 8] / 2
    return strain / weight


@helper
def _distinct(nodes: Array, count: int, field: Array, lane: int, taken: Array, stamp: int) -> int:
    """|f(V)|: how many different pixels the nodes land on."""
    found = 0
    for s in range(count):
        pixel = np.uint64(
            int((nodes[s, 0] + field[s, lane]) * np.float32(64) + nodes[s, 1] + field[s, X + lane]) & 4095
        )
        found += taken[pixel] != stamp
        taken[pixel] = stamp
    return found
