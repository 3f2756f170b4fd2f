"""Graphviz's DOT. The marks of an edge are the arrows that Graphviz would draw; its -> says nothing by itself."""

import html
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise, product
from pathlib import Path

from lark import Token, UnexpectedInput

from fci_asp import running
from fci_asp.errors import InputError
from fci_asp.formats.sketch import ROLE_ATTRIBUTES, Sketch, kind_named, role_of
from fci_asp.graphs.marked import ends
from fci_asp.language.syntax import Node, Text, parsed, start
from fci_asp.study import Study

Attributes = Mapping[str, str]
Defaults = Mapping[str, dict[str, str]]  # for `graph`, `node` and `edge`

_ARROWS = {"tail": "none", "circle": "odot", "head": "normal"}
_LOOKS = {"latent": "style=dashed", "selection": "shape=box"}
_KEYS_READ = {"label", *ROLE_ATTRIBUTES, "style", "dir", "arrowhead", "arrowtail", "kind", "noncolliders"}
_ID = r'("[^"]*"|\w+)'
_PLAIN_LINE = re.compile(rf"{_ID}(?: *(-[->]) *{_ID})?(.*)")
_PLAIN_ATTRIBUTE = re.compile(f"{_ID}={_ID}")


def read(content: str, path: Path) -> Sketch:
    text = Text(content, str(path))
    try:
        header, *_, block = parsed(text, "dot.lark")
    except UnexpectedInput as error:
        place, found = text.stop(error)
        if not found:
            raise InputError("the text ends too early; close each { and [", place) from None
        raise InputError(
            f"unexpected {found!r}: DOT reads like digraph {{ a -> b }}, with any name that is not a plain word in "
            "double quotes; for dagitty's text, add --from dagitty",
            place,
        ) from None
    reader = _Reader(text, directed=header.lower() == "digraph")
    reader.block(block, {"graph": {}, "node": {}, "edge": {}}, 0)
    return reader.sketch()


class _Reader:
    def __init__(self, text: Text, directed: bool) -> None:
        self.text, self.directed = text, directed
        self.graph: Attributes = {}
        self.nodes: dict[str, dict[str, str]] = {}
        self.edges: list[tuple[str, str, str, int]] = []
        self.notes: dict[str, None] = {}

    def block(self, block: Node, outer: Defaults, depth: int) -> list[str]:
        """The nodes that it names. Defaults last to the end of their block."""
        self.text.check_depth(depth, block)
        defaults = {target: dict(inherited) for target, inherited in outer.items()}
        named: dict[str, None] = {}
        for statement in block.parts[1:]:
            if statement.kind == "attribute":
                defaults["graph"].update(_attributes([statement]))
            elif statement.kind == "defaults":
                defaults[statement.parts[0].lower()].update(_attributes(statement.parts[1].parts))
            elif statement.kind == "plain":
                named.update(dict.fromkeys(self._plain(statement.parts[0], defaults)))
            else:
                named.update(dict.fromkeys(self._chain(statement, defaults, depth)))
        self.graph = defaults["graph"]  # the outermost block ends last
        return list(named)

    def _chain(self, chain: Node, defaults: Defaults, depth: int) -> list[str]:
        *parts, listed = chain.parts
        attributes, groups = _attributes(listed.parts), []
        for operand in parts[::2]:
            if operand.kind == "subgraph":
                groups.append(self.block(operand.parts[-1], defaults, depth + 1))
            else:
                groups.append([_value(token) for token in operand.parts if isinstance(token, Token)])
                self._declare(groups[-1], defaults, attributes if len(parts) == 1 else {})
        for (left, right), operator in zip(pairwise(groups), parts[1::2], strict=True):
            self._join(left, operator, right, defaults["edge"] | attributes, start(operator))
        return [node for group in groups for node in group]

    def _plain(self, lines: Token, defaults: Defaults) -> list[str]:
        named = []
        for line in _PLAIN_LINE.finditer(lines):
            running.check_time()
            a, operator, b, rest = line.groups()
            pairs = _PLAIN_ATTRIBUTE.findall(rest) if "=" in rest else ()
            attributes = _kept((key.strip('"'), value.strip('"')) for key, value in pairs) if pairs else {}
            nodes = [a.strip('"'), b.strip('"')] if operator else [a.strip('"')]
            self._declare(nodes, defaults, {} if operator else attributes)
            if operator:
                self._join(nodes[:1], operator, nodes[1:], defaults["edge"] | attributes, start(lines) + line.start(2))
            named += nodes
        return named

    def _declare(self, nodes: Iterable[str], defaults: Defaults, attributes: Attributes) -> None:
        for node in nodes:
            if node not in self.nodes:
                self.nodes[node] = dict(defaults["node"])
            self.nodes[node].update(attributes)

    def _join(self, left: Sequence[str], operator: str, right: Sequence[str], style: Attributes, at: int) -> None:
        if (operator == "->") != self.directed:
            problem = "a digraph joins nodes with ->, and a graph with --; for no arrowhead, write [dir=none]"
            raise InputError(problem, self.text.at(at))
        self.text.count_edges(len(left) * len(right), at)
        if "invis" not in style.get("style", ""):  # such an edge only steers the layout
            link = self._link(style, at) if style else "-->" if self.directed else "---"
            self.edges += [(a, link, b, at) for a, b in product(left, right)]

    def _link(self, style: Attributes, at: int) -> str:
        direction = style.get("dir") or ("forward" if self.directed else "none")
        if direction not in ("forward", "back", "both", "none"):
            raise InputError(f"dir is forward, back, both or none, not '{direction}'", self.text.at(at))
        marks = []
        for key, shown, head in (("arrowtail", "back", "<"), ("arrowhead", "forward", ">")):
            arrow = style.get(key, "").lower() or "normal"
            if direction not in (shown, "both"):
                if arrow == "odot":
                    self.notes[f"some circles do not count, since Graphviz draws their {key} only with dir=both"] = None
                arrow = "none"
            marks.append("-" if arrow == "none" else "o" if arrow in ("odot", "dot") else head)
        return "-".join(marks)

    def sketch(self) -> Sketch:
        labels = {node: _label(given.get("label", ""), node) for node, given in self.nodes.items()}
        if repeated := [label for label, count in Counter(labels.values()).items() if count > 1]:
            self.notes[f"several nodes have the label '{repeated[0]}', so the variables go by their node ids"] = None
            labels = {node: node for node in labels}
        sketch = Sketch(kind_named(self.graph.get("kind")), dict.fromkeys(labels.values()), place=self.text.at)
        sketch.roles = {name: role for node, name in labels.items() if (role := role_of(name, self.nodes[node]))}
        for a, link, b, position in self.edges:
            sketch.add(labels[a], link, labels[b], position)
        underlined = [labels.get(node, node) for node in self.graph.get("noncolliders", "").split()]
        if len(underlined) % 3:
            raise InputError("the graph's `noncolliders` must list nodes in threes")
        sketch.noncolliders = list(zip(underlined[::3], underlined[1::3], underlined[2::3], strict=True))
        sketch.notes = list(self.notes)
        return sketch


