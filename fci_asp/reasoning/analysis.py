"""One source with its knowledge and options, and what has been worked out about it so far."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from typing import Any

from fci_asp import running
from fci_asp.errors import InputError, InvalidGraphError, Place, TimeLimitError
from fci_asp.graphs.marked import TAIL, MarkedGraph
from fci_asp.graphs.members import member
from fci_asp.graphs.model import Model
from fci_asp.graphs.separation import minimal_separator
from fci_asp.language.claims import Claim, Statement, bind
from fci_asp.lazy import lazy
from fci_asp.options import Options
from fci_asp.reasoning import validity
from fci_asp.reasoning.candidates import AnyClass, OneClass, OneModel, Space
from fci_asp.reasoning.closed_world import check_closed_world
from fci_asp.reasoning.noisy import is_reproduced, with_stated_marks
from fci_asp.reasoning.orientation import Orientation, choose_rules, orient
from fci_asp.search.evidence import Evidence, Problem
from fci_asp.search.listed import closed_evidence
from fci_asp.search.methods import find_evidence, prepare
from fci_asp.solver.claims import Keyed, keyed
from fci_asp.study import Data, Independences, Saved, Source

_SECONDS_TO_REPORT = 0.7  # for orienting what a search had found when its time ran out


class Analysis:
    """Everything is worked out when first needed, and kept."""

    def __init__(self, source: Source, knowledge: Sequence[Claim] = (), options: Options | None = None) -> None:
        self.options = options or Options()
        self.source, self.variables = prepare(source, self.options)
        # A MAG or IPG is analysed through a model that has it. That model's own edges are not the user's claims.
        self.summary = source if isinstance(source, MarkedGraph) and isinstance(self.source, Model) else None
        self.model = self.source if isinstance(self.source, Model) and not self.summary else None
        self.number = {name: vertex for vertex, name in enumerate(self.variables)}
        context = [Claim("context", (self.options.context,), place=Place("context"))] if self.options.context else []
        self.knowledge = tuple(map(self.bind, dict.fromkeys([*context, *knowledge])))
        self.selection = self.options.selection or _shows_selection(self.source)
        self.timed_out = False
        self._orientations: dict[tuple[str, tuple[str, ...]], Orientation] = {}
        self.trust: Any = None  # kept here by reasoning/support.py

    def with_evidence(self, evidence: Evidence) -> "Analysis":
        """The same knowledge and options, with nothing worked out but this other evidence."""
        other = copy(self)
        for name, value in vars(Analysis).items():
            if isinstance(value, lazy):
                vars(other).pop(name, None)
        other.evidence, other._orientations, other.trust = evidence, {}, None
        return other

    @property
    def searched(self) -> Evidence | None:
        """The evidence, if it has been found already."""
        return vars(self).get("evidence")

    def bind(self, claim: Claim) -> Statement:
        unobserved = self.model.latent | self.model.selection if self.model else frozenset(self.options.latent)
        return bind(claim, self.number, unobserved)

    def vertices(self, *names: str) -> list[int]:
        """The numbers of these observed variables, which must differ."""
        for name in names:
            if names.count(name) > 1:
                raise InputError(f"'{name}' is named twice; give different variables")
        return [self.bind(Claim("randomized", ((str(name),),))).groups[0][0] for name in names]

    @property
    def known(self) -> Keyed:
        return keyed("know", self.knowledge)

    @lazy
    def context(self) -> frozenset[int]:
        return frozenset(v for s in self.knowledge if s.relation == "context" for v in s.groups[0])

    @lazy
    def listed(self) -> tuple[Statement, ...]:
        return tuple(map(self.bind, self.source.statements)) if isinstance(self.source, Independences) else ()

    @lazy
    def false_in_model(self) -> tuple[Statement, ...]:
        """Knowledge that the user's own model contradicts. Other models of its class may still satisfy it."""
        truths = OneModel(self.model).holds(self.knowledge) if self.model and self.knowledge else ()
        return tuple(statement for statement, true in zip(self.knowledge, truths, strict=False) if not true)

    @property
    def is_open(self) -> bool:
        """Is the source a list of independences that may fit several classes? Then it has no `evidence`."""
        return isinstance(self.source, Independences) and not self.source.closed

    @lazy
    def evidence(self) -> Evidence:
        if self.is_open:
            raise InputError(
                "this needs one equivalence class, and a list of independences may fit several; "
                "use `pag` or `ask`, or end the list with `otherwise dependent`"
            )
        if isinstance(self.source, Independences):
            evidence: Evidence = closed_evidence(self.variables, self.listed)
            evidence.model, evidence.exact = check_closed_world(evidence, self.listed, self.selection), True
            return evidence
        evidence = find_evidence(Problem(self.source, self.variables, self.knowledge, self.options, self._member_of))
        self.timed_out = not evidence.complete and not running.remaining()
        return evidence

    def _member_of(self, evidence: Evidence) -> Model | None:
        analysis = self if self.searched else self.with_evidence(evidence)
        return None if analysis.flaws else analysis.member

    @property
    def complete(self) -> bool:
        return self.is_open or self.evidence.complete

    def rules(self, kind: str = "pag", wanted: str | Sequence[str] | None = None) -> tuple[str, ...]:
        if kind != "pag" and self.selection:
            raise InputError(f"the {kind.upper()} is not defined under selection bias; use `pag`")
        return choose_rules(kind, wanted, self.selection)

    def orientation(self, kind: str = "pag", wanted: str | Sequence[str] | None = None) -> Orientation:
        """The graph that the rules give, without knowledge. Noisy evidence that has no candidates for knowledge to
        narrow gets the marks that it states outright, so that the graph never ignores it."""
        found = self._by_rules(kind, wanted)
        noisy = kind == "pag" and isinstance(self.source, Data | Saved)
        if noisy and self.knowledge and not self.selection and self.flaws:
            with running.grace(_SECONDS_TO_REPORT if self.timed_out else 0):
                return replace(found, graph=with_stated_marks(found.graph, self.known))
        return found

    def _by_rules(self, kind: str = "pag", wanted: str | Sequence[str] | None = None) -> Orientation:
        key = kind, self.rules(kind, wanted)
        if key not in self._orientations:
            evidence = self.evidence
            with running.grace(_SECONDS_TO_REPORT if self.timed_out else 0):
                self._orientations[key] = orient(evidence, *key)
        return self._orientations[key]

    @lazy
    def flaws(self) -> tuple[str, ...]:
        """Why no model has this evidence, if none has."""
        if self.summary:
            return tuple(validity.summary_flaws(self.summary))
        if self.is_open or self.evidence.exact:
            return ()
        drawn = self.source if isinstance(self.source, MarkedGraph) else None
        if drawn:
            self.rules(drawn.kind)
        with running.grace(_SECONDS_TO_REPORT if self.timed_out else 0):
            if not drawn and is_reproduced(self.evidence, self._by_rules()):
                return ()
            return tuple(validity.flaws(self._by_rules(), self.selection, drawn))

    def require_complete(self) -> None:
        if not self.complete:
            raise TimeLimitError("undecided: a limit cut the search short; raise --time-limit or --depth")

    def require_theorems(self) -> None:
        """Refuse what Theorems 2 and 3 do not cover."""
        self.rules("poipg")
        if self.knowledge:
            raise InputError("Theorems 2 and 3 take no knowledge; ask the PAG instead", self.knowledge[0].claim.place)

    def require_valid(self) -> None:
        if self.flaws:
            more = f" (and {len(self.flaws) - 3} more)" if len(self.flaws) > 3 else ""
            noisy = isinstance(self.source, Data | Saved)
            advice = ". Noisy tests contradict each other; --method score always gives a valid graph" * noisy
            raise InvalidGraphError(
                f"no causal model has this graph, so it supports no verdict: {'; '.join(self.flaws[:3])}{more}{advice}"
            )

    @lazy
    def member(self) -> Model:
        """Some model with the source's independences."""
        self.require_valid()
        return self.evidence.model or member(self.orientation().graph)

    @lazy
    def space(self) -> Space:
        """The candidates, before knowledge."""
        if self.is_open:
            return AnyClass(self.variables, self.listed, self.selection)
        return OneClass(self.orientation().graph, self.member, self.selection)

    def separator(self, a: int, b: int) -> frozenset[int]:
        """The set that the evidence has for this non-adjacent pair, or else a minimal one."""
        found = self.evidence.separator(a, b)
        if found is None:
            found = minimal_separator(self.member.dag, *sorted((a, b), key=self.variables.__getitem__))
        assert found is not None
        return found


def _shows_selection(source: Source) -> bool:
    if isinstance(source, MarkedGraph):
        return any(mark == TAIL and source.marks[b, a] != "head" for (a, b), mark in source.marks.items())
    return isinstance(source, Model) and bool(source.selection)
