"""Tables, signals and vectors: which columns are the values, the label and the metadata."""

import collections
import contextlib
import difflib
import itertools
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import torch

from aeviz.datasets.base import Dataset
from aeviz.datasets.readers import kinds, limits, names, roles, sheets
from aeviz.datasets.readers.columns import holds_splits, label_position, splits_in
from aeviz.datasets.readers.sheets import Sheet
from aeviz.datasets.readers.task import Marked, Task, listed
from aeviz.errors import AevizError
from aeviz.recipes.kinds import Kind

# Likeliest first. Unlike beside pixels, a column called `category` is one more thing that is known of a row.
LABEL_TITLES = ["label", "labels", "class", "target", "anomaly", "isanomaly", "outlier", "isoutlier", "isfraud", "y"]
SPLIT_TITLES = re.compile(r"split|partition|is_?(train|test|val)(ing|id|idation)?", re.IGNORECASE)
SPLIT_HINTS = {"split", "set", "subset", "dataset", "usage", "fold", "phase"}
TITLE_NUMBER = re.compile(r"(?:^-)?\d+(?:\.\d+)?")
MIN_FAMILY = 8  # numbered columns, for them to be the signal or vector whatever else the table holds
BLOCK = 2**14  # rows
CACHE_LINE = 16  # float32 values; so many columns are written together


def label_title(titles: list[str], task: Task) -> str | None:
    """The column that `label_column` names, or one whose title says so. A model's need not be in each file."""
    wanted = task.options.label_column
    if wanted is None and {title.lower() for title in titles} == {"x", "y"}:
        return None
    try:
        place = None if wanted == "none" else label_position(titles, wanted, LABEL_TITLES)
    except AevizError:
        if not task.known:
            raise
        place = label_position(titles, None, LABEL_TITLES)
    return None if place is None else titles[place]


def _split_title(titles: list[str], sheet: Sheet) -> str | None:
    """By a title that can mean nothing else, or else by its cells: `mode` may be car, bus or train."""

    def says_so(title: str) -> bool:
        cells = list(map(str, sheet.column(title).iloc[: roles.SAMPLED]))
        return holds_splits(title if SPLIT_TITLES.fullmatch(title) else "", cells)

    return next(
        (t for t in titles if (SPLIT_TITLES.fullmatch(t) or names.has_word(t, SPLIT_HINTS)) and says_so(t)), None
    )


def _has_fractions(title: str, sheet: Sheet) -> bool:
    column = sheet.column(title)
    return column.dtype.kind == "f" and bool((column % 1 > 0).any())


def _list_title(titles: list[str], sheet: Sheet, task: Task) -> str | None:
    """The column that has a whole signal or vector in each cell, if any."""
    if task.kind == "table" or len(_family(titles)) > len(titles) / 2:
        return None
    found = [title for title in titles if any(kinds.list_in(cell).size for cell in sheet.column(title).iloc[:20])]
    found = [title for title in found if names.has_word(title, kinds.LIST_WORDS[task.kind or "vector"])] or found
    if len(found) > 1:
        raise AevizError(f"Several columns hold lists: {listed(found)}. Give a table with just one of them.")
    return next(iter(found), None)


def _family(titles: list[str]) -> list[str]:
    """The most titles that differ only in a number, such as `t0` or `402.5 nm`, in its order."""
    families = collections.defaultdict[str, dict[str, float]](dict)
    for title in titles:
        if found := list(TITLE_NUMBER.finditer(title)):
            families[f"{title[: found[-1].start()]}#{title[found[-1].end() :]}"][title] = float(found[-1][0])
    largest = [family for family in families.values() if len(family) == max(map(len, families.values()))]
    if len(largest) > 1:  # channels, such as x0 to x63 and y0 to y63
        return [title for family in largest for title in family] if len(largest[0]) >= MIN_FAMILY else []
    family = largest[0] if largest else {}
    is_falling = list(family.values()) == sorted(family.values(), reverse=True)  # as wavenumbers are
    return list(family) if is_falling else sorted(family, key=family.__getitem__)


