"""The time of the default method on data, beside one warm run of Tetrad's BOSS-FCI."""

from pathlib import Path

import harness
import pandas as pd
import workloads

import fci_asp

CASES = [(20, 1000, 3, True), (50, 2000, 3, True), (500, 2000, 2, False)]  # variables, rows, degree, with support


def row(folder, size, rows, degree, with_support):
    graph, file = workloads.random_dag(size, degree, 1), Path(folder) / "table.csv"
    workloads.write_csv(file, graph, workloads.gaussian(graph, rows, 1))
    frame = pd.read_csv(file)
    fci_asp.pag(frame.iloc[:, :5], jobs=1).causes()  # loads the compiled code

    def call():
        found = fci_asp.pag(frame, jobs=1)
        return found.causes() if with_support else found.edges

    ours = harness.best_time(call)
    [peer] = harness.peer("tetrad", "boss-fci", file, timeout=600) or [{"seconds": 600.0}]
    work = "graph, and every verdict with its support" if with_support else "graph"
    return size, work, ours, peer["seconds"], ours / peer["seconds"]


if __name__ == "__main__":
    with harness.scratch() as scratch:
        harness.table(
            "The default method, in seconds on one thread",
            ["Variables", "Work", "fci-asp", "BOSS-FCI (cut at 600)", "Ratio"],
            (row(scratch, *case) for case in CASES),
        )
