"""What studies call until they have moved to `Typing.is_person`."""

from sdgrank.tables.microdata.column import Cells
from sdgrank.tables.microdata.data import Data
from sdgrank.tables.microdata.guess import Guess
from sdgrank.tables.microdata.roles import Roles, Typing

NAMED_AS_ID = "its name"


def infer(cells: Cells, data: Data, *, is_target: bool, is_named: bool) -> Typing:
    return Guess(cells, data, Roles()).reading().typing
