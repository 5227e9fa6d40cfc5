"""What is known of each example beside its values, and which latent tells of it. It imports no torch."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from aeviz.analysis.neighbours import sample

if TYPE_CHECKING:
    import pandas as pd

    from aeviz.datasets import Dataset

MAX_CATEGORIES = 1000
FEW_VALUES = 12  # a text column with no more than this many is a category, however short the table
MAX_EXACT_INTEGER = 2**53  # in a float64
MAX_COMPARED, MAX_COMPARED_VALUES = 10_000, 2**21  # rows, and rows times latents
SUGGESTED_FROM = 0.5  # strength
CHANCE = 4  # standard errors of a correlation
USED_FROM = 0.1  # of the widest latent's spread


@dataclass(frozen=True, eq=False)
class Column:
    """One value for each example, as float64 with NaN where it is missing.

    A category's value is its place in `names`, and so is a text's: a text, such as an identifier or a remark, has too
    many names to group examples by. A date's value is its clock time in milliseconds since 1970.
    """

    name: str
    type: Literal["number", "date", "category", "text"]
    values: np.ndarray
    names: Sequence[str] = ()

    def __getitem__(self, rows: np.ndarray | slice) -> "Column":
        return Column(self.name, self.type, self.values[rows], self.names)

    def texts(self) -> list[str]:
        """Each value as a person reads it. A missing one is empty."""
        known = ~np.isnan(self.values)
        texts, values = np.full(len(known), "", object), self.values[known]
        if self.type == "date":
            written = np.datetime_as_string(values.astype("datetime64[ms]"), "auto")
            texts[known] = [text.replace("T", " ") for text in written]
        elif self.type == "number":
            texts[known] = [f"{value:.0f}" if value.is_integer() else f"{value:.7g}" for value in values.tolist()]
        else:
            texts[known] = [self.names[int(value)] for value in values]
        return texts.tolist()


def numbered(name: str, numbers: np.ndarray, names: Sequence[str]) -> Column:
    """A category from each example's place in `names`. A place below 0 is missing."""
    return Column(name, "category", np.where(numbers >= 0, numbers.astype(float), np.nan), names)


def _named(name: str, series: "pd.Series") -> Column:
    texts = series.astype("string").replace("", None)
    numbers, found = texts.factorize()
    if len(found) > FEW_VALUES and len(found) > min(MAX_CATEGORIES, texts.count() / 2):
        return Column(name, "text", np.where(numbers >= 0, numbers, np.nan), found.tolist())
    numbers, found = texts.factorize(sort=True)
    return numbered(name, numbers, found.tolist())


def _as_dates(series: "pd.Series") -> "pd.Series | None":
    """Dates, and text that is all ISO 8601 dates. Other text stays text: 3/4 may be in March or in April."""
    import pandas as pd

    if pd.api.types.is_datetime64_any_dtype(series):
        return series.dt.tz_localize(None)
    first = series.dropna().head(20).astype("string")
    if first.empty or not first.str.match(r"\d{4}-\d\d-\d\d").all():
        return None
    try:
        return pd.to_datetime(series.astype("string"), format="ISO8601", utc=True).dt.tz_localize(None)
    except ValueError:
        return None


def column_of(name: str, series: "pd.Series") -> Column:
    """A column of a DataFrame, typed by what it holds. Numbers that are all 0 or 1 are a category."""
    from pandas.api import types

    if types.is_float_dtype(series) or types.is_integer_dtype(series):
        values = series.to_numpy(float, na_value=np.nan)
        if types.is_float_dtype(series) or not (np.abs(values) >= MAX_EXACT_INTEGER).any():
            values = np.where(np.isfinite(values), values, np.nan)
            is_flag = ((values == 0) | (values == 1) | np.isnan(values)).all()
            return Column(name, "category", values, ("0", "1")) if is_flag else Column(name, "number", values)
    if (dates := _as_dates(series)) is not None:
        milliseconds = dates.to_numpy("datetime64[ms]").astype(float)
        return Column(name, "date", np.where(dates.isna(), np.nan, milliseconds))
    return _named(name, series)


