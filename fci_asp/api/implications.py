"""`implications`."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any, NamedTuple

from fci_asp.api.results import Result
from fci_asp.api.subject import Subject, subject_of
from fci_asp.errors import InputError
from fci_asp.formats.objects import as_study
from fci_asp.graphs.implied import implied_independences
from fci_asp.graphs.model import Model
from fci_asp.graphs.separation import d_separated
from fci_asp.language.claims import Claim
from fci_asp.language.names import spell_list
from fci_asp.options import DESCRIBED, Options
from fci_asp.reasoning.analysis import Analysis
from fci_asp.reasoning.candidates import Request
from fci_asp.reasoning.conflicts import consistent
from fci_asp.search.evidence import Separation
from fci_asp.search.listed import statement_of
from fci_asp.solver.claims import keyed
from fci_asp.study import Data
from fci_asp.views.words import columns, counted, indented

DEFAULT_LEVEL = 0.05  # the chance that a true model has any implication rejected


class Implication(NamedTuple):
    """a is independent of b, given these. The figures are None until it is tested, or if it cannot be."""

    a: str
    b: str
    given: tuple[str, ...]
    effect: float | None = None
    p_value: float | None = None
    adjusted_p_value: float | None = None
    rows: int | None = None

    def __str__(self) -> str:
        return str(Claim("independent", ((self.a,), (self.b,)), self.given))

    def record(self) -> dict[str, Any]:
        figures = {} if self.rows is None else {key: getattr(self, key) for key in self._fields[3:]}
        return {"statement": str(self), "pair": [self.a, self.b], "given": list(self.given), **figures}


class Implications(Result):
    """One minimal statement for each pair that is not adjacent. Its plain output is itself a spec."""

    def __init__(self, statements: Sequence[Implication], notes: Sequence[str]) -> None:
        self.statements, self._notes = tuple(statements), tuple(notes)

    def __iter__(self) -> Iterator[Implication]:
        return iter(self.statements)

    def __len__(self) -> int:
        return len(self.statements)

    def __getitem__(self, index: int) -> Implication:
        return self.statements[index]

    @property
    def notes(self) -> tuple[str, ...]:
        return self._notes

    def lines(self) -> list[str]:
        return list(map(str, self)) or ["# No independence is implied, so no table can contradict this source."]

    def to_json(self) -> dict[str, Any]:
        return {"implications": [statement.record() for statement in self]}


class TestedImplications(Implications):
    """The statements with their tests, worst first."""

    def __init__(
        self, statements: Sequence[Implication], notes: Sequence[str], test: str, alpha: float, hidden: Sequence[str]
    ) -> None:
        super().__init__(statements, notes)
        self.test, self.alpha, self.hidden = test, alpha, tuple(hidden)
        self.rejected = tuple(filter(self._rejects, self))

    def _rejects(self, statement: Implication) -> bool:
        return statement.adjusted_p_value is not None and statement.adjusted_p_value <= self.alpha

    @property
    def exit_status(self) -> int:
        return int(bool(self.rejected))

    def lines(self) -> list[str]:
        hidden = [f"Treated as hidden, since the table lacks them: {spell_list(self.hidden)}."] * bool(self.hidden)
        if not self.statements:
            return [
                "No independence is implied among these columns, so the table cannot contradict the model.",
                *hidden,
            ]
        untested = sum(statement.p_value is None for statement in self)
        tested = counted(len(self) - untested, "implication")
        return [
            f"The table contradicts {f'{len(self.rejected):,}' if self.rejected else 'none'} of {tested}.",
            f"Each had the {self.test} test, and is rejected if its Holm-adjusted p is at most {self.alpha:g}.",
            *[f"The rows are too few to test {untested:,} more."] * bool(untested),
            *hidden,
            "",
            *indented(columns([["statement", "effect", "p", "Holm p", "rows", ""], *map(self._row, self)])),
        ]

    def _row(self, statement: Implication) -> list[str]:
        figures = zip(
            (statement.effect, statement.p_value, statement.adjusted_p_value), (" .3f", ".2g", ".2g"), strict=True
        )
        shown = ("-" if value is None else format(value, style) for value, style in figures)
        verdict = "rejected" if self._rejects(statement) else "untestable" if statement.p_value is None else ""
        return [str(statement), *shown, f"{statement.rows:,}", verdict]

    def to_json(self) -> dict[str, Any]:
        records = [statement.record() | {"rejected": self._rejects(statement)} for statement in self]
        header = {"test": self.test, "alpha": self.alpha, "hidden": list(self.hidden)}
        return {"implications": records, "rejected": len(self.rejected), **header}


def implications(source: Any, data: Any = None, **keywords: Any) -> Implications:
    """A minimal separating statement for each pair that is not adjacent.

    With `data`, each is tested on that table, which the table options, `test` and `alpha` then apply to.
    """
    if data is None:
        subject = subject_of(source, **keywords)
        with subject.timed():
            names = subject.analysis.variables
            found = [_named(names, *triplet) for triplet in _implied(subject.analysis, names)]
        return Implications(found, subject.notes)
    for_table = ["test", "alpha", *(name for name, f in DESCRIBED.items() if f.metadata["group"] == "table")]
    given, columns = {name: keywords.pop(name, None) for name in for_table}, keywords.pop("names", None)
    subject = subject_of(source, **keywords)
    with subject.timed():
        return _tested(subject, data, columns, given)


def _tested(subject: Subject, data: Any, names: Sequence[str] | None, given: dict[str, Any]) -> TestedImplications:
    from fci_asp.statistics.fit import check_fit
    from fci_asp.statistics.independence import choose_test
    from fci_asp.statistics.reading import read_table

    analysis = subject.analysis
    study = as_study(data, names, None, analysis.options.encoding)
    if not isinstance(study.source, Data):
        raise InputError(f"--data takes a table or a covariance matrix, and {study.name} is neither")
    options = Options(encoding=analysis.options.encoding).updated(study.settings).updated(given)
    if len(options.alpha) > 1:
        raise InputError("with --data, --alpha takes one level")
    table = read_table(study.source, options, only=analysis.number, context=analysis.options.context)
    column = {name: v for v, name in enumerate(table.names)}
    present = [name for name in analysis.variables if name in column]
    statements = [
        (column[present[a]], column[present[b]], [column[present[v]] for v in members])
        for a, b, members in _implied(analysis, present)
    ]
    test = choose_test(table, options.test, analysis.options.jobs)
    found = [
        Implication(*_named(table.names, c.a, c.b, c.given)[:3], c.effect, c.p_value, c.adjusted, c.rows)
        for c in check_fit(test, statements)
    ]
    hidden = [name for name in analysis.variables if name not in column]
    alpha = options.alpha[0] if options.alpha else DEFAULT_LEVEL
    return TestedImplications(found, (*subject.notes, *table.notes), test.name, alpha, hidden)


def _named(names: Sequence[str], a: int, b: int, given: frozenset[int]) -> Implication:
    return Implication(names[a], names[b], tuple(names[v] for v in sorted(given)))


def _implied(analysis: Analysis, observed: Sequence[str]) -> Iterator[Separation]:
    """The statements among these variables, which come in the analysis's order and are numbered afresh."""
    if analysis.is_open:
        return _shared_by_candidates(analysis, observed)
    if analysis.knowledge:
        consistent(analysis, Request())
    model: Model = analysis.model or analysis.member
    context = {at for at, name in enumerate(observed) if analysis.number[name] in analysis.context}
    found = implied_independences(model.hiding(set(analysis.variables).difference(observed)).dag)
    return (triplet for triplet in found if not context.issuperset(triplet[:2]))


def _shared_by_candidates(analysis: Analysis, observed: Sequence[str]) -> Iterator[Separation]:
    """For a list that may fit several classes: each pair's smallest statement that all candidates share."""
    atoms = consistent(analysis, Request()).first()
    assert atoms is not None
    example, number = analysis.space.model(atoms).dag, [analysis.number[name] for name in observed]
    for a, b in combinations(range(len(observed)), 2):
        others = [v for v in range(len(observed)) if v not in (a, b)]
        for given in (frozenset(c) for size in range(len(others) + 1) for c in combinations(others, size)):
            triplet = number[a], number[b], frozenset(number[v] for v in given)
            if d_separated(example, *triplet):
                denial = keyed("denial", [statement_of(analysis.variables, triplet, negated=True)])
                if not analysis.space.program(Request(known={**analysis.known, **denial})).satisfiable():
                    yield a, b, given
                    break
