"""The Causal Inference algorithm (Spirtes 1991, section 5), steps A and B: try every set on every pair."""

from math import comb

from fci_asp import running
from fci_asp.errors import TimeLimitError
from fci_asp.search.oracle import Oracle, Skeleton, count_subsets


def causal_inference(oracle: Oracle, depth: int | None = None) -> Skeleton:
    count = len(oracle.variables)
    others = max(count - 2, 0)
    oracle.refuse_beyond_budget(comb(count, 2) * count_subsets([others], depth), "the Causal Inference algorithm")
    skeleton = Skeleton(oracle)
    largest = others if depth is None else min(depth, others)
    skeleton.complete = largest == others
    pairs = skeleton.pairs()
    try:
        for done, (a, b) in enumerate(pairs):
            running.progress("Trying every set", done, len(pairs))
            skeleton.try_sets(a, b, [range(count)], range(largest + 1))
    except TimeLimitError:
        skeleton.complete = False
    return skeleton
