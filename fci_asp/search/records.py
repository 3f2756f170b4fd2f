"""The record that lets a saved result stand in for a table, where the evidence has support.

Its `kind` is "supported", and it numbers the variables from 0:
    variables, complete, about, lines, order, weights, contradicted     as in supported.Backing
    graph, samples, settings    each a record of tests (see tested.py), or a model: its `arcs` and `bidirected` pairs,
                                and its `selection` and then any `latent` variables, numbered after the others
    fit                         [test, tested, untested, [[a, b, given, adjusted p], ...]], or null
    edges                       [a, b, its figures]
    ceilings                    [a, b, the most support for "a does not cause b"]; may be absent
"""

from collections.abc import Mapping
from typing import Any

from fci_asp.errors import InputError
from fci_asp.graphs.model import Model
from fci_asp.search import tested
from fci_asp.search.evidence import Evidence
from fci_asp.search.known import KnownEvidence
from fci_asp.search.supported import Backing, Fit, Rejection, Supported

KIND = "supported"

_FIGURES = {"support": float, "sign": str}


def record(evidence: Supported) -> dict[str, object]:
    backing = evidence.backing
    return {
        "kind": KIND,
        "variables": list(evidence.variables),
        "complete": evidence.complete,
        "about": dict(backing.about),
        "lines": list(backing.lines),
        "order": list(backing.order),
        "weights": list(backing.weights),
        "contradicted": list(backing.contradicted()),
        "graph": graph_record(evidence.base),
        "samples": [graph_record(sample) for sample in backing.samples()],
        "settings": {label: graph_record(found) for label, found in backing.settings.items()},
        "fit": (fit := backing.fit()) and [*fit[:3], [[a, b, list(given), p] for a, b, given, p in fit.rejected]],
        "edges": [[*pair, figures] for pair, figures in sorted(backing.edges().items())],
        "ceilings": [[*pair, ceiling] for pair, ceiling in sorted(backing.ceilings().items())],
    }


def graph_record(evidence: Evidence) -> Mapping[str, Any]:
    model = evidence.model
    if model is None:
        return evidence.record() or {}
    number = model.dag.number
    return {
        "arcs": [[number[a], number[b]] for a, b in model.arcs],
        "bidirected": [[number[a], number[b]] for a, b in model.bidirected],
        "selection": [model.dag.names[v] for v in model.dag.selection],
        "latent": [model.dag.names[v] for v in model.dag.latent],
    }


def graph_from(found: Mapping[str, Any], variables: tuple[str, ...]) -> Evidence:
    if "arcs" not in found:
        if tuple(found["variables"]) != variables:
            raise ValueError
        return tested.restore(found)
    selection, latent = list(map(str, found["selection"])), list(map(str, found.get("latent", ())))
    names = dict(enumerate((*variables, *selection, *latent)))
    if len(set(names.values())) < len(names):
        raise ValueError
    arcs, bidirected = (tuple((names[a], names[b]) for a, b in found[key]) for key in ("arcs", "bidirected"))
    return KnownEvidence(Model(tuple(names.values()), arcs, bidirected, frozenset(latent), frozenset(selection)))


def restore(saved: Mapping[str, Any], min_support: float | None) -> Supported:
    try:
        return _restored(saved, min_support)
    except (AttributeError, InputError, KeyError, OverflowError, TypeError, ValueError):
        raise InputError("the evidence in this saved result is damaged; run the analysis again") from None


def _restored(saved: Mapping[str, Any], min_support: float | None) -> Supported:
    variables = tuple(saved["variables"])
    size = len(variables)
    number = {v: v for v in range(size)}  # refuses any other value
    weights, about = [int(weight) for weight in saved["weights"]], dict(saved["about"])
    if saved["kind"] != KIND or sorted(saved["order"]) != list(number):
        raise ValueError
    if weights and (len(weights) != size * (size - 1) << size >> 3 or max(map(abs, weights)) >= 2**24):
        raise ValueError
    if weights:
        about["cost"] = float(about["cost"])
    base = graph_from(saved["graph"], variables)
    base.complete = bool(saved["complete"])
    samples = [graph_from(sample, variables) for sample in saved["samples"]]
    fit = None
    if saved["fit"] is not None:
        test, count, untested, rows = saved["fit"]
        rejected = (Rejection(number[a], number[b], tuple(number[v] for v in s), p and float(p)) for a, b, s, p in rows)
        fit = Fit(str(test), int(count), int(untested), tuple(rejected))
    edges = {(number[a], number[b]): {k: _FIGURES[k](v) for k, v in of.items()} for a, b, of in saved["edges"]}
    ceilings = {(number[a], number[b]): float(ceiling) for a, b, ceiling in saved.get("ceilings", ())}
    contradicted = [str(text) for text in saved["contradicted"]]
    backing = Backing(
        about,
        [str(line) for line in saved["lines"]],
        saved["order"],
        lambda: samples,
        lambda: fit,
        lambda: edges,
        lambda: contradicted,
        lambda: ceilings,
        {label: graph_from(found, variables) for label, found in saved["settings"].items()},
        weights,
    )
    return Supported(base, backing, min_support)
