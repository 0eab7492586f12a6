"""What people call the columns and rows of a table of evaluations, in folded letter case."""

import re
from collections.abc import Collection

USUAL_HEADERS = {
    "generator": ("generator", "synthesizer", "synthesiser", "model", "method", "plugin"),
    "dataset": ("dataset", "data set", "data"),
    "run": ("run", "seed", "repeat", "rep", "rep_idx", "replicate", "trial", "fold", "split"),
    "metric": ("metric", "measure", "property", "test", "variable"),
}
# Columns that tell rows apart, but never generators.
OCCASIONS = {*USUAL_HEADERS["run"], "date", "time", "timestamp"}
# Headers in a transposed table that describe the metric and name no generator.
ANNOTATIONS = {
    *("better", "direction", "higher is better", "lower is better", "indicator"),
    *("description", "meaning", "note", "notes", "unit", "units", "weight", "weights"),
    *("#", "no.", "nr", "id", "index"),
}
SPREADS = {"std", "stddev", "stdev", "std dev", "sd", "standard deviation", "error"}
# Rows and columns of numbers that people add to the measured ones.
SUMMARIES = {
    *("total", "totals", "grand total", "sum", "all", "overall"),
    *("mean", "average", "avg", "median", "min", "minimum", "max", "maximum"),
    *("weight", "weights", "threshold", "limit", "reference"),
    *(SPREADS - {"sd", "error"}),  # Those two could well name a generator.
}
_STATISTIC = re.compile(r"(.+)[_/ .](?:(error|err|std|sd|se)|value|mean|avg)", re.IGNORECASE)


def spread_columns(names: Collection[str]) -> set[str]:
    """`f1_std` beside `f1` or `f1_mean`. On its own, `mean_abs_error` is no spread."""
    parts = {name: _STATISTIC.fullmatch(name) for name in names}
    values = {match[1] if match and not match[2] else name for name, match in parts.items()}
    return {name for name, match in parts.items() if match and match[2] and match[1] in values}
