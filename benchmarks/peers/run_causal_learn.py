"""causal-learn: fci (CSV), dag2pag and oracle-fci (graph)."""

import common
import networkx as nx
import numpy as np
from causallearn.graph.Dag import Dag
from causallearn.graph.GraphNode import GraphNode
from causallearn.search.ConstraintBased.FCI import fci
from causallearn.utils.DAG2PAG import dag2pag


def report(pag):
    return {"edges": common.from_matrix(pag.get_node_names(), pag.graph, {-1: "-", 1: ">", 2: "o"})}


def prepare(algorithm, case, alpha):
    if algorithm == "fci":
        test = "gsq" if case["discrete"] else "fisherz"
        return lambda: fci(case["data"], test, alpha, show_progress=False, node_names=case["names"])[0], report
    selection = case.get("selection", [])
    names = case["observed"] + case["latent"] + selection
    if algorithm == "oracle-fci":
        if selection:
            raise ValueError("the d_separation test takes no selection variables")
        dag = nx.DiGraph((names.index(a), names.index(b)) for a, b in case["edges"])
        dag.add_nodes_from(range(len(names)))
        dummy, observed = np.zeros((100, len(case["observed"]))), case["observed"]
        return lambda: fci(dummy, "d_separation", 0.5, show_progress=False, node_names=observed, true_dag=dag)[
            0
        ], report
    node = {v: GraphNode(v) for v in names}
    dag = Dag(list(node.values()))
    for a, b in case["edges"]:
        dag.add_directed_edge(node[a], node[b])
    return lambda: dag2pag(dag, [node[v] for v in case["latent"]], [node[v] for v in selection]), report


common.main(prepare, ["fci", "dag2pag", "oracle-fci"])
