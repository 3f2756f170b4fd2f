"""The independences that a model implies, one for each pair that some set separates."""

from collections.abc import Iterator
from itertools import combinations

from fci_asp import running
from fci_asp.graphs.model import Dag
from fci_asp.graphs.separation import d_connected, minimal_separator


def implied_independences(dag: Dag) -> Iterator[tuple[int, int, frozenset[int]]]:
    """Each separable pair a < b of observed variables, with a set that has no member to spare. Of such sets it is the
    one nearest to the end with more ancestors, which tends to be that end's parents."""
    connected = [d_connected(dag, v, ()) for v in dag.observed]
    lateness = [(len(dag.ancestors([v])), dag.names[v]) for v in dag.observed]
    for a, b in combinations(dag.observed, 2):
        if b not in connected[a]:
            yield a, b, frozenset()
            continue
        running.check_time()
        running.progress("Finding separating sets", a, len(dag.observed))
        if (given := minimal_separator(dag, *((a, b) if lateness[a] > lateness[b] else (b, a)))) is not None:
            yield a, b, given
