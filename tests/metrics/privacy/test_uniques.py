import pandas as pd
import pytest

from sdgrank.tables.microdata.roles import Roles
from tests.metrics.privacy.tables import scores

IDS = ["replicated_uniques", "disco"]


def test_a_worked_example():
    real = pd.DataFrame({"key": list("abcddeee"), "secret": list("xxxxyxxy")})
    synthetic = pd.DataFrame({"key": list("abbdeez"), "secret": list("yxxyxyx")})
    roles = Roles(quasi_identifiers=("key",), sensitive=("secret",))
    found = scores(real, synthetic, None, IDS, roles)
    # Only a is unique in both. The keys a, b and d lead to one value: right for b and one d.
    assert [found[it].number for it in IDS] == [1 / 8, 2 / 8]


def test_the_figures_of_synthpops_disclosure_vignette(shared):
    real = pd.read_csv(shared / "data" / "sd2011.csv")
    roles = Roles(quasi_identifiers=("sex", "age", "region", "placesize"), sensitive=("depress",))
    copy = scores(real, real, None, IDS, roles)
    assert [copy[it].number for it in IDS] == pytest.approx([0.4838, 0.533])
    half = scores(real, real[::2], None, IDS, roles)
    assert half["replicated_uniques"].details["unique_in_real"] == pytest.approx(0.4838)
    assert half["disco"].details["disclosive_in_real"]["depress"] == pytest.approx(0.533)


def test_a_synthetic_table_gets_what_synthpop_gives_it(shared):
    """The expected values are from `disclosure()` of synthpop 1.9-2, on these two tables."""
    real = pd.read_csv(shared / "data" / "sd2011.csv")
    mixed = real.assign(
        region=real.region.where(real.index % 3 > 0, real.region[::-1].values),
        depress=real.depress.where(real.index % 2 > 0, real.depress[::-1].values),
    )
    roles = Roles(quasi_identifiers=("sex", "age", "region", "placesize"), sensitive=("depress",))
    found = scores(real, pd.concat([mixed[:4000], mixed[:1000]]), None, IDS, roles)
    assert [found[it].number for it in IDS] == pytest.approx([0.1954, 0.1946])
