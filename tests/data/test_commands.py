import random
import subprocess
import sys
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from reference import random_dag
from scipy import stats

import fci_asp
from fci_asp.graphs import implied

CHAIN = "A -> B -> C -> D"


def test_each_separable_pair_has_one_minimal_statement():
    rng = random.Random(2)
    for case in range(40):
        dag = random_dag(rng, 6, selected=case % 4 == 0)
        study = fci_asp.parse(dag.spec())
        for source in (study, fci_asp.pag(study).to_study()):
            found = fci_asp.implications(source)
            apart = [pair for pair in combinations(dag.observed, 2) if not dag.adjacent(*pair)]
            assert sorted(tuple(sorted(statement[:2])) for statement in found) == apart
            for a, b, given, *_ in found:
                assert dag.separated(a, b, given)
                assert not any(dag.separated(a, b, set(given) - {v}) for v in given)


def test_implications_print_as_statements_that_hold(run, examples):
    lines = run("implications", examples / "breathing.fci").stdout.splitlines()
    assert "Income _||_ Cilia | Smoking" in lines
    assert {answer.verdict for answer in fci_asp.ask(examples / "breathing.fci", lines)} == {"yes"}


def test_implications_of_an_open_list_are_those_that_follow():
    found = fci_asp.implications(fci_asp.parse("observed D; A _||_ B; A _||_ C | B"))
    assert sorted(map(str, found)) == ["A _||_ B", "A _||_ C"]


def test_a_table_contradicts_a_wrong_model_only(run, spec, tmp_path):
    table = tmp_path / "table.csv"
    assert run("simulate", spec(CHAIN + "; A -> D"), "--rows", 2000, "-o", table).exit_code == 0
    assert run("implications", spec(CHAIN + "; A -> D"), "--data", table).exit_code == 0
    result = run("implications", spec(CHAIN), "--data", table, "--json")
    rows = result.json["implications"]
    assert result.exit_code == 1
    assert (rows[0]["statement"], rows[0]["rejected"], rows[0]["rows"]) == ("A _||_ D | C", True, 2000)
    assert [row["p_value"] for row in rows] == sorted(row["p_value"] for row in rows)
    inverse = np.linalg.inv(pd.read_csv(table)[["A", "D", "C"]].cov())
    assert rows[0]["effect"] == pytest.approx(-inverse[0, 1] / np.sqrt(inverse[0, 0] * inverse[1, 1]))
    assert rows[0]["adjusted_p_value"] == pytest.approx(3 * rows[0]["p_value"], rel=1e-9, abs=0)


def test_variables_that_the_table_lacks_are_hidden_and_other_columns_ignored():
    frame = fci_asp.simulate(fci_asp.parse(CHAIN)).to_pandas().drop(columns="B").assign(note="the same")
    result = fci_asp.implications(fci_asp.parse(CHAIN), data=frame)
    assert (list(map(str, result)), result.hidden) == (["A _||_ D | C"], ("B",))
    assert "lacks them: B" in str(result)
    with pytest.raises(fci_asp.InputError, match="case-sensitive"):
        fci_asp.implications(fci_asp.parse(CHAIN.lower()), data=frame)


@pytest.mark.parametrize("limit", ["MAX_IMPLIED_VARIABLES", "MAX_IMPLIED_STEPS"])
def test_too_many_implications_are_refused(monkeypatch, limit):
    monkeypatch.setattr(implied, limit, 3)
    with pytest.raises(fci_asp.LimitError, match="--latent"):
        fci_asp.implications(fci_asp.parse(CHAIN))


@pytest.mark.parametrize(("kind", "test"), [("linear", None), ("nonlinear", "nonlinear"), ("categorical", None)])
def test_samples_have_their_models_independences_and_no_others(kind, test):
    model = fci_asp.parse("latent U; {A, B} -> C -> D; U -> {D, E}; E <-> F")
    samples = fci_asp.simulate(model, 5000, kind=kind, seed=1)
    assert samples.columns == tuple("ABCDEF")
    assert not fci_asp.implications(model, data=samples, test=test).rejected
    assert pairs(fci_asp.pag(samples, method="fci+", test=test)) == pairs(fci_asp.pag(model))


def pairs(graph):
    return {frozenset((a, b)) for a, _, b in graph.edges}


def test_the_seed_alone_fixes_the_samples():
    def frame(text, seed):
        return fci_asp.simulate(fci_asp.parse(text), 50, seed=seed).to_pandas()[list("ABC")]

    assert frame("A -> C; B -> C", 1).equals(frame("B -> C; A -> C", 1))
    assert not frame("A -> C; B -> C", 1).equals(frame("A -> C; B -> C", 2))


