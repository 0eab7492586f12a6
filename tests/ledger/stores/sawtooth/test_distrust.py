"""Commands against stand-in nodes that lie, lag, fail or ask for a password."""

import subprocess
import sys
from base64 import b64encode
from pathlib import Path

import pytest

from sdgrank.ledger.stores.sawtooth import layout
from sdgrank.ledger.stores.sawtooth.family import execute
from sdgrank.ledger.stores.sawtooth.layout import AddressLayout
from tests.ledger.chain import OUTSIDER, Chain, edited, paper_table
from tests.ledger.stores.sawtooth.raw import in_process
from tests.ledger.stores.sawtooth.stand_in import InvalidError, Validator
from tests.ledger.stores.sawtooth.stand_in_rest import ERRORS, RestApi

pytestmark = pytest.mark.usefixtures("short_pauses")


def state_of(*chains):
    state = {}
    for chain in chains:
        for raw in chain.raws:
            state |= execute(raw, state.get)
    return state


@pytest.fixture
def chain(paper, team, validator):
    """A ledger on the node, and its pin in the working folder."""
    chain = Chain.ranked()
    chain.pin(paper / "ledger.pin")
    validator.families[layout.FAMILY] = in_process
    validator.add_block(state_of(chain))
    return chain


@pytest.fixture
def second():
    api = RestApi(Validator())
    yield api
    api.close()
    api.validator.stop()


def swap_winner(state, at):
    state[at.state("rankings")] = state[at.state("rankings")].replace(b"mice_lr", b"mice_xx")


def edit_statement(state, at):
    state[at.statement(5)] = edited(state[at.statement(5)], tool="9")


def swap_addresses(state, at):
    spec, rankings = at.state("spec"), at.state("rankings")
    state[spec], state[rankings] = state[rankings], state[spec]


LIES = {
    "another winner": (swap_winner, 'stores as "rankings" does not follow from statement 6'),
    "an edited statement": (edit_statement, "Statement 5 of"),
    "a dropped statement": (lambda state, at: state.pop(at.statement(3)), "Statement 3 of"),
    "the last one hidden": (lambda state, at: state.pop(at.statement(6)), "saw statement 6"),
    "an added member": (
        lambda state, at: state.update({at.state("member/x"): b"member/x\n{}"}),
        'stores as "member/x" does not follow from any statement',
    ),
    "values at each other's addresses": (swap_addresses, 'stores as "spec" does not follow'),
    "no ledger at all": (lambda state, at: state.clear(), "ledger.pin"),
}


@pytest.mark.parametrize(("lie", "words"), LIES.values(), ids=LIES)
def test_a_node_that_lies_fails_the_audit(run, validator, api, chain, lie, words):
    run("audit", "--ledger", api.url)
    lie(validator.state, AddressLayout(chain.head.ledger))
    assert words in run("audit", "--ledger", api.url, status=1).said


def test_several_nodes_must_agree(findings, api, second, chain):
    fork = chain.copy(5)
    fork.evaluations(paper_table("mice_lr", AD="0.5"))
    second.validator.add_block(state_of(chain))
    assert not [code for code in findings(api.url, second.url) if "cop" in code]
    second.validator.add_block(state_of(chain.copy(5)))
    assert f"{second.url} ends at statement 5" in str(findings(api.url, second.url))
    second.validator.add_block(state_of(fork))
    assert "have forked" in str(findings(api.url, second.url, status=1))


@pytest.mark.parametrize("fault", ["closed", "no validator", "lost in the middle"])
def test_a_node_that_fails_gives_status_3_and_no_verdict(run, api, second, chain, fault):
    second.validator.add_block(state_of(chain))
    if fault == "closed":
        second.close()
    else:
        good = 1 if fault == "lost in the middle" else 0
        second.answer = lambda request: (
            second.honest_answer(request) if len(second.requests) <= good else ERRORS[18]
        )
    for command in (
        ("audit", "--key", "auditor", "--ledger", api.url),
        ("record", "spec", "--key", "manager", "--ledger"),
        ("ledger", "log", "--ledger"),
    ):
        failed = run(*command, second.url, status=3)
        assert (failed.stdout, second.url in failed.said) == ("", True)
    assert api.posted() == []


