"""What a column of a table is: numbers, categories, or metadata such as identifiers, dates and free text."""

import collections
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from pandas.api import types

from aeviz.datasets.base import class_order
from aeviz.datasets.readers import cells, names, text
from aeviz.datasets.readers.sheets import Sheet
from aeviz.datasets.readers.task import Task, listed
from aeviz.errors import AevizError

Role = Literal["numbers", "categories", "identifiers", "dates or times", "free text", "lists", "empty", "one word"]

UNSEEN = -1  # the number of a category that a model does not know
FEW_VALUES, MAX_CATEGORIES, ROWS_PER_CATEGORY = 20, 100, 5
MAX_STRAYS = 5  # different texts among numbers; more make a column of codes, such as ticket numbers
MAX_CATEGORY_WORDS = 5  # on average; more are a sentence
MIN_COUNTED = 20  # rows, before their numbers alone can show that they are ids
SAMPLED = 500  # different texts, which show whether a column is worth parsing

ID_WORDS = {"id", "ids", "uuid", "guid", "uid", "zip", "zipcode", "postcode", "phone", "ssn", "isbn", "sku"}
SERIAL_WORDS = {"index", "idx", "key", "no", "nr", "num", "number", "code", "serial", "row", "account", "ticket"}
DATE_WORDS = {"date", "datetime", "timestamp", "datum"}
CLOCK_WORDS = {"time", "t", "ts", "epoch", "step", "seconds", "at"}
TEXT_WORDS = {"comment", "comments", "note", "notes", "description", "remark", "remarks", "text", "caption"}
CONTINENTS = {"EU", "EMEA", "APAC", "LATAM"}  # beside these, NA is North America
BOOLEANS = {"false": "False", "true": "True"}
AS_FLAG = {"false": "0", "no": "0", "true": "1", "yes": "1"}


@dataclass(frozen=True)
class Texts:
    """A column as its different texts."""

    names: list[str]
    codes: np.ndarray  # for each row an index into them, or −1 if it is missing

    @staticmethod
    def of(column: pd.Series) -> "Texts":
        codes, found = pd.factorize(column)
        written = [BOOLEANS.get(name.lower(), name) for name in map(names.plain, np.asarray(found).tolist())]
        blank = cells.BLANK - {"NA"} if CONTINENTS.intersection(written[:MAX_CATEGORIES]) else cells.BLANK
        merged, distinct = pd.factorize(np.array([None if name in blank else name for name in written], object))
        return Texts(distinct.tolist(), np.append(merged, -1)[codes])

    def spread(self, per_name: np.ndarray | Sequence[float]) -> np.ndarray:
        """A number for each row, from one for each text."""
        return np.append(per_name, np.nan)[self.codes]

    def first_row(self, name: int) -> int:
        return int((self.codes == name).argmax())


def _are_numbers(column: pd.Series) -> bool:
    return types.is_any_real_numeric_dtype(column)


def _is_identifier(title: str, values: np.ndarray) -> bool:
    """Whole numbers, by their title, or because they count the rows or are all long and different."""
    first = values[:SAMPLED]
    if (first != np.floor(first))[~np.isnan(first)].any():
        return False
    words, values = names.words(title) or ("index",), values[~np.isnan(values)]  # `#` is a title too
    if words[0] in ("id", "unnamed") or words[-1] in ID_WORDS or title.lower() in ("index", "level_0"):
        return words[0] != "unnamed" or title == "Unnamed: 0"
    if len(np.unique(first)) < 0.9 * len(first) or len(values) < 3:
        return False
    ordered = np.sort(values)
    are_unique, span = bool((np.diff(ordered) > 0).all()), ordered[-1] - ordered[0] + 1
    if words[-1] in SERIAL_WORDS or words[-1].endswith("id"):
        return are_unique or ordered[0] >= 10**5
    are_long = ordered[0] >= 10**7 and len(f"{ordered[0]:.0f}") == len(f"{ordered[-1]:.0f}")
    are_counted = span == len(values) or len(np.unique(np.diff(values))) == 1
    return are_unique and len(values) >= MIN_COUNTED and (are_counted or are_long)


def may_be_time(title: str) -> bool:
    """Whether numbers under this title could be dates or times."""
    return names.has_word(title, DATE_WORDS | CLOCK_WORDS)


def _role_of_numbers(title: str, values: np.ndarray) -> Role:
    if np.isnan(values).all():
        return "empty"
    words = names.words(title) or ("",)
    is_clock = words[-1] in CLOCK_WORDS or words[0] == "time"
    if is_clock and len(values) > 2 and values[0] < values[-1] and (np.diff(values) >= 0).all():
        return "dates or times"  # tomorrow's would all lie beyond today's
    if words[-1] in DATE_WORDS or words[0] in DATE_WORDS or (is_clock and np.nanmin(values) > 10**9):
        return "dates or times"
    return "identifiers" if _is_identifier(title, values) else "numbers"


def _are_categories(texts: Texts) -> bool:
    count, rows = len(texts.names), int((texts.codes >= 0).sum())
    are_few = count <= min(FEW_VALUES, 0.75 * rows) or count <= min(MAX_CATEGORIES, rows / ROWS_PER_CATEGORY)
    return are_few and sum(len(name.split()) for name in texts.names) <= MAX_CATEGORY_WORDS * count


