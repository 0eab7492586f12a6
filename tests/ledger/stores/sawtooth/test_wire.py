"""The client's bytes are those of the SDK's messages and of sawtooth_signing."""

from hypothesis import given
from hypothesis import strategies as st

from sdgrank.ledger.contract.signing import ORDER, Key
from sdgrank.ledger.stores.sawtooth import layout
from sdgrank.ledger.stores.sawtooth.wire import Transaction, sign_batch
from tests.ledger.stores.sawtooth import sdk

words = st.text(max_size=20)
transactions = st.builds(
    Transaction,
    family=words,
    version=words,
    prefixes=st.lists(st.binary(min_size=1, max_size=35).map(bytes.hex), max_size=3),
    nonce=words,
    payload=st.builds(bytes.__mul__, st.binary(max_size=40), st.sampled_from([1, 9, 2000])),
)


@given(st.lists(transactions, min_size=1, max_size=3), st.integers(1, ORDER - 1))
def test_a_batch_is_byte_for_byte_the_sdks(transactions, secret):
    ours = sign_batch(transactions, Key(secret))
    theirs = sdk.batch_list(transactions, sdk.signer(secret))
    assert ours.body == theirs.SerializeToString()
    assert ours.id == theirs.batches[0].header_signature


def test_the_addresses_of_version_1_never_change():
    ledger = layout.AddressLayout("sha256:" + "0123456789abcdef" * 4)
    own = "0123456789abcdef" * 2
    assert ledger.index_entry == f"6c4b3700{own}{'0' * 30}"
    assert ledger.statement(1) == f"6c4b3701{own}00{'0' * 26}00"
    assert ledger.statement(32) == f"6c4b3701{own}00{'0' * 26}1f"
    assert ledger.statement(33) == f"6c4b3701{own}00{'0' * 25}100"
    assert ledger.state("head") == f"6c4b3701{own}019f2e6d33a3717ee826353a404ba4"
    assert layout.pack("head", b"{}") == b"head\n{}"
