"""How safe is a "no"? An edge between categories has many parameters, so a real one can be too faint to earn its price.

A rival model seldom has any given faint edge. But A may reach B by hundreds of them, and their chances add up.
"""

import numpy as np

from fci_asp.graphs.model import Pair, closure
from fci_asp.search.score.chains import Climber
from fci_asp.search.score.state import parents_in
from fci_asp.statistics.table import Integers

_TEMPERATURE = 2.0  # above a rival's, since a `no` is to be right 99 times in 100
_FEW_ROWS = 200  # with fewer, even a strong edge can be too faint
_NEGLIGIBLE = 0.005


def ceilings(climber: Climber, links: Integers) -> dict[Pair, float]:
    """For observed (a, b), the chance that no faint arc makes a a cause of b, where that is not all but certain."""
    size, table = len(climber.design.columns), climber.design.table
    parents, reaches = parents_in(links, size), np.zeros((size, size))
    for v in range(size):
        reaches[list(closure([v], parents)), v] = 1
    unrelated = np.nonzero(reaches + reaches.T == 0)
    chances = np.zeros((size, size))
    chances[unrelated] = np.exp(np.minimum(climber.gains_of_arcs(links, *unrelated), 0) / _TEMPERATURE)
    risk = max(_FEW_ROWS / table.rows, 1) * (reaches @ chances @ reaches) * (1 - reaches)
    pairs = np.argwhere(risk[: len(table.names), : len(table.names)] > _NEGLIGIBLE).tolist()
    return {(a, b): round(float(np.exp(-risk[a, b])), 3) for a, b in pairs}
