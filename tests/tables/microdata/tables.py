"""What the tests of reading share."""

import numpy as np

from sdgrank.evaluation.evaluator import prepare
from sdgrank.tables.microdata.roles import Roles


def contents(table):
    """Each measured column's kind and values, with categories by their labels."""

    def cells(column, values):
        if column.is_numeric:
            return [None if np.isnan(it) else it for it in values.tolist()]
        labels = [None, *column.labels, *table.unseen.get(column.name, ())]
        return [labels[code] for code in values]

    pairs = zip(table.columns, table.values, strict=True)
    return {column.name: (column.kind, cells(column, values)) for column, values in pairs}


def read(source, **roles):
    return contents(prepare(source, roles=Roles(**roles)).real_data.real)


def typing(source, **roles):
    return {it.name: it for it in prepare(source, roles=Roles(**roles)).typing}


def assert_same_table(source, clean):
    """Both as the real table and as a synthetic one."""
    evaluator = prepare(clean)
    expected = contents(evaluator.real_data.real)
    assert read(source) == expected
    assert contents(evaluator.compare(source).synthetic) == expected
    assert contents(prepare(source).compare(clean).synthetic) == expected


def write(folder, content, name="data.csv"):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / name
