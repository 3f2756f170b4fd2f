"""How far data support a verdict. A yes or no stands only if rival graphs agree, and its proof fits the table."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import permutations
from typing import TypeVar

from fci_asp import running
from fci_asp.errors import ConflictError, InvalidGraphError, TimeLimitError
from fci_asp.graphs.model import Pair
from fci_asp.lazy import lazy
from fci_asp.reasoning.analysis import Analysis
from fci_asp.reasoning.ancestry import Known, Reading, by_knowledge, causal_reading, causing
from fci_asp.reasoning.cause_tables import CauseTable, entailed_causes
from fci_asp.reasoning.entailment import Finding, entailed
from fci_asp.reasoning.misfit import Misfit
from fci_asp.search.evidence import Evidence
from fci_asp.search.supported import Supported, as_support

Value = TypeVar("Value")

_DECIDED = ("yes", "no")


def trust_in(analysis: Analysis) -> "Trust | None":
    """None unless a search has ended, and left evidence with support."""
    evidence = analysis.searched
    if not isinstance(evidence, Supported) or not evidence.complete:
        return None
    trust: Trust = analysis.trust or Trust(analysis, evidence)
    analysis.trust = trust
    return trust


class Trust:
    """Puts the same question to each rival graph. One that is invalid, or breaks the knowledge, agrees with nothing."""

    def __init__(self, analysis: Analysis, evidence: Supported) -> None:
        self._analysis, self._backing, self.needed = analysis, evidence.backing, evidence.min_support
        self._known = Known(analysis)
        self.misfit = Misfit(analysis, evidence, self._known)
        self._margins = None
        if evidence.backing.weights:
            from fci_asp.reasoning.margins import Margins  # it loads numpy

            self._margins = Margins(analysis, evidence)

    @lazy
    def _rivals(self) -> list[tuple[Analysis, int]]:
        """One analysis for each class among the samples, and how many samples are in it."""
        classes: dict[object, Analysis] = {}
        counts: Counter[object] = Counter()
        for sample, count in Counter(self._backing.samples()).items():
            rival = self._analysis.with_evidence(sample)
            key = frozenset(rival.orientation().graph.marks.items()) if sample.exact else sample
            classes.setdefault(key, rival)
            counts[key] += count
        return [(classes[key], count) for key, count in counts.items()]

    def poll(self, question: Callable[[Analysis], Value]) -> list[tuple[Value, float]]:
        """Each answer, with the share of the samples that give it."""
        answers, total = [], len(self._backing.samples())
        for done, (rival, count) in enumerate(self._rivals):
            running.progress("Weighing support", done, len(self._rivals))
            answers += [(answer, count / total) for answer in _answered(question, rival)]
        running.progress("Weighing support", len(self._rivals), len(self._rivals))
        running.check_time()
        return answers

    def at_each_setting(self, question: Callable[[Analysis], Value], otherwise: Value) -> dict[str, Value]:
        def answer(evidence: Evidence) -> Value:
            return (*_answered(question, self._analysis.with_evidence(evidence)), otherwise)[0]

        return {label: answer(evidence) for label, evidence in self._backing.settings.items()}

    @property
    def has_samples(self) -> bool:
        return bool(self._backing.samples())

    def is_enough(self, support: float | None) -> bool:
        return support is None or support >= self.needed - 1e-9

    def findings(self, findings: Sequence[Finding], graph: str, reasons: bool) -> list[Finding]:
        statements = [finding.statement for finding in findings]

        def verdicts(analysis: Analysis) -> list[str]:
            return [finding.verdict for finding in entailed(analysis, statements, graph, reasons=False)]

        weighed = [Finding(statement, "undecided", "limit") for statement in statements]
        with suppress(TimeLimitError):
            votes = self.poll(verdicts) if any(finding.verdict in _DECIDED for finding in findings) else []
            settings = self.at_each_setting(verdicts, ["unknown"] * len(findings))
            for n, finding in enumerate(findings):
                finding = replace(finding, settings={label: found[n] for label, found in settings.items()})
                share = sum(part for found, part in votes if found[n] == finding.verdict)
                weighed[n] = self._weighed(finding, share, graph, reasons) if finding.verdict in _DECIDED else finding
        return weighed

    def _weighed(self, finding: Finding, share: float, graph: str, reasons: bool) -> Finding:
        margin = self._margins.of(finding.statement, finding.verdict == "yes") if self._margins else None
        support = round(share, 9) if self.has_samples else None if margin is None else as_support(margin)
        reading = causal_reading(finding, self._analysis.selection)
        if support is not None and reading.needed and reading.verdict == "no":
            support = min(support, reading.strength(lambda pair: self._backing.ceilings().get(pair, 1.0)))
        finding = self.misfit.checked(replace(finding, support=support, margin=margin), graph, reasons)
        steady = set(finding.settings.values()) <= {finding.verdict}
        firm = self.is_enough(support) and steady
        if firm and not finding.rejected and not self.misfit.is_untested(finding, graph):
            return finding
        if known := self._known.settling(finding):
            return replace(by_knowledge(finding, known), support=1.0 if self.has_samples else support)
        if firm and reading.enough and not reading.needed:
            return self._by_ancestry(finding, reading, graph, reasons)
        return finding.doubted()

    def _by_ancestry(self, finding: Finding, reading: Reading, graph: str, reasons: bool) -> Finding:
        """A verdict whose own proof is in doubt still stands if verdicts on causes that imply it do."""
        causal = entailed(self._analysis, [causing(self._analysis, *pair) for pair in reading.pairs], graph, reasons)
        weighed = zip(reading.pairs, self.findings(causal, graph, reasons), strict=True)
        standing = {pair: found for pair, found in weighed if found.verdict == reading.verdict}
        running.check_time()
        if not reading.strength(standing.__contains__):
            return finding.doubted()
        proofs = list(standing.values())[: None if reading.every else 1]
        bases, steps = {proof.basis for proof in proofs}, tuple(step for proof in proofs for step in proof.steps)
        return replace(finding, basis=bases.pop() if len(bases) == 1 else "both", steps=steps, rejected=())

    def causes(self, table: CauseTable, graph: str) -> CauseTable:
        with suppress(TimeLimitError):
            if table.rest != "undecided":
                return self._weighed_table(table, graph)
        return CauseTable({}, "undecided")

    def _weighed_table(self, table: CauseTable, graph: str) -> CauseTable:
        size, causes = len(self._analysis.variables), [pair for pair, v in table.verdicts.items() if v == "yes"]
        any_decided = causes or len(table.verdicts) < size * (size - 1)
        votes = self.poll(lambda rival: entailed_causes(rival, graph, causes)) if any_decided else []
        settings = self.at_each_setting(lambda other: entailed_causes(other, graph), CauseTable({}, "unknown"))
        voting = sum(share for _, share in votes)
        rest = round(voting, 9) if self.has_samples and any_decided else None
        ceilings = self._backing.ceilings()
        listed = set(table.verdicts).union(
            ceilings, *(other.verdicts for other in (*settings.values(), *(v for v, _ in votes)))
        )
        if not self.is_enough(rest) or any(other.rest != "no" for other in settings.values()):
            listed = set(permutations(range(size), 2))
        weak = set(self.misfit.doubtful_causes(table, graph))
        decided = [pair for pair in listed | weak if table[pair] in _DECIDED]
        support: dict[Pair, float] = {}
        if self.has_samples:
            support = {p: round(sum(share for other, share in votes if other[p] == table[p]), 9) for p in decided}
            support |= {p: min(support[p], ceiling) for p, ceiling in ceilings.items() if table[p] == "no"}
            weak.update(pair for pair in decided if not self.is_enough(support[pair]))
        elif self._margins:
            weak.update(self._margins.narrow_causes(table, self.needed))
        weak.update(pair for pair in decided if any(other[pair] != table[pair] for other in settings.values()))
        # Every graph that fits the knowledge agrees with what it settles, which spares most pairs the question.
        others = [*(other for other, _ in votes), *(other for other in settings.values() if other.rest == "no")]
        agreed = (pair for pair in sorted(weak) if all(other[pair] == table[pair] for other in others))
        known = {pair for pair in agreed if self._known.settling_cause(pair, table[pair])}
        weak -= known
        support |= dict.fromkeys(known.intersection(support), 1.0)
        leanings = {pair: table[pair] for pair in weak}
        return CauseTable({**table.verdicts, **dict.fromkeys(weak, "unknown")}, "no", leanings, support, rest, settings)


def _answered(question: Callable[[Analysis], Value], analysis: Analysis) -> list[Value]:
    with suppress(ConflictError, InvalidGraphError):
        return [question(analysis)]
    return []
