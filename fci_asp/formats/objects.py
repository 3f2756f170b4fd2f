"""Python objects as sources. They are told by their shape, so their libraries need not be imported."""

import os
from collections.abc import Sequence
from typing import Any

from fci_asp.errors import InputError
from fci_asp.formats.registry import load
from fci_asp.graphs.marked import MarkedGraph
from fci_asp.graphs.model import Model
from fci_asp.study import Data, Independences, Study


def as_study(
    source: Any, names: Sequence[str] | None = None, format: str | None = None, encoding: str | None = None
) -> Study:
    """`names` are those of an array's columns."""
    if isinstance(source, Study):
        return source
    if isinstance(source, str | os.PathLike):
        if isinstance(source, str) and ("\n" in source or "->" in source) and not os.path.exists(source):
            raise InputError("a string is taken for a file name; to read a spec from text, call fci_asp.parse(text)")
        return load(os.fspath(source), format, encoding)
    if isinstance(source, Model | MarkedGraph | Independences | Data):
        return Study(source)
    if hasattr(source, "is_directed"):
        return Study(_from_networkx(source), name="<networkx graph>")
    if hasattr(source, "shape"):
        return Study(Data(content=source, names=tuple(map(str, () if names is None else names))), name="<data>")
    raise InputError(
        f"cannot analyse a {type(source).__name__}; pass a study, a file name, a networkx DiGraph or a DataFrame"
    )


def _from_networkx(graph: Any) -> Model:
    """Nodes with a true `latent` or `selection` attribute get that role."""
    if not graph.is_directed():
        raise InputError("the networkx graph is undirected; pass a DiGraph")
    name = {node: str(node) for node in graph}
    if len(set(name.values())) < len(name):
        raise InputError("two nodes of the networkx graph print alike, such as 1 and '1'; rename one")
    latent, selection = (
        frozenset(name[node] for node, flagged in graph.nodes(data=role) if flagged) for role in ("latent", "selection")
    )
    return Model(tuple(name.values()), tuple((name[a], name[b]) for a, b in graph.edges()), (), latent, selection)