def test_selection_makes_its_causes_dependent():
    samples = np.asarray(fci_asp.simulate(fci_asp.parse("selection S; {A, B} -> S"), 4000))
    assert samples.shape == (4000, 2) and stats.pearsonr(*samples.T).pvalue < 1e-6


NETWORK = """network n {}
variable rain { type discrete [ 2 ] { yes, no }; }
variable grass { type discrete [ 3 ] { wet, damp, "bone dry" }; }
probability ( rain ) { table 0.2, 0.8; }
probability ( grass | rain ) { %s }
"""


@pytest.mark.parametrize(
    "body",
    ["(no) 0, 0.1, 0.9; (yes) 0.7, 0.3, 0;", "table 0.7 0 0.3 0.1 0 0.9;", "(no) 0 .1 .9; /* ; */ default .7 .3 0;"],
)
def test_a_networks_own_tables_are_used(spec, body):
    frame = fci_asp.simulate(spec(NETWORK % body, "n.bif"), 20_000).to_pandas()
    expected = {("yes", "wet"): 0.14, ("yes", "damp"): 0.06, ("no", "damp"): 0.08, ("no", "bone dry"): 0.72}
    assert frame.value_counts(normalize=True).to_dict() == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("body", ["(no) 0, 0.1, 0.9;", "(maybe) 1, 0, 0;", "default 1, 1, 1;", "table 1, x;"])
def test_a_broken_table_is_named(spec, body):
    with pytest.raises(fci_asp.InputError, match=r"n.bif:5.*'grass'"):
        fci_asp.simulate(spec(NETWORK % body, "n.bif"))


@pytest.mark.parametrize("name", ["child", "alarm", "insurance"])
def test_samples_of_a_public_network_read_back_and_fit_it(data, tmp_path, name):
    network = fci_asp.load(data / f"bnlearn/{name}.bif.gz")
    fci_asp.simulate(network, 3000).save(tmp_path / "samples.csv")
    checked = fci_asp.implications(network, data=tmp_path / "samples.csv", alpha=1e-4)
    assert checked.test == "g-squared" and not checked.rejected


def test_names_survive_a_csv_and_are_no_formulas(tmp_path):
    model = fci_asp.parse('"=1+1" -> "a, ""b""" -> "größe"')
    fci_asp.simulate(model).save(tmp_path / "samples.csv")
    assert (tmp_path / "samples.csv").read_text("utf-8").startswith("'=1+1,")
    assert fci_asp.compare(model, tmp_path / "samples.csv", method="fci+").same


@pytest.mark.parametrize(
    "options", [["--rows", 0], ["--rows", 10**10], ["--kind", "odd"], ["--levels", 1], ["--seed", -1], ["--to", "dot"]]
)
def test_simulate_refuses_what_it_cannot_do(run, spec, options):
    assert run("simulate", spec(CHAIN), *options).exit_code == 2


def test_compare_counts_marks(run, spec):
    model, graph = spec("{A, B} -> C -> D", "model.fci"), spec("observed B; pag { A o-o C o-o D }", "graph.fci")
    result = run("compare", model, graph, "--json")
    assert (result.exit_code, result.json["wrong_marks"]) == (0, 5)
    assert result.json["differences"][1] == {"pair": ["B", "C"], "first": ["B", "o->", "C"], "second": None}
    assert result.json["adjacencies"] == {"first": 3, "second": 2, "both": 2, "precision": 1.0, "recall": 2 / 3}
    assert run("compare", model, graph, "--check").exit_code == 1
    assert run("compare", spec(CHAIN), spec("D -> C -> B -> A", "other.fci"), "--check").exit_code == 0


def test_compare_hides_what_the_other_source_lacks():
    result = fci_asp.compare(fci_asp.parse(CHAIN), fci_asp.parse("pag { A o-o C o-o D }"))
    assert result.same and "B" in result.notes[0]


def test_the_worked_example_recovers_the_breathing_model(run, examples):
    model, table = examples / "breathing.fci", examples / "breathing.csv"
    assert run("compare", model, table, "--method", "fci+", "--check").exit_code == 0
    assert run("check", examples / "breathing-data.fci").exit_code == 0


def test_output_never_replaces_the_table(run, examples, spec):
    table = spec((examples / "breathing.csv").read_text(), "table.csv")
    assert run("pag", table, "--method", "fci+", "-o", table).exit_code == 2
    assert table.read_text() == (examples / "breathing.csv").read_text()


def test_a_model_loads_no_numerical_library():
    code = (
        "import sys, fci_asp; model = fci_asp.parse('A -> B -> C'); fci_asp.implications(model);"
        "fci_asp.compare(model, model, method='fci+'); sys.exit('numpy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
