"""What can be proved about what causes what, when not everything was measured.

Names are imported when first used, so that a spec never loads pandas or numba.
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_MODULES = {
    "errors": ["ConflictError", "Error", "InputError", "InvalidGraphError", "LimitError", "TimeLimitError"],
    "study": ["Study"],
    "language.reader": ["parse"],
    "formats.registry": ["load"],
    "api.graphs": ["Graph", "ipg", "mag", "pag", "pattern", "poipg"],
    "api.answers": ["Answer", "ask", "causes"],
    "api.why": ["why"],
    "api.checks": ["check"],
    "api.facts": ["facts"],
    "api.definitions": ["d_sep", "d_separated", "inducing_path", "possible_d_sep"],
    "api.adjustment": ["adjust"],
    "api.plans": ["plan"],
    "api.implications": ["implications"],
    "api.verify": ["verify"],
    "api.simulate": ["simulate"],
    "api.compare": ["compare"],
    "api.convert": ["convert"],
    "api.report": ["report"],
}
_HOME = {name: module for module, names in _MODULES.items() for name in names}
__all__ = list(_HOME)


def __getattr__(name: str) -> Any:
    if name not in _HOME:
        raise AttributeError(f"module 'fci_asp' has no attribute '{name}'")
    return getattr(import_module(f"fci_asp.{_HOME[name]}"), name)


def __dir__() -> list[str]:
    return __all__
