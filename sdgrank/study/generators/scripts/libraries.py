"""DataSynthesizer, SDV and Synthcity as commands.

libraries.py LIBRARY TRAIN OUTPUT ROWS SEED TYPES [SETTING=VALUE]...
libraries.py LIBRARY                                 prints the library's version

TYPES is a CSV file with the header `column,type`. Columns that it does not call numeric, date or
categorical are left out.
"""

from __future__ import annotations

import csv
import json
import random
import sys
import tempfile
from dataclasses import dataclass
from importlib import import_module, metadata
from pathlib import Path
from typing import TYPE_CHECKING, Any, Callable  # noqa: UP035 (it also runs on Python 3.9)

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass
class Job:
    train: DataFrame
    categorical: list[str]
    rows: int
    seed: int
    scratch: Path


def datasynthesizer(
    job: Job, mode: str = "correlated", epsilon: float = 0.1, parents: int = 2
) -> Any:
    describer = import_module("DataSynthesizer.DataDescriber").DataDescriber()
    generator = import_module("DataSynthesizer.DataGenerator").DataGenerator()
    train, description = str(job.scratch / "train.csv"), str(job.scratch / "description.json")
    job.train.to_csv(train, index=False)
    settings = {
        "epsilon": epsilon,
        "seed": job.seed,
        "attribute_to_datatype": dict.fromkeys(job.categorical, "String"),
        "attribute_to_is_categorical": dict.fromkeys(job.categorical, True),
        # Else a measurement whose values happen to differ is replaced by 0, 1, 2 and so on.
        "attribute_to_is_candidate_key": dict.fromkeys(job.train, False),
    }
    if mode == "independent":
        describer.describe_dataset_in_independent_attribute_mode(train, **settings)
        generate = generator.generate_dataset_in_independent_mode
    else:
        describer.describe_dataset_in_correlated_attribute_mode(train, k=parents, **settings)
        generate = generator.generate_dataset_in_correlated_attribute_mode
    describer.save_dataset_description_to_file(description)
    # With the same seed, sampling would replay the random numbers that made the noise.
    generate(job.rows, description, seed=job.seed + 1)
    return generator.synthetic_dataset


def sdv(job: Job, model: str = "gaussian_copula", **settings: Any) -> Any:
    columns = {
        name: {"sdtype": "categorical" if name in job.categorical else "numerical"}
        for name in job.train
    }
    described = import_module("sdv.metadata").Metadata.load_from_dict(
        {"tables": {"table": {"columns": columns}}}
    )
    kind = {"gaussian_copula": "GaussianCopula", "ctgan": "CTGAN", "tvae": "TVAE"}[model]
    synthesizer = getattr(import_module("sdv.single_table"), f"{kind}Synthesizer")(
        described, **settings
    )
    if model != "gaussian_copula":
        import_module("torch").manual_seed(job.seed)
    synthesizer.fit({"table": job.train})
    # SDV has no public seed. Left alone it samples from a fixed one, and all repeats are equal.
    synthesizer._set_random_state(job.seed)
    return synthesizer.sample(job.rows)["table"]


def synthcity(job: Job, plugin: str, **settings: Any) -> Any:
    # Its plugins refuse missing values, so each is filled in and flagged in a column beside it.
    train = job.train.copy()
    incomplete = [name for name in job.train if train[name].isna().any()]
    for name in incomplete:
        train[f"{name}_missing"] = train[name].isna().astype(int)
        filler = train[name].mode()[0] if name in job.categorical else train[name].median()
        train[name] = train[name].fillna(filler)
    # The default workspace would leave cached rows in the project's folder.
    plugins = import_module("synthcity.plugins").Plugins(categories=["generic", "privacy"])
    model = plugins.get(plugin, random_state=job.seed, workspace=job.scratch, **settings)
    synthetic = model.fit(train).generate(count=job.rows, random_state=job.seed).dataframe()
    for name in incomplete:
        synthetic[name] = synthetic[name].mask(synthetic[f"{name}_missing"] > 0.5)
    return synthetic


LIBRARIES: dict[str, Callable[..., Any]] = {
    library.__name__: library for library in (datasynthesizer, sdv, synthcity)
}


def encode(cells: Any, kind: str) -> tuple[Any, Callable[[Any], Any]]:
    """A column that no library can misread, and the way back.

    Libraries take the category `NA` for missing and `007` for 7, and few of them know dates.
    """
    import pandas as pd

    if kind == "categorical":
        codes = {label: f"c{at}" for at, label in enumerate(sorted(cells.dropna().unique()))}
        labels = {code: label for label, code in codes.items()}
        return cells.map(codes), lambda column: column.map(labels)
    if kind == "date":
        # Microseconds reach the year 9999, which registers use for "no end".
        moments = pd.Series(cells.fillna("NaT").to_numpy().astype("datetime64[us]"))
        unit = "D" if cells.str.len().max() <= len("2000-01-01") else "s"
        steps = moments.to_numpy().astype(f"datetime64[{unit}]").astype("int64")

        def to_dates(column: Any) -> Any:
            whole = column.astype(float).fillna(0).round().to_numpy("int64")
            text = whole.astype(f"datetime64[{unit}]").astype(str)
            return pd.Series(text, column.index).mask(column.isna())

        return pd.Series(steps).mask(cells.isna()), to_dates
    numbers = pd.to_numeric(cells)
    if (numbers.dropna() % 1 == 0).all() and numbers.abs().max() < 2**53:
        return numbers, lambda column: column.astype(float).round().astype("Int64")
    return numbers, lambda column: column


def main(
    library: str, train: str, output: str, rows: str, seed: str, types: str, *given: str
) -> None:
    import numpy as np
    import pandas as pd

    with Path(types).open(newline="", encoding="utf-8") as stream:
        kinds = {row["column"]: row["type"] for row in csv.DictReader(stream)}
    real = pd.read_csv(train, dtype=str, keep_default_na=False, na_values=[""])
    names = [name for name in real if kinds.get(str(name)) in ("numeric", "date", "categorical")]
    # DataSynthesizer evaluates column names as Python, so it gets none of the user's.
    aliases = {f"v{at}": str(name) for at, name in enumerate(names) if real[name].notna().any()}
    encoded = {alias: encode(real[name], kinds[name]) for alias, name in aliases.items()}
    settings = {key: _value(text) for key, _, text in (item.partition("=") for item in given)}

    random.seed(int(seed))
    np.random.seed(int(seed))
    with tempfile.TemporaryDirectory() as scratch:
        job = Job(
            pd.DataFrame({alias: column for alias, (column, _) in encoded.items()}),
            [alias for alias, name in aliases.items() if kinds[name] == "categorical"],
            int(rows),
            int(seed),
            Path(scratch),
        )
        synthetic = LIBRARIES[library](job, **settings)
    decoded = {aliases[alias]: decode(synthetic[alias]) for alias, (_, decode) in encoded.items()}
    pd.DataFrame(decoded).reindex(columns=names).to_csv(output, index=False)


def _value(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return text


if __name__ == "__main__":
    if len(sys.argv) == 2:
        print(metadata.version(sys.argv[1]))
    elif len(sys.argv) < 7:
        sys.exit(__doc__)
    else:
        main(*sys.argv[1:])