def _entries(titles: list[str], sheet: Sheet) -> list[str]:
    """The columns that make up a signal or vector."""
    family = _family(titles)
    if len(family) < MIN_FAMILY and len(family) <= len(titles) / 2:
        return [title for title in titles if roles.role_of(title, sheet) == "numbers"]
    for end in (0, -1) if kinds.are_unnamed(family) else ():
        while family and roles.role_of(family[end], sheet) not in ("numbers", "empty"):
            family.pop(end)
    return family


def sure_values(titles: list[str], task: Task) -> set[str]:
    """Columns that are values, and no metadata, if they hold fractions. That much the titles tell."""
    if task.known and not kinds.are_unnamed(titles):
        return set(task.known.columns)
    is_table = task.kind == "table" and not task.known
    found = {title for title in titles if not roles.may_be_time(title)} if is_table else set(_family(titles))
    with contextlib.suppress(AevizError):  # the labels may lie in another file
        found.discard(label_title(titles, task) or "")
    return found


def _unnamed_label(titles: list[str], sheet: Sheet) -> str | None:
    """The first or last of unnamed columns, if it alone has a few whole numbers or words and the next has fractions."""

    def holds_classes(title: str, neighbour: str) -> bool:
        is_few = 1 < sheet.column(title).nunique() <= min(roles.MAX_CATEGORIES, sheet.count / 2)
        return is_few and not _has_fractions(title, sheet) and _has_fractions(neighbour, sheet)

    if len(titles) < 3 or not kinds.are_unnamed(titles):
        return None
    found = [titles[end] for end, neighbour in ((0, 1), (-1, -2)) if holds_classes(titles[end], titles[neighbour])]
    return found[0] if len(found) == 1 else None


def _table_columns(titles: list[str], sheet: Sheet, task: Task) -> Kind:
    found = {title: roles.role_of(title, sheet) for title in titles}
    for role in dict.fromkeys(role for role in found.values() if role not in ("numbers", "categories")):
        task.note(f"Metadata, as {role}: {listed([title for title in found if found[title] == role], 40)}.")
    categories = {title: roles.category_names(title, sheet) for title in titles if found[title] == "categories"}
    if categories:
        task.note(f"Categories: {listed([f'{title} ({len(each)})' for title, each in categories.items()], 40)}.")
    if not (columns := [title for title in titles if found[title] in ("numbers", "categories")]):
        described = listed([f"{title} ({role})" for title, role in found.items()] or sheet.titles, 8)
        raise AevizError(f"No column holds numbers or categories to learn from: {described}.")
    return Kind(name="table", columns=tuple(columns), categories=categories)


def _plain_title(title: str) -> str:
    return re.sub(r"[\s_.-]+", "", title.casefold())


def _matched(known: Kind, titles: list[str], label: str | None, sheet: Sheet) -> list[str]:
    """The title in this table of each of a model's columns: by name, or by position where either side has no names."""
    spelled = collections.defaultdict(list)
    for title in titles:
        spelled[_plain_title(title)].append(title)
    present, beside_label = set(titles), [title for title in titles if title != label]
    found = {column: [column] if column in present else spelled[_plain_title(column)] for column in known.columns}
    missing = [column for column in found if len(found[column]) != 1]
    matched = [each[0] for each in found.values() if len(each) == 1]
    if kinds.are_unnamed(titles):
        others = present.difference(matched)
        is_label_among = label in matched and len(beside_label) == len(found)
        if not missing and not is_label_among and not any(_has_fractions(title, sheet) for title in others - {label}):
            return matched
    elif not missing:
        return matched
    elif not kinds.are_unnamed(known.columns):
        spare = sorted(present.difference(matched))
        like = difflib.get_close_matches(missing[0], spare, 1)
        lacks = f"It has no column{'s' * (len(missing) > 1)} {listed(map(repr, missing), 8)}"
        raise AevizError(f"{lacks}, which the model was trained on.{f' Is it {like[0]!r}?' if like else ''}")
    for choice in (titles, beside_label) if kinds.are_unnamed(titles) else ():
        if len(choice) == len(found):
            return choice
    if len(entries := _entries(beside_label, sheet)) != len(found):
        raise _other_width(known, len(entries))
    return entries


def _other_width(known: Kind, width: int) -> AevizError:
    columns = "" if kinds.are_unnamed(known.columns) else f": {listed(known.columns, 8)}"
    return AevizError(f"Its {known.noun}s have {width:,} values, and the model's have {len(known.columns):,}{columns}.")


