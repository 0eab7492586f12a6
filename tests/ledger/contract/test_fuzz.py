from itertools import islice

from tests.ledger import fuzz


def test_a_short_run_raises_only_refusals_and_gets_past_the_signature():
    reached = set(islice(fuzz.outcomes(seed=1), 700))
    assert reached >= {
        "accepted",
        "malformed",
        "invalid-spec",
        "invalid-evaluations",
        "spec refused",
    }
