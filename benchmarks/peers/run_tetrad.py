"""Tetrad 7.6.8 through JPype. Set TETRAD_JAR and JAVA_HOME (Java 21+).

CSV: fci, fci-max, rfci, gfci, boss-fci, grasp-fci, fcit, boss-dot. Graph: dag2pag, oracle-fci.
`legal` reads {"observed": [...], "pag": ["A o-> B", ...]} and applies Tetrad's legal-PAG check.
"""

import os

import common
import jpype
import numpy as np

jpype.startJVM(
    "-XX:ActiveProcessorCount=1", "-XX:+UseSerialGC", "-Xmx6g", "-Xss64m", classpath=[os.environ["TETRAD_JAR"]]
)
java, T = jpype.JPackage("java"), jpype.JPackage("edu").cmu.tetrad
java.lang.System.setOut(java.io.PrintStream(java.io.OutputStream.nullOutputStream()))
MARK = {"TAIL": "-", "ARROW": ">", "CIRCLE": "o"}
TEST_ONLY = {"fci": "Fci", "fci-max": "FciMax", "rfci": "Rfci"}
HYBRID = {"gfci": "Gfci", "boss-fci": "BossFci", "grasp-fci": "GraspFci", "fcit": "Fcit"}


def report(pag):
    def text(e):
        at1, at2 = (MARK[str(m.name())] for m in (e.getEndpoint1(), e.getEndpoint2()))
        return common.edge(str(e.getNode1().getName()), at1, at2, str(e.getNode2().getName()))

    return {"edges": [text(e) for e in pag.getEdges()]}


def empty_graph(case):
    node = {}
    for key, kind in (("observed", "MEASURED"), ("latent", "LATENT"), ("selection", "SELECTION")):
        for v in case.get(key, []):
            node[v] = T.graph.GraphNode(v)
            node[v].setNodeType(getattr(T.graph.NodeType, kind))
    return T.graph.EdgeListGraph(java.util.ArrayList(list(node.values()))), node


def data_set(case):
    if case["discrete"]:
        columns = np.array([np.unique(c, return_inverse=True)[1] for c in case["data"].T], dtype=np.int32)
        variables = [T.data.DiscreteVariable(v, int(c.max()) + 1) for v, c in zip(case["names"], columns, strict=False)]
        box = T.data.VerticalIntDataBox(jpype.JArray.of(columns))
    else:
        variables = [T.data.ContinuousVariable(v) for v in case["names"]]
        box = T.data.VerticalDoubleDataBox(jpype.JArray.of(np.ascontiguousarray(case["data"].T)))
    return T.data.BoxDataSet(box, java.util.ArrayList(variables))


def prepare(algorithm, case, alpha):
    if algorithm == "legal":
        pag, node = empty_graph({"observed": case["observed"]})
        end = {m.replace(">", side): getattr(T.graph.Endpoint, k) for k, m in MARK.items() for side in "<>"}
        for a, link, b in map(str.split, case["pag"]):
            pag.addEdge(T.graph.Edge(node[a], node[b], end[link[0]], end[link[2]]))
        return pag.paths().isLegalPag, lambda legal: {"legal": bool(legal), "edges": []}
    if algorithm in ("dag2pag", "oracle-fci"):
        dag, node = empty_graph(case)
        for a, b in case["edges"]:
            dag.addDirectedEdge(node[a], node[b])
        if algorithm == "dag2pag":
            return lambda: T.search.utils.DagToPag(dag).convert(), report
        return lambda: T.search.Fci(T.search.test.MsepTest(dag)).search(), report
    data = data_set(case)

    def call():
        if case["discrete"]:
            test = T.search.test.IndTestGSquare(data, alpha)
        else:
            covariance = T.data.CovarianceMatrix(data)
            test = T.search.test.IndTestFisherZ(covariance, alpha)
        if algorithm in TEST_ONLY:
            return getattr(T.search, TEST_ONLY[algorithm])(test).search()
        if case["discrete"]:
            score = T.search.score.BdeuScore(data)
        else:
            score = T.search.score.SemBicScore(covariance)
            score.setPenaltyDiscount(2.0)
        if algorithm == "boss-dot":  # score only: the PAG of the DAG that BOSS finds
            return T.search.BossDot(score).search()
        return getattr(T.search, HYBRID[algorithm])(test, score).search()

    return call, report


common.main(prepare, [*TEST_ONLY, *HYBRID, "boss-dot", "dag2pag", "oracle-fci", "legal"])