def _kind_of_unnamed(columns: Sequence[object], task: Task) -> Kind:
    if not task.known:
        return Kind(name=task.kind or "vector", columns=tuple(map(str, columns)))
    if len(columns) != len(task.known.columns):
        raise _other_width(task.known, len(columns))
    return task.known


def _empty(count: int, width: int) -> np.ndarray:
    if not count or not width:
        raise AevizError("It has no rows, or no numbers in them.")
    limits.require_within(numbers=count * width)
    return np.empty((count, width), np.float32)


def _from_lists(title: str, sheet: Sheet) -> np.ndarray:
    column = sheet.column(title)
    values = _empty(sheet.count, width := next(size for cell in column if (size := kinds.list_in(cell).size)))
    for row, (cell, is_missing) in enumerate(zip(column, column.isna(), strict=True)):
        if (found := kinds.list_in(cell)).size != width and not is_missing:
            where = f"{found.size:,} numbers in {sheet.place(row)}"
            raise AevizError(f"The column {title!r} has {where}, and {width:,} in its first. All must be equally long.")
        values[row] = np.nan if is_missing else found.ravel()
    return values


def _from_columns(titles: Sequence[str], kind: Kind, sheet: Sheet, task: Task) -> np.ndarray:
    def numbers(title: str, column: str) -> np.ndarray:
        known = kind.categories.get(column)
        return roles.category_numbers(title, known, sheet, task) if known else roles.numbers_of(title, sheet, task)

    values, columns = _empty(sheet.count, len(titles)), map(numbers, titles, kind.columns)
    for start in range(0, len(titles), CACHE_LINE):
        group = np.empty((min(CACHE_LINE, len(titles) - start), sheet.count), np.float32)
        for row in group:
            row[:] = next(columns)
        values[:, start : start + CACHE_LINE] = group.T
    return values


def _checked(values: np.ndarray, kind: Kind, task: Task, place: Any = sheets.ROW_PLACE) -> Dataset:
    """Refuse infinities, and data in which nothing varies. A model reads whatever else comes."""
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    if infinite := np.flatnonzero(np.isinf(low) | np.isinf(high)).tolist():
        where = place(int(np.isinf(values[:, infinite[0]]).argmax()))
        columns = f"The column {kind.columns[infinite[0]]!r} holds infinity, or a number past 3e38, in {where}"
        more = f" So do {listed(repr(kind.columns[i]) for i in infinite[1:])}." if infinite[1:] else ""
        raise AevizError(f"{columns}.{more} Leave such a cell empty, or give it a number.")
    constant = [kind.columns[i] for i in np.flatnonzero(~(low < high))] if len(values) > 1 and not task.known else []
    if len(constant) == len(kind.columns):
        raise AevizError(f"Every column is constant or empty, so there is nothing to learn: {listed(constant, 8)}.")
    task.note(f"These are {len(values):,} {kind.noun}s of {len(kind.columns):,} values: {listed(kind.columns)}.")
    if constant:
        task.note(f"Constant, so that any other value will be odd: {listed(constant, 40)}.")
    missing = sum(np.isnan(values[start : start + BLOCK]).sum(0) for start in range(0, len(values), BLOCK))
    if holed := [f"{kind.columns[i]} ({np.asarray(missing)[i]:,})" for i in np.flatnonzero(missing)]:
        task.note(f"Missing cells, which count in no loss or score: {listed(holed, 8)}.")
    bare = Kind(name=kind.name, columns=kind.columns, categories=kind.categories)
    return Dataset(task.name, torch.from_numpy(values), kind=bare)


