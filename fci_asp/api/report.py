"""`report`."""

from contextlib import suppress
from dataclasses import replace
from html import escape
from pathlib import Path
from typing import Any

from fci_asp import running
from fci_asp.api.answers import Causes
from fci_asp.api.dossier import Dossier
from fci_asp.api.graphs import Graph
from fci_asp.api.pictures import SECONDS_TO_DRAW, Picture, diagram_of, graph_on
from fci_asp.api.results import Names, Result
from fci_asp.api.subject import Questionable, subject_of
from fci_asp.errors import InputError, LimitError, TimeLimitError
from fci_asp.language.names import spell
from fci_asp.language.writer import edge_text
from fci_asp.options import flag, graph_kind
from fci_asp.reasoning.cause_tables import MAX_ALL_PAIRS_VARIABLES, CauseTable
from fci_asp.study import Data
from fci_asp.views import graphs as wording
from fci_asp.views.pictures import svg
from fci_asp.views.pictures.graphs import model_diagram, uncluttered
from fci_asp.views.pictures.layout import lay_out
from fci_asp.views.pictures.lettering import printable
from fci_asp.views.pictures.sheet import legend_entries, set_out
from fci_asp.views.report import page
from fci_asp.views.words import counted

_MAX_VARIABLES_TO_DRAW_MODEL = 150


class Report(Result, Questionable):
    """One self-contained HTML page. `save` writes it, and `html` is its text."""

    def __init__(self, graph: Graph, title: str | None = None) -> None:
        self.graph, self.subject = graph, graph.subject
        if len(graph.variables) > MAX_ALL_PAIRS_VARIABLES:
            raise LimitError(
                f"a report covers every pair of at most {MAX_ALL_PAIRS_VARIABLES:,} variables, and there are "
                f"{len(graph.variables):,}; use `ask` for the pairs that matter, and --around NAME for a picture"
            )
        name = self.subject.study.name
        self._file = None if name.startswith("<") else Path(name).name  # the folder is nobody else's business
        self.title = printable(title or self._file or "Causal analysis")
        self._late = False
        with self.subject.timed():
            self._causes: Causes | None = graph.causes() if graph.valid and graph.complete else None
            if self._causes is not None and self._causes.table.rest == "undecided":
                self._causes, self._late = None, True
            table = None if self._causes is None else self._causes.table
            with running.grace(SECONDS_TO_DRAW):
                pictures = self._pictures()
            dossier = Dossier(graph, table)
        self._late |= dossier.cut_short
        self.html = page.report(self._data(dossier, table), **pictures, **self._text(table))

    def _pictures(self) -> dict[str, Any]:
        analysis, diagram = self.subject.analysis, uncluttered(diagram_of(self.graph))
        diagrams = {"graph": replace(diagram, meanings={}, caption=())}
        if self.graph.blocks:
            diagrams["blocks"] = uncluttered(diagram_of(self.graph, in_blocks=True))
        if analysis.model and len(analysis.model.variables) <= _MAX_VARIABLES_TO_DRAW_MODEL:
            diagrams["model"] = model_diagram(analysis.model, self.subject.study.annotations)
        drawn: dict[str, str] = {}
        with suppress(LimitError, TimeLimitError):
            for (part, each), layout in zip(diagrams.items(), lay_out(list(diagrams.values())), strict=True):
                drawn[part] = svg.write(set_out([each], [layout]), analysis.number if part == "graph" else None)
        legend = [(svg.write(sample), sample.description) for sample in legend_entries(diagram)]
        return {"drawn": drawn, "legend": legend}

    def _text(self, table: CauseTable | None) -> dict[str, Any]:
        graph, subject, analysis = self.graph, self.subject, self.subject.analysis
        settings = {flag(name): value for name, value in subject.study.settings.items()}
        return {
            "title": self.title,
            "kind": wording.TITLES[graph.kind],
            "size": f"{counted(len(graph.variables), 'variable')} and {counted(len(graph.edges), 'edge')}",
            "origin": "data" if subject.from_data else "model" if analysis.model else "statements",
            "complete": graph.complete,
            "late": self._late,
            "problems": graph.problems,
            "conclusions": wording.cause_lines(graph.variables, table, full=False) if table else [],
            "suggested": self._suggested(table) if table else [],
            "edges": edge_rows(graph, table),
            "assumptions": subject.assumptions,
            "knowledge": list(map(str, analysis.knowledge)),
            "statements": list(map(str, analysis.listed)),
            "settings": settings,
            "summary": analysis.evidence.summary() if subject.from_data else [],
            "details": self._columns() | analysis.evidence.details() if subject.from_data else {},
            "notes": analysis.evidence.notes if subject.from_data else (),
        }

    def _suggested(self, table: CauseTable) -> list[str]:
        """The causes that the graph shows, but the data support too weakly."""
        leaning = CauseTable({pair: verdict for pair, verdict in table.weak.items() if verdict == "yes"})
        return wording.cause_lines(self.graph.variables, leaning, full=False)[:-1]

    def _columns(self) -> dict[str, object]:
        """A saved result has no table."""
        if not isinstance(source := self.subject.analysis.source, Data):
            return {}
        from fci_asp.views.report.columns import column_rows

        return {"columns": column_rows(source.content)}

    def _data(self, dossier: Dossier, table: CauseTable | None) -> dict[str, Any]:
        """What the page's script works from."""
        names, model = self.graph.variables, self.subject.analysis.model
        rows: list[dict[int, Any]] = [{} for _ in names]
        for (a, b), cell in dossier.cells.items():
            assert table is not None
            rows[a][b] = {"verdict": table[a, b], **cell} | (
                {"leaning": table.weak[a, b]} if (a, b) in table.weak else {}
            )
        support: list[dict[int, float]] = [{} for _ in names]
        for (a, b), share in table.support.items() if table else ():
            support[a][b] = round(share, 2)
        effects = [sorted(model.dag.descendants([a])) for a in range(len(names))] if model else None
        return {
            "names": names,
            "spelled": list(map(spell, names)),
            "kind": self.graph.kind,
            "file": self._file or "SOURCE",
            "edges": [reasons | row for reasons, row in zip(dossier.edges, edge_rows(self.graph, table), strict=True)],
            "cells": rows if table else None,
            "usual": table.rest if table else None,
            "support": support,
            "usualSupport": table.other_support if table else None,
            "fences": dossier.fences,
            "steps": dossier.ledger.entries,
            "models": dossier.shelf.record(),
            "pictures": dossier.pictures,
            "effectsInModel": effects,
        }

    @property
    def exit_status(self) -> int:
        return 3 if self._late else self.graph.exit_status

    @property
    def notes(self) -> tuple[str, ...]:
        return (*self.graph.notes, *["the time limit passed, so the report lacks some reasons"] * self._late)

    def lines(self) -> list[str]:
        return self.html.removesuffix("\n").split("\n")

    def __repr__(self) -> str:
        return f"<report on {self.title}; write it with .save('report.html')>"

    def _repr_html_(self) -> str:
        frame = 'sandbox="allow-scripts" style="width: 100%; height: 720px; border: 0"'
        return f'<iframe title="{escape(self.title)}" {frame} srcdoc="{escape(self.html)}"></iframe>'

    def to_json(self) -> dict[str, Any]:
        return self.graph.to_json() | ({} if self._causes is None else self._causes.to_json())

    def export(self, format: str) -> tuple[str | bytes, list[str]]:
        return (self.html, []) if format == "html" else super().export(format)

    def picture(self, around: Names = (), radius: int | None = None) -> Picture:
        return self.graph.picture(around, radius)


