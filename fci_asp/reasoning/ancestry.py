"""What a verdict has to do with who causes whom, so that the doubts about one carry over to the other."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from fci_asp.graphs.model import Pair
from fci_asp.language.claims import Claim, Statement
from fci_asp.reasoning.analysis import Analysis
from fci_asp.reasoning.entailment import Finding
from fci_asp.reasoning.explanations import knowledge_alone
from fci_asp.reasoning.proofs import Step
from fci_asp.solver.claims import Keyed, parts


@dataclass(frozen=True)
class Reading:
    """The verdict on "a causes b" that a finding implies (`needed`), follows from (`enough`), or both."""

    verdict: str = "unknown"
    links: Sequence[Sequence[Pair]] = ()  # each pair of the claim: one way round, or both
    every: bool = True  # a yes needs all its pairs, and a no needs one
    needed: bool = False
    enough: bool = False

    @property
    def pairs(self) -> list[Pair]:
        return [pair for link in self.links for pair in link]

    def strength(self, of: Callable[[Pair], float]) -> float:
        each = ((min if self.verdict == "no" else max)(map(of, link)) for link in self.links)
        return (min if self.every else max)(each, default=1.0)


def causal_reading(finding: Finding, selection: bool) -> Reading:
    """A direct cause is a cause. A cause and its effect are dependent, unless selection blocks the path."""
    statement, every = finding.statement, finding.verdict == "yes"
    stated = every != statement.negated
    if statement.relation == "independent" and not statement.given and not selection:
        links = [[(a, b), (b, a)] for a, b in statement.pairs()]
        return Reading("no" if stated else "yes", links, every, needed=stated, enough=not stated)
    if statement.relation == "before":
        return Reading("no" if every else "yes", [[(b, a)] for a, b in statement.pairs()], every, True, True)
    if statement.relation in ("causes", "directly_causes"):
        same, links = statement.relation == "causes", [[pair] for pair in statement.pairs()]
        return Reading("yes" if stated else "no", links, every, needed=same or stated, enough=same or not stated)
    return Reading()


def causing(analysis: Analysis, a: int, b: int) -> Statement:
    return Statement(Claim("causes", ((analysis.variables[a],), (analysis.variables[b],))), ((a,), (b,)), frozenset())


def by_knowledge(finding: Finding, known: Keyed) -> Finding:
    return replace(
        finding, basis="knowledge", steps=(Step("knowledge", statements=tuple(known.values())),), rejected=()
    )


class Known:
    """What the knowledge settles by itself. No weakness of the data bears on that."""

    def __init__(self, analysis: Analysis) -> None:
        self._analysis, everyone = analysis, range(len(analysis.variables))
        self._said = [(k, r, set(g), set(h)) for k, s in analysis.known.items() for r, g, h in parts(s, everyone)]
        self._roles: dict[int, tuple[int, ...]] = {}
        for number, group in enumerate(g for s in analysis.knowledge for g in (*s.groups, s.given)):
            self._roles |= {v: (*self._roles.get(v, ()), number) for v in group}
        self._settled: dict[object, Keyed] = {}

    def settling(self, finding: Finding) -> Keyed:
        statement, holds = finding.statement, finding.verdict == "yes"
        if statement.relation == "causes" and len(statement.groups[0]) == len(statement.groups[1]) == 1:
            return self.settling_cause(next(statement.pairs()), "yes" if holds != statement.negated else "no")
        stated = next(({k: s} for k, s in self._analysis.known.items() if s.claim == statement.claim), None)
        return stated or knowledge_alone(self._analysis, statement, holds)

    def settling_cause(self, pair: Pair, verdict: str) -> Keyed:
        (a, b), relation = pair, "causes" if verdict == "yes" else "not_causes"
        for key, said, first, second in self._said:
            if said == relation and a in first and b in second:
                return {key: self._analysis.known[key]}
        if a not in self._roles or b not in self._roles:
            return {}
        alike = self._roles[a], self._roles[b], verdict  # knowledge cannot tell apart variables of the same groups
        if alike not in self._settled:
            self._settled[alike] = knowledge_alone(self._analysis, causing(self._analysis, a, b), verdict == "yes")
        return self._settled[alike]
