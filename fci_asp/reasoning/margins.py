"""The margin of a claim under `--method exact`: how much more the best model that denies it costs."""

import math
from collections.abc import Sequence

from fci_asp.errors import TimeLimitError
from fci_asp.graphs.model import Pair
from fci_asp.language.claims import Statement
from fci_asp.reasoning.analysis import Analysis
from fci_asp.reasoning.cause_tables import CauseTable
from fci_asp.search.canonical import renumbered
from fci_asp.search.exact.optimum import SCALE, Weighing
from fci_asp.search.supported import Supported


class Margins:
    def __init__(self, analysis: Analysis, evidence: Supported) -> None:
        self._analysis, self._backing = analysis, evidence.backing

    def _weighing(self, asked: Sequence[Statement]) -> Weighing:
        analysis, order = self._analysis, self._backing.order
        known, questions = ([renumbered(s, order) for s in of] for of in (analysis.knowledge, asked))
        return Weighing(len(order), self._backing.weights, known, questions, analysis.selection)

    @property
    def _least(self) -> int:
        return round(SCALE * float(self._backing.about["cost"]))

    def of(self, statement: Statement, holds: bool) -> float:
        """Infinite if the knowledge leaves no model that denies it."""
        denial = self._weighing([statement]).best({"fails(ask(0))": holds})
        if denial and denial.bound < denial.cost:
            raise TimeLimitError
        return max(denial.cost - self._least, 0) / SCALE if denial else math.inf

    def narrow_causes(self, table: CauseTable, support: float) -> set[Pair]:
        """The decided pairs whose margin is too small for this support, from one search under a ceiling."""
        if support <= 0.5:
            return set()
        vertex = {place: v for v, place in enumerate(self._backing.order)}
        ceiling = self._least + math.ceil(SCALE * math.log(support / (1 - support))) if support < 1 else math.inf
        differing = ((vertex[a], vertex[b]) for a, b in self._weighing(()).varying_causes(ceiling))
        return {pair for pair in differing if table[pair] != "unknown"}