def edge_rows(graph: Graph, table: CauseTable | None) -> list[dict[str, Any]]:
    """Each edge as it is written, what it means, and its figures from data."""
    visible, selection = set(graph.visible), graph.subject.analysis.selection
    unsure = wording.unsure_pairs(graph.variables, table)
    return [
        {
            "text": edge_text(edge),
            "meaning": ("only some models that fit have this edge; if so, " if possible else "")
            + "unsure: " * (frozenset(edge[::2]) in unsure)
            + (wording.meaning(graph.kind, edge, selection, (edge[0], edge[2]) in visible) if graph.valid else ""),
            "figures": wording.remark(graph.edge_details(edge)).strip(" []"),
        }
        for possible, edges in enumerate((graph.edges, graph.possible_edges))
        for edge in edges
    ]


def report(source: Any, *, title: str | None = None, graph: str | None = None, **keywords: Any) -> Report:
    """One HTML page with the graph, its conclusions, and the proof or counter-models behind each."""
    kind = graph or ("poipg" if isinstance(source, Graph) and source.kind == "poipg" else "pag")
    kind = graph_kind(kind)
    subject = subject_of(source, **keywords)
    with subject.timed():
        return Report(graph_on(subject, kind), title)


def report_on(result: Result) -> Report:
    """What `-o FILE.html` writes for another command's result."""
    if isinstance(result, Graph) and result.kind in ("pag", "poipg"):
        return Report(result)
    raise InputError("only `report`, `pag` and `poipg` write an HTML page; use one of those, or svg, json or txt")
