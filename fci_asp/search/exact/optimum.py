"""The model that contradicts the least weight of tests."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from fci_asp.errors import TimeLimitError
from fci_asp.language.claims import Statement
from fci_asp.search.exact.faces import shifted, tests_of
from fci_asp.search.feasible import statement_facts
from fci_asp.solver import Atoms, Program, facts
from fci_asp.solver.claims import keyed, needs_dag

SCALE = 1000  # a weight is log odds times this
SPEEDUPS = ("faces", "implied", "heuristic")


@dataclass(frozen=True)
class Optimum:
    """The best answer set that was found. No model costs less than `bound`."""

    atoms: Atoms
    cost: int
    bound: int


class Weighing:
    """The models of `size` variables that satisfy the knowledge. `weights` has one for each of `tests_of(size)`."""

    def __init__(
        self,
        size: int,
        weights: Sequence[int],
        knowledge: Sequence[Statement] = (),
        asked: Sequence[Statement] = (),
        selection: bool = False,
        speedups: Sequence[str] = SPEEDUPS,
    ) -> None:
        known, tests, left = keyed("know", knowledge), tests_of(size), np.array(weights, np.int64)
        statements = {**known, **keyed("ask", asked)}
        text, self._floor = "", 0
        if "faces" in speedups:
            text, left, self._floor = shifted(size, left)
        sets = {given for _, _, given in tests}
        members = [(v, given) for given in sets for v in range(size) if given >> v & 1]
        text += (
            facts("observed", range(size))
            + facts("set", sets)
            + facts("member", members)
            + facts("grown", ((given ^ 1 << v, v, given) for v, given in members))
            + facts("weight", ((*test, weight) for test, weight in zip(tests, left.tolist(), strict=True)))
            + facts("urgency", ((*tests[n], level) for level, n in enumerate(np.argsort(abs(left), kind="stable"), 1)))
            + statement_facts(statements, range(size), known)
            + facts("assumed", zip(known))
            + "selection_bias." * selection
        )
        guess = "candidates/open.lp" if selection or needs_dag(statements) else "exact/mag.lp"
        extra = [f"exact/{name}.lp" for name in speedups if not (selection and name == "implied")]
        text += "separable(A,B) :- separated(A,B,_)."
        shown = "#show arc/2. #show bidirected/2. #show cause(A,B) : ancestor(A,B), observed(B), A != B."
        encodings = [guess, "exact/costs.lp", "claims/claims.lp", *extra]
        self.program = Program(encodings, text + shown, flags=["--heuristic=Domain"] * ("heuristic" in speedups))
        self._ceilings: set[int] = set()

    def best(self, assume: dict[str, bool] | None = None) -> Optimum | None:
        """None if no model fits. At the time limit, the best so far, if there is one."""
        found, proved = None, False
        with suppress(TimeLimitError):
            for atoms in self.program.improving(assume):
                found = atoms, self._floor + sum(self.program.cost)
            proved = True
        if found:
            return Optimum(*found, found[1] if proved else max(self._floor, 0))
        if not proved:
            raise TimeLimitError
        return None

    def within(self, ceiling: int) -> dict[str, bool]:
        """The assumption that a model costs less than this."""
        if ceiling not in self._ceilings:
            self._ceilings.add(ceiling)
            spare = ceiling - self._floor
            self.program.add(f"{{below({ceiling})}}. :- below({ceiling}), #sum {{ W,Why : cost(W,Why) }} >= {spare}.")
        return {f"below({other})": other == ceiling for other in self._ceilings}
