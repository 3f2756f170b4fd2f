"""The interface through which the paper's algorithms ask about independence. It hides the model, or the data."""

from collections.abc import Collection, Iterable, Sequence
from itertools import combinations
from math import comb

from fci_asp import running
from fci_asp.errors import LimitError
from fci_asp.graphs.model import Model
from fci_asp.graphs.separation import d_separated
from fci_asp.search.evidence import Separations


class Oracle:
    """Answers independence questions about numbered variables. A subclass gives `independent`."""

    exact = True  # the answers are those of some model
    budget = 2_000_000  # the questions that it can answer in about a minute
    way_out = "the default method gives the same graph at once"

    def __init__(self, variables: tuple[str, ...]) -> None:
        self.variables = variables

    def independent(self, a: int, b: int, given: Collection[int]) -> bool:
        raise NotImplementedError

    def separator(self, a: int, b: int, pool: Sequence[int], size: int) -> frozenset[int] | None:
        """A subset of the pool, of this size, that separates the pair."""
        for given in combinations(pool, size):
            running.check_time()
            if self.independent(a, b, given):
                return frozenset(given)
        return None

    def refuse_beyond_budget(self, subsets: int, stage: str) -> None:
        if subsets > self.budget:
            shown = f"{subsets:,}" if subsets < 10**12 else f"about 10^{subsets.bit_length() * 3 // 10}"
            raise LimitError(f"{stage} would try {shown} sets, and the limit is {self.budget:,}; {self.way_out}")


class ModelOracle(Oracle):
    def __init__(self, model: Model) -> None:
        super().__init__(model.observed)
        self._dag = model.dag

    def independent(self, a: int, b: int, given: Collection[int]) -> bool:
        return d_separated(self._dag, a, b, given)


def count_subsets(pool_sizes: Iterable[int], depth: int | None) -> int:
    """How many subsets of at most `depth` members these pools have."""
    return sum(2**n if depth is None or depth >= n else sum(comb(n, k) for k in range(depth + 1)) for n in pool_sizes)


class Skeleton(Separations):
    """Starts as the complete graph (step A), and loses an edge for each separating set that the oracle finds."""

    sets: dict[tuple[int, int], frozenset[int]]

    def __init__(self, oracle: Oracle) -> None:
        super().__init__(oracle.variables, {})
        self.oracle, self.exact = oracle, oracle.exact

    def pairs(self) -> list[tuple[int, int]]:
        return [(a, b) for a, others in enumerate(self.neighbours) for b in sorted(others) if a < b]

    def try_sets(self, a: int, b: int, pools: Sequence[Collection[int]], sizes: Iterable[int]) -> None:
        """Remove the edge, and record the set, if a subset of a pool separates the pair. Smaller sets come first."""
        ordered = [sorted(set(pool) - {a, b}) for pool in pools]
        for size in sizes:
            for pool in ordered:
                if size <= len(pool) and (found := self.oracle.separator(a, b, pool, size)) is not None:
                    self.sets[a, b] = found
                    self.neighbours[a].remove(b)
                    self.neighbours[b].remove(a)
                    return