def frame_columns(frame: "pd.DataFrame") -> list[Column]:
    """Every column of a DataFrame."""
    return [column_of(str(name), series) for name, series in frame.items()]


def known_columns(data: "Dataset") -> list[Column]:
    """All that is known of a data set's examples beside their values: the label, the true factors, the metadata."""
    columns = []
    if data.labels is not None:
        labels = data.labels.cpu().numpy()
        columns.append(numbered("label", labels, data.label_names or [str(n) for n in range(labels.max() + 1)]))
    for k, values in enumerate([] if data.factors is None else data.factors.cpu().double().numpy().T):
        columns.append(Column(data.factor_names[k] if data.factor_names else f"factor {k + 1}", "number", values))
    return columns + frame_columns(data.meta)


class Associations(NamedTuple):
    """Columns set against latents."""

    columns: list[Column]  # those that were compared: no text, and none that is constant
    strengths: np.ndarray  # (columns, latents)
    suggestions: dict[int, str]  # a name for each latent that clearly follows a column


def _ranks(values: np.ndarray) -> np.ndarray:
    """Each column's ranks, with mean 0 and length 1. Ties share their mean rank, and a constant column is 0."""
    import pandas as pd

    ranks = pd.DataFrame(values).rank().to_numpy(float) - (len(values) + 1) / 2
    return ranks / np.linalg.norm(ranks, axis=0).clip(min=1e-9)


def _correlation_ratio(ranks: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """The root of the share of each column's variance that lies between the groups, less what chance puts there."""
    order = groups.argsort(kind="stable")
    _, starts, counts = np.unique(groups[order], return_index=True, return_counts=True)
    if len(counts) == len(groups):
        return np.zeros(ranks.shape[1])
    between = (np.add.reduceat(ranks[order], starts) ** 2 / counts[:, None]).sum(0)
    return np.sqrt((1 - (1 - between) * (len(groups) - 1) / (len(groups) - len(counts))).clip(0, 1))


def associations(codes: np.ndarray, columns: Sequence[Column]) -> Associations:
    """How closely each latent of the codes (N, D) follows each column, on a seeded sample of the rows.

    For a number or a date it is Spearman's ρ, from −1 to 1. For a category it is the correlation ratio of the latent's
    ranks, from 0 to 1, adjusted for the number of categories (Kelley's ε). Missing cells are left out. Latents in use
    and columns are paired off, the strongest first, as long as the strength reaches 0.5 and is far beyond chance.
    """
    rows = sample(len(codes), min(MAX_COMPARED, MAX_COMPARED_VALUES // codes.shape[1]))
    codes = codes[rows].astype(np.float32)
    all_ranks, compared, lines, is_clear = _ranks(codes), [], [], []
    for column in columns:
        known = ~np.isnan(column.values[rows])
        values = column.values[rows][known]
        if column.type == "text" or not len(values) or values.min() == values.max():
            continue
        ranks = all_ranks if known.all() else _ranks(codes[known])
        line = _correlation_ratio(ranks, values) if column.type == "category" else _ranks(values)[:, 0] @ ranks
        compared.append(column)
        lines.append(line)
        is_clear.append(np.abs(line) >= max(SUGGESTED_FROM, CHANCE / np.sqrt(len(values))))
    strengths, spreads = np.reshape(lines, (-1, codes.shape[1])), codes.std(0)
    clear = np.abs(strengths) * np.reshape(is_clear, strengths.shape) * (spreads >= USED_FROM * spreads.max())
    suggestions = {}
    while clear.any():
        k, j = np.unravel_index(clear.argmax(), clear.shape)
        suggestions[int(j)] = compared[k].name
        clear[k], clear[:, j] = 0, 0
    return Associations(compared, strengths, suggestions)
