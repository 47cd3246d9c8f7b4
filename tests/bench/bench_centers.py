"""Optimal centre matching beside SciPy's routes to the same answer, from arrays to pairs."""

import sys

import numpy as np
from harness import BUILD, ROOT, alternate, print_table, versions
from scipy.optimize import linear_sum_assignment
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, min_weight_full_bipartite_matching
from scipy.spatial import cKDTree
from scipy.spatial.distance import cdist

sys.path.insert(0, str(ROOT / "tests"))
from support.primitives import XY, Primitives, offsets_of  # noqa: E402

ONE_THREAD, ALL_THREADS = Primitives(BUILD, threads=1), Primitives(BUILD)
RADIUS = 15
FORBIDDEN = 1e7  # More than any sum of distances here.
PIXELS_A_FRUIT = 1280 * 720 / 58


def scene(random, fruit):
    """Bunches of about three. Nine in ten are found, some twice, among a few false alarms."""
    side = np.sqrt(fruit * PIXELS_A_FRUIT)
    bunches = random.uniform(0, side, (fruit // 3 + 1, 2))
    truth = bunches[random.integers(len(bunches), size=fruit)] + random.normal(0, 20, (fruit, 2))
    found = np.repeat(truth, random.choice(3, fruit, p=[0.1, 0.85, 0.05]), axis=0)
    alarms = random.uniform(0, side, (fruit // 20 + 1, 2))
    return random.permutation(np.r_[found + random.normal(0, 4, found.shape), alarms]), truth


def solve_dense(distance):
    rows, columns = linear_sum_assignment(np.where(distance < RADIUS, distance, FORBIDDEN))
    kept = distance[rows, columns] < RADIUS
    return rows[kept], columns[kept]


def dense_route(a, b, offsets):
    """cdist and linear_sum_assignment, image by image."""
    taken = np.full(len(a), -1)
    a_ends, b_ends = (ends.tolist() for ends in offsets)
    for top, bottom, left, right in zip(a_ends, a_ends[1:], b_ends, b_ends[1:]):
        rows, columns = solve_dense(cdist(a[top:bottom], b[left:right]))
        taken[top + rows] = left + columns
    return taken


def near_pairs(a, b, offsets):
    """One pair of k-d trees serves every image, each moved to a place of its own."""
    apart = np.ptp(np.r_[a[:, 0], b[:, 0]]) + 2 * RADIUS
    trees = []
    for points, ends in zip((a, b), offsets):
        moved = points.copy()
        moved[:, 0] += np.repeat(np.arange(len(ends) - 1) * apart, np.diff(ends))
        trees.append(cKDTree(moved, balanced_tree=False, compact_nodes=False))
    pairs = trees[0].sparse_distance_matrix(trees[1], RADIUS, output_type="ndarray")
    return pairs["i"], pairs["j"], pairs["v"]


def solve_sparse(rows, columns, distances, height, width):
    """Each row has a spare column of its own, so that a full matching exists."""
    spare = np.arange(height)
    weights = np.r_[distances + 1, np.full(height, FORBIDDEN)]
    graph = csr_array((weights, (np.r_[rows, spare], np.r_[columns, width + spare])))
    columns = min_weight_full_bipartite_matching(graph)[1]
    return np.where(columns < width, columns, -1)


def component_route(a, b, offsets, rows_a_call=1000):
    """k-d trees, then the sparse solver on many connected components at a time. (It takes
    quadratic time on the whole graph, and a call for each component is slower too.)"""
    rows, columns, distances = near_pairs(a, b, offsets)
    nodes = len(a) + len(b)
    graph = csr_array((np.ones(len(rows), bool), (rows, len(a) + columns)), (nodes, nodes))
    component = connected_components(graph, directed=False)[1][rows]

    taken = np.full(len(a), -1)
    alone = np.bincount(component)[component] == 1
    taken[rows[alone]] = columns[alone]
    rest = np.flatnonzero(~alone)
    rest = rest[np.argsort(component[rest])]
    cuts = np.unique(np.searchsorted(component[rest], component[rest][::rows_a_call]))
    for part in np.split(rest, cuts[1:]):
        (own_rows, i), (own_columns, j) = (
            np.unique(ends[part], return_inverse=True) for ends in (rows, columns)
        )
        chosen = solve_sparse(i, j, distances[part], len(own_rows), len(own_columns))
        taken[own_rows] = np.where(chosen < 0, -1, own_columns[chosen])
    return taken


def count_and_cost(a, b, taken):
    rows = np.flatnonzero(taken >= 0)
    return len(rows), np.linalg.norm(a[rows] - b[taken[rows]], axis=1).sum()


def compare(images, fruit, routes):
    random = np.random.default_rng(images)
    sides = list(zip(*(scene(random, fruit) for _ in range(images))))
    a, b = map(np.concatenate, sides)
    offsets = [offsets_of([len(points) for points in side]) for side in sides]
    scores = random.random(len(a))

    def ours(fm, scores=None):
        return lambda: fm.match("centers", a, b, XY, scores, offsets, radius=RADIUS)

    contenders = {"one": ours(ONE_THREAD), "all": ours(ALL_THREADS)}
    contenders |= {route: lambda route=route: route(a, b, offsets) for route in routes}
    seconds, answers = alternate(contenders | {"scored": ours(ALL_THREADS, scores)})
    for name in contenders:
        got, want = count_and_cost(a, b, answers[name]), count_and_cost(a, b, answers["all"])
        assert got[0] == want[0] and np.isclose(got[1], want[1], rtol=1e-9), (name, got, want)

    columns = ("one", "all", dense_route, component_route, "scored")
    times = [f"{seconds[name] * 1e3:.1f}" if name in seconds else "-" for name in columns]
    best = min(seconds[route] for route in routes)
    return [f"{images:,} of {fruit:,}", *times, *(f"{best / seconds[n]:.1f}x" for n in columns[:2])]


def main():
    rows = [
        compare(4248, 58, [dense_route, component_route]),
        compare(1, 10_000, [component_route]),
        compare(1, 100_000, [component_route]),
    ]
    header = ["images of points", "ours, 1 thread", "ours", "SciPy, dense", "SciPy, sparse"]
    header += ["ours, by score", "over SciPy, 1 thread", "over SciPy"]
    print_table(f"Optimal matching of synthetic centres, ms ({versions('scipy')})", header, rows)


if __name__ == "__main__":
    main()
