"""The command that writes a report."""

from typing import Any

import click

import fci_asp
from fci_asp.cli.shared import command, graph_option


@command()
@click.argument("source")
@click.option("--title", metavar="TEXT", help="The page's heading; the file's name by default.")
@graph_option
def report(source: str, **options: Any) -> Any:
    """One HTML page with the graph, its conclusions and their proofs. It works offline.

    \b
    Example:
      fci-asp report examples/breathing.fci -o breathing.html
    """
    return fci_asp.report(source, **options)