def _kept(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    return {key: value for key, value in pairs if key in _KEYS_READ}


def _attributes(listed: list[Node]) -> dict[str, str]:
    return _kept((_value(key), _value(value)) for key, value in (attribute.parts for attribute in listed))


def _value(token: Token) -> str:
    if token.type == "HTML":
        return " ".join(re.sub(r"<[^>]*>", "", re.sub(r"(?i)<br[^>]*>", " ", token[1:-1])).split())
    if token.type != "QUOTED":
        return str(token)
    strings = re.findall(r'"((?:[^"\\]|\\.)*+)"', token, re.DOTALL)
    return re.sub(r'\\(")|\\\n|(\\.)', r"\1\2", "".join(strings))


def _label(label: str, node: str) -> str:
    """The text that Graphviz would show, on one line."""
    if label.isalnum():
        return label
    escapes = {"\\N": node, "\\n": "\n", "\\l": "\n", "\\r": "\n"}
    shown = re.sub(
        r"\\.|&#?\w{1,8};",
        lambda found: escapes.get(found[0], found[0][1]) if found[0][0] == "\\" else html.unescape(found[0]),
        label,
    )
    shown = shown or node
    return " ".join(shown.split()) if "\n" in shown else shown


def write(study: Study) -> tuple[str, list[str]]:
    """The ids are our own and the names are labels, so no name can break the file."""
    sketch = Sketch.of(study)
    node = {name: f"n{number}" for number, name in enumerate(sketch.variables)}
    lines = [f"kind={sketch.kind}"]
    if sketch.noncolliders:
        lines.append(f'noncolliders="{"  ".join(" ".join(node[v] for v in three) for three in sketch.noncolliders)}"')
    for name in sketch.variables:
        label = name.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
        role = sketch.roles.get(name)
        lines.append(f'{node[name]} [label="{label}"' + (f", role={role}, {_LOOKS[role]}]" if role else "]"))
    for a, link, b in sketch.edges:
        arrows = " [dir=both, arrowtail={}, arrowhead={}]".format(*(_ARROWS[mark] for mark in ends(link)))
        lines.append(f"{node[a]} -> {node[b]}{arrows * (link != '-->')}")
    return "digraph {\n" + "".join(f"    {line};\n" for line in lines) + "}\n", sketch.losses("roles", "underlines")
