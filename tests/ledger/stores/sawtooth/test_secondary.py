"""The client against the stand-in as a PBFT secondary, which never learns of an invalid batch."""

import pytest

from sdgrank.core.errors import UnfinishedError
from sdgrank.ledger.contract.refusal import RefusalError
from sdgrank.ledger.contract.signing import Key
from sdgrank.ledger.stores.location import open_store
from sdgrank.ledger.stores.sawtooth import commit, layout, settings
from tests.ledger.chain import FOUNDER, SCIENTIST, Chain
from tests.ledger.stores.sawtooth import stand_in_governance as governance
from tests.ledger.stores.sawtooth.raw import carrying, in_process
from tests.ledger.stores.sawtooth.sdk import pb

pytestmark = pytest.mark.usefixtures("closed", "short_pauses")


@pytest.fixture
def chain():
    return Chain.staffed()


@pytest.fixture
def store(validator, api, chain):
    validator.families[layout.FAMILY] = in_process
    with open_store(api.url, chain.head.ledger) as store:
        store.extend(chain.raws, FOUNDER)
        api.requests.clear()
        yield store


def grant(chain, author=FOUNDER, secret=100):
    return chain.signed("grant", {"role": "auditor", "key": Key(secret).public, "name": ""}, author)


def test_what_the_contract_refuses_is_never_sent(api, store, chain):
    with pytest.raises(RefusalError, match="takes the role admin"):
        store.append(grant(chain, SCIENTIST), SCIENTIST)
    assert api.posted() == []


def test_a_lost_race_is_answered_though_its_batch_stays_pending(
    validator, api, store, chain, monkeypatch
):
    def let_another_in_first(request):
        if request.body:
            validator.submit(pb.BatchList.FromString(rival.body).batches[0])
            assert validator.wait_until(lambda: rival.id in validator.committed)
        return api.honest_answer(request)

    monkeypatch.setattr(commit, "POLL_SECONDS", 0)
    rival, api.answer = carrying(chain, grant(chain, secret=101)), let_another_in_first
    with pytest.raises(RefusalError, match="signed for position 5, not 6"):
        store.append(grant(chain), FOUNDER)
    assert validator.wait_until(lambda: validator.stranded)
    assert len(api.posted()) == 1


def test_a_node_that_missed_the_block_is_given_another(validator, api, store, chain, monkeypatch):
    def hide_the_newest_block(request):
        if len(api.posted()) == 1 and request.path == "/batch_statuses":
            return 200, {"data": [{"status": "PENDING"}]}
        if len(api.posted()) == 1 and request.path.startswith("/state/"):
            request.query["head"] = before
        return api.honest_answer(request)

    monkeypatch.setattr(commit, "NUDGE_SECONDS", 0)
    before, api.answer = validator.head, hide_the_newest_block
    store.append(raw := grant(chain), FOUNDER)
    assert validator.wait_until(lambda: not validator.pending)
    assert (len(set(api.posted())), validator.stranded) == (2, set())
    assert list(store.statements(5)) == [raw]


def test_with_two_of_five_gone_nothing_is_sent(validator, api, store, chain, monkeypatch):
    monkeypatch.setattr(commit, "QUORUM_SECONDS", 0)
    del validator.peers[:2]
    with pytest.raises(UnfinishedError, match=r"3 of the 5 nodes; a write needs 4\. Nothing was"):
        store.append(grant(chain), FOUNDER)
    assert api.posted() == []


def test_a_write_waits_for_peers_that_are_on_their_way(validator, api, store, chain):
    def return_one_by_one(request):
        reply = api.honest_answer(request)
        if request.path == "/peers":
            validator.peers = [*validator.peers, absent.pop()]
        return reply

    absent, validator.peers, api.answer = validator.peers * 2, [], return_one_by_one
    store.append(grant(chain), FOUNDER)
    assert store.statement(5)


def test_with_one_of_four_gone_the_engine_is_named(validator, store, chain, monkeypatch):
    monkeypatch.setenv(commit.WAIT_VARIABLE, "0")
    monkeypatch.setattr(commit, "POLL_SECONDS", 0)
    governance.set_setting(validator.state, settings.MEMBERS, '["a", "b", "c", "d"]')
    del validator.peers[:2]
    with pytest.raises(UnfinishedError, match="3 of the 4 nodes; the released PBFT engine needs 4"):
        store.append(grant(chain), FOUNDER)


@pytest.mark.parametrize(
    ("members", "least", "released"), [(4, 3, 4), (5, 4, 4), (6, 4, 4), (7, 5, 6), (8, 6, 6)]
)
def test_quorums(members, least, released):
    assert (settings.least_quorum(members), settings.released_quorum(members)) == (least, released)
