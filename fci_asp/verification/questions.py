"""The paper's open questions (section 7), and its counterexample to Verma and Pearl (section 8)."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import combinations, product
from math import comb

from fci_asp.graphs.marked import CIRCLE, HEAD, TAIL, Mark, MarkedGraph
from fci_asp.graphs.model import Model, Pair, closure
from fci_asp.graphs.separation import d_separated
from fci_asp.reasoning.model_graphs import pattern
from fci_asp.reasoning.orientation import visible_edges
from fci_asp.reasoning.validity import is_noncollider
from fci_asp.search.definitions import separations
from fci_asp.search.known import KnownEvidence
from fci_asp.solver import Atoms, Program, facts
from fci_asp.verification.checks import Check, Finding, Job
from fci_asp.verification.families import Case, count_dags
from fci_asp.verification.judges import disagreement, observed_sets, oriented, set_facts
from fci_asp.verification.observations import Counterexample
from fci_asp.verification.search import read_counterexample, read_model


def separated_in(graph: MarkedGraph, a: int, b: int, given: Collection[int], definite: bool = False) -> bool:
    """p-separation in a POIPG, and h-separation in a pattern. If `definite`, a path counts only if each inner vertex
    is known to be a collider or known not to be one."""
    marks, names = graph.marks, graph.variables
    parents = [[u for u in of if (marks[u, v], marks[v, u]) == (HEAD, TAIL)] for v, of in enumerate(graph.neighbours)]
    has_descendant_given = closure(given, parents)

    def passes(u: int, v: int, w: int) -> bool:
        if marks[u, v] == marks[w, v] == HEAD:
            return v in has_descendant_given
        triple = min(names[u], names[w]), names[v], max(names[u], names[w])
        return v not in given and (not definite or is_noncollider(graph, triple))

    def connects(path: list[int]) -> bool:
        onward = (w for w in graph.neighbours[path[-1]] if w not in path)
        return path[-1] == b or any(
            connects([*path, w]) for w in onward if len(path) < 2 or passes(path[-2], path[-1], w)
        )

    return not connects([a])


def question_1(case: Case, definite: bool = False) -> Counterexample | None:
    graph, names, true = oriented(KnownEvidence(case.model), "poipg"), case.model.observed, case.separations
    for given in observed_sets(case.model.dag):
        for a, b in combinations([v for v in range(case.size) if v not in given], 2):
            separated = (a, b, frozenset(given)) in true
            if separated != separated_in(graph, a, b, given, definite):
                fact = "separated" if separated else "connected", names[a], names[b], tuple(names[v] for v in given)
                remark = f"In the POIPG, that set {'does not p-separate' if separated else 'p-separates'} them."
                return Counterexample(case.model, (fact, ("graph", "poipg")), (remark,))
    return None


def _equivalent_graphs(model: Model) -> Program:
    sets = observed_sets(model.dag)
    separated = ((a, b, sets.index(tuple(sorted(given)))) for a, b, given in separations(model.dag))
    text = facts("observed", model.dag.observed) + set_facts(sets) + facts("separated", separated)
    return Program(["verify/equivalent.lp"], text)


def _shared_by_ipgs(model: Model) -> MarkedGraph:
    marks: dict[Pair, Mark] = {}
    for a, b, mark in (_equivalent_graphs(model).consequences("brave") or {"ipg_mark": []})["ipg_mark"]:
        marks[a, b] = CIRCLE if (a, b) in marks else mark
    return MarkedGraph("poipg", model.observed, marks)


def question_2(case: Case) -> Counterexample | None:
    marks_only = replace(oriented(KnownEvidence(case.model), "poipg"), noncolliders=())
    return disagreement(case, marks_only, _shared_by_ipgs(case.model), "The marks that all equivalent IPGs share give")


def question_2_repaired(case: Case) -> Counterexample | None:
    pag = oriented(KnownEvidence(case.model), "pag")
    visible = visible_edges(pag)
    marks = {(a, b): CIRCLE if m == TAIL and (b, a) not in visible else m for (a, b), m in pag.marks.items()}
    marks.update({(b, a): TAIL for a, b in visible})
    found = disagreement(
        case, MarkedGraph("poipg", pag.variables, marks), _shared_by_ipgs(case.model), "The IPGs share"
    )
    return found and replace(found, facts=(("graph", "pag"),))


def read_two_models(atoms: Atoms, names: Sequence[str]) -> Counterexample:
    """One set separates a pair in the first model only. The one in which h-separation errs is put in front."""
    first = read_counterexample(atoms, names)
    [(_, a, b, given)] = first.facts
    shared = pattern(KnownEvidence(first.model))
    graphs = ("has_pattern", shared.edges), ("graph", "poipg")
    twin = read_model(atoms, {("twin", v): name for v, name in enumerate(names)})
    both = [replace(first, facts=(*first.facts, *graphs)), Counterexample(twin, (("connected", a, b, given), *graphs))]
    separated = separated_in(shared, shared.number[a], shared.number[b], [shared.number[name] for name in given])
    wrong, right = both[::-1] if separated else both
    remark = f"In the pattern, that set {'h-separates' if separated else 'does not h-separate'} them."
    return replace(wrong, remarks=(remark,), other=right)


_BELL = Model(tuple("ABCD"), (("A", "B"), ("D", "C")), (("B", "C"),))
_VALUES = list(product((0, 1), repeat=4))


def _wins(a: int, b: int, c: int, d: int) -> bool:
    return b ^ c == a & d


def _probability(a: int, b: int, c: int, d: int) -> Fraction:
    return Fraction(1 + 12 * _wins(a, b, c, d) + 4 * (b == a and c == d), 128)


def _independent(left: Sequence[int], right: Sequence[int], given: Sequence[int]) -> bool:
    def marginal(*kept: int) -> list[Fraction]:
        table: dict[tuple[int, ...], Fraction] = defaultdict(Fraction)
        for values in _VALUES:
            table[tuple(values[v] for v in kept)] += _probability(*values)
        return [table[tuple(values[v] for v in kept)] for values in _VALUES]

    tables = marginal(*left, *right, *given), marginal(*given), marginal(*left, *given), marginal(*right, *given)
    return all(whole * base == first * second for whole, base, first, second in zip(*tables, strict=True))


def _bell_steps() -> Iterator[tuple[bool, str]]:
    roles = ([[v for v in range(4) if of[v] == role] for role in range(3)] for of in product(range(4), repeat=4))
    statements = [(left, right, given) for left, right, given in roles if left and left < right]
    yield (
        sum(_probability(*values) for values in _VALUES) == 1
        and all(
            _independent(left, right, given)
            == all(d_separated(_BELL.dag, a, b, given) for a, b in product(left, right))
            for left, right, given in statements
        ),
        f"On all {len(statements)} statements, the independences of P are the d-separations of A -> B <-> C <- D.",
    )
    graphs = list(_equivalent_graphs(_BELL).answer_sets())
    yield (
        all(set(g["arc"]) <= {(0, 1), (3, 2)} and (1, 2) in g["bidirected"] for g in graphs),
        f"{len(graphs)} canonical graphs have them. In each, B and C share a hidden cause and cause nothing.",
    )
    won = sum(_probability(*values) for values in _VALUES if _wins(*values))
    answers = list(product((0, 1), repeat=2))
    best = max(Fraction(sum(_wins(a, b[a], c[d], d) for a, d in answers), 4) for b, c in product(answers, repeat=2))
    yield won > best, f"P has (B xor C) = (A and D) with probability {won}. Functions B(A) and C(D) reach {best}."


@dataclass(frozen=True, kw_only=True)
class BellArgument(Check):
    """The finite steps of the answer to Question 3, in exact arithmetic. docs/paper.md has the whole argument."""

    engine = "enumeration"
    least: int = 4
    default: int = 4
    most: int = 4

    def jobs(self, size: int, labelled: bool) -> Sequence[Job]:
        return [_check_bell_steps]

    def covers(self, size: int) -> Mapping[str, int]:
        return {"graphs": count_dags(size) * 2 ** comb(size, 2)}


def _check_bell_steps() -> Finding:
    steps = list(_bell_steps())
    if failed := tuple(f"This step fails: {text}" for holds, text in steps if not holds):
        return Finding(Counterexample(_BELL, remarks=failed))
    return Finding(remarks=tuple(text for _, text in steps))
