"""Run by test_peers.py in the peers' Python: Tetrad reads our files in this folder, and writes its own."""

import json
import os
from itertools import permutations
from pathlib import Path

import jpype

jpype.startJVM(classpath=[os.environ["TETRAD_JAR"]])
java, tetrad = jpype.JPackage("java"), jpype.JPackage("edu").cmu.tetrad
graphs, loader, writer = tetrad.graph.GraphSaveLoadUtils, tetrad.data.SimpleDataLoader, tetrad.data.DataWriter
spaces = tetrad.data.DelimiterType.WHITESPACE

pag, model, dag = (graphs.loadGraphTxt(java.io.File(f"{name}.txt")) for name in ("pag", "model", "dag"))
knowledge = loader.loadKnowledge(java.io.File("knowledge.txt"), spaces, "//")
covariance = loader.loadCovarianceMatrix(java.io.File("covariance.txt"), "//", spaces, '"', "*")

seen = {
    "edges": [str(edge) for edge in pag.getEdges()],
    "roles": {str(v.getName()): role for v in model.getNodes() if (role := str(v.getNodeType())) != "MEASURED"},
    "forbidden": [a + b for a, b in permutations("abcde", 2) if knowledge.isForbidden(a, b)],
    "required": [a + b for a, b in permutations("abcde", 2) if knowledge.isRequired(a, b)],
    "rows": int(covariance.getSampleSize()),
    "covariance": [[float(covariance.getValue(i, j)) for j in range(3)] for i in range(3)],
}
Path("seen.json").write_text(json.dumps(seen))

knowledge_text, covariance_text = java.io.StringWriter(), java.io.StringWriter()
writer.saveKnowledge(knowledge, knowledge_text)
writer.writeCovMatrix(covariance, java.io.PrintWriter(covariance_text), java.text.DecimalFormat("0.00000000"))
written = {
    "pag.txt": pag,
    "model.txt": model,
    "pag.dot": graphs.graphToDot(pag),
    "pcalg.csv": graphs.graphToPcalg(pag),
    "amat.txt": graphs.graphToAmatPag(pag),
    "cpdag.txt": graphs.graphToAmatCpag(dag),
    "knowledge.txt": knowledge_text,
    "covariance.txt": covariance_text,
}
for name, content in written.items():
    Path(f"their-{name}").write_text(str(content), encoding="utf-8")
