"""One run of the search: from a variable order to a good model, and on among its near rivals."""

from collections.abc import Iterator, Sequence
from copy import copy
from math import comb, log
from typing import NamedTuple

import numpy as np

from fci_asp import running
from fci_asp.language.claims import Statement
from fci_asp.search.score import moves, orders, screening
from fci_asp.search.score.constraints import compile_knowledge
from fci_asp.search.score.state import ARC, Rules, State, new_state
from fci_asp.statistics.scores.design import Design
from fci_asp.statistics.scores.scorer import CHARGED_ROWS
from fci_asp.statistics.table import Floats, Integers

SMALL = 12  # up to this many variables, four times the rivals cost little. Support is then steady, and needs less heat

_COOLING = (1.2, 0.9, 0.6, 0.05)  # temperatures. At 1, a model is visited about as often as it is probable
_MENDING = (0.9, 0.05)
_WARM, _WARM_IF_SMALL, _COOL = 1.3, 1.15, 0.2
_TO_ANNEAL, _TO_MIX, _TO_COOL = 120, 100, 35  # the effort of a stage, for each variable
_SWEEPS = 10
_SLICE = 20_000  # the effort between two looks at the clock
_MOVES_AT_ONCE = 8
_FEWEST_VARIABLES = 15  # a smaller table gets the effort of this many
_REPAIRS = 30
_FEWEST_PAIRS = 45
_USUAL_ROWS = 1_000
_HIDDEN_VARIABLE = 5.0  # its price, besides that of its edges


class Visit(NamedTuple):
    """A model on the way. Each row of `links` is (a, b, link) with a < b."""

    failures: int  # of knowledge
    score: float
    links: Integers

    @property
    def rank(self) -> tuple[int, float]:
        return self.failures, -self.score


class Climber:
    """Searches one table under some knowledge."""

    def __init__(
        self, design: Design, penalty: float, knowledge: Sequence[Statement] = (), selection: bool = False
    ) -> None:
        self.design, self._penalty, self._selection = design, penalty, selection
        self._scorer, self._size, self._pairs = design.scorer(penalty), len(design.columns), screening.promising(design)
        self._take(knowledge)

    def _take(self, knowledge: Sequence[Statement]) -> None:
        observed, self._knowledge = len(self.design.table.names), knowledge
        barred, checks, groups, wanted = compile_knowledge(knowledge, observed, self.design.hidden, self._selection)
        self._rules = Rules(*screening.candidates(self.design, self._pairs, wanted), barred, checks, groups, observed)

    def knowing(self, knowledge: Sequence[Statement]) -> "Climber":
        """Under other knowledge. The two share their memory of scores."""
        other = copy(self)
        other._take(knowledge)
        return other

    def completed(self, design: Design) -> "Climber":
        """For the same table, with other hidden columns."""
        other = copy(self)
        other.design, other._scorer, other._size = design, design.scorer(self._penalty), len(design.columns)
        other._take(self._knowledge)
        return other

    @property
    def _surcharge(self) -> float:
        """On each edge of a rival. With few pairs the prior is weak, and rivals whose paths happen to cancel would
        cast doubt on everything. With many rows, ever fewer edges can be too faint to see."""
        few_pairs, many_rows = _FEWEST_PAIRS / max(comb(self._size, 2), 1), self.design.table.rows / _USUAL_ROWS
        return log(max(few_pairs, 1)) + log(max(many_rows, 1)) / 2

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
        state, score = self._state(links, random)
        visit = self._walk(state, score, 1.0, 0)
        yield visit, False
        for _ in range(_REPAIRS):
            visit = self._walk(state, visit.score, 1.0, _TO_ANNEAL) if visit.failures else visit
        for temperature in _COOLING:
            visit = self._walk(state, visit.score, temperature, _TO_ANNEAL)
        yield visit, False
        warm = _WARM_IF_SMALL if len(self.design.table.names) <= SMALL else _WARM
        for _ in range(rounds):
            visit = self._walk(state, visit.score, warm, _TO_MIX, self._surcharge)
            yield visit, True
            visit = self._walk(state, visit.score, _COOL, _TO_COOL)
            yield visit, False

    def mend(self, links: Integers, random: np.random.Generator, near: Sequence[int], effort: float) -> Visit:
        """A short annealing, around these variables and the last one."""
        state, score = self._state(links, random)
        around = np.unique(links[np.isin(links[:, :2], [*near, self._size - 1]).any(axis=1), :2])
        around = np.append(around, [self._size - 1] * 2)
        for temperature in _MENDING:
            visit = self._walk(state, score, temperature, effort, among=around)
            score = visit.score
        return visit

    def _state(self, links: Integers, random: np.random.Generator) -> tuple[State, float]:
        state = new_state(self._size, int(random.integers(2**62)))
        allowed = links.copy()
        allowed[:, 2] &= ~self._rules.barred[links[:, 0], links[:, 1]]
        score = moves.relink(self._scorer, state, allowed)
        return state, score + self.design.entropy - _HIDDEN_VARIABLE * self.design.hidden

    def _walk(
        self,
        state: State,
        score: float,
        temperature: float,
        effort: float,
        surcharge: float = 0.0,
        among: Integers | None = None,
    ) -> Visit:
        """`effort` is for each variable."""
        among = np.arange(self._size) if among is None else among
        total = effort * max(len(among), _FEWEST_VARIABLES)
        slices = 1 + int(total * max(len(self._scorer.tables.cells) / CHARGED_ROWS, 1) // _SLICE)
        for _ in range(slices):
            running.check_time()
            gain, failures = moves.walk(self._scorer, self._rules, state, temperature, surcharge, total / slices, among)
            score += gain
        a, b = np.nonzero(state.links)
        return Visit(failures, score, np.column_stack([a, b, state.links[a, b]])[a < b])

    def gains_of_arcs(self, links: Integers, causes: Integers, effects: Integers) -> Floats:
        """What a rival would gain from each arc by itself. One that breaks knowledge has minus infinity."""
        state, _ = self._state(links, np.random.default_rng(0))
        gains = np.full(len(causes), -np.inf)
        for at in np.flatnonzero(self._rules.barred[causes, effects] & ARC == 0):
            running.check_time()
            a, b = causes[at], effects[at]
            before = np.array([(a, b, state.links[a, b])])
            gain = moves.relink(self._scorer, state, np.array([(a, b, ARC)]))
            if not (self._knowledge and self._failures(state)):
                gains[at] = gain - self._surcharge
            moves.relink(self._scorer, state, before)
        return gains

    def obeys(self, links: Integers) -> bool:
        barred = links[:, 2] & self._rules.barred[links[:, 0], links[:, 1]]
        return not barred.any() and not self._failures(self._state(links, np.random.default_rng(0))[0])

    def _failures(self, state: State) -> int:
        """A walk of no steps counts them, which spares compiling another entry."""
        return moves.walk(self._scorer, self._rules, state, 1.0, 0.0, 0.0, np.zeros(1, np.int64))[1]
