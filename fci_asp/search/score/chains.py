"""One run of the search: from a variable order to a good model, and on among its near rivals."""

from collections.abc import Iterator, Sequence
from math import comb, log
from typing import NamedTuple

import numpy as np

from fci_asp import running
from fci_asp.language.claims import Statement
from fci_asp.search.score import moves, orders, screening
from fci_asp.search.score.constraints import compile_knowledge
from fci_asp.search.score.state import ARC, Rules, State, new_state
from fci_asp.statistics.scores.design import Design
from fci_asp.statistics.scores.scorer import Scorer
from fci_asp.statistics.table import Integers

_COOLING = (1.2, 0.9, 0.6, 0.05)  # temperatures. At 1, a model is visited about as often as it is probable
_WARM, _COOL = 1.3, 0.2
_TO_ANNEAL, _TO_MIX = 180, 110  # the effort of a stage, for each variable
_SWEEPS = 10
_SLICE = 20_000  # the effort between two looks at the clock
_MOVES_AT_ONCE = 8
_FEWEST_VARIABLES = 15  # a smaller table gets the effort of this many
_REPAIRS = 30
_FEWEST_PAIRS = 45


class Visit(NamedTuple):
    """A model on the way. Each row of `links` is (a, b, link) with a < b."""

    failures: int  # of knowledge
    score: float
    links: Integers

    @property
    def rank(self) -> tuple[int, float]:
        return self.failures, -self.score


class Climber:
    """Searches one table under some knowledge. Climbers that share a scorer share its memory."""

    def __init__(self, design: Design, scorer: Scorer, knowledge: Sequence[Statement], selection: bool) -> None:
        self._scorer, self._size = scorer, len(design.columns)
        barred, checks, groups, wanted = compile_knowledge(knowledge, self._size, selection)
        self._rules = Rules(*screening.candidates(design, wanted), barred, checks, groups)

    def start(self, random: np.random.Generator, tries: int) -> Integers:
        """The links of the best model with nothing hidden that a few searches over orders find."""
        order = max((self._ordered(random) for _ in range(tries)), key=lambda found: found.scores.sum())
        arcs = [(parent, child, ARC) for child, row in enumerate(order.parents) for parent in row[: row[-1]]]
        return np.array(arcs, np.int64).reshape(-1, 3)

    def _ordered(self, random: np.random.Generator) -> orders.Order:
        size = self._size
        order = orders.order_of(random.permutation(size).astype(float))
        for _ in range(_SWEEPS):
            improved = False
            for variables in np.array_split(random.permutation(size), 1 + size // _MOVES_AT_ONCE):
                running.check_time()
                improved |= orders.sweep(self._scorer, self._rules, order, variables, log(max(size / 1.5, 1)))
            if not improved:
                break
            order.place[:] = np.argsort(np.argsort(order.place))
        return order

    def chain(self, links: Integers, random: np.random.Generator, rounds: int) -> Iterator[tuple[Visit, bool]]:
        """Anneal from these links, then warm and cool the model `rounds` times. Each visit says if it was warm."""
        state = new_state(self._size, int(random.integers(2**62)))
        allowed = links.copy()
        allowed[:, 2] &= ~self._rules.barred[links[:, 0], links[:, 1]]
        score = moves.relink(self._scorer, state, allowed)
        visit = self._walk(state, score, 1.0, 0)
        yield visit, False
        for _ in range(_REPAIRS):
            visit = self._walk(state, visit.score, 1.0, _TO_ANNEAL) if visit.failures else visit
        for temperature in _COOLING:
            visit = self._walk(state, visit.score, temperature, _TO_ANNEAL)
        yield visit, False
        # With few pairs the prior is weak, and rivals whose paths happen to cancel would cast doubt on everything.
        surcharge = max(log(_FEWEST_PAIRS / max(comb(self._size, 2), 1)), 0.0)
        for _ in range(rounds):
            visit = self._walk(state, visit.score, _WARM, _TO_MIX, surcharge)
            yield visit, True
            visit = self._walk(state, visit.score, _COOL, _TO_MIX / 2)
            yield visit, False

    def _walk(self, state: State, score: float, temperature: float, effort: float, surcharge: float = 0.0) -> Visit:
        """`effort` is for each variable."""
        total = effort * max(self._size, _FEWEST_VARIABLES)
        slices = 1 + int(total // _SLICE)
        for _ in range(slices):
            running.check_time()
            gain, failures = moves.walk(self._scorer, self._rules, state, temperature, surcharge, total / slices)
            score += gain
        a, b = np.nonzero(state.links)
        return Visit(failures, score, np.column_stack([a, b, state.links[a, b]])[a < b])

    def obeys(self, links: Integers) -> bool:
        visit, _ = next(self.chain(links, np.random.default_rng(0), 0))
        return not visit.failures and np.array_equal(visit.links, links)
