"""Where to try a hidden variable: in columns that move together, and wherever edges crowd (Elidan et al. 2000)."""

from collections.abc import Iterator

import numpy as np

from fci_asp.statistics.scores.design import Design
from fci_asp.statistics.table import Integers

Crowd = tuple[int, ...]

_LARGEST = 12  # that grows from a triangle
_LOADED = 0.4  # of the largest loading
_POWER_STEPS = 15


def crowds(design: Design, links: Integers) -> Iterator[list[Crowd]]:
    """Place by place, the likeliest first, a few sets of variables that one hidden variable might explain."""
    yield [_moving_together(design)]
    near: list[set[int]] = [set() for _ in design.columns]
    for a, b, _ in links.tolist():
        near[a].add(b)
        near[b].add(a)
    thirds = {(a, b): near[a] & near[b] for a, b, _ in links.tolist()}
    triangles = [(a, b, c) for (a, b), others in thirds.items() for c in sorted(others) if c > b]
    for triangle in sorted(triangles, key=lambda t: -sum(len(thirds[t[:n] + t[n + 1 :]]) for n in range(3))):
        members = _grown(list(triangle), near)
        yield [tuple(sorted(members[:size])) for size in (len(members), (len(members) + 3) // 2, 3)]


def _grown(members: list[int], near: list[set[int]]) -> list[int]:
    """Add the variable that is adjacent to most of them, while that is at least half."""
    while len(members) < _LARGEST:
        outside = sorted(set().union(*(near[v] for v in members)).difference(members))
        ties = [len(near[v].intersection(members)) for v in outside]
        if 2 * max(ties, default=0) < len(members):
            break
        members.append(outside[ties.index(max(ties))])
    return members


def _moving_together(design: Design) -> Crowd:
    """The variables that load on the first principal component of what the hidden variables so far leave."""
    seen = len(design.gram) - design.hidden
    gram, shared = design.gram[:seen, :seen], design.gram[:seen, seen:]
    explained = shared @ np.linalg.pinv(design.gram[seen:, seen:])
    loadings = np.random.default_rng(0).standard_normal(seen)
    for _ in range(_POWER_STEPS):
        loadings = gram @ loadings - explained @ (loadings @ shared)
        loadings /= np.linalg.norm(loadings) or 1
    strength = np.maximum.reduceat(abs(loadings), design.columns[: len(design.table.names), 0])
    return tuple(np.flatnonzero(strength >= _LOADED * strength.max()).tolist())
