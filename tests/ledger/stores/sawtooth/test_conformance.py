"""The suite that the file store passes. `make test-sawtooth URL=…` runs it on a real network."""

from tests.ledger.conformance import CommandConformance, PushConformance, StoreConformance


class TestStore(StoreConformance):
    pass


class TestCommands(CommandConformance):
    pass


class TestPush(PushConformance):
    pass
