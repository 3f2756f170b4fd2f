"""Saved results: the JSON of a graph, with the study behind it.

Format 1 has the public keys of a graph, and under "study":
    "spec"       .fci text: the source, unless that was data, with the settings and knowledge
    "evidence"   for data, what the search found, so that later questions need no second search. Its
                 "kind" says which method wrote it; search/tested.py describes "tests"
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from fci_asp.errors import InputError, Place
from fci_asp.graphs.marked import LINKS_OF_KIND, MarkedGraph
from fci_asp.graphs.model import Model
from fci_asp.language.reader import parse
from fci_asp.language.writer import study_text
from fci_asp.study import Saved, Study

FORMAT = 1


@dataclass(frozen=True)
class Reopened(Saved):
    """Evidence from a file, with the settings that it was found under."""

    settings: Mapping[str, Any]


def study_record(study: Study) -> dict[str, Any]:
    if isinstance(study.source, Saved):
        return {"spec": study_text(replace(study, source=None)), "evidence": study.source.record}
    return {"spec": study_text(study)}


def graph_record(graph: MarkedGraph) -> dict[str, Any]:
    edges, underlines = ([list(triple) for triple in triples] for triples in (graph.edges, graph.noncolliders))
    record = {"format": FORMAT, "kind": graph.kind, "variables": list(graph.variables), "edges": edges}
    return record | {"noncolliders": underlines} if graph.kind == "poipg" else record


def write(study: Study) -> tuple[str, list[str]]:
    graph = graph_record(study.source) if isinstance(study.source, MarkedGraph) else {"format": FORMAT}
    return json.dumps(graph | {"study": study_record(study)}, ensure_ascii=False) + "\n", []


def read(text: str, path: Path) -> Study:
    try:
        return replace(_study(json.loads(text), path), name=str(path))
    except json.JSONDecodeError as error:
        place = Place(str(path), error.lineno, error.colno, text.split("\n")[error.lineno - 1])
        raise InputError(f"this is not JSON: {error.msg}", place) from None
    except (AttributeError, KeyError, RecursionError, TypeError, ValueError):
        raise InputError("this JSON is not a saved graph; write one with `-o result.json`", Place(str(path))) from None


def _study(document: dict[str, Any], path: Path) -> Study:
    if document.get("format", FORMAT) != FORMAT:
        raise InputError(f"it has format {document['format']!r}, and this version reads {FORMAT}; upgrade fci-asp")
    if "study" in document:
        spec, evidence = document["study"]["spec"], document["study"].get("evidence")
        study = parse(spec, f"{path} (its spec)", path.parent) if spec or not evidence else Study()
        return replace(study, source=Reopened(dict(evidence), study.settings)) if evidence else study
    if "observed" in document:  # a model: {"observed": [...], "latent": [...], "edges": [[cause, effect], ...]}
        latent, selection = _texts(document.get("latent", [])), _texts(document.get("selection", []))
        arcs = tuple((cause, effect) for cause, effect in map(_texts, document["edges"]))
        variables = dict.fromkeys([*_texts(document["observed"]), *latent, *selection])
        return Study(Model(tuple(variables), arcs, latent=frozenset(latent), selection=frozenset(selection)))
    if document["kind"] not in LINKS_OF_KIND:
        raise ValueError
    edges, underlines = (
        [(a, b, c) for a, b, c in map(_texts, document.get(key, []))] for key in ("edges", "noncolliders")
    )
    return Study(MarkedGraph.from_edges(document["kind"], _texts(document["variables"]), edges, underlines))


def _texts(values: list[Any]) -> list[str]:
    if not isinstance(values, list) or not all(isinstance(value, str) for value in values):
        raise TypeError
    return values
