"""What the text in a table's cells stands for: a number as people write it, a date, or nothing."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from aeviz.datasets.readers.text import MISSING

BLANK = {*MISSING, "?"}
NO_NUMBER = {*map(str.lower, BLANK), "-", "--", "–", "—", ".", "..", "none", "missing", "unknown", "n.a.", "n.d."}
EXACT_IN_FLOAT32, EXACT_IN_FLOAT64 = 2**24, 2**53  # whole numbers below these

AMOUNT = re.compile(
    r"(?P<sign>[-+(]?)(?P<currency>[$€£¥₹]?) ?(?P<inner_sign>[-(]?)"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?\.?)(?P<exponent>[eE][-+]?\d+)? ?"
    r"(?P<unit>(?:[%°$€£¥₹]|[^\W\d_])(?:[^\W\d_]|/){0,7})?(?P<end>[-)]?)"
)
WITH_POINT = re.compile(r"\d+\.?\d*|\.\d+|[1-9]\d{0,2}([,' ]\d{2,3})*[,' ]\d{3}(\.\d*)?")  # India groups by two
OTHER_MARK = str.maketrans(".,", ",.")
MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
DATE = re.compile(
    rf"([a-z]{{3,9}},? )?(\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/]\d\d?[-/]\d{{2,4}}|\d\d?\.\d\d?\.\d{{4}}|\d\d?:\d\d"
    rf"|\d\d?\.?[- ]?{MONTH}[- ,]*\d|{MONTH}[- ]\d).*|(19|20)\d\d-?(\d\d|[QW]\d\d?)",
    re.IGNORECASE,
)


class Numbers(NamedTuple):
    """Some texts, read as numbers."""

    values: np.ndarray  # NaN for a text that is missing, or no number
    strays: np.ndarray  # a mask of those that are no number
    unit: str  # that they all have, such as `kg` or `%`
    is_ambiguous: bool  # whether a comma could be the decimal mark or could part thousands


def _number(amount: re.Match[str] | None, decimal: str) -> float:
    if not amount:
        return math.nan
    digits = amount["digits"] if decimal == "." else amount["digits"].translate(OTHER_MARK)
    if not WITH_POINT.fullmatch(digits):
        return math.nan
    is_negative = (amount["sign"] + amount["inner_sign"] + amount["end"]).strip("+")
    return (-1 if is_negative else 1) * float(re.sub("[,' ]", "", digits) + (amount["exponent"] or ""))


def _amounts(texts: Iterable[str]) -> list[re.Match[str] | None]:
    return [AMOUNT.fullmatch(unicodedata.normalize("NFKC", text).replace("−", "-").replace("’", "'")) for text in texts]


def decimal_mark(texts: Iterable[str]) -> str | None:
    """The mark that more of these cells can only be read with, if any can: `1,234` says nothing, and `1,5` does."""
    amounts = _amounts(text for text in texts if "." in text or "," in text)
    point, comma = (sum(not math.isnan(_number(each, mark)) for each in amounts) for mark in ".,")
    return None if point == comma else "." if point > comma else ","


def numbers_in(texts: Sequence[str], decimal: str | None) -> Numbers:
    """Numbers with thousands separators, a currency or one unit. `decimal` holds where they fit either mark."""
    amounts, decimal = _amounts(texts), decimal_mark(texts) or decimal
    units = [(each["unit"] or "") if each else None for each in amounts]
    unit = max(sorted(set(units) - {None}, key=str), key=units.count, default="") or ""
    fitting = (unit,) if unit[:1].isalpha() else (unit, "")
    values = np.array(
        [_number(a, decimal or ".") if u in fitting else math.nan for a, u in zip(amounts, units, strict=True)]
    )
    strays = np.zeros(len(texts), bool)
    for i in np.flatnonzero(np.isnan(values)).tolist():
        is_infinite = texts[i].lower().lstrip("+-") in ("inf", "infinity", "∞")
        values[i], strays[i] = (
            math.inf if is_infinite else math.nan,
            not is_infinite and texts[i].lower() not in NO_NUMBER,
        )
    return Numbers(values, strays, unit, decimal is None and any(each and "," in each["digits"] for each in amounts))


def plain_numbers(cells: Any, decimal: str | None = ".", may_round: bool = False) -> np.ndarray | None:
    """Arrow's strings as numbers, quickly, or None unless all are plain. An id is never rounded to float32."""
    if decimal == ",":
        if pc.any(pc.match_substring(cells, ".")).as_py():
            return None
        cells = pc.replace_substring(cells, ",", ".")
    try:
        numbers = cells.cast(pa.float64())
    except pa.ArrowInvalid:
        cells = pc.utf8_trim_whitespace(cells)
        try:
            numbers = pc.if_else(pc.is_in(cells, pa.array(BLANK)), None, cells).cast(pa.float64())
        except pa.ArrowInvalid:
            return None
    values = numbers.to_numpy(zero_copy_only=False)
    largest = np.fmax.reduce(np.abs(values), initial=0)
    if largest >= EXACT_IN_FLOAT64:
        return None
    return values.astype(np.float32 if may_round and largest < EXACT_IN_FLOAT32 else float)


def has_leading_zeros(cells: Any) -> bool:
    """Whether Arrow's strings hold codes such as 007, which would not survive as numbers."""
    return bool(pc.any(pc.match_substring_regex(cells, r"^0\d+$")).as_py())


def number_series(values: np.ndarray) -> pd.Series:
    """Whole numbers as integers."""
    return pd.Series(values.astype(np.int64) if (values == np.floor(values)).all() else values, copy=False)


def text_series(cells: Any) -> pd.Series:
    """Arrow's strings, trimmed. An empty one is missing."""
    cells = pc.utf8_trim_whitespace(cells)
    return pc.if_else(pc.equal(cells, ""), None, cells).to_pandas()


def typed(cells: Sequence[str]) -> pd.Series:
    """A column of a text table, as numbers if it holds nothing else."""
    strings = pa.array(cells, pa.string())
    values = None if has_leading_zeros(strings) else plain_numbers(strings)
    return text_series(strings) if values is None else number_series(values)
