"""Large models in the shapes that hurt. Each function gives a networkx DiGraph whose hidden nodes are flagged."""

import random
from itertools import combinations, pairwise

import networkx as nx


def digraph(arcs, hidden_causes=(), observed=()):
    """`hidden_causes` lists the children of each hidden variable."""
    graph = nx.DiGraph()
    graph.add_nodes_from(f"X{v}" for v in observed)
    graph.add_edges_from((f"X{a}", f"X{b}") for a, b in arcs)
    for number, children in enumerate(hidden_causes):
        graph.add_node(f"L{number}", latent=True)
        graph.add_edges_from((f"L{number}", f"X{child}") for child in children)
    return graph


def from_workload(graph):
    made = nx.DiGraph()
    made.add_nodes_from(graph["observed"])
    made.add_nodes_from(graph["latent"], latent=True)
    made.add_edges_from(graph["edges"])
    return made


def sparse(n, seed=7):
    """Mean degree 3, with a hidden cause of two or three variables for every ten."""
    rng = random.Random(seed)
    arcs = [sorted(rng.sample(range(n), 2)) for _ in range(n * 3 // 2)]
    return digraph(arcs, [rng.sample(range(n), rng.randint(2, 3)) for _ in range(n // 10)], range(n))


def banded(n, seed=7):
    """As sparse, but every edge is short, so that most earlier variables are ancestors."""
    rng = random.Random(seed)
    arcs = [(max(0, v - rng.randint(1, 20)), v) for v in range(1, n) for _ in range(rng.randint(1, 2))]
    starts = rng.sample(range(n - 20), n // 10)
    return digraph(arcs, [rng.sample(range(v, v + 20), 2) for v in starts])


def chain(n):
    return digraph([(-1, 1), *pairwise(range(n))])


def open_chain(n):
    return digraph(pairwise(range(n)))


def hub(n):
    return digraph([(-1, 0), (-2, 0), *((0, v) for v in range(1, n + 1))])


def open_hub(n):
    return digraph((0, v) for v in range(1, n + 1))


def sink(n):
    return digraph((v, 0) for v in range(1, n + 1))


def hidden_cause(n):
    return digraph([(-1, 0), (-2, 1)], [range(n)])


def bidirected_chain(n):
    return digraph([], pairwise(range(n)))


def discriminating_path(n):
    return digraph([(0, 1), *((v, -1) for v in range(1, n + 1))], pairwise(range(1, n + 1)))


def dense(n, seed=7):
    rng = random.Random(seed)
    arcs = [pair for pair in combinations(range(n), 2) if rng.random() < 0.3]
    return digraph(arcs, [rng.sample(range(n), 3) for _ in range(n // 10)], range(n))


def scale_free(n, seed=7):
    rng = random.Random(seed)
    arcs = map(sorted, nx.barabasi_albert_graph(n, 2, seed).edges)
    return digraph(arcs, [rng.sample(range(n), 2) for _ in range(n // 10)])
