"""The Fast Causal Inference algorithm (Spirtes 1991, section 5), steps A to D.

Step D records the set that it finds. The printed step does not, and then orients some edges wrongly.
"""

from collections.abc import Iterable
from itertools import count
from math import comb

from fci_asp import running
from fci_asp.errors import TimeLimitError
from fci_asp.search.evidence import Evidence
from fci_asp.search.oracle import Oracle, Skeleton, count_subsets
from fci_asp.solver import derive, facts


def fast_causal_inference(oracle: Oracle, depth: int | None = None) -> Skeleton:
    oracle.refuse_beyond_budget(comb(len(oracle.variables), 2), "FCI's first pass")
    skeleton = Skeleton(oracle)
    try:
        try_neighbours(skeleton, depth)
        try_possible_d_sep(skeleton, depth)
    except TimeLimitError:
        skeleton.complete = False
    return skeleton


def try_neighbours(skeleton: Skeleton, depth: int | None = None) -> None:
    """Step B. Each size draws on the neighbours as they stood at its start, so the order of pairs does not matter."""
    for size in count():
        neighbours = skeleton.neighbours
        sizes = {(a, b): len(neighbours[a] | neighbours[b]) - 2 if size else 0 for a, b in skeleton.pairs()}
        pairs = [pair for pair, available in sizes.items() if available >= size]
        if not pairs:
            return
        if depth is not None and size > depth:
            skeleton.complete = False
            return
        subsets = sum(comb(sizes[pair], size) for pair in pairs)
        skeleton.oracle.refuse_beyond_budget(subsets, f"FCI's search of the neighbours, at size {size},")
        frozen = [set(of) for of in neighbours]
        for done, (a, b) in enumerate(pairs):
            running.progress(f"Sets of {size} neighbours", done, len(pairs))
            skeleton.try_sets(a, b, [frozen[a] | frozen[b] if size else ()], [size])


def possible_d_sep(evidence: Evidence, vertices: Iterable[int]) -> dict[int, set[int]]:
    """Step C, and then each vertex's Possible-D-SEP in the resulting graph F. The sets still hold the vertex."""
    sets: dict[int, set[int]] = {v: set() for v in vertices}
    request = facts("possible_d_sep_of", sets) + "rule(r0). #show possible_d_sep/2."
    encodings = ["rules/colliders.lp", "definitions/possible_d_sep.lp"]
    for member, vertex in derive(encodings, evidence.facts() + request)["possible_d_sep"]:
        sets[vertex].add(member)
    return sets


def try_possible_d_sep(skeleton: Skeleton, depth: int | None = None) -> None:
    """Step D."""
    pairs = skeleton.pairs()
    sets = possible_d_sep(skeleton, {v for pair in pairs for v in pair})
    pools = {(a, b): [sets[a]] if sets[a] == sets[b] else [sets[a], sets[b]] for a, b in pairs}
    subsets = count_subsets((len(pool) - 2 for of_pair in pools.values() for pool in of_pair), depth)
    skeleton.oracle.refuse_beyond_budget(subsets, "FCI's Possible-D-SEP stage")
    for done, (a, b) in enumerate(pairs):
        running.progress("Possible-D-SEP", done, len(pairs))
        largest = max(map(len, pools[a, b])) - 2
        if depth is not None and largest > depth:
            largest, skeleton.complete = depth, False
        skeleton.try_sets(a, b, pools[a, b], range(1, largest + 1))
