"""Independence questions answered by a statistical test."""

import math
from collections.abc import Collection, Iterator, Sequence

import numpy as np

from fci_asp import running
from fci_asp.errors import LimitError, TimeLimitError
from fci_asp.graphs.model import Pair
from fci_asp.search.oracle import Oracle, Search, Separation
from fci_asp.statistics.batches import Batch
from fci_asp.statistics.independence import Test

MAX_DEPENDENT_PAIRS = 3_000_000
MAX_SECONDS_PER_STAGE = 120  # as estimated. With a time limit, any stage is tried


class TableOracle(Oracle):
    """A pair is independent if its p-value is above alpha. A test that cannot be computed separates nothing."""

    exact = False
    way_out = "limit the size of the sets with --depth, or set a --time-limit"
    exact_alternative = "use --method fci+, which is exact too, or "

    def __init__(self, test: Test, alpha: float) -> None:
        super().__init__(test.table.names)
        self.test, self.alpha = test, alpha
        unlimited = running.remaining() == math.inf
        self.budget = round(MAX_SECONDS_PER_STAGE / test.seconds_each, -3) if unlimited else math.inf
        self._order = test.table.column_order
        self._history: list[Batch] = []

    def independent(self, a: int, b: int, given: Collection[int]) -> bool:
        return self.independent_each([(a, b, given)])[0]

    def independent_each(self, statements: Sequence[Search]) -> list[bool]:
        if not statements:
            return []
        batch = Batch.of_searches(statements, None, self._order)
        self.test.run(batch)
        independent: list[bool] = (batch.figures[:, 0] > self.alpha).tolist()
        return independent

    def dependent_pairs(self) -> list[set[int]]:
        blocks, count = [], 0
        for block in self.test.dependent_pairs(self.alpha):
            blocks.append(block)
            if (count := count + len(block[0])) > MAX_DEPENDENT_PAIRS:
                raise LimitError(
                    f"more than {MAX_DEPENDENT_PAIRS:,} pairs of columns are dependent, the limit; "
                    "choose columns with --columns, or lower --alpha"
                )
        firsts, seconds = zip(*blocks, strict=True)
        ends, others = np.concatenate(firsts + seconds), np.concatenate(seconds + firsts)
        by_end = others[np.argsort(ends, kind="stable")].tolist()
        stops = np.bincount(ends, minlength=len(self.variables)).cumsum().tolist()
        return [set(by_end[start:stop]) for start, stop in zip([0, *stops], stops, strict=False)]

    def separate(self, searches: Sequence[Search], size: int | None, task: str) -> Iterator[Separation]:
        """The best set is the one with the largest p-value. At the time limit, what was found is given first."""
        if not searches:
            return
        batch = Batch.of_searches(searches, size, self._order)
        self._history.append(batch)
        try:
            self.test.run(batch, task)
        except TimeLimitError:
            yield from self._best_first(batch, batch.figures[:, 0] > self.alpha)
            raise
        yield from self._best_first(batch, batch.figures[:, 0] > self.alpha)

    def closest(self, pairs: Collection[Pair]) -> dict[Pair, frozenset[int]]:
        closest, count = super().closest(pairs), len(self.variables)
        outcomes = self.test.outcomes([(a, b, ()) for a, b in closest])
        best = {pair: -1 if p is None else p for pair, (p, _, _) in zip(closest, outcomes, strict=True)}
        wanted = np.array([a * count + b for a, b in closest], np.int64)
        for batch in self._history if closest else ():
            keys = np.sort(batch.jobs[:, :2]) @ (count, 1)
            for at in self._ranked(batch, np.isin(keys, wanted) & (batch.figures[:, 0] >= 0)).tolist():
                if batch.figures[at, 0] > best[pair := divmod(int(keys[at]), count)]:
                    best[pair] = batch.figures[at, 0]
                    closest[pair] = frozenset(batch.chosen[at, : batch.jobs[at, 4]].tolist())
        return closest

    def _ranked(self, batch: Batch, wanted: np.ndarray) -> np.ndarray:
        """The wanted jobs by falling p-value. Ties go by the canonical order of the columns."""
        jobs = np.flatnonzero(wanted)
        tie = (np.argsort(self._order)[batch.chosen[jobs]] + 1) * (
            np.arange(batch.chosen.shape[1]) < batch.jobs[jobs, 4:]
        )
        return np.asarray(jobs[np.lexsort((*tie.T, -batch.figures[jobs, 0].astype(np.float32)))])

    def _best_first(self, batch: Batch, wanted: np.ndarray) -> Iterator[Separation]:
        ranked = self._ranked(batch, wanted)
        keys = np.sort(batch.jobs[ranked, :2]) @ (len(self.variables), 1)
        keys, first = np.unique(keys, return_index=True)
        a, b = np.divmod(keys, len(self.variables))
        sizes, chosen = batch.jobs[ranked[first], 4].tolist(), batch.chosen[ranked[first]].tolist()
        sets = [frozenset(members[:size]) for members, size in zip(chosen, sizes, strict=True)]
        return zip(a.tolist(), b.tolist(), sets, strict=True)
