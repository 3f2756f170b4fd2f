"""The time of the default method on data, beside one warm run of Tetrad's BOSS-FCI."""

from pathlib import Path

import harness
import numpy as np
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


def hard_tables():
    random = np.random.default_rng(13)  # nothing was tuned on it
    for title, size, shown in (("a hub with 2,000 children", 2000, 1), ("a hidden cause of 200 columns", 200, 0)):
        cause = random.standard_normal((1000, 1))
        effects = cause * random.uniform(0.3, 0.9, size) + random.standard_normal((1000, size))
        yield title, pd.DataFrame(np.hstack([cause[:, :shown], effects]))
    for title, size, rows in (("2,000 columns", 2000, 1000), ("30 columns of 500,000 rows", 30, 500_000)):
        yield title, pd.DataFrame(workloads.gaussian(workloads.random_dag(size, 2, 13), rows, 13))
    for levels, rows in ((3, 5000), (3, 200_000), (20, 5000)):
        codes = workloads.categorical(workloads.random_dag(30, 2, 13), rows, 13, levels=levels)
        yield f"30 categories of {levels} levels, {rows:,} rows", pd.DataFrame(codes).map("level {}".format)


def hard_rows(folder):
    for title, frame in hard_tables():
        file = Path(folder) / "table.csv"
        frame.add_prefix("X").to_csv(file, index=False, float_format="%.5f")
        yield title, *harness.process([*harness.COMMAND, "pag", file, "--jobs", "1"])


if __name__ == "__main__":
    with harness.scratch() as scratch:
        harness.table(
            "The default method, in seconds on one thread",
            ["Variables", "Work", "fci-asp", "BOSS-FCI (cut at 600)", "Ratio"],
            (row(scratch, *case) for case in CASES),
        )
        harness.table("Shapes that hurt, by the whole command", ["Table", "Seconds", "MB"], hard_rows(scratch))
