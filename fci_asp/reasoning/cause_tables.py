"""The verdict on "A causes B" for all pairs at once."""

from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from fci_asp.errors import LimitError, TimeLimitError
from fci_asp.graphs.marked import CIRCLE, TAIL, MarkedGraph
from fci_asp.graphs.model import Pair, closure
from fci_asp.reasoning.analysis import Analysis
from fci_asp.reasoning.candidates import OneClass, Request
from fci_asp.reasoning.conflicts import consistent
from fci_asp.reasoning.twins import in_every_order, spare_twins
from fci_asp.search.drawn import graph_facts
from fci_asp.solver import derive, facts

MAX_ALL_PAIRS_VARIABLES = 3_000


@dataclass(frozen=True)
class CauseTable:
    """The ordered pairs with each verdict other than `rest`, which all others have."""

    verdicts: Mapping[Pair, str]
    rest: str = "no"
    weak: Mapping[Pair, str] = field(default_factory=dict)  # unknown for weak support, with the graph's own verdict
    support: Mapping[Pair, float] = field(default_factory=dict)  # of a yes or no, weak or not
    other_support: float | None = None  # of each no that `support` leaves out
    settings: Mapping[str, "CauseTable"] = field(default_factory=dict)  # the graph's own, at each value of an option

    def __getitem__(self, pair: Pair) -> str:
        return self.verdicts.get(pair, self.rest)


def entailed_causes(analysis: Analysis, graph: str = "pag", of_interest: Collection[Pair] | None = None) -> CauseTable:
    """A pair that is not `of_interest` may be left unknown where it is a yes."""
    size = len(analysis.variables)
    if size > MAX_ALL_PAIRS_VARIABLES:
        raise LimitError(
            f"`causes` lists every pair of at most {MAX_ALL_PAIRS_VARIABLES:,} variables, and there are "
            f"{size:,}; use `ask` for the pairs that matter"
        )
    if graph == "poipg":
        analysis.require_theorems()
    with suppress(TimeLimitError):
        if analysis.complete:
            analysis.require_valid()
            if graph == "poipg":
                return by_theorems(analysis.orientation(graph).graph, range(size))
            if analysis.knowledge or analysis.selection or analysis.is_open:
                return _over_candidates(analysis)
            return _from_pag(analysis, of_interest)
    return CauseTable({}, "undecided")


def _over_candidates(analysis: Analysis) -> CauseTable:
    show = "#show cause(A,B) : ancestor(A,B), observed(B), A != B."
    program = consistent(analysis, Request(effects=range(len(analysis.variables)), varied=True, twins=True, text=show))
    verdicts: dict[Pair, str] = {}
    for atoms, verdict in ((program.consequences("brave"), "unknown"), (program.consequences("cautious"), "yes")):
        assert atoms is not None
        verdicts |= dict.fromkeys(in_every_order(atoms, "cause"), verdict)
    return CauseTable(verdicts)


def _from_pag(analysis: Analysis, of_interest: Collection[Pair] | None) -> CauseTable:
    """On a PAG, Theorem 3 gives every no (Zhang 2006). Theorem 2 misses a cause that is sure though no one path is.
    That needs a no the other way round, and a path in the member at hand. Only such pairs go to the solver."""
    space = analysis.space
    assert isinstance(space, OneClass)
    space.refuse_too_many_ancestors()
    verdicts = dict(by_theorems(space.pag, space.vertices).verdicts)
    pairs = verdicts if of_interest is None else of_interest
    left = {(a, b) for a, b in pairs if verdicts.get((a, b)) == "unknown" and (b, a) not in verdicts}
    ancestors = {b: space.member.dag.ancestors([b]) for b in {b for _, b in left}}
    if left := {(a, b) for a, b in left if a in ancestors[b]}:
        spare = {v: one for v, one, _ in spare_twins(space.pag, ())}
        left = {(spare.get(a, a), spare.get(b, b)) for a, b in left}
        show = facts("left", left) + "#show cause(A,B) : left(A,B), ancestor(A,B)."
        program = space.program(Request(effects={b for _, b in left}, varied=True, twins=True, text=show))
        sure = program.consequences("cautious")
        assert sure is not None
        verdicts |= dict.fromkeys(in_every_order(sure, "cause"), "yes")
    return CauseTable(verdicts)


def by_theorems(graph: MarkedGraph, origins: Iterable[int]) -> CauseTable:
    """Theorems 2 and 3. Variables that `o-o` edges join have the same semi-directed paths, so one stands for all."""
    marks = graph.marks
    circles = [[w for w in near if marks[v, w] == CIRCLE == marks[w, v]] for v, near in enumerate(graph.neighbours)]
    alike: dict[int, list[int]] = {}
    first: dict[int, int] = {}
    for v in origins:
        if v not in first:
            first |= dict.fromkeys(closure([v], circles), v)
        alike.setdefault(first[v], []).append(v)
    tailed = (v for group in alike.values() for v in group if any(marks[w, v] == TAIL for w in graph.neighbours[v]))
    text = graph_facts(graph) + facts("origin", {*alike, *tailed}) + "#show directed_path/2. #show semidirected_path/2."
    paths = derive(["claims/theorems.lp"], text)
    open_pairs = ((a, b) for origin, b in paths["semidirected_path"] for a in alike.get(origin, ()) if a != b)
    return CauseTable(
        dict.fromkeys(open_pairs, "unknown") | {(a, b): "yes" for a, b in paths["directed_path"] if a != b}
    )
