"""What kind each column is, and the table that results."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fci_asp import running
from fci_asp.errors import InputError, LimitError
from fci_asp.language.names import spell
from fci_asp.options import Options
from fci_asp.statistics.reading.cells import MISSING, MISSING_NUMBER, Sheet, Words, is_number, number
from fci_asp.statistics.reading.screening import refuse_columns
from fci_asp.statistics.reading.selection import chosen_columns, conditions, matching_rows, scales
from fci_asp.statistics.table import MAX_LEVELS, Floats, Kind, Table

_CODES_AMONG_MEASUREMENTS = 4  # whole numbers with so few values are codes for categories
_CODES_AMONG_CODES = 12  # and so are these, if no column has more
_HEAD_ROWS = 32
_SHOWN_COLUMNS = 12
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    rf"(?:\d{{1,4}}[-/.]\d{{1,2}}[-/.]\d{{1,4}}|\d{{4}}-\d\d\b|\d\d?:\d\d"
    rf"|\d\d?[- ]{_MONTH}[- ]\d|{_MONTH} \d\d?,? \d).*",
    re.IGNORECASE,
)
_IDENTIFIER = re.compile(r"(?i:(?:.*[ _.-])?id|index|row|unnamed: \d+)|.*[a-z]I[dD]")


@dataclass
class _Column:
    at: int
    name: str
    values: Floats
    kind: Kind | None  # None while only its values can tell
    levels: tuple[str, ...] = ()
    changed: bool = False
    fault: str = ""  # why no method can use it


def typed(sheet: Sheet, options: Options, only: Collection[str] | None) -> Table:
    allowed = conditions(sheet, options)
    fixed = {at for at, values in allowed.items() if len(values) == 1}
    chosen = [at for at in chosen_columns(sheet.names, options, only) if at not in fixed]
    scale_of = scales(options, sheet.names)
    declared: dict[str, Kind] = dict.fromkeys(options.numeric, "numeric")
    declared |= dict.fromkeys(scale_of, "ordinal") | dict.fromkeys(options.categorical, "categorical")
    notes = list(sheet.notes)
    labels = _row_labels(sheet, [at for at in chosen if sheet.names[at] not in (*declared, *options.columns)], only)
    notes += [
        f"left out {spell(sheet.names[at]) if sheet.names[at] else 'the first column'}, which labels the rows"
        for at in labels
    ]
    if allowed:
        sheet = _with_rows(sheet, np.flatnonzero(matching_rows(sheet, allowed)))
    if len(sheet.numbers) < 4:
        raise InputError(f"there are only {len(sheet.numbers)} rows to analyse, and a test needs at least 4")

    columns = [_Column(at, sheet.names[at], sheet.numbers[:, at], None) for at in chosen if at not in labels]
    measured = _plainly_measured(sheet.numbers)
    for column in columns:
        column.kind = declared.get(column.name)
        if column.at in sheet.words or options.missing:
            running.check_time()
            _read_words(column, sheet, options.missing, scale_of.get(column.name, []))
        elif column.kind is None and measured[column.at]:
            column.kind = "numeric"
    _read_numbers([c for c in columns if c.kind != "numeric" and not c.levels and not c.fault], columns, scale_of)
    refuse_columns({column.name: column.fault for column in columns if column.fault})
    if len(columns) < 2:
        raise InputError(
            f"it has {'one column' if columns else 'no column'} to analyse, and needs two; "
            "if its cells were not told apart, pass --separator"
        )
    values = _gathered(sheet, columns)
    kinds = tuple(column.kind or "numeric" for column in columns)
    table = Table(tuple(c.name for c in columns), kinds, tuple(c.levels for c in columns), len(values), values)
    if table.missing.all() and (empty := np.isnan(values).all(axis=1)).any():
        table = table.take(np.flatnonzero(~empty))
    return replace(table, notes=(*notes, *_description(table)))


def _row_labels(sheet: Sheet, candidates: list[int], only: Collection[str] | None) -> list[int]:
    """The column that only labels the rows: a first one with no name, or the only one that counts them."""
    rows, labels = len(sheet.numbers), []
    for at in (at for at, name in enumerate(sheet.names) if not name):
        words = sheet.words.get(at)
        if np.isnan(sheet.numbers[:, at]).all() and not (words and any(words.vocabulary)):
            continue
        if any(sheet.names[:at]) or labels:
            raise InputError(f"column {at + 1} has values and no name; name it in the header, or delete it")
        labels.append(at)
    whole = sheet.numbers[0] == sheet.numbers[0].round()
    counting = [at for at in candidates if whole[at] and _counts_rows(sheet.numbers[:, at])] if rows > 12 else []
    return labels + counting * (len(counting) == 1 and only is None)


def _counts_rows(values: Floats) -> bool:
    low = values.min()
    return low in (0, 1) and values.max() == low + len(values) - 1 and bool((np.diff(np.sort(values)) == 1).all())


def _with_rows(sheet: Sheet, rows: np.ndarray) -> Sheet:
    words = {at: replace(found, codes=found.codes[rows]) for at, found in sheet.words.items()}
    return replace(
        sheet, numbers=sheet.numbers[rows], words=words, lines=None if sheet.lines is None else sheet.lines[rows]
    )


def _plainly_measured(numbers: Floats) -> list[bool]:
    """The columns whose first rows already show fractions and several values, which spares a look at the rest."""
    head = np.sort(numbers[:_HEAD_ROWS], axis=0)
    plain: list[bool] = (((head[1:] > head[:-1]).sum(axis=0) > 1) & (head > np.floor(head)).any(axis=0)).tolist()
    return plain


def _read_words(column: _Column, sheet: Sheet, missing: Sequence[str], scale: list[str]) -> None:
    """Settle a column that is text. In one that is not, only turn the words for a missing cell into NaN."""
    if codes := [code for word in missing if (code := number(word, None)) is not None]:
        column.values, column.changed = np.where(np.isin(column.values, codes), np.nan, column.values), True
    if not (words := sheet.words.get(column.at)):
        return
    keys, extra = [_key(word) for word in words.vocabulary], {_key(word) for word in missing}
    counts = np.bincount(words.codes[words.codes >= 0], minlength=len(keys))
    present = [at for at, key in enumerate(keys) if counts[at] and key not in extra]
    strays = [at for at in present if keys[at] not in MISSING_NUMBER]
    numbers = column.values[~np.isnan(column.values)]
    if words.ordered is not None and column.kind == "numeric":
        column.values = np.array([*(number(word, None) for word in words.vocabulary), None], float)[words.codes]
        column.changed, strays = True, [at for at in strays if not is_number(words.vocabulary[at])]
    distinct = np.unique(numbers)
    mostly_numbers = len(numbers) > counts[strays].sum() or len(distinct) > _CODES_AMONG_CODES
    if column.kind == "numeric" or (mostly_numbers and (column.kind is None or not strays)):
        if strays:
            raise _stray_word(column, sheet, words, strays)
        return
    if words.ordered is None:
        absent = _missing_among([words.vocabulary[at] for at in present])
        present = [at for at in present if keys[at] not in absent]
    labels = {_key(label): label for label in map(_shown, distinct)} if len(distinct) <= MAX_LEVELS else {}
    labels |= {
        keys[at]: words.vocabulary[at] for at in sorted(present, key=lambda at: (counts[at], words.vocabulary[at]))
    }
    if column.kind is None and words.ordered is None and labels:
        if all(_DATE.fullmatch(label) for label in labels.values()):
            column.fault = "holds dates or times"
        elif len(labels) > max(_CODES_AMONG_CODES, counts[present].sum() // 2):
            column.fault = "is an identifier or free text, since few of its values recur"
        if column.fault:
            return
    _check_levels(column, len(distinct) + len({keys[at] for at in present}))
    column.kind = column.kind or ("ordinal" if words.ordered else "categorical")
    order = _level_order(column, labels, scale or (words.vocabulary if words.ordered else []))
    position = {key: at for at, key in enumerate(order)}
    used = set(present)
    values = np.array([*(position[key] if at in used else np.nan for at, key in enumerate(keys)), np.nan])[words.codes]
    of_numbers = np.array([position[_key(_shown(value))] for value in distinct], float)
    values[~np.isnan(column.values)] = of_numbers[np.searchsorted(distinct, numbers)]
    column.values, column.levels, column.changed = values, tuple(labels[key] for key in order), True


def _key(word: str) -> str:
    """Spellings of one level share a key. Genotypes such as AA and Aa differ only in case, and are kept apart."""
    word = unicodedata.normalize("NFC", " ".join(word.split()))
    return word if len(word) == 2 and word.isalpha() and word[0].lower() == word[1].lower() else word.casefold()


def _shown(value: float) -> str:
    return repr(float(value) + 0).removesuffix(".0")


def _missing_among(words: list[str]) -> set[str]:
    """NA is a level among other codes of two capitals, and - is one beside +."""
    others = [word for word in words if _key(word) not in MISSING]
    codes = len(others) > 1 and all(len(word) == 2 and word.isupper() and word != "NO" for word in others)
    return MISSING - ({"na"} if codes else set()) - ({"-", "--"} if "+" in others else set())


def _stray_word(column: _Column, sheet: Sheet, words: Words, strays: list[int]) -> InputError:
    rows = np.flatnonzero(np.isin(words.codes, strays))
    word, more = words.vocabulary[words.codes[rows[0]]], f" (and {len(rows) - 1:,} more words)" * (len(rows) > 1)
    if is_number(word):
        advice = "say which mark is the decimal one, with --decimal point or --decimal comma"
    else:
        advice = f"correct it, or pass --missing {_quoted(word)}, or --categorical {_quoted(column.name)}"
    where = sheet.locate(rows[0], column.at)
    return InputError(f"{where} holds numbers, but here has '{word[:60]}'{more}; {advice}", sheet.place(rows[0]))


def _quoted(word: str) -> str:
    return word if word.isidentifier() else f"'{word[:60]}'"


def _check_levels(column: _Column, count: int) -> None:
    if count > MAX_LEVELS:
        raise LimitError(
            f"'{column.name}' has {count:,} levels, and the limit is {MAX_LEVELS:,}; merge some, or --drop it"
        )


def _level_order(column: _Column, labels: dict[str, str], scale: Sequence[str]) -> list[str]:
    def natural(key: str) -> tuple[float, str]:
        leading = re.match(r"-?\d+(?:\.\d+)?", key)
        return float(leading[0]) if leading else np.inf, key

    if scale:
        order = [key for key in dict.fromkeys(map(_key, scale)) if key in labels]
        if left_out := sorted(labels.keys() - order):
            raise InputError(f"the order given for '{column.name}' leaves out its level '{labels[left_out[0]]}'")
        return order
    order = sorted(labels, key=natural)
    if column.kind == "ordinal" and len(order) > 2 and natural(order[-1])[0] == np.inf:
        example = f"{column.name}={'<'.join(labels[key] for key in order[:8])}"
        raise InputError(f"the levels of '{column.name}' are words; put them in order, as in --ordinal '{example}'")
    return order


def _read_numbers(columns: list[_Column], everyone: list[_Column], scale_of: dict[str, list[str]]) -> None:
    """Tell codes for categories from measurements, and number the levels of the former."""
    distinct = {}
    for column in columns:
        running.check_time()
        found = np.unique(column.values)
        distinct[column.at] = found[~np.isnan(found)]
    whole = {at: bool((found == found.round()).all()) for at, found in distinct.items()}
    undecided = [column.at for column in columns if column.kind is None]
    all_codes = all(whole[at] and len(distinct[at]) <= _CODES_AMONG_CODES for at in undecided)
    all_codes &= all(column.kind != "numeric" for column in everyone)
    for column in columns:
        found = distinct[column.at]
        if column.kind is None:
            most = 2 if not whole[column.at] else _CODES_AMONG_CODES if all_codes else _CODES_AMONG_MEASUREMENTS
            column.kind = "categorical" if len(found) <= min(most, max(2, len(column.values) // 3)) else "numeric"
            if whole[column.at] and len(found) == len(column.values) and _IDENTIFIER.fullmatch(column.name):
                column.fault = "is an identifier (if it is not, pass --numeric)"
        if column.kind != "numeric":
            _check_levels(column, len(found))
            labels = {label: label for label in map(_shown, found)}
            order = _level_order(column, labels, scale_of[column.name]) if scale_of.get(column.name) else list(labels)
            column.levels = tuple(order)
            if order != list(map(str, range(len(order)))):
                codes = np.array([*map(order.index, labels), np.nan])
                column.values, column.changed = codes[np.searchsorted(found, column.values)], True


def _gathered(sheet: Sheet, columns: list[_Column]) -> Floats:
    if len(columns) == len(sheet.names) and not any(column.changed for column in columns):
        return sheet.numbers
    return np.array([column.values for column in columns]).T


def _description(table: Table) -> list[str]:
    def some(items: list[str]) -> str:
        more = len(items) - _SHOWN_COLUMNS
        return ", ".join(items[:_SHOWN_COLUMNS]) + f" and {more:,} more" * (more > 0)

    def described(v: int) -> str:
        levels = table.levels[v]
        shown = (
            (" < " if table.kinds[v] == "ordinal" else "/").join(levels) if len(levels) < 6 else f"{len(levels)} levels"
        )
        return spell(table.names[v]) + f" ({shown})" * bool(levels)

    lines = []
    for kind in ("numeric", "ordinal", "categorical"):
        chosen = [v for v, other in enumerate(table.kinds) if other == kind]
        items = [described(v) if at < _SHOWN_COLUMNS else "" for at, v in enumerate(chosen)]
        lines += [f"read as {kind}: {some(items)}"] if items else []
    if gaps := [f"{spell(table.names[v])} ({table.missing[v]:,})" for v in np.flatnonzero(table.missing)]:
        lines.append(f"missing cells: {some(gaps)}")
    return lines
