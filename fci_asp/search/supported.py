"""Evidence from a table, with what it takes to say how far it can be trusted."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from fci_asp.graphs.model import Model, Pair
from fci_asp.graphs.separation import minimal_separator
from fci_asp.language.claims import Claim
from fci_asp.search.evidence import Evidence

DEFAULT_MIN_SUPPORT = 0.9
AGAINST = 5.0  # the log odds at which the data speak against a statement
FIT_LEVEL = 0.05  # after Holm's correction

_SHOWN = 3


class Rejection(NamedTuple):
    """An independence that the graph implies and the table rejects, or has no rows to test."""

    a: int
    b: int
    given: tuple[int, ...]
    adjusted: float | None


class Fit(NamedTuple):
    test: str
    tested: int
    untested: int
    rejected: tuple[Rejection, ...]  # the worst first


@dataclass(frozen=True)
class Backing:
    """The functions are called only when their figures are asked for, and each keeps its result."""

    about: Mapping[str, Any]  # the method and its settings, as JSON
    lines: Sequence[str]  # the same in words
    order: Sequence[int]  # each variable's place in the table's own order, which names do not affect
    samples: Callable[[], Sequence[Evidence]]  # rival graphs, each as likely as the next
    fit: Callable[[], Fit | None]
    edges: Callable[[], Mapping[Pair, Mapping[str, object]]]  # each one's sign, and its support if there are no samples
    contradicted: Callable[[], Sequence[str]]  # the statements of knowledge that the data speak against
    ceilings: Callable[[], Mapping[Pair, float]] = dict  # on the support for "a does not cause b"
    settings: Mapping[str, Evidence] = field(default_factory=dict)  # the result at each of several values of an option
    weights: Sequence[int] = ()  # of each test, for --method exact


def as_support(margin: float) -> float:
    """A margin is in log odds."""
    return 1 / (1 + math.exp(-margin))


def separator_in(model: Model, order: Sequence[int], a: int, b: int) -> frozenset[int] | None:
    return minimal_separator(model.dag, *sorted((a, b), key=order.__getitem__))


class Supported(Evidence):
    """Stands for `base`."""

    def __init__(self, base: Evidence, backing: Backing, min_support: float | None) -> None:
        super().__init__(base.variables, base.neighbours)
        self.base, self.backing = base, backing
        self.min_support = DEFAULT_MIN_SUPPORT if min_support is None else min_support
        self.complete, self.exact, self.model, self.notes = base.complete, base.exact, base.model, base.notes

    def separator(self, a: int, b: int) -> frozenset[int] | None:
        return separator_in(self.model, self.backing.order, a, b) if self.model else self.base.separator(a, b)

    def inside(self, middle: int, a: int, b: int) -> bool | None:
        return self.base.inside(middle, a, b)

    def facts(self) -> str:
        return self.base.facts()

    def deciding_test(self, a: int, b: int) -> dict[str, object]:
        return self.base.deciding_test(a, b)

    @property
    def rejected(self) -> dict[Pair, Rejection]:
        fit = self.backing.fit()
        return {(rejection.a, rejection.b): rejection for rejection in (fit.rejected if fit else ())}

    def statement(self, rejection: Rejection) -> str:
        names = self.variables
        groups = (names[rejection.a],), (names[rejection.b],)
        return str(Claim("independent", groups, tuple(names[v] for v in rejection.given)))

    def edge_details(self, a: int, b: int) -> dict[str, object]:
        samples = self.backing.samples()
        support = {"support": sum(b in s.neighbours[a] for s in samples) / len(samples)} if samples else {}
        return {**self.backing.edges().get((min(a, b), max(a, b)), {}), **support}

    def summary(self) -> list[str]:
        backing, lines = self.backing, [*self.base.summary(), *self.backing.lines]
        if samples := backing.samples():
            kind = (
                "bootstrap samples" if backing.about.get("bootstrap") else "rival models, drawn by how well they fit,"
            )
            lines.append(
                f"Support is the share of {len(samples):,} {kind} that agree. A yes or no needs {self.min_support:g}."
            )
        elif backing.weights and self.complete:
            lines.append(f"Support is a margin read as log odds. A yes or no needs {self.min_support:g}.")
        if samples or (backing.weights and self.complete):
            lines[-1] += " An edge's support is for its presence, not for its marks."
        elif self.base.model is None:
            lines.append("Each test is taken at its word. The default method also measures the support for a verdict.")
        if fit := backing.fit():
            lines.append(self._fit_line(fit))
        return lines + [f"The data speak against your statement: {text}" for text in backing.contradicted()]

    def _fit_line(self, fit: Fit) -> str:
        failed = sum(rejection.adjusted is not None for rejection in fit.rejected)
        line = f"Fit: the {fit.test} test rejects {failed or 'none'} of {fit.tested:,} implied independences"
        if fit.untested:
            line += f" ({fit.untested:,} more cannot be tested)"
        if not fit.rejected:
            return f"{line}."
        worst = "; ".join(map(self.statement, fit.rejected[:_SHOWN])) + "; or the others" * (len(fit.rejected) > _SHOWN)
        return f"{line}{', so the graph fits badly' * (2 * failed > fit.tested)}. No yes or no rests on {worst}."

    def details(self) -> dict[str, object]:
        backing = self.backing
        found = {
            **self.base.details(),
            **backing.about,
            "min_support": self.min_support,
            "samples": len(backing.samples()),
        }
        if fit := backing.fit():
            rejected = [{"statement": self.statement(r), "adjusted_p_value": r.adjusted} for r in fit.rejected]
            found["fit"] = fit._asdict() | {"rejected": rejected}
        return found | {"contradicted": list(backing.contradicted())}

    def record(self) -> dict[str, object]:
        from fci_asp.search.records import record

        return record(self)
