"""`ask` and `causes`."""

import math
from collections.abc import Iterator, Mapping
from itertools import permutations
from typing import Any, NoReturn

from fci_asp.api.results import Result, Results
from fci_asp.api.subject import Claims, Subject, parse_claims, subject_of
from fci_asp.errors import Error, InputError
from fci_asp.graphs.model import Pair
from fci_asp.language.names import spell
from fci_asp.language.writer import model_text
from fci_asp.lazy import lazy
from fci_asp.options import graph_kind
from fci_asp.reasoning.cause_tables import CauseTable
from fci_asp.reasoning.entailment import Finding
from fci_asp.reasoning.verdicts import all_causes, decide
from fci_asp.search.supported import Supported
from fci_asp.views import proofs
from fci_asp.views.graphs import cause_lines
from fci_asp.views.words import columns, counted, indented

_BECAUSE = {
    "candidates-differ": "some models that fit everything have it, and some do not",
    "theorems-silent": "neither Theorem 2 nor Theorem 3 applies; the PAG may say more",
    "weak-support": "the data are too weak to settle it",
    "limit": "a limit cut the search short",
}
_BASIS = {
    "evidence": "from the independences alone",
    "knowledge": "from your knowledge alone",
    "both": "from the independences and your knowledge together",
}
_MAX_WITNESS_LINES = 14
_MAX_REJECTED = 3


class AmbiguousTruthError(Error, TypeError):
    """An answer was used as a bool."""


class Answer(Result):
    """The verdict on one claim, with its reason."""

    def __init__(self, subject: Subject, finding: Finding, graph: str) -> None:
        self.subject, self.finding, self.graph = subject, finding, graph
        self.claim = str(finding.statement)
        self.verdict = finding.verdict
        self.because = finding.because
        self.basis = finding.basis
        self.in_model = finding.in_model
        self.support, self.margin = finding.support, finding.margin
        self.leaning, self.rejected, self.settings = finding.leaning, finding.rejected, dict(finding.settings)

    @lazy
    def proof(self) -> list[str]:
        return proofs.sentences(self.subject.analysis, self.finding.steps)

    @lazy
    def witnesses(self) -> dict[str, str]:
        """For `unknown`: a spec in which the claim holds ("yes") and one in which it fails ("no")."""
        return {truth: model_text(model) for truth, model in self.finding.witnesses.items()}

    def __bool__(self) -> NoReturn:
        raise AmbiguousTruthError('an answer may be "unknown", so it is neither true nor false; compare its .verdict')

    @property
    def exit_status(self) -> int:
        return 3 if self.verdict == "undecided" else 0

    @property
    def notes(self) -> tuple[str, ...]:
        evidence = (
            self.subject.analysis.evidence if self.basis in ("knowledge", "both") and self.subject.from_data else None
        )
        against = evidence.backing.contradicted() if isinstance(evidence, Supported) else ()
        return (*self.subject.notes, *(f"the data speak against your statement: {text}" for text in against))

    def lines(self) -> list[str]:
        return [*self.reasons(), _assuming(self.subject)]

    def reasons(self) -> list[str]:
        analysis = self.subject.analysis
        reason = _BECAUSE[self.because] if self.because else _BASIS.get(self.basis or "")
        if self.rejected:
            reason = "the table does not bear out an independence that it rests on"
        support = "" if self.leaning else self._figures()
        verdict = f"{self.verdict}{support}" + (f", {'because ' * bool(self.because)}{reason}" if reason else "")
        if self.in_model is None:
            lines = [f"{self.claim}: {verdict}", *indented(self._doubts())]
        else:
            in_model = proofs.in_model(analysis, self.finding.statement, self.in_model)
            outside = "From data and your knowledge" if self.basis in ("knowledge", "both") else "From data alone"
            lines = [f"{self.claim}: {self.verdict}", f"  In your model: {in_model}", f"  {outside}: {verdict}"]
        lines += indented((f"{number}. {sentence}" for number, sentence in enumerate(self.proof, 1)), 4)
        for truth, spec in self.witnesses.items():
            shown = spec.splitlines()
            if max(len(text.splitlines()) for text in self.witnesses.values()) > _MAX_WITNESS_LINES:
                other = set(self.witnesses["no" if truth == "yes" else "yes"].splitlines())
                shown = [
                    "# where it differs from the other; --json has both in full",
                    *([x for x in shown if x not in other] or ["# it only lacks the lines shown for the other"]),
                ]
            lines += [
                f"    A model that fits, in which it is {'true' if truth == 'yes' else 'false'}:",
                *indented(shown, 6),
            ]
        return lines

    def _figures(self) -> str:
        figures = [] if self.support is None else [f"support {self.support:.2f}"]
        figures += [] if self.margin in (None, math.inf) else [f"margin {self.margin:.1f}"]
        return f" ({', '.join(figures)})" * bool(figures)

    def _doubts(self) -> list[str]:
        lines = [f"The best graph says {self.leaning}{self._figures()}."] if self.leaning else []
        lines += [f"That rests on {text}, which the table does not bear out." for text in self.rejected[:_MAX_REJECTED]]
        return lines + [f"At {label}: {verdict}" for label, verdict in self.settings.items()]

    def to_json(self) -> dict[str, Any]:
        steps = [proofs.step_record(self.subject.analysis, step) for step in self.finding.steps]
        optional = {
            "because": self.because,
            "proof": self.proof or None,
            "steps": steps or None,
            "witnesses": self.witnesses or None,
            "in_model": self.in_model,
            "basis": self.basis,
            "support": self.support,
            "margin": None if self.margin == math.inf else self.margin,
            "leaning": self.leaning,
            "rejected": list(self.rejected) or None,
            "settings": self.settings or None,
        }
        present = {key: value for key, value in optional.items() if value is not None}
        return {"claim": self.claim, "verdict": self.verdict, **present, "assumptions": self.subject.assumptions}


