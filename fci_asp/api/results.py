"""What every result can do: print itself, give its JSON, draw itself, and save itself."""

import json
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar, overload

from fci_asp import files
from fci_asp.errors import InputError

if TYPE_CHECKING:
    from fci_asp.api.pictures import Picture

PICTURE_FORMATS = ("svg", "png", "pdf", "tikz")
Names = str | Sequence[str]


class Result:
    """`print(result)` gives the command's plain output, and `to_json()` what `--json` prints."""

    @property
    def exit_status(self) -> int:
        return 0

    @property
    def notes(self) -> tuple[str, ...]:
        """Remarks that the command line sends to standard error."""
        return ()

    def lines(self) -> list[str]:
        raise NotImplementedError

    def to_json(self) -> dict[str, Any]:
        raise NotImplementedError

    def __str__(self) -> str:
        return "\n".join(self.lines())

    def __repr__(self) -> str:
        return str(self)

    def export(self, format: str) -> tuple[str | bytes, list[str]]:
        """The result in this format, and what the format could not hold."""
        if format == "json":
            return json_text(self.to_json()), []
        if format == "txt":
            return f"{self}\n", []
        if format in PICTURE_FORMATS:
            return self.picture().export(format)
        if format == "html":
            from fci_asp.api.report import report_on

            return report_on(self).export(format)
        raise InputError(f"this result cannot be written as {format}; use json or txt")

    def save(
        self, path: str | os.PathLike[str], format: str | None = None, *, around: Names = (), radius: int | None = None
    ) -> list[str]:
        """Write a file, in the format of its extension unless one is given. Returns what that could not hold."""
        from fci_asp.formats.registry import target_format

        result = self.picture(around, radius) if around or radius is not None else self
        content, losses = result.export(target_format(Path(path), format))
        files.write_file(Path(path), content)
        return losses

    def picture(self, around: Names = (), radius: int | None = None) -> "Picture":
        """The result as a picture. With `around`, only the variables at most `radius` edges (1) from these."""
        from fci_asp.api.pictures import picture

        return picture(self, around=around, radius=radius)

    def _repr_html_(self) -> str | None:
        """For notebooks. They show the plain text where this is None."""
        from fci_asp.api.notebook import displayed

        return displayed(self)


def json_text(document: dict[str, Any]) -> str:
    return json.dumps(document, ensure_ascii=False) + "\n"


Item = TypeVar("Item", bound=Result)


class Results(Result, Sequence[Item], Generic[Item]):
    """Several results of one kind. Their JSON goes in a list under `key`."""

    key = "results"

    def __init__(self, items: Sequence[Item]) -> None:
        self._items = tuple(items)

    @overload
    def __getitem__(self, index: int) -> Item: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Item]: ...
    def __getitem__(self, index: int | slice) -> Item | Sequence[Item]:
        return self._items[index]

    def __iter__(self) -> Iterator[Item]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)

    @property
    def exit_status(self) -> int:
        statuses = {item.exit_status for item in self}
        return 1 if 1 in statuses else max(statuses, default=0)

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(note for item in self for note in item.notes))

    def lines(self) -> list[str]:
        return [line for item in self for line in ("", *item.lines())][1:]

    def to_json(self) -> dict[str, Any]:
        return {self.key: [item.to_json() for item in self]}
