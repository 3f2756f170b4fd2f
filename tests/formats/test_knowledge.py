"""Tetrad's knowledge files."""

import pytest

import fci_asp
from fci_asp.formats import tetrad_knowledge

KNOWLEDGE = """/knowledge
// sections come in any order
requiredirect
age bp

addtemporal
3 bp "heart rate"
0*-  age, sex
1 smoking  // a comment
2

forbiddirect
bp smoking

forbiddengroup
age sex
diet
"""


def claims(study):
    return [str(claim) for claim in study.knowledge]


def test_it_is_read_as_its_words_say(spec):
    assert claims(fci_asp.load(spec(KNOWLEDGE, "k.txt"))) == [
        '{age, sex} before smoking before {bp, "heart rate"}',
        "{age, sex} does not directly cause {age, sex}",
        '{age, sex} does not directly cause {bp, "heart rate"}',
        "age directly causes bp",
        "bp does not directly cause smoking",
        "{age, sex} does not directly cause diet",
    ]


def test_the_echo_gives_the_lines_that_do_what_tetrad_does(run, spec):
    model = spec("A -> B")
    result = run("pag", model, "--knowledge", spec("/knowledge\nforbiddirect\nB A\n", "k.txt"), "--json")
    assert "was read as\n  know B does not directly cause A\n" in result.stderr
    assert "more strongly than that. To do the same, add\n  know B does not cause A\n" in result.stderr
    assert result.json["edges"] == [["A", "o->", "B"]]
    for text in ("forbiddirect\nA B\nB A", "addtemporal\n1* A B"):
        assert fci_asp.load(spec(text, "k.txt")).notes[1].count("is not adjacent to") == 1
    assert len(fci_asp.load(spec("addtemporal\n1 A\n2 B", "k.txt")).notes) == 1


def test_wildcards_are_spelled_out(run, spec, tmp_path):
    knowledge = spec("/knowledge\naddtemporal\n1 pre*\n2 *[1]\n", "k.txt")
    model = spec('pre1 -> pre2 -> "y[1]" -> y1')
    assert 'know {pre1, pre2} before "y[1]"\n' in run("convert", model, "--knowledge", knowledge).stdout
    run("pag", model, "--knowledge", knowledge, "-o", tmp_path / "saved.json")
    assert fci_asp.ask(tmp_path / "saved.json", '"y[1]" causes pre2').verdict == "no"
    assert "1  pre*\n" in run("convert", knowledge, "--to", "tetrad").stdout
    assert "a * needs variables to match" in run("convert", knowledge).stderr


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("addtemporal\n1 age\n2 smokng\n", "k.txt:3:3: unknown variable 'smokng'; did you mean 'smoking'?"),
        ("addtemporal\n1 age\n2 age\n", "k.txt:3:3: 'age' is in tiers 1 and 2"),
        ("addtemporal\n1 age\nsmoking\n", "k.txt:3:1: Tetrad knowledge has"),
        ("addtemporal\n1 age\n2 z*\n", "'z*' matches no variable"),
        ("addtemporal\n1 age\n2 *\n", "two tiers"),
        ("forbiddirect\nage smoking bp\n", "k.txt:2:1: under `forbiddirect`, a line has two names"),
        ("forbiddirect\nage smoking\nrequiredirekt\nage bp\n", "k.txt:3:1:"),
        ("requiredgroup\nage\n", "then a line of effects"),
        ("a,b\n1,2\n", "a knowledge file holds only"),
    ],
)
def test_bad_knowledge(run, spec, text, words):
    result = run("pag", spec("age -> smoking -> bp"), "--knowledge", spec(text, "k.txt"))
    assert result.exit_code == 2
    assert words in result.stderr


def test_a_missing_knowledge_file(run, spec, tmp_path):
    for name in ("absent.txt", "absent.csv"):
        assert "cannot read it" in run("pag", spec("A -> B"), "--knowledge", tmp_path / name).stderr


def test_too_many_tiers(spec):
    text = "addtemporal\n" + "".join(f"{n} v{n}\n" for n in range(tetrad_knowledge.MAX_TIERS + 1))
    with pytest.raises(fci_asp.LimitError, match="1,000 tiers"):
        fci_asp.load(spec(text, "k.txt"))


def test_writing_reports_what_tetrad_cannot_say():
    lines = ["{a, b} before c", "{a, b} does not directly cause {b, a}", '"x y" directly causes {a, c}']
    lines += ["c does not cause d", "a is randomized", "d before a"]
    converted = fci_asp.convert(fci_asp.parse("".join(f"know {line}\n" for line in lines)), "tetrad")
    assert (
        str(converted) == "/knowledge\naddtemporal\n\n1*  a b\n2  c\n\nforbiddirect\nc d\n\nrequiredirect\nx.y a\nx.y c"
    )
    assert converted.losses == [
        "some names as they are: 'x y' became 'x.y'",
        "`a is randomized`",
        "`d before a`",
        "all of `c does not cause d` but its ban on direct causes",
    ]


def test_published_knowledge_survives_a_round_trip(data, tmp_path):
    counts = {}
    for path in data.glob("*/*knowledge.txt"):
        study = fci_asp.load(path)
        assert fci_asp.convert(study).save(tmp_path / "k.txt", "tetrad") == []
        assert fci_asp.load(tmp_path / "k.txt").knowledge == study.knowledge
        counts[path.name.removesuffix(".knowledge.txt")] = len(study.knowledge)
    assert counts == {"abalone": 7, "airfoil-self-noise": 2, "auto-mpg": 1, "cites": 1, "sachs.2005": 20, "tiers": 1}
