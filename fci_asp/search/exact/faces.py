"""Move weight from single tests to the faces of encodings/exact/faces.lp, by diffusion (Werner 2007).

Every model keeps its total cost, while the sum of the cheapest choices, a lower bound on it, rises.
"""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from fci_asp import running
from fci_asp.solver import facts
from fci_asp.statistics.table import Integers

Test = tuple[int, int, int]  # a < b, and the given set as a bit mask

# Statement k is about the kth pair of the three, and statement k + 3 about that pair given the third variable too.
# All are separated, all are connected, or there is one edge, one collider or one non-collider.
PATTERNS = np.vstack([np.zeros(6), np.ones(6), np.tile(np.eye(3), 2), 1 - np.eye(6)]).astype(np.int64)
_TEMPERATURES = np.geomspace(2000, 20, 60)


def tests_of(size: int) -> list[Test]:
    pairs = combinations(range(size), 2)
    return [(a, b, given) for a, b in pairs for given in range(1 << size) if not given & (1 << a | 1 << b)]


def shifted(size: int, weights: Integers) -> tuple[str, Integers, int]:
    """The faces as facts, the weight that is left on each test, and the cost that every model has besides."""
    tests = tests_of(size)
    number = {test: n for n, test in enumerate(tests)}
    sides = np.array(
        [
            [
                number[a, b, given | more << third]
                for more in (0, 1)
                for a, b, third in ((x, y, z), (x, z, y), (y, z, x))
            ]
            for x, y, z in combinations(range(size), 3)
            for given in range(1 << size)
            if not given & (1 << x | 1 << y | 1 << z)
        ],
        np.int64,
    ).reshape(-1, 6)
    shares = _diffused(tests, sides, weights) if len(sides) else sides
    left = weights + np.bincount(sides.ravel(), shares.ravel(), len(tests)).astype(np.int64)
    costs = shares @ PATTERNS.T
    order = np.argsort(costs, axis=1, kind="stable")
    ranked = np.take_along_axis(costs, order, axis=1)
    steps = np.diff(ranked, axis=1, prepend=ranked[:, :1])
    text = (
        facts("joins", np.argwhere(PATTERNS).tolist())
        + facts("side", ((face, k, *tests[n]) for face, row in enumerate(sides.tolist()) for k, n in enumerate(row)))
        + facts("rank", ((*place, order[place], steps[place]) for place in np.ndindex(order.shape)))
    )
    return text, left, int(ranked[:, 0].sum() + weights.clip(0).sum() - left.clip(0).sum())


def _diffused(tests: Sequence[Test], sides: Integers, weights: Integers) -> Integers:
    """What each face charges for each of its statements being connected."""
    places = np.argsort(sides.ravel(), kind="stable").reshape(len(tests), -1)
    # Tests of one pair whose sets are all odd, or all even, share no face. So they can be updated together.
    colours = np.array([2 * (a * len(tests) + b) + given.bit_count() % 2 for a, b, given in tests])
    batches = [np.flatnonzero(colours == colour) for colour in np.unique(colours)]
    shares, own = np.zeros(sides.shape), -weights.astype(float)
    for temperature in _TEMPERATURES:
        running.check_time()
        for batch in batches:
            face, k = np.divmod(places[batch], 6)
            merit, joined = shares[face] @ PATTERNS.T / -temperature, PATTERNS.T[k] > 0
            apart, together = (np.logaddexp.reduce(merit, 2, where=side, initial=-np.inf) for side in (~joined, joined))
            leaning = temperature * (apart - together)
            own[batch] = (own[batch] + leaning.sum(axis=1)) / (face.shape[1] + 1)
            shares[face, k] += own[batch, None] - leaning
    return shares.round().astype(np.int64)
