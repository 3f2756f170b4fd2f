"""Our own language as a file format."""

from pathlib import Path

from fci_asp.language.reader import parse
from fci_asp.language.writer import study_text
from fci_asp.study import Study


def read(text: str, path: Path) -> Study:
    return parse(text, str(path), path.parent)


def write(study: Study) -> tuple[str, list[str]]:
    return study_text(study), []