def _role_of_texts(title: str, texts: Texts, sheet: Sheet, are_declared: bool) -> Role:
    sample, words = texts.names[:SAMPLED], names.words(title) or ("",)
    if not sample:
        return "empty"
    if set(texts.names) <= {*BOOLEANS.values()}:
        return "categories"
    if words[0] == "id" or words[-1] in ID_WORDS or title == "Unnamed: 0":
        return "identifiers"
    if sum(map(bool, map(cells.DATE.fullmatch, sample))) > 0.8 * len(sample) and not all(map(str.isdecimal, sample)):
        return "dates or times"
    is_padded = len(set(map(len, sample))) == 1 and len(sample[0]) > 2 and min(sample).startswith("0")
    if is_padded and all(map(str.isdecimal, sample)):
        return "identifiers"
    are_categories, found = _are_categories(texts), cells.numbers_in(sample, sheet.decimal)
    strays, count = int(found.strays.sum()), int((~np.isnan(found.values)).sum())
    are_levels = (
        are_categories and (are_declared or strays or found.unit.isalpha()) and not (found.values % 1 > 0).any()
    )
    if count > strays and strays <= MAX_STRAYS and not are_levels:  # but 1, 2 and 3+ are levels, as 4G and 5G are
        role = _role_of_numbers(title, texts.spread(cells.numbers_in(texts.names, sheet.decimal).values))
        return "identifiers" if strays and words[-1] in SERIAL_WORDS else role
    if len(texts.names) == 1:
        return "one word"
    if (are_categories and words[-1] not in TEXT_WORDS) or (are_declared and len(texts.names) <= MAX_CATEGORIES):
        return "categories"
    return "free text" if any(" " in name for name in sample) or words[-1] in TEXT_WORDS else "identifiers"


def holds_lists(column: pd.Series) -> bool:
    """Whether its cells are lists, arrays or other containers."""
    first = column.first_valid_index() if column.dtype.kind == "O" else None
    return first is not None and (types.is_list_like(column[first]) or isinstance(column[first], bytes))


def role_of(title: str, sheet: Sheet) -> Role:
    """From its type, its title and its cells."""
    column = sheet.column(title)
    if column.dtype.kind in "mM" or isinstance(column.dtype, pd.PeriodDtype):
        return "dates or times"
    if title in sheet.index:
        return "identifiers"
    if _are_numbers(column):
        return _role_of_numbers(title, column.to_numpy(float, na_value=np.nan))
    if holds_lists(column):
        return "lists"
    return _role_of_texts(title, Texts.of(column), sheet, isinstance(column.dtype, pd.CategoricalDtype))


def numbers_of(title: str, sheet: Sheet, task: Task) -> np.ndarray:
    """A column's numbers, NaN where a cell is missing. A cell that is no number is refused."""
    column = sheet.column(title)
    if _are_numbers(column) or types.is_bool_dtype(column):
        return column.to_numpy(None if isinstance(column.dtype, np.dtype) else float, na_value=np.nan)
    if holds_lists(column) or column.dtype.kind in "mMc":
        raise AevizError(f"The column {title!r} must hold numbers, not values such as {str(column.iloc[0])[:30]!r}.")
    texts = Texts.of(column)
    found = cells.numbers_in([AS_FLAG[t.lower()] if t.lower() in BOOLEANS else t for t in texts.names], sheet.decimal)
    if found.strays.any():
        cell, place = texts.names[stray := int(found.strays.argmax())], sheet.place(texts.first_row(stray))
        advice = "Correct it, or leave the cell empty if it is missing"
        raise AevizError(f"The column {title!r} holds numbers, but {place} has {cell[:30]!r} there. {advice}.")
    if found.is_ambiguous:
        cell = next(name for name in texts.names if "," in name)
        advice = "Save the table with a decimal point and without thousands separators"
        raise AevizError(f"In the column {title!r}, the comma of {cell!r} may be a decimal mark or not. {advice}.")
    written = ((name, value) for name, value in zip(texts.names, found.values, strict=True) if np.isfinite(value))
    if example := next((each for each in written if text.number(each[0]) != each[1]), None):
        task.note(f"In the column {title!r}, {example[0]!r} is read as {example[1]:.10g}.")
    return texts.spread(found.values)


def category_names(title: str, sheet: Sheet) -> tuple[str, ...]:
    """In the order of their numbers."""
    found = Texts.of(sheet.column(title)).names
    return tuple(BOOLEANS.values() if set(found) <= {*BOOLEANS.values()} else sorted(found, key=class_order))


def _spelling(name: str) -> str | None:
    """What is left of a category's name in another export: `Yes` may come as `YES` or 1, and 7 as 7.0."""
    name = AS_FLAG.get(name.casefold(), name.casefold())
    return text.label(name.lstrip("0") or "0")


def category_numbers(title: str, known: Sequence[str], sheet: Sheet, task: Task) -> np.ndarray:
    """The place of each cell among the `known` names: NaN if it is missing, and `UNSEEN` if it is none of them."""
    if holds_lists(column := sheet.column(title)):
        raise AevizError(f"The column {title!r} must hold categories such as {listed(known)}, not lists.")
    texts, exact, spellings = Texts.of(column), {name: i for i, name in enumerate(known)}, list(map(_spelling, known))
    repeats = collections.Counter(spellings)
    loose = {spelling: i for i, spelling in enumerate(spellings) if repeats[spelling] == 1}
    if _are_numbers(column) and all(text.number(name) is None for name in known):  # as `decode` gives them
        loose = {str(i): i for i in range(len(known))} | loose
    numbers = [exact.get(name, loose.get(_spelling(name), UNSEEN)) for name in texts.names]
    if unseen := [name for name, number in zip(texts.names, numbers, strict=True) if number == UNSEEN]:
        task.note(f"The column {title!r} has categories that the model has not seen: {listed(unseen)}.")
    values = texts.spread(numbers)
    if "NA" in exact:
        values[(column == "NA").to_numpy(bool, na_value=False)] = exact["NA"]
    return values
