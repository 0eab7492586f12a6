"""Whole numbers that serve as keys, however a program has written them."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sdgrank.tables.microdata.column import as_numpy, floats_where, matches


def as_digits(keys: pa.Array) -> pa.Array:
    """`7.0` and `7,0` as `7`, `100,001` as `100001`, and `1e+05` as `100000`. Others stay."""
    is_formatted = pc.match_substring_regex(keys, r"^\d+[.,eE][\d.,eE+]*$").fill_null(False)
    if not is_formatted.true_count:
        return keys
    text = keys.filter(is_formatted)
    is_grouped = matches(text, r"[1-9]\d{0,2}(,\d{3})+(\.0*)?")
    text = pc.if_else(is_grouped, pc.replace_substring(text, ",", ""), text)
    text = pc.replace_substring_regex(text, r"^(\d+)[.,]0*$", r"\1")
    pointed = pc.replace_substring(text, ",", ".")
    numbers = floats_where(pointed, matches(pointed, r"\d(\.\d+)?e\+\d\d"))
    is_whole = (numbers < 2**53) & (numbers == np.floor(numbers))
    digits = pa.array(np.where(is_whole, numbers, 0).astype(np.int64)).cast(keys.type)
    return pc.replace_with_mask(keys, is_formatted, pc.if_else(is_whole, digits, text))


def unpadded(keys: pa.Array) -> pa.Array:
    """Also `007` as `7`."""
    keys = as_digits(keys)
    if not as_numpy(pc.starts_with(keys, "0").fill_null(False)).any():
        return keys
    return pc.replace_substring_regex(keys, r"^0+(\d+)$", r"\1")
