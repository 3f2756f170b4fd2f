import networkx as nx
import numpy as np
import pandas as pd
import pytest


@pytest.fixture(scope="session")
def sample():
    """Rows from a reference.Dag. `effect` and `noise` default to linear and normal."""

    def draw(dag, rows=1000, seed=0, effect=lambda x: x, noise=np.random.Generator.standard_normal):
        rng, columns = np.random.default_rng(seed), {}
        for v in nx.lexicographical_topological_sort(dag.graph):
            causes = sorted(dag.graph.predecessors(v))
            columns[v] = noise(rng, size=rows) + sum(rng.uniform(0.6, 0.9) * effect(columns[u]) for u in causes)
        return pd.DataFrame({v: columns[v] for v in dag.observed})

    return draw
