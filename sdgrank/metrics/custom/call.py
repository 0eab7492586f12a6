"""A user's function called on DataFrames. Whatever it does wrong becomes a reason."""

import inspect
import math
import sys
import threading
import traceback
from contextlib import redirect_stdout
from decimal import Decimal
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from sdgrank.metrics.context import Comparison
from sdgrank.metrics.custom.decorator import Code
from sdgrank.metrics.custom.frames import to_frame
from sdgrank.metrics.metric import Cause, Value

_ONE_AT_A_TIME = threading.Lock()
"""Users' code need not be safe on threads."""


def call_metric(code: Code, comparison: Comparison, /, **options: Any) -> Value:
    parameters = inspect.signature(code.call).parameters
    if "holdout" in parameters:
        options["holdout"] = to_frame(comparison.holdout)
    if "seed" in parameters:
        options["seed"] = comparison.seed
    # Each call gets frames of its own, so a function may change them.
    real, synthetic = to_frame(comparison.real), to_frame(comparison.synthetic)
    try:
        # What it prints must not end up in a table on standard output.
        with _ONE_AT_A_TIME, redirect_stdout(sys.stderr):
            number = code.call(real, synthetic, **options)
    except (Exception, SystemExit) as error:  # It is the user's code, so any error can come.
        return Value.undefined(f"it raised {raised_at(error, code.file)}", Cause.FAILED)
    if number is not None and not isinstance(number, Real | Decimal | np.bool_):
        return Value.undefined(f"it returned a {type(number).__name__}, not a number", Cause.FAILED)
    if number is None or math.isnan(number):
        return Value.undefined("it gave no value")
    return Value(float(number))


def raised_at(error: BaseException, file: str) -> str:
    """The message is left out: it may quote a real cell, and reasons are published."""
    lines = [it.lineno for it in traceback.extract_tb(error.__traceback__) if it.filename == file]
    return type(error).__name__ + (f" at {Path(file).name}:{lines[-1]}" if lines else "")
