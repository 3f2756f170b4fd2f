"""What a graph entails: over all candidates, or by Theorems 2 and 3 on the POIPG."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from fci_asp.errors import InputError, TimeLimitError
from fci_asp.graphs.model import Model
from fci_asp.language.claims import Statement
from fci_asp.reasoning.analysis import Analysis
from fci_asp.reasoning.candidates import OneModel, Request
from fci_asp.reasoning.cause_tables import CauseTable, by_theorems
from fci_asp.reasoning.conflicts import consistent
from fci_asp.reasoning.explanations import explain
from fci_asp.reasoning.proofs import Prover, Step
from fci_asp.reasoning.witnesses import trimmed
from fci_asp.solver import Program
from fci_asp.solver.claims import keyed


@dataclass(frozen=True)
class Finding:
    """`verdict` is yes, no, unknown or undecided. The other fields are set where they apply."""

    statement: Statement
    verdict: str
    because: str | None = None  # why it is unknown or undecided
    basis: str | None = None  # knowledge, evidence or both
    steps: tuple[Step, ...] = ()
    witnesses: Mapping[str, Model] = field(default_factory=dict)  # by the truth of the claim in each: yes and no
    in_model: bool | None = None
    support: float | None = None  # of the yes or no, or of `leaning`
    margin: float | None = None
    leaning: str | None = None  # for weak-support: the verdict of the graph itself
    rejected: tuple[str, ...] = ()  # independences that its proof needs, and that the table rejects
    settings: Mapping[str, str] = field(default_factory=dict)  # the graph's verdict at each value of an option

    def doubted(self) -> "Finding":
        """What is left of a verdict that the data are too weak for."""
        return replace(self, verdict="unknown", because="weak-support", leaning=self.verdict, basis=None, steps=())


def entailed(
    analysis: Analysis, statements: Sequence[Statement], graph: str = "pag", reasons: bool = True
) -> list[Finding]:
    """A finding for each statement. With `reasons`, each has its proof or its two witnesses."""
    if graph == "poipg":
        _check_for_poipg(analysis, statements)
    findings = [Finding(statement, "undecided", "limit") for statement in statements]
    with suppress(TimeLimitError):
        if analysis.model:
            truths = OneModel(analysis.model).holds(statements)
            findings = [replace(f, in_model=truth) for f, truth in zip(findings, truths, strict=True)]
        if not analysis.complete:
            return findings
        analysis.require_valid()
        if graph == "poipg":
            table = _by_theorems(analysis, {a for statement in statements for a in statement.groups[0]})
            findings = [_on_poipg(finding, table) for finding in findings]
        else:
            program = consistent(analysis, Request(asked=keyed("ask", statements), twins=True))
            for number, finding in enumerate(findings):
                findings[number] = _over_candidates(analysis, program, finding, f"fails(ask({number}))", reasons)
        for number, finding in enumerate(findings if reasons else ()):
            findings[number] = explained(analysis, finding, graph)
    return findings


def _over_candidates(analysis: Analysis, program: Program, finding: Finding, fails: str, reasons: bool) -> Finding:
    if reasons:
        examples = {"yes": program.first({fails: False}), "no": program.first({fails: True})}
        possible = [truth for truth, example in examples.items() if example is not None]
    else:
        examples, possible = {}, [truth for truth in ("yes", "no") if program.satisfiable({fails: truth == "no"})]
    if len(possible) == 1:
        return replace(finding, verdict=possible[0], because=None)
    witnesses = {truth: analysis.space.model(atoms) for truth, atoms in examples.items() if atoms is not None}
    return replace(finding, verdict="unknown", because="candidates-differ", witnesses=witnesses)


def explained(analysis: Analysis, finding: Finding, graph: str) -> Finding:
    statement = finding.statement
    if finding.verdict == "unknown":
        lean = {truth: trimmed(analysis, m, statement, truth == "yes") for truth, m in finding.witnesses.items()}
        return replace(finding, witnesses=lean)
    if graph == "poipg":
        return replace(finding, basis="evidence", steps=tuple(_proof_on_poipg(analysis, finding)))
    basis, steps = explain(analysis, statement, finding.verdict == "yes")
    return replace(finding, basis=basis, steps=tuple(steps))


def _check_for_poipg(analysis: Analysis, statements: Sequence[Statement]) -> None:
    analysis.require_theorems()
    for statement in statements:
        if statement.relation != "causes":
            raise InputError("Theorems 2 and 3 settle only `causes` claims; ask the PAG instead", statement.claim.place)


def _by_theorems(analysis: Analysis, origins: Iterable[int]) -> CauseTable:
    return by_theorems(analysis.orientation("poipg").graph, origins)


def _on_poipg(finding: Finding, table: CauseTable) -> Finding:
    wanted, unwanted = ("no", "yes") if finding.statement.negated else ("yes", "no")
    found = {table[pair] for pair in finding.statement.pairs()}
    if unwanted in found or found <= {wanted}:
        return replace(finding, verdict="no" if unwanted in found else "yes", because=None)
    return replace(finding, verdict="unknown", because="theorems-silent")


def _proof_on_poipg(analysis: Analysis, finding: Finding) -> list[Step]:
    statement = finding.statement
    causal = (finding.verdict == "yes") != statement.negated
    table = _by_theorems(analysis, statement.groups[0])
    pairs = [pair for pair in statement.pairs() if table[pair] == ("yes" if causal else "no")]
    pairs = pairs if finding.verdict == "yes" else pairs[:1]
    prover = Prover(analysis.evidence, "poipg", (*analysis.rules("poipg"), "theorem_2"), {}, pairs)
    if causal:
        return prover.steps([("proved", "causes", *pair) for pair in pairs])
    barriers = [barrier for pair in pairs if (barrier := prover.barrier(*pair))]
    return [*prover.steps([head for barrier in barriers for head in barrier.via]), *barriers]
