"""From what a caller passes to an analysis that is ready to be asked."""

import os
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from copy import copy
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from fci_asp import files, running
from fci_asp.api.cpdags import cpdag_as_pag
from fci_asp.errors import Error, InputError, LimitError, Place
from fci_asp.formats.objects import as_study
from fci_asp.formats.registry import load
from fci_asp.language.claims import Claim
from fci_asp.language.reader import parse_claim
from fci_asp.language.wildcards import expanded, has_wildcard
from fci_asp.options import ANALYSIS_GROUPS, Options
from fci_asp.reasoning.analysis import Analysis
from fci_asp.study import Data, Saved, Study
from fci_asp.views.words import assumptions

Claims = str | Claim | Iterable[str | Claim]
Files = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]

MAX_KNOWLEDGE_FILES = 100
_SECONDS_FOR_NOTES = 0.2  # under a time limit


@dataclass(frozen=True)
class Subject:
    """An analysis, and the study that would reproduce it: all knowledge and options are written into that."""

    study: Study
    analysis: Analysis
    _seconds_spent: list[float] = field(default_factory=list, repr=False, compare=False)

    @contextmanager
    def timed(self) -> Iterator[None]:
        """Each question has the whole time limit, except that reading the source counts against the first."""
        limit = self.analysis.options.time_limit
        spent = self._seconds_spent.pop() if self._seconds_spent else 0
        with running.time_limit(None if limit is None else limit - spent):
            yield

    @property
    def from_data(self) -> bool:
        return isinstance(self.study.source, Data | Saved)

    @property
    def assumptions(self) -> list[str]:
        return assumptions(self.analysis.selection, self.from_data)

    @property
    def notes(self) -> tuple[str, ...]:
        evidence = self.analysis.searched
        notes = [*self.study.notes, *(evidence.notes if evidence else ())]
        with suppress(Error), running.time_limit(_SECONDS_FOR_NOTES if self.analysis.options.time_limit else None):
            false = self.analysis.false_in_model
            notes += [f"`{statement}` is false in your model, so answers are about other models" for statement in false]
        return tuple(notes)

    def running_with(self, options: dict[str, Any]) -> "Subject":
        """The same, with all that has been worked out, under another time limit or number of jobs."""
        analysis = copy(self.analysis)
        analysis.options = analysis.options.updated(options)
        return Subject(self.study, analysis)

    def stored(self) -> Study:
        """The study to save with a result. For data, the evidence stands in for the table."""
        record = self.analysis.evidence.record() if self.from_data else None
        return replace(self.study, source=self.study.source if record is None else Saved(record), expectations=())


class Questionable:
    """A result that can stand as the source of further questions, with no second search."""

    subject: Subject


def subject_of(
    source: Any,
    *,
    know: Claims = (),
    knowledge: Files = (),
    names: Sequence[str] | None = None,
    format: str | None = None,
    **keywords: Any,
) -> Subject:
    """`know` gives claims and `knowledge` files of them. The other keywords are options, and win over `set` lines."""
    claims, paths = parse_claims(know), _paths(knowledge)
    keywords = {name: value for name, value in keywords.items() if value is not None}
    if isinstance(source, Questionable):
        before = source.subject
        only_running = not Options().updated(keywords).given(*ANALYSIS_GROUPS)
        if only_running and not (claims or paths):
            return before.running_with(keywords) if keywords else before
        source = before.stored() if only_running else before.study
        keywords = before.analysis.options.given("running") | keywords
    started = time.monotonic()
    with running.time_limit(Options().updated(keywords).time_limit):
        study = as_study(source, names, format, keywords.get("encoding")).single()
        study, options = completed(study, claims, paths, keywords)
        try:
            study = without_wildcards(cpdag_as_pag(study), options)
            assert study.source is not None
            analysis = Analysis(study.source, study.knowledge, options)
        except InputError as error:
            error.place = error.place or (None if study.name.startswith("<") else Place(study.name))
            raise
    return Subject(study, analysis, [time.monotonic() - started])


def completed(study: Study, know: Claims, knowledge: Files, keywords: dict[str, Any]) -> tuple[Study, Options]:
    """The study with all knowledge and analysis options written into it, and the options in full."""
    study = _with_knowledge_files(study, [*study.knowledge_files, *_paths(knowledge)], keywords.get("encoding"))
    from_file = Options().updated(study.settings)
    options = from_file.updated(keywords)
    options = replace(options, context=tuple(dict.fromkeys(from_file.context + options.context)))
    claims = (*study.knowledge, *parse_claims(know))
    return replace(study, knowledge=claims, settings=options.given(*ANALYSIS_GROUPS)), options


def without_wildcards(study: Study, options: Options) -> Study:
    if study.source is None or not any(map(has_wildcard, study.knowledge)):
        return study
    variables = Analysis(study.source, (), options).variables
    return replace(study, knowledge=tuple(expanded(study.knowledge, variables)))


def _paths(knowledge: Files) -> list[Path]:
    return [Path(knowledge)] if isinstance(knowledge, str | os.PathLike) else list(map(Path, knowledge))


def parse_claims(claims: Claims) -> list[Claim]:
    given = [claims] if isinstance(claims, str | Claim) else claims
    return [claim if isinstance(claim, Claim) else parse_claim(str(claim)) for claim in given]


def _with_knowledge_files(study: Study, paths: list[Path], encoding: str | None) -> Study:
    seen: set[str] = set()
    for path in paths:
        if os.path.realpath(path) in seen:  # unlike Path.resolve, it leaves a loop of links for `load` to report
            continue
        seen.add(os.path.realpath(path))
        if len(seen) > MAX_KNOWLEDGE_FILES:
            raise LimitError(f"more than {MAX_KNOWLEDGE_FILES} knowledge files, which is the limit", Place(str(path)))
        extra = load(path, encoding=encoding)
        if isinstance(extra.source, Data) and extra.source.path == path:
            files.read_start(path, 1)  # which says so, if the file is missing
        if extra.source is not None or extra.graphs:
            raise InputError(
                "a knowledge file holds only `know` lines, or Tetrad's /knowledge; this one has a source or is neither",
                Place(str(path)),
            )
        paths += extra.knowledge_files
        settings = {**extra.settings, **study.settings}
        if context := (*study.settings.get("context", ()), *extra.settings.get("context", ())):
            settings["context"] = context
        study = replace(
            study, knowledge=study.knowledge + extra.knowledge, notes=study.notes + extra.notes, settings=settings
        )
    return replace(study, knowledge_files=()) if paths else study
