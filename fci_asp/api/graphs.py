"""`pag`, `poipg`, `ipg`, `mag` and `pattern`."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from typing import TYPE_CHECKING, Any

from fci_asp.api import answers, exports
from fci_asp.api.results import Result, Results
from fci_asp.api.subject import Claims, Questionable, Subject, subject_of
from fci_asp.errors import InputError
from fci_asp.formats import registry, saved
from fci_asp.graphs.marked import Edge, MarkedGraph
from fci_asp.language.claims import Claim
from fci_asp.language.names import spell, spell_list
from fci_asp.language.writer import edge_text
from fci_asp.lazy import lazy
from fci_asp.reasoning.cause_tables import CauseTable
from fci_asp.reasoning.graphs import graph_of
from fci_asp.reasoning.orientation import visible_edges
from fci_asp.reasoning.shared_marks import SharedMarks, all_mags
from fci_asp.study import Study
from fci_asp.views import graphs as wording
from fci_asp.views.blocks import Block, blocks_of, folded, shared_details
from fci_asp.views.words import columns, counted, indented, listed

if TYPE_CHECKING:
    from fci_asp.api.adjustment import Adjustment
    from fci_asp.api.why import Why

Rules = str | Sequence[str] | None

_MAX_VARIABLES_TO_SUMMARISE = 40


class Graph(Result, Questionable):
    """A graph, which can be questioned further. An edge is a triple such as ("A", "o->", "B")."""

    def __init__(self, subject: Subject, found: SharedMarks, all_rules: bool = True) -> None:
        self.subject, self._found, self._all_rules = subject, found, all_rules
        analysis = subject.analysis
        self.marked = _without_context_edges(found.graph, analysis.context)
        self.kind = self.marked.kind
        self.variables = self.marked.variables
        self.noncolliders = self.marked.noncolliders
        self._of_class = self.kind not in ("ipg", "mag")
        self.problems = analysis.flaws if self._of_class or analysis.summary else ()  # why it is not valid
        self.valid = not self.problems
        self.complete = analysis.complete if self._of_class else True

    @property
    def edges(self) -> tuple[Edge, ...]:
        return self.marked.edges

    @property
    def possible_edges(self) -> tuple[Edge, ...]:
        """Where adjacency itself is open: the pairs that only some candidates join."""
        return self._found.possible.edges if self._found.possible else ()

    @lazy
    def visible(self) -> tuple[tuple[str, str], ...]:
        """The edges A --> B whose ends surely share no hidden cause."""
        if self.kind not in ("pag", "mag", "poipg") or not self.valid or self.possible_edges:
            return ()
        return tuple((self.variables[a], self.variables[b]) for a, b in sorted(visible_edges(self._found.graph)))

    def edge_details(self, edge: Edge) -> dict[str, object]:
        """What data say about the edge, such as its support."""
        if not self.subject.from_data:
            return {}
        return self.subject.analysis.evidence.edge_details(self.marked.number[edge[0]], self.marked.number[edge[2]])

    def ask(self, claim: Claims, *more: str, **keywords: Any) -> Any:
        """On a POIPG, only Theorems 2 and 3 are used."""
        return answers.ask(self, claim, *more, **{"graph": self._asked_graph, **keywords})

    def causes(self, cause: str | None = None, effect: str | None = None, **keywords: Any) -> Any:
        """The Answer for one pair, or with no pair, the verdicts on all."""
        if cause is None and effect is None:
            return answers.causes(self, **{"graph": self._asked_graph, **keywords})
        if cause is None or effect is None:
            raise InputError("give both a cause and an effect, or neither")
        return self.ask([Claim("causes", ((str(cause),), (str(effect),)))], **keywords)[0]

    def why(self, a: str, b: str, **keywords: Any) -> "Why":
        from fci_asp.api.why import why

        return why(self, a, b, **{"graph": self._asked_graph, **keywords})

    def adjust(self, exposure: str | None = None, outcome: str | None = None, **keywords: Any) -> "Adjustment":
        from fci_asp.api.adjustment import adjust

        return adjust(self, exposure, outcome, **keywords)

    def implications(self, **keywords: Any) -> Any:
        from fci_asp.api.implications import implications

        return implications(self, **keywords)

    def to_pandas(self) -> Any:
        """One edge a row."""
        return exports.to_pandas(self)

    def to_matrix(self, coding: str = "pcalg") -> Any:
        return exports.to_matrix(self, coding)

    def to_networkx(self) -> Any:
        return exports.to_networkx(self)

    def to_causal_learn(self) -> Any:
        return exports.to_causal_learn(self)

    @property
    def _asked_graph(self) -> str:
        return "poipg" if self.kind == "poipg" else "pag"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Graph) and (self.marked, self._found.possible) == (other.marked, other._found.possible)

    def __hash__(self) -> int:
        return hash(self.marked)

    @property
    def exit_status(self) -> int:
        return 3 if self.subject.analysis.timed_out else 0

    @property
    def notes(self) -> tuple[str, ...]:
        unused = self.kind in ("poipg", "pattern") and self.subject.analysis.knowledge
        return (*self.subject.notes, *(["this graph shows no knowledge; `pag` does"] if unused else []))

    def lines(self) -> list[str]:
        analysis = self.subject.analysis
        name = "" if self.subject.study.name.startswith("<") else f" of {self.subject.study.name}"
        size = f"{counted(len(self.variables), 'variable')}, {counted(len(self.edges), 'edge')}"
        sections = [
            [
                f"{wording.TITLES[self.kind]}{name}: {size}",
                *(analysis.evidence.summary() if self.subject.from_data else ()),
            ],
            self._warnings(),
            [*self._edge_rows(), *indented(self._further_rows())],
            ["Pairs that only some of them join", *indented(map(edge_text, self.possible_edges))]
            * bool(self.possible_edges),
            wording.legend_lines(self.kind, self.edges + self.possible_edges, analysis.selection)
            * bool(self.edges and self.valid),
            [f"The experiment {spell(c)} acts on {listed(map(spell, on))}" for c, on in self.targets.items()],
            self._established(),
        ]
        return [line for section in sections if section for line in ("", *section)][1:]

    @lazy
    def blocks(self) -> list[Block]:
        """The variables that text and pictures show as one. Those with a part of their own stand alone."""
        notes = self.subject.study.annotations
        apart = {*self.targets, *notes.exposure, *notes.outcome, *notes.adjusted}
        return blocks_of(self.marked, apart.union(*self.noncolliders, *(edge[::2] for edge in self.possible_edges)))

    def _edge_rows(self) -> list[str]:
        visible, selection = set(self.visible), self.subject.analysis.selection
        unsure = wording.unsure_pairs(self.variables, self.verdicts)
        free = (name for number in count(1) if (name := f"Block{number}") not in self.marked.number)
        blocks = dict(zip(free, self.blocks, strict=False))
        rows = []
        for edge, each in folded(self.edges, blocks).items():
            text = wording.meaning(self.kind, edge, selection, each[0][::2] in visible) if self.valid else ""
            text = "among its members, " * (edge[0] == edge[2] and bool(text)) + text
            hedge = "unsure: " * any(frozenset(one[::2]) in unsure for one in each)
            figures = wording.remark(shared_details([self.edge_details(one) for one in each]))
            rows.append((edge_text(edge), hedge + text + figures))
        return [*wording.block_lines(blocks, self.subject.from_data), *indented(columns(rows))]

    @lazy
    def verdicts(self) -> CauseTable | None:
        """On every pair, where the graph supports them and they are few enough to show."""
        settled = self.kind in ("pag", "poipg") and self.valid and self.complete and self._all_rules
        unaskable = self.kind == "poipg" and self.subject.analysis.knowledge
        few = len(self.variables) <= _MAX_VARIABLES_TO_SUMMARISE
        return self.causes().table if settled and few and not unaskable else None

    def _further_rows(self) -> list[str]:
        linked = {name for edge in (*self.edges, *self.possible_edges) for name in (edge[0], edge[2])}
        alone = [name for name in self.variables if name not in linked]
        rows = [f"noncollider {spell_list(t)}   (the arrowheads do not meet at {t[1]})" for t in self.noncolliders]
        return rows + [f"No edge at {spell_list(alone)}"] * bool(alone)

    def _warnings(self) -> list[str]:
        lines = []
        if not self.complete:
            lines.append(
                "Incomplete: a limit cut the search short, so some edges may be spurious and some marks wrong."
            )
        if not self.valid:
            lines += [
                "Not valid: no causal model has this graph, so it supports no verdict.",
                *indented(self.problems[:10]),
                *["The default method, --method score, always finds a valid graph."] * self.subject.from_data,
            ]
        elif self.subject.from_data and self.complete:
            weighed = any("support" in self.edge_details(edge) for edge in self.edges)
            lines.append(
                "Each line reads the graph that was found. Support is for an edge's presence, and its marks may be\n"
                '"unsure": too weakly supported, or resting on an independence that the table rejects.'
                if self.verdicts and self.verdicts.weak
                else "Each line reads the graph that was found."
                + " `fci-asp ask` says how far the data support a claim." * weighed
            )
        if self._found.several_classes:
            lines.append("Several equivalence classes fit the statements. This is what they all share.")
        return lines

    def _established(self) -> list[str]:
        if self.verdicts:
            return ["What this establishes", *indented(wording.cause_lines(self.variables, self.verdicts, full=False))]
        pointer = "`fci-asp causes` gives the verdict on every pair, and `fci-asp ask` the reason for one."
        return [pointer] if self.kind in ("pag", "poipg") and self.valid and self.complete else []

    @property
    def targets(self) -> dict[str, list[str]]:
        """The variables that each context variable has an edge with."""
        names, context = self.variables, sorted(self.subject.analysis.context)
        return {names[c]: [names[v] for v in sorted(self.marked.neighbours[c])] for c in context}

    def to_json(self) -> dict[str, Any]:
        analysis = self.subject.analysis
        document = saved.graph_record(self.marked) | {"valid": self.valid, "complete": self.complete}
        document["visible"] = [list(pair) for pair in self.visible]
        if self.problems:
            document["problems"] = list(self.problems)
        if analysis.is_open and self._of_class:
            document["possible_edges"] = [list(edge) for edge in self.possible_edges]
            document["several_classes"] = self._found.several_classes
        if analysis.context:
            document["targets"] = self.targets
        if self.subject.from_data:
            details = [{"edge": list(edge), **found} for edge in self.edges if (found := self.edge_details(edge))]
            document |= analysis.evidence.details() | ({"edge_details": details} if details else {})
        return document | {"assumptions": self.subject.assumptions, "study": saved.study_record(self.subject.stored())}

    def to_study(self) -> Study:
        """The graph as a source of its own: without knowledge, which stands beside it as `know` lines."""
        study, analysis = self.subject.study, self.subject.analysis
        if analysis.is_open:
            return replace(study, expectations=())
        graph = analysis.orientation().graph if self.kind == "pag" and analysis.knowledge else self._found.graph
        settings = {"selection": analysis.selection, "context": analysis.options.context}
        return Study(graph, study.knowledge, settings={k: v for k, v in settings.items() if v}, name=study.name)

    def export(self, format: str) -> tuple[str | bytes, list[str]]:
        if format == "json" or registry.is_view(format):
            return super().export(format)
        if format == "fci":
            lost = ["the test results and support; .json keeps them"] if self.subject.from_data else []
            lost += ["that a limit cut the search short; .json keeps it"] * (not self.complete)
            return registry.dump(self.to_study(), format)[0], lost
        if format == "tetrad-knowledge":
            return registry.dump(replace(self.to_study(), settings={}), format)
        content, losses = registry.dump(self.as_drawn(), format)
        left_out = {
            "the knowledge behind some marks; .fci and .json keep it": self.subject.analysis.knowledge,
            "the pairs that only some candidates join": self.possible_edges,
            "the test results and support; .json keeps them": self.subject.from_data,
            "that the graph is not valid": not self.valid,
            "that a limit cut the search short": not self.complete,
            "that selection bias was allowed for; add --selection on reading it": self.subject.analysis.selection
            and not any(link in ("---", "--o") for _, link, _ in self.edges),
        }
        return content, losses + [words for words, present in left_out.items() if present]

    def as_drawn(self) -> Study:
        """The graph alone, with the marks that knowledge adds."""
        study = self.subject.study
        return Study(self.marked, annotations=replace(study.annotations, bif=None), name=study.name)


def _without_context_edges(graph: MarkedGraph, context: frozenset[int]) -> MarkedGraph:
    if len(context) < 2:
        return graph
    return replace(graph, marks={end: mark for end, mark in graph.marks.items() if not context.issuperset(end)})


class Mags(Results[Graph]):
    """Every MAG that fits."""

    def lines(self) -> list[str]:
        each = [f"{n}. {'; '.join(map(edge_text, graph.edges)) or 'no edges'}" for n, graph in enumerate(self, 1)]
        return [f"{counted(len(self), 'MAG')} with these independences", *indented(each)]

    def to_json(self) -> dict[str, Any]:
        graphs = [saved.graph_record(graph.marked) | {"valid": True, "complete": True} for graph in self]
        return {"format": saved.FORMAT, "count": len(self), "mags": graphs}


def _graph(kind: str, source: Any, rules: Rules, keywords: dict[str, Any]) -> Graph:
    subject = subject_of(source, **keywords)
    with subject.timed():
        return Graph(subject, graph_of(subject.analysis, kind, rules), rules is None)


def pag(source: Any, *, rules: Rules = None, **keywords: Any) -> Graph:
    """The partial ancestral graph: exactly the marks that all candidates share."""
    return _graph("pag", source, rules, keywords)


def poipg(source: Any, *, rules: Rules = None, **keywords: Any) -> Graph:
    """The partially oriented inducing path graph of Spirtes (1991)."""
    return _graph("poipg", source, rules, keywords)


def ipg(source: Any, **keywords: Any) -> Graph:
    """The inducing path graph of a model."""
    return _graph("ipg", source, None, keywords)


def pattern(source: Any, **keywords: Any) -> Graph:
    """The Verma-Pearl pattern."""
    return _graph("pattern", source, None, keywords)


def mag(source: Any, *, all: bool = False, **keywords: Any) -> Any:
    """The maximal ancestral graph of a model. With `all`, a sequence of every MAG that fits the source."""
    if not all:
        return _graph("mag", source, None, keywords)
    subject = subject_of(source, **keywords)
    with subject.timed():
        found = sorted(all_mags(subject.analysis), key=lambda graph: graph.edges)
    return Mags([Graph(subject, SharedMarks(graph)) for graph in found])