@np.errstate(over="ignore")  # it gives infinity, which is refused by name
def from_sheet(sheet: Sheet, task: Task) -> Marked:
    """Its rows as the task's kind, or as a model knows them. All other columns become the metadata."""
    if not sheet.count:
        raise AevizError("It has no rows.")
    label = label_title(sheet.titles, task)
    split = _split_title([title for title in sheet.titles if not task.known or title not in task.known.columns], sheet)
    free = [title for title in sheet.titles if title not in (label, split, *sheet.index)]
    if packed := _list_title(free, sheet, task):
        values, used = _from_lists(packed, sheet), [packed]
        kind = _kind_of_unnamed(range(values.shape[1]), task)
    else:
        if task.known:
            kind, used = task.known, _matched(task.known, [t for t in sheet.titles if t != split], label, sheet)
        elif task.kind == "table":
            used = list(
                (kind := _table_columns([t for t in sheet.titles if t not in (label, split)], sheet, task)).columns
            )
        else:
            label = label or (_unnamed_label(free, sheet) if task.options.label_column is None else None)
            if not (used := _entries([title for title in free if title != label], sheet)):
                raise AevizError(f"No column holds numbers: {listed(sheet.titles, 8)}.")
            kind = _kind_of_unnamed(used, task)
        values = _from_columns(used, kind, sheet, task)
    data = _checked(values, kind, task, sheet.place)
    others = list(itertools.filterfalse(set(used).__contains__, sheet.titles))
    if task.known or kind.shares_scale:
        task.note_metadata([title for title in others if title not in (label, split)])
    unseen = [
        used[i] for i, each in enumerate(kind.columns) if each in kind.categories and roles.UNSEEN in values[:, i]
    ]
    data = data.with_metadata({title: sheet.column(title) for title in others + unseen})
    if label in others and not roles.holds_lists(data.meta[label]):
        texts = roles.Texts.of(data.meta[label])
        data = task.labelled(data, np.array([*texts.names, None])[texts.codes].tolist(), f"the column {label!r}")
    if split is None:
        return data, None
    task.note(f"The split comes from the column {split!r}; a row in which it is empty or unknown is held out.")
    return data, torch.tensor([each != "train" for each in splits_in({split: data.meta[split]}, len(data), None, task)])


@np.errstate(over="ignore")
def from_blocks(blocks: Iterable[np.ndarray], shape: tuple[int, ...], task: Task) -> Dataset:
    """Rows of an array of this shape. Every column is a value, but one that `label_column` chooses."""
    if len(shape) < 2 or sum(side > 1 for side in shape[1:]) > 1:
        advice = "Reshape it to (N, F)"
        if len(shape) == 1:
            advice = "For one example pass x[None]; a recording is cut into windows by x.reshape(-1, length)"
        raise AevizError(f"A {task.kind} is read from an array with a row for each example, not {shape}. {advice}.")
    titles = list(map(str, range(int(np.prod(shape[1:])))))
    label = None if task.known and len(titles) == len(task.known.columns) else label_title(titles, task)
    kind = (
        _kind_of_unnamed([title for title in titles if title != label], task) if titles[label is not None :] else None
    )
    values, labels, done = _empty(shape[0], len(kind.columns) if kind else 0), list[object](), 0
    for block in (block.reshape(len(block), -1) for block in blocks):
        if block.dtype.kind not in "buif":
            raise AevizError(f"The values must be real numbers; their type is {block.dtype}.")
        values[done : done + len(block)] = block if label is None else np.delete(block, int(label), 1)
        labels += [] if label is None else block[:, int(label)].tolist()
        task.report(done := done + len(block), shape[0])
    assert kind
    data = _checked(values, kind, task)
    return data if label is None else task.labelled(data.with_metadata({label: labels}), labels, f"column {label}")


def sharing(values: np.ndarray, task: Task) -> Dataset:
    """The rows of a float32 array (N, F), which is not copied."""
    limits.require_within(numbers=values.size)
    return _checked(values, _kind_of_unnamed(range(values.shape[1]), task), task)


def as_known(data: Dataset, task: Task) -> Dataset:
    """Vectors that were read by themselves, with the columns and categories that a model knows."""
    columns: dict[str, Any] = dict(zip(data.columns, data.values.numpy(force=True).T, strict=True))
    for title, found in data.categories.items():
        numbers = np.nan_to_num(columns[title], nan=roles.UNSEEN).astype(int)
        columns[title] = np.array([*found, None])[np.where(numbers < len(found), numbers, roles.UNSEEN)]
    frame = pd.DataFrame(columns | dict(data.meta.items()), copy=False)
    found_again, _ = from_sheet(sheets.of_frame(frame), task.but(label_column="none"))
    return replace(data, values=found_again.values, kind=found_again.kind, metadata=found_again.metadata)
