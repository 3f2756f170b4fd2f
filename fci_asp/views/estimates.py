"""What data add to an adjustment, in words."""

from collections.abc import Mapping, Sequence
from typing import Any

from fci_asp.views.words import braced, columns, indented

_MAX_REJECTED = 3


def weak_lines(leaning: Sequence[str], support: float | None, rejected: Sequence[str]) -> list[str]:
    figure = "" if support is None else f" (support {support:.2f})"
    return [
        f"Unknown, because the data are too weak to settle it. The best graph says{figure}:",
        *indented(leaning),
        *(f"That rests on {text}, which the table does not bear out." for text in rejected[:_MAX_REJECTED]),
    ]


def estimate_lines(estimates: Sequence[Mapping[str, Any]]) -> list[str]:
    """One row for each set that has any figure."""
    rows = [(braced(found["set"]), "; ".join(_figures(found))) for found in estimates if _figures(found)]
    caveat = "An interval takes the graph as given, and the effect as linear."
    return ["", *indented(columns(rows)), *[caveat] * any("interval" in e for e in estimates)] if rows else []


def _figures(found: Mapping[str, Any]) -> list[str]:
    figures = [f"support {found['support']:.2f}"] if "support" in found else []
    if "interval" in found:
        low, high = found["interval"]
        figures.append(f"coefficient {found['coefficient']:.3g}, 95% interval {low:.3g} to {high:.3g}")
    return figures + [f"{'valid' if v else 'fails'} at {label}" for label, v in found.get("settings", {}).items()]
