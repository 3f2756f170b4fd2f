"""`picture`: which diagram stands for which result."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from fci_asp import running
from fci_asp.api.answers import Answer, Answers
from fci_asp.api.compare import Comparison
from fci_asp.api.convert import Converted
from fci_asp.api.graphs import Graph, Mags
from fci_asp.api.results import PICTURE_FORMATS, Names, Result
from fci_asp.api.subject import Subject
from fci_asp.api.why import Why, mark_heading
from fci_asp.errors import InputError, LimitError, Place, unknown_name
from fci_asp.formats.objects import as_study
from fci_asp.graphs.marked import CIRCLE, MarkedGraph
from fci_asp.graphs.model import Model
from fci_asp.options import Options
from fci_asp.reasoning.graphs import graph_of
from fci_asp.study import Study
from fci_asp.views.pictures import reasons
from fci_asp.views.pictures.diagram import Diagram
from fci_asp.views.pictures.formats import render
from fci_asp.views.pictures.graphs import graph_diagram, model_diagram, side_by_side, uncluttered

MAX_PANELS = 64
SECONDS_TO_DRAW = 0.8  # even if a search has used up the time limit
_BEST_GUESS = "This is the best guess from the data, which may be too weak to bear out each mark."


class Picture(Result):
    """Something to `save` as SVG, PNG, PDF or TikZ, or to look at in a notebook."""

    def __init__(self, diagrams: Sequence[Diagram], time_limit: float | None = None) -> None:
        self.diagrams, self._time_limit = tuple(diagrams), time_limit

    def lines(self) -> list[str]:
        return [f"A picture of {len(diagram.names):,} variables" for diagram in self.diagrams]

    def export(self, format: str) -> tuple[str | bytes, list[str]]:
        if format not in PICTURE_FORMATS:
            raise InputError(f"a picture cannot be written as {format}; use one of {', '.join(PICTURE_FORMATS)}")
        with running.time_limit(self._time_limit), running.grace(SECONDS_TO_DRAW):
            return render(self.diagrams, format), []


def picture(source: Any, *, around: Names = (), radius: int | None = None) -> Picture:
    """A picture of a result, or of the model or graph that a study or file holds.

    With `around`, it shows only the variables at most `radius` edges (1) from these.
    """
    centres = [around] if isinstance(around, str) else list(map(str, around))
    if radius is not None and not (centres and isinstance(radius, int) and radius >= 0):
        raise InputError("--radius takes a whole number, 0 or more, and goes with --around NAME")
    subject: Subject | None = getattr(source[0] if isinstance(source, Answers) else source, "subject", None)
    seconds = subject.analysis.options.time_limit if subject else getattr(source, "time_limit", None)
    seconds = 0 if subject and subject.analysis.timed_out else seconds
    with running.time_limit(seconds), running.grace(SECONDS_TO_DRAW):
        diagrams = _of_result(source, bool(centres)) if isinstance(source, Result) else [_of_study(as_study(source))]
    if centres:
        diagrams = [_around(diagram, centres, 1 if radius is None else radius) for diagram in diagrams]
    return Picture(list(map(uncluttered, diagrams)) if isinstance(source, Graph) else diagrams, seconds)


def _around(diagram: Diagram, centres: list[str], radius: int) -> Diagram:
    names = diagram.names
    for name in centres:
        if name not in names:
            raise unknown_name("variable", name, names)
    return diagram.keeping(diagram.near(centres, radius)).stressing(centres)


def _of_study(study: Study) -> Diagram:
    study = study.single()
    if isinstance(study.source, Model):
        model = study.source.hiding(Options().updated(study.settings).latent)
        return model_diagram(model, study.annotations)
    if not isinstance(study.source, MarkedGraph):
        raise InputError("it holds no model or graph to draw; `pag` finds one", Place(study.name))
    selection = any(link in ("---", "--o") for _, link, _ in study.source.edges) or study.settings.get("selection")
    return graph_diagram(study.source, study.annotations, bool(selection))


def _of_result(result: Result, whole: bool) -> Sequence[Diagram]:
    if isinstance(result, Picture):
        return result.diagrams
    if isinstance(result, Graph):
        diagram = diagram_of(result, in_blocks=not whole)
        return [
            replace(diagram, caption=(*diagram.caption, *[_BEST_GUESS] * (result.valid and result.subject.from_data)))
        ]
    if isinstance(result, Why):
        return [_of_why(result, whole)]
    if isinstance(result, Answer):
        return [answer_diagram(result, whole)]
    if isinstance(result, Answers | Mags) and len(result) > MAX_PANELS:
        raise LimitError(f"a picture holds at most {MAX_PANELS} graphs, and this has {len(result):,}; write it as json")
    if isinstance(result, Answers):
        return [answer_diagram(answer, whole) for answer in result]
    if isinstance(result, Mags):
        titles = [f"MAG {number}" for number in range(1, len(result) + 1)]
        return [side_by_side([diagram_of(graph) for graph in result], titles, agreed="plain")]
    if isinstance(result, Converted):
        return [_of_study(result.as_drawn())]
    if isinstance(result, Comparison):
        return [side_by_side([_of_study(Study(result.first)), _of_study(Study(result.second))], ["First", "Second"])]
    raise InputError("this result has no picture; graphs, `ask`, `why`, `compare` and `convert` have one")


def diagram_of(graph: Graph, in_blocks: bool = False) -> Diagram:
    analysis = graph.subject.analysis
    diagram = graph_diagram(
        graph.marked,
        graph.subject.study.annotations,
        analysis.selection,
        valid=graph.valid,
        visible=graph.visible,
        possible=graph.possible_edges,
        context=[graph.variables[vertex] for vertex in analysis.context],
        details={edge: graph.edge_details(edge) for edge in graph.edges},
        blocks=graph.blocks if in_blocks else (),
    )
    cut_short = ["Incomplete: a limit cut the search short."] * (not graph.complete)
    return replace(diagram, caption=(*diagram.caption, *cut_short))


def answer_diagram(answer: Answer, whole: bool = False) -> Diagram:
    subject, finding = answer.subject, answer.finding
    about = [subject.analysis.variables[vertex] for group in finding.statement.groups for vertex in group]
    if finding.witnesses:
        diagram = reasons.witness_diagram(finding.witnesses, finding.statement, about, subject.study.annotations, whole)
    else:
        graph = graph_on(subject, answer.graph)
        diagram = reasons.proof_diagram(diagram_of(graph), subject.analysis, finding.steps, about, whole)
        if not finding.steps:  # say why there is no proof
            diagram = replace(diagram, caption=(*diagram.caption, *map(str.strip, answer.reasons())))
    return replace(diagram, title=f"{answer.claim}: {answer.verdict}")


def _of_why(why: Why, whole: bool) -> Diagram:
    analysis = why.subject.analysis
    steps = [step for proof in why.marks for step in proof.steps]
    steps = list({(step.rule, repr(step.letters), step.via): step for step in steps}.values())
    graph = diagram_of(graph_on(why.subject, why.kind))
    diagram = reasons.proof_diagram(graph, analysis, steps, why.pair, whole)
    circles = [mark_heading(why.kind, p.mark, analysis.variables[p.at]) for p in why.marks if p.mark == CIRCLE]
    return replace(
        diagram,
        title=why.lines()[0],
        caption=(*why.adjacency.lines(), *diagram.caption, *circles),
    )


def graph_on(subject: Subject, kind: str) -> Graph:
    """The graph of an analysis that has been run already."""
    return Graph(subject, graph_of(subject.analysis, kind))
