"""Ground a program made of encodings and facts, and ask it for answer sets."""

import math
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from types import SimpleNamespace
from typing import Any, Literal

import clingo

from fci_asp import resources, running
from fci_asp.errors import TimeLimitError

Atoms = defaultdict[str, list[tuple[Any, ...]]]  # the shown atoms of an answer set: arguments by predicate
Assumptions = Mapping[str, bool]  # atoms, as text, that must be true or false
Functions = Mapping[str, Callable[..., str]]  # @-functions from integers to a constant

_POLL_SECONDS = 0.05


def facts(predicate: str, rows: Iterable[Iterable[object] | int]) -> str:
    """One fact a row. A row holds integers and our own constants, never a user's text."""
    return "".join(
        f"{predicate}({row}).\n" if isinstance(row, int) else f"{predicate}({','.join(map(str, row))}).\n"
        for row in rows
    )


def derive(encodings: Sequence[str], text: str, functions: Functions | None = None) -> Atoms:
    """The one answer set of a program that makes no choice."""
    return Program(encodings, text, functions=functions).only()


class Program:
    """A ground program. Every search heeds Ctrl-C, and raises TimeLimitError at the time limit."""

    def __init__(
        self, encodings: Sequence[str], text: str = "", *, functions: Functions | None = None, flags: Sequence[str] = ()
    ) -> None:
        """`encodings` are paths under encodings/, and `flags` are clingo's own."""
        self._control = clingo.Control(["--warn=none", *flags])
        self._context = SimpleNamespace(**{name: _on_symbols(f) for name, f in (functions or {}).items()})
        self._parts = 0
        self._literals: dict[str, int] = {}
        self.cost: tuple[int, ...] = ()  # of the last answer set
        self.core: list[str] = []  # the assumptions that the last failed search needed
        includes = "".join(f'#include "{_quoted(resources.encoding_path(name).as_posix())}".\n' for name in encodings)
        self._ground("base", includes + text)

    def add(self, text: str) -> None:
        """Ground more rules. They may use earlier atoms, but not define them again."""
        self._parts += 1
        self._literals.clear()
        self._ground(f"part{self._parts}", text)

    def atoms(self, predicate: str, arity: int) -> dict[str, tuple[Any, ...]]:
        """The arguments of each ground atom of this predicate, by its text."""
        symbols = sorted(atom.symbol for atom in self._control.symbolic_atoms.by_signature(predicate, arity))
        return {str(symbol): tuple(map(_value, symbol.arguments)) for symbol in symbols}

    def only(self) -> Atoms:
        found: list[Atoms] = []
        self._control.solve(on_model=lambda model: found.append(_atoms(model)))
        return found[0]

    def first(self, assume: Assumptions | None = None) -> Atoms | None:
        return self._last(assume, models=1)

    def satisfiable(self, assume: Assumptions | None = None) -> bool:
        return sum(1 for _ in self._search(assume, models=1)) > 0

    def answer_sets(self, assume: Assumptions | None = None, limit: int = 0) -> Iterator[Atoms]:
        """Each answer set, or at most `limit`. Pass the flag --project to count them by their shown atoms."""
        with closing(self._search(assume, models=limit)) as models:
            yield from map(_atoms, models)

    def improving(self, assume: Assumptions | None = None) -> Iterator[Atoms]:
        """Ever cheaper answer sets, with `cost` kept current. If the iteration ends, the last one is optimal."""
        with closing(self._search(assume, models=0, opt_mode="opt")) as models:
            for model in models:
                yield _atoms(model)
                if not any(self.cost):
                    return

    def best(self, assume: Assumptions | None = None) -> Atoms | None:
        return ([None, *self.improving(assume)])[-1]

    def consequences(self, mode: Literal["brave", "cautious"], assume: Assumptions | None = None) -> Atoms | None:
        """The shown atoms that hold in some answer set, or in all. None if there is no answer set."""
        return self._last(assume, models=0, enum_mode=mode)

    def minimal_core(self, atoms: Sequence[str], assume: Assumptions | None = None) -> list[str]:
        """A subset of the atoms that still leaves no answer set, with none to spare. Later ones are dropped first."""

        def fails(subset: list[str]) -> bool:
            return not self.satisfiable({**dict.fromkeys(subset, True), **(assume or {})})

        needed: list[str] = []
        pending = list(atoms)
        if not fails(pending):
            raise ValueError("the atoms can all hold together")
        pending = self._in_core(pending)
        while pending:
            atom = pending.pop()
            if fails(needed + pending):
                pending = self._in_core(pending)
            else:
                needed.append(atom)
        return needed[::-1]

    def _in_core(self, atoms: list[str]) -> list[str]:
        core = set(self.core)
        return [atom for atom in atoms if atom in core]

    def _last(self, assume: Assumptions | None, models: int, enum_mode: str = "auto") -> Atoms | None:
        symbols = None
        for model in self._search(assume, models=models, enum_mode=enum_mode):
            symbols = model.symbols(shown=True)
        return None if symbols is None else _parsed(symbols)

    def _search(
        self, assume: Assumptions | None, models: int, enum_mode: str = "auto", opt_mode: str = "ignore"
    ) -> Any:
        running.check_time()
        literals: dict[int, list[str]] = defaultdict(list)
        for text, value in (assume or {}).items():
            if literal := self._literal(text):
                literals[literal if value else -literal].append(text)
            elif value:  # no rule can derive it
                self.core = [text]
                return
        settings: Any = self._control.configuration.solve
        settings.models, settings.enum_mode, settings.opt_mode = models, enum_mode, opt_mode
        with self._control.solve(list(literals), yield_=True, async_=True) as handle:
            while True:
                handle.resume()
                while not handle.wait(min(_POLL_SECONDS, running.remaining())):
                    running.check_time()
                if (model := handle.model()) is None:
                    break
                self.cost = tuple(model.cost)
                yield model
                running.check_time()
            if handle.get().unsatisfiable:
                self.core = [text for literal in handle.core() for text in literals[literal]]

    def _literal(self, text: str) -> int:
        if text not in self._literals:
            atom = self._control.symbolic_atoms[clingo.parse_term(text)]
            self._literals[text] = 0 if atom is None else atom.literal
        return self._literals[text]

    def _ground(self, part: str, text: str) -> None:
        def ground() -> None:
            self._control.add(part, [], text)
            self._control.ground([(part, [])], self._context)

        if running.remaining() == math.inf:
            ground()
        else:
            _abandon_when_late(ground)


