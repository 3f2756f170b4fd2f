"""The command line. It only parses and prints."""

from fci_asp.cli.main import main

__all__ = ["main"]
