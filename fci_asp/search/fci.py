"""The Fast Causal Inference algorithm (Spirtes 1991, section 5), steps A to D.

Step D records the set that it finds. The printed step does not, and then orients some edges wrongly.
"""

from collections.abc import Iterable

from fci_asp.search.bounds import Bounds, Search
from fci_asp.search.evidence import Evidence
from fci_asp.search.oracle import Oracle, Skeleton, count_subsets
from fci_asp.solver import derive, facts

_SAMPLED_EDGES = 3


def fast_causal_inference(oracle: Oracle, depth: int | None = None, bounds: Bounds | None = None) -> Skeleton:
    skeleton = Skeleton(oracle, depth, bounds)
    with skeleton.until_the_time_limit():
        try_neighbours(skeleton)
        try_possible_d_sep(skeleton)
    return skeleton


def try_neighbours(skeleton: Skeleton) -> None:
    """Step B."""

    def searches_of(size: int) -> list[Search]:
        pools = ((a, b, (skeleton.neighbours[a] | skeleton.neighbours[b]) - {a, b}) for a, b in skeleton.pairs())
        return [(a, b, tuple(pool)) for a, b, pool in pools if len(pool) >= size]

    skeleton.try_growing_subsets(searches_of, "FCI's search of the neighbours")


def possible_d_sep(evidence: Evidence, vertices: Iterable[int]) -> dict[int, set[int]]:
    """Step C, and then each vertex's Possible-D-SEP in the resulting graph F. The sets still hold the vertex."""
    sets: dict[int, set[int]] = {v: set() for v in vertices}
    request = facts("possible_d_sep_of", sets) + "rule(r0). #show possible_d_sep/2."
    encodings = ["rules/colliders.lp", "definitions/possible_d_sep.lp"]
    for member, vertex in derive(encodings, evidence.facts() + request)["possible_d_sep"]:
        sets[vertex].add(member)
    return sets


def try_possible_d_sep(skeleton: Skeleton) -> None:
    """Step D. Its cost is known beforehand, and a few edges are often enough to show that it is hopeless."""
    oracle, stage = skeleton.oracle, "FCI's Possible-D-SEP stage"
    busiest = sorted(skeleton.pairs(), key=lambda pair: -sum(len(skeleton.neighbours[v]) for v in pair))
    for pairs in (busiest[:_SAMPLED_EDGES], busiest):
        sets = possible_d_sep(skeleton, {v for pair in pairs for v in pair})
        ends = [(a, b, end) for a, b in pairs for end in ((a,) if sets[a] == sets[b] else (a, b))]
        subsets = count_subsets((len(sets[end]) - 2 for _, _, end in ends), skeleton.depth)
        oracle.refuse_beyond_budget(subsets, stage, oracle.exact_alternative)

    def searches_of(size: int) -> list[Search]:
        return [
            (a, b, sets[end] - {a, b})
            for a, b, end in ends
            if b in skeleton.neighbours[a] and len(sets[end]) - 2 >= size
        ]

    skeleton.try_growing_subsets(searches_of, stage)
