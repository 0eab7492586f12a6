"""MST (McKenna, Miklau and Sheldon, 2021), which measures a spanning tree of pairs of columns."""

from functools import partial

from . import dpmm

generate = partial(dpmm.generate, "mst")
