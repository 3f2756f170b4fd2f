"""Each command on a small and a large input, through Python and as a whole process. No peer has most of these."""

import os
from pathlib import Path

import harness
import networkx as nx
import shapes
import workloads

import fci_asp

SEED = 13  # nothing was tuned on it


def calls(model, table, x, y, folder):
    """Each feature's title, its Python call, and its command line."""
    claim, picture, page = f"{x} causes {y}", folder / "out.svg", folder / "out.html"
    for name in ("pag", "poipg", "ipg", "mag", "facts", "causes", "implications"):
        yield name, lambda name=name: getattr(fci_asp, name)(model).to_json(), [name, model, "--json"]
    yield "ask", lambda: fci_asp.ask(model, claim).to_json(), ["ask", model, claim]
    yield "why", lambda: fci_asp.why(model, x, y).to_json(), ["why", model, x, y]
    yield "adjust", lambda: fci_asp.adjust(model, x, y).to_json(), ["adjust", model, x, y]
    yield "plan", lambda: fci_asp.plan(model, claim).to_json(), ["plan", model, claim]
    yield "convert", lambda: fci_asp.convert(model).export("dagitty"), ["convert", model, "--to", "dagitty"]
    yield "simulate", lambda: fci_asp.simulate(model).to_pandas(), ["simulate", model]
    yield "compare", lambda: fci_asp.compare(model, model).to_json(), ["compare", model, model]
    yield "pag -o x.svg", lambda: fci_asp.pag(model).save(picture), ["pag", model, "-o", picture]
    yield "report", lambda: fci_asp.report(model).save(page), ["report", model, "-o", page]
    yield "pag TABLE", lambda: fci_asp.pag(table).to_json(), ["pag", table, "--json"]
    yield "ask TABLE", lambda: fci_asp.ask(table, claim).to_json(), ["ask", table, claim]


def measured(size, folder):
    graph = workloads.random_dag(size, 3, SEED)
    model, table = folder / f"{size}.fci", folder / f"{size}.csv"
    digraph = shapes.from_workload(graph)
    fci_asp.convert(digraph).save(model)
    workloads.write_csv(table, graph, workloads.gaussian(graph, 2000, SEED))
    unknown = {(a, b) for a, b, verdict in fci_asp.causes(digraph) if verdict == "unknown"}
    x, y = max((arc for arc in digraph.edges if arc in unknown), key=lambda arc: len(nx.ancestors(digraph, arc[1])))
    for title, call, arguments in calls(model, table, x, y, folder):
        yield (
            title,
            (harness.best_time(call, repeat=2), *harness.process([*harness.COMMAND, *map(os.fspath, arguments)])),
        )


def main():
    with harness.scratch() as name:
        small, large = (dict(measured(size, Path(name))) for size in (20, 200))
    header = ["Feature", *(f"{size}: {what}" for size in (20, 200) for what in ("Python, s", "command, s", "MB"))]
    harness.table("Every feature, by number of variables", header, ((f"`{t}`", *small[t], *large[t]) for t in small))


if __name__ == "__main__":
    main()
