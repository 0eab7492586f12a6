import pytest

from tests.ledger.conformance import CommandConformance, StoreConformance


@pytest.fixture
def where(tmp_path):
    return str(tmp_path / "kept.db")


class TestStore(StoreConformance):
    pass


class TestCommands(CommandConformance):
    pass
