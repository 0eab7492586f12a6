"""What a synthetic file holds beside the real table's columns. It is released with them.

Records can be written there in more ways than a test could undo, so only what has no room for
records may pass.
"""

from collections.abc import Sequence

import pyarrow.compute as pc

from sdgrank.core.phrases import counted
from sdgrank.tables.microdata.column import Cells, as_numpy, matches
from sdgrank.tables.microdata.data import Data
from sdgrank.tables.microdata.headers import UNNAMED

_LONGEST_NOTES = 500
"""Characters: enough for a title and a source."""
_ONE_VALUE = r"[^\s;,|/_]{1,64}([ ,/_][^\s;,|/_]{1,32})?|\d+/\d+/\d+( [\d:.]+)?"


def room_for_records(data: Data, extra: Sequence[str]) -> str:
    """Why no test can clear this file, or nothing. It names no column, as a header may be a row."""
    if data.skipped > _LONGEST_NOTES:
        return (
            f"the file has {data.skipped:,} characters above or below its table, or on other "
            "sheets, which could hold records; remove them"
        )
    if sum(_values_in_a_cell(data.cells(name)) for name in extra) > 1:
        return (
            f"the table has {counted(len(extra), 'column')} that the real one lacks, which could "
            "hold records; remove what was added"
        )
    return ""


def _values_in_a_cell(cells: Cells) -> int:
    """None in a constant or in row numbers, and 2 stands for several. One value is no record."""
    texts = cells.present
    if as_numpy(pc.utf8_length(texts))[~matches(texts, _ONE_VALUE)].sum() > _LONGEST_NOTES:
        return 2
    are_row_numbers = cells.name.startswith(UNNAMED) and matches(texts, r"\d+").all()
    return int(len(texts) > 1 and not are_row_numbers)
