"""AIM (McKenna et al., 2022), which measures the marginals that its model has most wrong."""

from functools import partial

from . import dpmm

generate = partial(dpmm.generate, "aim")
