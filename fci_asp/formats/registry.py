"""The one list of file formats, and how a file is matched to one.

A format's module has `read(text, path) -> Study` and, if we write it, `write(study) -> (text, losses)`. It is imported
only when it is used.
"""

import re
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from fci_asp import files
from fci_asp.errors import InputError, Place, unknown_name
from fci_asp.study import Data, Study


@dataclass(frozen=True)
class Format:
    module: str
    extensions: tuple[str, ...] = ()
    opening: str | None = None  # a pattern for the start of such a file, where the extension does not tell

    def load(self) -> Any:
        return import_module(f"fci_asp.formats.{self.module}")


FORMATS = {
    "json": Format("saved", (".json",), r'\s*\{\s*"[^"\n]*"\s*:'),
    "bif": Format("bif", (".bif",), r"(?i)(?:\s|//.*)*network\b[^{]*\{"),
    "fci": Format("spec", (".fci",), r"(?im)\A\s*\Z|(?s:.*?)(?:->|<-| _\|\|_ | o-o |^\s*(?:know|expect|rule|data) )"),
}
DATA_FORMATS = ("table", "covariance")  # read later, by fci_asp.statistics, once the options are known
_DATA_EXTENSIONS = (".csv", ".tsv", ".xlsx", ".xls", ".ods")
_VIEWS = {  # what results write themselves, and nothing reads
    **dict.fromkeys((".txt", ".lp"), "txt"),
    **dict.fromkeys((".tex", ".tikz"), "tikz"),
    **{f".{name}": name for name in ("svg", "png", "pdf", "html")},
}
_OPENING_BYTES = 2**16


def load(path: str | Path, format: str | None = None, encoding: str | None = None) -> Study:
    """Read any file that we know. `FILE:G` picks the graph named G, unless a file has that whole name."""
    file, colon, graph = str(path).rpartition(":")
    if colon and not _is_file(Path(path)) and _is_file(Path(file)):
        return load(file, format, encoding)[graph]
    path = Path(path)
    name = format.lower() if format else _by_extension(path)
    if name is not None and name not in (*FORMATS, *DATA_FORMATS):
        raise unknown_name("format", name, (*FORMATS, *DATA_FORMATS))
    text = None
    if name is None:
        text, name = _by_content(path, encoding)
    if name in DATA_FORMATS:
        return Study(Data(path, format=name if format else None), name=str(path))
    try:
        study: Study = FORMATS[name].load().read(files.read_text(path, encoding) if text is None else text, path)
    except InputError as error:
        error.place = error.place or Place(str(path))
        raise
    return study


def target_format(path: Path | None, format: str | None) -> str:
    """The name of the format to write: the one given, or the one that the extension stands for."""
    name = format.lower() if format else _by_extension(path) if path else None
    if name is None and path and path.suffix.lower() in _VIEWS:
        return _VIEWS[path.suffix.lower()]
    if name is None or name in DATA_FORMATS:
        raise InputError(f"cannot tell the format to write; add --to with one of {', '.join(FORMATS)}")
    return name


def dump(study: Study, format: str) -> tuple[str, list[str]]:
    """The study as text, and what the format could not hold."""
    if format not in FORMATS:
        raise unknown_name("format", format, FORMATS)
    module = FORMATS[format].load()
    if not hasattr(module, "write"):
        raise InputError(f"{format} files can be read but not written")
    written: tuple[str, list[str]] = module.write(study)
    return written


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:
        return False


def _by_extension(path: Path) -> str | None:
    extension = Path(path.name.lower().removesuffix(".gz")).suffix
    if extension in _DATA_EXTENSIONS:
        return "table"
    return next((name for name, format in FORMATS.items() if extension in format.extensions), None)


def _by_content(path: Path, encoding: str | None) -> tuple[str | None, str]:
    if _is_file(path) and path.stat().st_size > files.MAX_TEXT_BYTES:
        return None, "table"
    text = files.read_text(path, encoding)
    opening = text[:_OPENING_BYTES]
    return text, next((name for name, f in FORMATS.items() if f.opening and re.match(f.opening, opening)), "table")
