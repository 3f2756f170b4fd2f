"""Results that were saved in format 1 must open, whole, in every later version. Never regenerate these files."""

import json
from pathlib import Path

import pytest

import fci_asp

HERE = Path(__file__).parent


@pytest.mark.parametrize("kind", ["model", "score", "exact", "tests"])
def test_it_gives_the_saved_graph_and_a_verdict(kind):
    path = HERE / f"format-1-{kind}.json"
    saved, graph = json.loads(path.read_text(encoding="utf-8")), fci_asp.pag(path)
    assert graph.edges == tuple(map(tuple, saved["edges"]))
    assert graph.to_json().get("edge_details") == saved.get("edge_details")
    assert graph.ask("Smoking causes Cilia").verdict == "yes"


def test_it_keeps_the_model_and_the_knowledge():
    answer = fci_asp.ask(HERE / "format-1-model.json", "Income causes Smoking")
    assert (answer.verdict, answer.basis, answer.in_model) == ("yes", "knowledge", True)


def test_it_keeps_hidden_variables_and_the_ceilings_on_support():
    graph = fci_asp.pag(HERE / "format-1-hidden.json")
    assert graph.to_json()["hidden"] == [[*"ABCDE"]] and len(graph.edges) == 11
    assert graph.causes().support("B", "W") == 0.948