def _abandon_when_late(work: Callable[[], None]) -> None:
    """Grounding cannot be interrupted, so under a time limit it runs in a thread that we can walk away from."""
    running.check_time()
    failures: list[BaseException] = []

    def run() -> None:
        try:
            work()
        except BaseException as failure:
            failures.append(failure)

    thread = threading.Thread(target=run, name="fci-asp grounder", daemon=True)
    thread.start()
    thread.join(min(running.remaining(), threading.TIMEOUT_MAX))
    if thread.is_alive():
        raise TimeLimitError
    if failures:
        raise failures[0]


def _quoted(text: str) -> str:
    return text.replace("\\", "\\\\").replace('"', '\\"')


def _on_symbols(function: Callable[..., str]) -> Callable[..., clingo.Symbol]:
    return lambda *symbols: clingo.Function(function(*(symbol.number for symbol in symbols)))


def _atoms(model: clingo.Model) -> Atoms:
    return _parsed(model.symbols(shown=True))


def _parsed(symbols: Iterable[clingo.Symbol]) -> Atoms:
    atoms: Atoms = defaultdict(list)
    for symbol in symbols:
        # Splitting the text is twice as fast as walking the symbol.
        name, _, arguments = str(symbol).partition("(")
        try:
            atoms[name].append(tuple(map(int, arguments[:-1].split(","))))
        except ValueError:
            atoms[name].append(tuple(map(_value, symbol.arguments)))
    return atoms


def _value(symbol: clingo.Symbol) -> Any:
    """A number as int, a constant as str, a tuple as tuple, and f(x,y) as ("f", x, y)."""
    if symbol.type == clingo.SymbolType.Number:
        return symbol.number
    arguments = tuple(map(_value, symbol.arguments))
    if not symbol.name:
        return arguments
    return (symbol.name, *arguments) if arguments else symbol.name
