"""A picture, read back from its geometry."""

import math
import re
import xml.etree.ElementTree as xml

SVG = "{http://www.w3.org/2000/svg}"


def numbers(text):
    return [float(number) for number in re.findall(r"-?[\d.]+", text)]


class Seen:
    """What an SVG shows. Edges are read from where their lines end, and what shapes stand there."""

    def __init__(self, result):
        self.root = xml.fromstring(result.export("svg")[0])
        self.texts = [text.text for text in self.root.iter(SVG + "text")]
        self.words = " ".join(self.texts)
        groups = list(self.root.iter(SVG + "g"))
        self.nodes = [(g.find(SVG + "text").text, g[1]) for g in groups if g.get("class") == "node"]
        self.names = [name for name, _ in self.nodes]
        self.groups = [g for g in groups if g.get("class") == "edge"]
        self.edges = [self._edge(group) for group in self.groups]

    @staticmethod
    def box(shape):
        if shape.tag == SVG + "ellipse":
            x, y, a, b = (float(shape.get(key)) for key in ("cx", "cy", "rx", "ry"))
            return x - a, y - b, x + a, y + b
        x, y, width, height = (float(shape.get(key)) for key in ("x", "y", "width", "height"))
        return x, y, x + width, y + height

    def _end(self, group, point):
        for symbol, tag, place in ((">", "polygon", "points"), ("o", "ellipse", None)):
            for shape in group.iter(SVG + tag):
                at = numbers(shape.get(place))[:2] if place else [float(shape.get("cx")), float(shape.get("cy"))]
                if math.dist(at, point) < 11:
                    return self._nearest(at), symbol
        return self._nearest(point), "-"

    def _nearest(self, point):
        def distance(node):
            left, top, right, bottom = self.box(node[1])
            return math.hypot(max(left - point[0], 0, point[0] - right), max(top - point[1], 0, point[1] - bottom))

        assert min(map(distance, self.nodes)) < 8
        return min(self.nodes, key=distance)[0]

    def _edge(self, group):
        line = numbers(group.find(SVG + "path").get("d"))
        return frozenset((self._end(group, line[:2]), self._end(group, line[-2:])))

    def having(self, test):
        return {edge for edge, group in zip(self.edges, self.groups, strict=True) if test(group.find(SVG + "path"))}

    @property
    def bold(self):
        return self.having(lambda line: float(line.get("stroke-width")) > 2)

    @property
    def haloed(self):
        def points(path):
            return set(re.findall(r"[\d.]+,[\d.]+", path.get("d")))

        halos = [points(path) for path in self.root.findall(SVG + "path") if path.get("stroke-width") == "9"]
        return self.having(lambda line: any(points(line) <= halo for halo in halos))
