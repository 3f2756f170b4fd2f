"""Imports run one way, and only the solver package knows clingo."""

import ast
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent.parent / "fci_asp"
LAYERS = [
    "errors resources running files options lazy parallel",
    "graphs",
    "language study",
    "formats solver",
    "statistics",
    "search",
    "reasoning",
    "verification",
    "views",
    "api",
    "cli __init__ __main__",
]
LEVEL = {name: level for level, names in enumerate(LAYERS) for name in names.split()}


def imports():
    for path in PACKAGE.rglob("*.py"):
        own = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                yield from ((path, own, f"{prefix}{alias.name}".split(".")) for alias in node.names)


def test_no_module_imports_from_a_later_layer():
    ours = [(path, own, name[1]) for path, own, name in imports() if name[0] == "fci_asp" and len(name) > 1]
    assert [(path.name, other) for path, own, other in ours if LEVEL.get(other, 0) > LEVEL[own]] == []


def test_only_the_solver_imports_clingo():
    assert {own for _, own, name in imports() if name[0] == "clingo"} == {"solver"}
