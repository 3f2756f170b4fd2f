"""The only code that imports clingo. Vertices cross as small integers, so users' names never enter a program."""

from fci_asp.solver.program import Atoms, Program, derive, facts

__all__ = ["Atoms", "Program", "derive", "facts"]
