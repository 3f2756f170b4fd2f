"""The searches that put their questions to an oracle, and so serve a model and a table alike."""

from collections.abc import Callable

from fci_asp.search.bounds import Bounds
from fci_asp.search.ci import causal_inference
from fci_asp.search.fci import fast_causal_inference
from fci_asp.search.fci_plus import fci_plus
from fci_asp.search.oracle import Oracle
from fci_asp.search.rfci import really_fast_causal_inference
from fci_asp.search.skeleton import Skeleton

ORACLE_METHODS: dict[str, Callable[[Oracle, int | None, Bounds], Skeleton]] = {
    "ci": causal_inference,
    "fci": fast_causal_inference,
    "fci+": fci_plus,
    "rfci": really_fast_causal_inference,
}