def test_no_ledger_is_founded_on_a_node_whose_validator_is_down(run, validator, api):
    validator.stop()
    assert "Validator Timed Out" in run("ledger", "init", "--ledger", api.url, status=3).said
    assert api.posted() == []


def test_neighbours_on_the_network_add_nothing_to_an_audit(run, validator, api, chain):
    def traffic():
        replies = []
        api.answer = lambda request: replies.append(api.honest_answer(request)) or replies[-1]
        report = run("audit", "--ledger", api.url, "--format", "json").stdout
        return report, [body.get("data") for _, body in replies]

    alone = traffic()
    others = {f"1cf126{number:064x}": b"intkey" for number in range(2000)}
    validator.add_block(state_of(Chain.ranked(), chain, Chain.staffed()) | others)
    assert traffic() == alone


def test_a_networks_only_ledger_needs_no_id(run, api, chain):
    Path("ledger.pin").unlink()
    audit = run("audit", "--ledger", api.url, "--format", "json").json()
    assert audit["ledger"]["id"] == chain.head.ledger


def test_an_empty_network_says_so(run, api):
    assert f"no ledger at {api.url}" in run("ledger", "log", "--ledger", api.url, status=1).said


def test_a_family_that_the_network_does_not_allow_is_named(run, validator, api):
    def turn_down(payload, state):
        raise InvalidError("", b"")

    validator.families[layout.FAMILY] = turn_down
    assert "transaction_families" in run("ledger", "init", "--ledger", api.url, status=3).said
    assert not Path("ledger.pin").exists()


@pytest.mark.parametrize("is_committed_later", [False, True])
def test_a_refusal_made_on_stale_state_is_not_believed(
    run, validator, api, chain, is_committed_later
):
    def abandon_the_block(payload, state):
        validator.families[layout.FAMILY] = in_process
        if is_committed_later:
            validator.add_block(state | execute(payload, state.get))
        in_process(payload, {})

    validator.families[layout.FAMILY] = abandon_the_block
    grant = ("ledger", "grant", "manager", OUTSIDER.public, "--key", "founder", "--ledger", api.url)
    assert run(*grant, "--format", "json").json()["position"] == 7
    assert len(validator.invalid) == 1
    run("audit", "--ledger", api.url)


def test_a_node_cannot_pass_off_a_dropped_write_as_one_already_made(run, validator, api, chain):
    def pretend(payload, state):
        raise InvalidError("Statement 2 already grants this.", b"unchanged")

    validator.families[layout.FAMILY] = pretend
    grant = ("ledger", "grant", "manager", OUTSIDER.public, "--key", "founder", "--ledger", api.url)
    assert "a write that the contract accepts. It said" in run(*grant, status=3).said


@pytest.mark.parametrize("pushed", [False, True])
def test_a_password_reaches_the_node_and_nothing_else(run, paper, validator, api, pushed):
    validator.families[layout.FAMILY] = in_process
    url = api.url.replace("//", "//user:s3cret@")
    start = [("ledger", "init"), ("ledger", "push", url)]
    said = [
        run(*command).said
        for command in (
            *(start if pushed else [("ledger", "init", "--ledger", url)]),
            ("record", "spec", "--ledger", url),
            ("record", "evaluations", "--ledger", url),
            ("ledger", "export", "ledger.jsonl", "--ledger", url),
            ("audit", "--ledger", url, "-o", "audit.json"),
        )
    ]
    api.close()
    said.append(run("audit", "--ledger", url, status=3).said)
    written = [*(file.read_bytes() for file in paper.iterdir() if file.is_file()), *api.posted()]
    assert b"s3cret" not in b"".join(written) + "".join(said).encode()
    sent = {request.headers["Authorization"] for request in api.requests}
    assert sent == {f"Basic {b64encode(b'user:s3cret').decode()}"}


def test_the_client_works_where_the_sdk_is_absent(folder, validator, api):
    validator.families[layout.FAMILY] = in_process
    program = (
        "import sys; sys.modules.update(dict.fromkeys("
        "['sawtooth_sdk', 'sawtooth_signing', 'secp256k1', 'zmq']));"
        "from sdgrank.cli.main import main; main()"
    )
    command = [sys.executable, "-c", program, "ledger", "init", "--ledger", api.url]
    subprocess.run(command, check=True, capture_output=True)
    assert len(validator.committed) == 1
