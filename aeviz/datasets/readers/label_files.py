"""A text file with one label on each line, such as `y_train.csv` beside `x_train.csv`."""

from aeviz.datasets.readers import names, text
from aeviz.datasets.readers.entries import Entry


def _labels_for(images: str, count: int, texts: list[Entry]) -> tuple[Entry, list[str]] | None:
    split, found = names.split_named(*images.split("/")), []
    for entry in texts:
        is_named = names.LABEL_WORDS.intersection(names.words(entry.name))
        if is_named and names.split_named(*entry.path.split("/")) == split and entry.stored_size():
            start = text.opening(entry)
            rows = [text.cells(line, start.delimiter) for at, line in text.lines(entry) if at >= start.numbers[0]]
            has_header = len(rows) == count + 1 and (rows[0] == ["0"] or text.number(rows[0][-1]) is None)
            if start.width <= 2 and len(rows) == count + has_header:
                found.append((entry, [text.label("".join(row[start.width - 1 :])) for row in rows[has_header:]]))
    return found[0] if len(found) == 1 else None


def labels_beside(paths: list[str], counts: list[int], texts: list[Entry]) -> tuple[list[Entry], list[str | None]]:
    """For files of this many images each: the label files of their splits and lengths, and a label for each image.

    A label file may have a header, and a column of row numbers before the labels.
    """
    found = [_labels_for(path, count, texts) for path, count in zip(paths, counts, strict=True)]
    labels: list[str | None] = []
    for each, count in zip(found, counts, strict=True) if any(found) else ():
        labels += each[1] if each else [None] * count
    return [each[0] for each in found if each], labels
