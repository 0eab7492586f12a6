import pytest

from sdgrank.core.errors import InputError, UnfinishedError, UsageError
from sdgrank.ledger.stores.sawtooth import commit as commit_module
from sdgrank.ledger.stores.sawtooth.commit import WAIT_VARIABLE, commit
from sdgrank.ledger.stores.sawtooth.wire import Transaction, sign_batch
from tests.ledger.chain import FOUNDER
from tests.ledger.stores.sawtooth.stand_in import InvalidError
from tests.ledger.stores.sawtooth.stand_in_rest import ERRORS, HANG_UP

pytestmark = pytest.mark.usefixtures("short_pauses")

BATCH = sign_batch([Transaction("demo", "1", ["ab"], "n", b"x")], FOUNDER)


@pytest.fixture
def applied(validator):
    payloads = []
    validator.families["demo"] = lambda payload, state: payloads.append(payload)
    return payloads


def send(node):
    return commit(node, BATCH, lambda line: None)


def test_a_write_is_sent_once_and_never_asks_the_validator_to_wait(api, node, applied):
    assert send(node).name == "COMMITTED"
    assert (applied, api.posted()) == ([b"x"], [BATCH.body])
    assert not any("wait" in request.query for request in api.requests)


def test_a_refusal_comes_back_in_the_processors_words(validator, node):
    def refuse(payload, state):
        raise InvalidError("Not a manager.", b"role")

    validator.families["demo"] = refuse
    status = send(node)
    assert (status.name, status.message, status.extended_data) == (
        "INVALID",
        "Not a manager.",
        b"role",
    )


def test_a_full_queue_is_met_with_growing_pauses(api, node, applied, monkeypatch):
    pauses = []
    monkeypatch.setattr(commit_module.random, "uniform", lambda low, high: pauses.append(0) or high)
    monkeypatch.setattr(commit_module, "time", Clock())
    api.answer = lambda request: (
        ERRORS[31] if request.body and len(pauses) < 7 else api.honest_answer(request)
    )
    assert send(node).name == "COMMITTED"
    assert commit_module.time.slept[:7] == [0.002, 0.004, 0.008, 0.016, 0.032, 0.05, 0.05]
    assert api.posted() == [BATCH.body] * 8


@pytest.mark.parametrize("fault", [HANG_UP, ERRORS[17], ERRORS[18], (504, "Gateway Timeout")])
@pytest.mark.parametrize("request_number", [2, 3])
def test_after_a_lost_reply_the_same_bytes_go_again(api, node, applied, fault, request_number):
    def lose_one_reply(request):
        reply = api.honest_answer(request)
        return fault if len(api.requests) == request_number else reply

    api.answer = lose_one_reply
    assert send(node).name == "COMMITTED"
    assert (api.posted(), applied) == ([BATCH.body] * 2, [b"x"])


def test_a_batch_that_a_restart_forgot_goes_again(validator, api, node):
    def restart_once(request):
        if len(api.requests) == 3:
            validator.stop()
            validator.families["demo"] = lambda payload, state: None
            validator.start()
        return api.honest_answer(request)

    api.answer = restart_once
    assert send(node).name == "COMMITTED"
    assert api.posted() == [BATCH.body] * 2


class Clock:
    """Time that passes only in sleep."""

    def __init__(self, pace=1):
        self.pace, self.slept = pace, []
        self.sleep = self.slept.append

    def monotonic(self):
        return self.pace * sum(self.slept)


def test_a_pending_batch_shows_progress_until_the_deadline(api, node, monkeypatch):
    monkeypatch.setenv(WAIT_VARIABLE, "12")
    monkeypatch.setattr(commit_module, "POLL_SECONDS", 0)
    monkeypatch.setattr(commit_module, "time", Clock(pace=1000))
    lines = []
    with pytest.raises(UnfinishedError, match=r"12 s.*sdgrank processor.*may still be committed"):
        commit(node, BATCH, lines.append)
    assert lines == [f"Waiting for the network to commit ({at} s of 12)." for at in (2, 8)]
    assert len(api.posted()) == 1


@pytest.mark.parametrize(
    ("fault", "ending"),
    [
        (ERRORS[31], r"after 9\d s.*Nothing was written"),
        (ERRORS[17], r"after 2\d s.*may still be committed"),
    ],
)
def test_giving_up_says_what_is_known(api, node, monkeypatch, fault, ending):
    monkeypatch.setattr(commit_module, "time", Clock(pace=100))
    api.answer = lambda request: fault if request.body else api.honest_answer(request)
    with pytest.raises(UnfinishedError, match=ending):
        send(node)


def test_a_closed_port_fails_at_once(api, node, monkeypatch):
    monkeypatch.setattr(commit_module, "time", Clock())
    api.close()
    with pytest.raises(UnfinishedError, match=f"Cannot reach {api.url}: Connection refused"):
        send(node)
    assert commit_module.time.slept == []


def test_a_key_outside_the_transactor_policy_is_told_so(api, node):
    api.denied_keys = {FOUNDER.public}
    with pytest.raises(InputError, match="sdgrank network admit"):
        send(node)


def test_a_bad_deadline_is_refused_before_anything_is_sent(api, node, monkeypatch):
    monkeypatch.setenv(WAIT_VARIABLE, "2 min")
    with pytest.raises(UsageError, match="whole number of seconds"):
        send(node)
    assert api.requests == []
