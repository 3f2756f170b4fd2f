"""Run causal-learn's FCI on every equivalence class, with exact answers to its tests, and print a smallest failure.

Needs `pip install causal-learn`.
"""

import contextlib
import io
from itertools import combinations

import numpy as np
from causallearn.search.ConstraintBased.FCI import fci
from causallearn.utils.cit import CIT_Base, register_ci_test

import fci_asp

# causal-learn's matrix holds at [a, b] the mark at a.
LEFT = {-1: "-", 1: "<", 2: "o"}
RIGHT = {-1: "-", 1: ">", 2: "o"}


def causal_learn_fci(names, independent):
    class Oracle(CIT_Base):
        method = "oracle"

        def __call__(self, a, b, given=()):
            return float(independent(names[a], names[b], [names[v] for v in given]))  # as a p-value

    register_ci_test("oracle", Oracle)
    with contextlib.redirect_stdout(io.StringIO()):
        graph, _ = fci(np.zeros((10, len(names))), "oracle", show_progress=False)
    marks = graph.graph
    pairs = combinations(range(len(names)), 2)
    return [(names[a], f"{LEFT[marks[a, b]]}-{RIGHT[marks[b, a]]}", names[b]) for a, b in pairs if marks[a, b]]


if __name__ == "__main__":
    print(fci_asp.verify(implementation=causal_learn_fci, up_to=5))
