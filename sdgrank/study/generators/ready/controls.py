"""The two controls: controls.py copy|marginals TRAIN OUTPUT ROWS SEED

They are programs like any other generator, so that their cost is measured in the same way.
"""

import csv
import random
import shutil
import sys
from pathlib import Path


def marginals(train: str, output: str, rows: int, seed: int) -> None:
    """Draw each column by itself, which keeps its distribution and breaks every relationship."""
    csv.field_size_limit(2**31 - 1)
    with Path(train).open(newline="", encoding="utf-8") as source:
        header, *records = csv.reader(source)
    chance = random.Random(seed)
    columns = [chance.choices(column, k=rows) for column in zip(*records, strict=True)]
    with Path(output).open("w", newline="", encoding="utf-8") as target:
        csv.writer(target, lineterminator="\n").writerows([header, *zip(*columns, strict=True)])


if __name__ == "__main__":
    control, train, output, rows, seed = sys.argv[1:]
    if control == "copy":
        shutil.copyfile(train, output)
    else:
        marginals(train, output, int(rows), int(seed))