class Answers(Results[Answer]):
    key = "answers"

    def __bool__(self) -> NoReturn:
        raise AmbiguousTruthError("several answers are neither true nor false; compare the .verdict of each")

    def lines(self) -> list[str]:
        lines = [line for answer in self for line in (*answer.reasons(), "")]
        stars = ["In a proof, * stands for any mark."] if any("*" in step for a in self for step in a.proof) else []
        return [*lines, *stars, _assuming(self[0].subject)]


def _assuming(subject: Subject) -> str:
    return f"Assuming {'; '.join(subject.assumptions)}."


class Causes(Result):
    """The verdict on "A causes B" for every ordered pair. `causes["A", "B"]` is one of them."""

    def __init__(self, subject: Subject, table: CauseTable) -> None:
        self.subject, self.table = subject, table
        self.variables = subject.analysis.variables

    def __getitem__(self, pair: tuple[str, str]) -> str:
        a, b = self.subject.analysis.vertices(*pair)
        return self.table[a, b]

    def __iter__(self) -> Iterator[tuple[str, str, str]]:
        names, verdicts, rest = self.variables, self.table.verdicts, self.table.rest
        return ((names[a], names[b], verdicts.get((a, b), rest)) for a, b in permutations(range(len(names)), 2))

    def support(self, cause: str, effect: str) -> float | None:
        """From data: the support of the yes or no, or of the verdict that was too weak to give."""
        a, b = self.subject.analysis.vertices(cause, effect)
        return self.table.support.get((a, b), None if (a, b) in self.table.verdicts else self.table.other_support)

    def to_pandas(self) -> Any:
        """A row for each pair, with `cause`, `effect` and `verdict`."""
        import pandas as pd

        return pd.DataFrame(iter(self), columns=["cause", "effect", "verdict"])

    def _named(self, values: Mapping[Pair, Any]) -> list[list[Any]]:
        return [[self.variables[a], self.variables[b], value] for (a, b), value in sorted(values.items())]

    def _from_data(self) -> list[str]:
        table, names = self.table, [spell(name) for name in self.variables]
        likely = [pair for pair in sorted(table.verdicts) if table.weak.get(pair, table[pair]) == "yes"]
        rows = [
            (f"{names[a]} causes {names[b]}", f"{table.support[a, b]:.2f}  {table[a, b]}")
            for a, b in likely
            if (a, b) in table.support
        ]
        lines = ["", "The causes in the best graph, with their support", *indented(columns(rows))] * bool(rows)
        if table.weak:
            lines += ["", f"Unknown for weak support: {counted(len(table.weak), 'pair')}. `fci-asp ask` says why."]
        if table.settings:
            each = table.settings.values()
            changing = sorted(p for p in set().union(*(t.verdicts for t in each)) if len({t[p] for t in each}) > 1)
            rows = [(f"{names[a]} causes {names[b]}", " / ".join(t[a, b] for t in each)) for a, b in changing]
            lines += ["", f"Verdicts that differ at {' / '.join(table.settings)}", *indented(columns(rows) or ["none"])]
        return lines

    def __len__(self) -> int:
        return len(self.variables) * (len(self.variables) - 1)

    @property
    def exit_status(self) -> int:
        return 3 if self.table.rest == "undecided" else 0

    @property
    def notes(self) -> tuple[str, ...]:
        return self.subject.notes

    def lines(self) -> list[str]:
        *each, total = cause_lines(self.variables, self.table, full=True)
        rest = ["", f'{total} "May cause" is unknown, and each pair that is not listed is no.'] if each else [total]
        return [*each, *self._from_data(), *rest, _assuming(self.subject)]

    def to_json(self) -> dict[str, Any]:
        table = self.table
        optional = {
            "support": self._named(table.support),
            "other_support": table.other_support,
            "weak": self._named(table.weak),
            "settings": {label: list(map(list, Causes(self.subject, t))) for label, t in table.settings.items()},
        }
        present = {key: value for key, value in optional.items() if value}
        return {"causes": [list(row) for row in self], **present, "assumptions": self.subject.assumptions}


def ask_all(source: Any, claims: Claims, *, graph: str = "pag", **keywords: Any) -> Answers:
    """A verdict and its reason for each claim."""
    parsed = parse_claims(claims)
    if not parsed:
        raise InputError('there is no claim to answer; give one such as "A causes B"')
    subject = subject_of(source, **keywords)
    with subject.timed():
        findings = decide(subject.analysis, [subject.analysis.bind(claim) for claim in parsed], graph_kind(graph))
    return Answers([Answer(subject, finding, graph_kind(graph)) for finding in findings])


def ask(source: Any, claim: Claims, *more: str, graph: str = "pag", **keywords: Any) -> Any:
    """The Answer to one claim, or a sequence of Answers to several. `graph="poipg"` uses only Theorems 2 and 3."""
    answers = ask_all(source, [*parse_claims(claim), *more], graph=graph, **keywords)
    return answers[0] if isinstance(claim, str) and not more else answers


def causes(source: Any, *, graph: str = "pag", **keywords: Any) -> Causes:
    """The verdict on "A causes B" for every ordered pair."""
    subject = subject_of(source, **keywords)
    with subject.timed():
        return Causes(subject, all_causes(subject.analysis, graph_kind(graph)))
