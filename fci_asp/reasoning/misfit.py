"""Which verdicts rest on an independence that the table rejects.

The rules are run again with those independences withheld. A cause, or its absence, that still follows is safe.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from fci_asp.graphs.marked import CIRCLE, HEAD, TAIL, Mark, MarkedGraph
from fci_asp.graphs.model import Pair
from fci_asp.lazy import lazy
from fci_asp.reasoning.analysis import Analysis
from fci_asp.reasoning.ancestry import Known, by_knowledge, causal_reading, causing
from fci_asp.reasoning.candidates import OneClass, Request
from fci_asp.reasoning.cause_tables import CauseTable, by_theorems
from fci_asp.reasoning.entailment import Finding, explained
from fci_asp.reasoning.explanations import ASKED, by_rules, by_search, separated_pairs
from fci_asp.reasoning.proofs import Prover, Step
from fci_asp.search.evidence import Evidence
from fci_asp.search.supported import Supported
from fci_asp.solver.tracing import Atom


class _Withheld(Evidence):
    """Evidence that says nothing of what separates some pairs."""

    def __init__(self, evidence: Evidence, pairs: Collection[Pair]) -> None:
        super().__init__(evidence.variables, evidence.neighbours)
        self._evidence, self._pairs, self.model = evidence, pairs, evidence.model

    def inside(self, middle: int, a: int, b: int) -> bool | None:
        return None if (min(a, b), max(a, b)) in self._pairs else self._evidence.inside(middle, a, b)


class Misfit:
    def __init__(self, analysis: Analysis, evidence: Supported, known: Known) -> None:
        self._analysis, self._evidence, self._known = analysis, evidence, known
        self._tables: dict[str, tuple[CauseTable, CauseTable]] = {}

    @lazy
    def _rejected(self) -> dict[Pair, str]:
        return {pair: self._evidence.statement(found) for pair, found in self._evidence.rejected.items()}

    @lazy
    def _withheld(self) -> Analysis:
        """For proofs: the same candidates, but rules that cannot use what is rejected."""
        variant = self._analysis.with_evidence(_Withheld(self._evidence, self._rejected))
        variant.space = self._analysis.space
        return variant

    def among(self, vertices: Collection[int]) -> list[str]:
        return [text for (a, b), text in self._rejected.items() if a in vertices and b in vertices]

    def checked(self, finding: Finding, graph: str, reasons: bool) -> Finding:
        """The finding with the rejected independences that it needs, or else with a proof that needs none."""
        if not self._rejected:
            return finding
        proved = finding if reasons else explained(self._analysis, finding, graph)
        used, reading = self._used(proved.steps), causal_reading(finding, self._analysis.selection)
        if proved.basis == "knowledge" or not reading.needed or (used and not reading.enough):
            return replace(finding, rejected=tuple(used))
        unsafe = set(self._unsafe([(pair, reading.verdict) for pair in reading.pairs], graph))
        if not reading.strength(lambda pair: pair not in unsafe):
            return replace(finding, rejected=tuple(used or self._blamed(unsafe)))
        return self._proved_safely(finding) if reasons and used and graph == "pag" else finding

    def _proved_safely(self, finding: Finding) -> Finding:
        if known := self._known.settling(finding):
            return by_knowledge(finding, known)
        proved = explained(self._withheld, finding, "pag")
        searched = (fact for step in proved.steps if step.rule == "search" for fact in step.via)
        if not self._used(proved.steps) and all(map(self._is_trusted, searched)):
            return proved
        request = Request(self._analysis.known, {ASKED: finding.statement})
        denial = {f"fails({ASKED})": finding.verdict == "yes"}
        steps = by_search(self._withheld, request, denial, trusted=self._is_trusted)
        return replace(finding, basis="both" if request.known else "evidence", steps=tuple(steps))

    def _is_trusted(self, fact: Atom) -> bool:
        """Does this fact of a search hold without the rejected independences?"""
        if fact[0] == "mark":
            return bool(self._withheld.orientation().graph.marks[fact[1], fact[2]] == fact[3])
        return not self._used([Step("search", via=(fact,))])

    def is_untested(self, finding: Finding, graph: str) -> bool:
        """An edge stays when no test of it can be computed. That is no evidence that the two are dependent."""
        statement, evidence = finding.statement, self._evidence
        if statement.relation not in ("adjacent", "independent"):
            return False
        edges = ((a, b) for a, b in statement.pairs() if b in evidence.neighbours[a])
        untested = any(evidence.deciding_test(*edge).get("p_value", 0) is None for edge in edges)
        return untested and (finding.basis or explained(self._analysis, finding, graph).basis) != "knowledge"

    def doubtful_causes(self, table: CauseTable, graph: str) -> Iterator[Pair]:
        if self._rejected:
            suspects = set(table.verdicts).union(*(proved.verdicts for proved in self._theorems(graph)))
            yield from self._unsafe([(pair, table[pair]) for pair in suspects if table[pair] != "unknown"], graph)

    def _theorems(self, graph: str) -> tuple[CauseTable, CauseTable]:
        """What Theorems 2 and 3 prove with all the evidence, and where a rejected pair may have any acyclic edge."""
        if graph not in self._tables:
            everyone = range(len(self._analysis.variables))
            full, kept = _marks_by_rules(self._analysis, graph), _marks_by_rules(self._withheld, graph)
            sure = by_theorems(kept, everyone)
            ends = (end for a, b in self._rejected for end in ((a, b), (b, a)))
            opened: dict[Pair, Mark] = {end: HEAD if sure[end] == "yes" else CIRCLE for end in ends}
            paths = by_theorems(replace(kept, marks={**kept.marks, **opened}), everyone).verdicts
            safe = {(a, b): v for (a, b), v in paths.items() if kept.marks.get((b, a)) != HEAD and sure[b, a] != "yes"}
            self._tables[graph] = by_theorems(full, everyone), CauseTable(safe)
        return self._tables[graph]

    def _unsafe(self, verdicts: Sequence[tuple[Pair, str]], graph: str) -> Iterator[Pair]:
        analysis, (full, safe) = self._analysis, self._theorems(graph)
        left = {pair: v for pair, v in verdicts if safe[pair] != v and not self._known.settling_cause(pair, v)}
        yield from (pair for pair, v in left.items() if full[pair] == v or graph == "poipg")
        # What remains has no proof by the two theorems. So look at its proof by the other rules, or else search.
        left = {pair: v for pair, v in left.items() if full[pair] != v and graph != "poipg"}
        proved = Prover(analysis.evidence, graph, analysis.rules(), {}, left).proved if left else set()
        for pair in [pair for pair, v in left.items() if v == "yes" and ("causes", *pair) in proved]:
            del left[pair]
            if self._used(by_rules(analysis, causing(analysis, *pair), True, {}) or ()):
                yield pair
        if left:
            yield from self._overturned(left)

    def _overturned(self, verdicts: dict[Pair, str]) -> set[Pair]:
        """The verdicts that the trusted facts do not force, as the graph is or with an edge at each rejected pair."""
        analysis, pag = self._analysis, self._analysis.orientation().graph
        request = Request(analysis.known, effects={b for _, b in verdicts}, relaxed=True)
        edges: dict[Pair, Mark] = {end: CIRCLE for a, b in self._rejected for end in ((a, b), (b, a))}
        wider = OneClass(replace(pag, marks={**pag.marks, **edges}), analysis.member, analysis.selection)
        programs = analysis.space.program(request), wider.program(request)
        trusted = [atom for atom, (fact,) in programs[0].atoms("fact", 1).items() if self._is_trusted(fact)]
        found = set()
        for program in programs:
            facts = program.atoms("fact", 1)
            assumed = {atom: True for atom in trusted if atom in facts}
            for (a, b), verdict in verdicts.items():
                if program.satisfiable(assumed | {f"ancestor({a},{b})": verdict == "no"}):
                    found.add((a, b))
        return found

    def _used(self, steps: Sequence[Step]) -> list[str]:
        pairs = [*separated_pairs(steps), *_apart(steps)]
        return [self._rejected[pair] for pair in dict.fromkeys(pairs) if pair in self._rejected]

    def _blamed(self, pairs: Collection[Pair]) -> list[str]:
        """Rejected independences that may hide a path between these pairs."""
        near = self._analysis.space.possible_ancestors({v for pair in pairs for v in pair})
        return [text for pair, text in self._rejected.items() if near.intersection(pair)] or [*self._rejected.values()]


def _marks_by_rules(analysis: Analysis, kind: str) -> MarkedGraph:
    """The marks that the rules derive from the evidence and the knowledge."""
    graph = analysis.orientation(kind).graph
    if not analysis.knowledge:
        return graph
    prover = Prover(analysis.evidence, kind, analysis.rules(kind), analysis.known)
    marks: tuple[Mark, ...] = HEAD, TAIL
    return replace(graph, marks={**graph.marks, **{e: m for e in graph.marks for m in marks if prover.has(m, *e)}})


def _apart(steps: Sequence[Step]) -> Iterator[Pair]:
    for step in steps:
        if step.rule in ("separated", "connected", "no_path"):
            yield min(step.letters["A"], step.letters["B"]), max(step.letters["A"], step.letters["B"])
