"""Damaged copies of the production encodings, made from the files themselves."""

import re
from dataclasses import dataclass

import clingo

from fci_asp.solver.rewriting import parse_rules

FLIPPED = {"head": "tail", "tail": "head", "final_tail": "head", "inside": "outside", "outside": "inside"}
MARK = re.compile(r"\b(?:head|tail|final_tail)\b|\b(?:inside|outside)\b(?!\()")

# These say whether and how often a rule runs. They are no premises about the graph.
SWITCH = re.compile(r"(not not )?(rule|round)\(")


@dataclass(frozen=True)
class Mutant:
    file: str
    conclusion: str  # the damaged rule's head, after its label if it has one
    damage: str
    text: str  # of the whole file
    for_speed: bool  # the damage only undoes a shortcut that the file marks with "For speed"

    def __str__(self):
        return f"{self.file.removesuffix('.lp').split('/')[-1]}: {self.conclusion} {self.damage}"


def mutants(folder, file):
    """Each rule of the file deleted, without each of its premises, and with each of its marks flipped."""
    path = folder / file
    lines = path.read_text(encoding="utf-8").splitlines(keepends=True)
    rules = [rule for rule in parse_rules([path]) if rule.location.begin.filename == str(path)]
    guards = {str(rule.head).partition("(")[0] for rule in rules if is_for_speed(rule, lines)}
    for rule in rules:
        begin, end = rule.location.begin, rule.location.end
        before = "".join(lines[: begin.line - 1]) + lines[begin.line - 1][: begin.column - 1]
        after = lines[end.line - 1][end.column - 1 :] + "".join(lines[end.line :])
        head, body = str(rule.head), [str(literal) for literal in rule.body]
        label = "".join(f"{premise[5:-1]} " for premise in body if premise.startswith("rule("))
        for damage, text in damaged(head, body):
            dropped = damage.removeprefix("without ").removeprefix("not ").partition("(")[0]
            speed = damage.startswith("without") and (is_for_speed(rule, lines) or dropped in guards)
            if is_safe(text):
                yield Mutant(file, label + head, damage, before + text + after, speed)


def damaged(head, body):
    def written(head, body):
        return f"{head} :- {'; '.join(body) or '#true'}."

    yield "deleted", ""
    for flipped in flips(head):
        yield f"concluding {flipped}", written(flipped, body)
    for place, premise in enumerate(body):
        if not SWITCH.match(premise):
            yield f"without {premise}", written(head, body[:place] + body[place + 1 :])
        for flipped in flips(premise):
            yield f"with {flipped} for {premise}", written(head, [*body[:place], flipped, *body[place + 1 :]])


def flips(text):
    return [text[: mark.start()] + FLIPPED[mark[0]] + text[mark.end() :] for mark in MARK.finditer(text)]


def is_for_speed(rule, lines):
    paragraph = "".join(lines[: rule.location.begin.line]).rpartition("\n\n")[2]
    return paragraph.startswith("% For speed")


def is_safe(text):
    """A rule that has lost the only premise to bind a variable is no program at all."""
    control = clingo.Control(logger=lambda code, message: None)
    try:
        control.add("base", [], text)
        control.ground([("base", [])])
    except RuntimeError:
        return False
    return True
