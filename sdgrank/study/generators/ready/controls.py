"""The two controls: controls.py copy|marginals TRAIN OUTPUT ROWS SEED TYPES

They are programs like any other generator, so that their cost is measured in the same way. For
linked tables, TRAIN and OUTPUT are folders.
"""

import csv
import random
import shutil
import sys
from collections.abc import Collection
from pathlib import Path


def marginals(train: Path, output: Path, keys: Collection[str], chance: random.Random) -> None:
    """Draw each column by itself, which keeps its distribution and breaks every relationship."""
    with train.open(newline="", encoding="utf-8") as source:
        header, *records = csv.reader(source)
    columns = [
        column if name in keys else chance.choices(column, k=len(records))
        for name, column in zip(header, zip(*records, strict=True), strict=True)
    ]
    with output.open("w", newline="", encoding="utf-8") as target:
        csv.writer(target, lineterminator="\n").writerows([header, *zip(*columns, strict=True)])


def main(control: str, train: Path, output: Path, seed: int, types: Path) -> None:
    csv.field_size_limit(2**31 - 1)
    with types.open(newline="", encoding="utf-8") as stream:
        keys = [it for it in csv.DictReader(stream) if it.get("role") not in (None, "", "order")]
    files = {"": (train, output)}
    if train.is_dir():
        files = {it.stem: (it, output / it.name) for it in sorted(train.iterdir())}
    chance = random.Random(seed)
    for table, (source, target) in files.items():
        if control == "copy":
            shutil.copyfile(source, target)
        else:
            marginals(source, target, [it["column"] for it in keys if it["table"] == table], chance)


if __name__ == "__main__":
    control, train, output, _, seed, types = sys.argv[1:]
    main(control, Path(train), Path(output), int(seed), Path(types))
