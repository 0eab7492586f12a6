"""Each rule of the contract, with a case that it accepts and one that it refuses."""

import json

import pytest

from sdgrank.ledger.contract.decisions import RELEASES_REMEMBERED
from sdgrank.ledger.contract.refusal import RefusalError
from sdgrank.ledger.contract.signed import MAX_BYTES
from sdgrank.ledger.contract.signing import Key
from sdgrank.ledger.contract.state import State
from sdgrank.ledger.contract.statement import parse
from tests.ledger.chain import (
    AUDITOR,
    FOUNDER,
    MANAGER,
    OUTSIDER,
    SCIENTIST,
    Chain,
    paper_spec,
    paper_table,
    resigned,
    some_hash,
)

ERROR = {"severity": "error", "code": "x", "message": "y"}


@pytest.fixture
def chain():
    return Chain.ranked()


def purpose_a(**fields):
    spec = paper_spec()
    spec["purposes"]["A"].update(fields)
    return spec


def refusal(act):
    with pytest.raises(RefusalError) as refused:
        act()
    return refused.value


def unranked(chain, table, purposes=()):
    body = {"spec": chain.head.spec, "table": table, "purposes": list(purposes), "reason": ""}
    chain.add("evaluations", {**body, "result": some_hash("any")}, SCIENTIST)


ACTS = {
    "grant": ("admin", lambda chain, by: chain.grant("manager", OUTSIDER, by)),
    "revoke": ("admin", lambda chain, by: chain.revoke("manager", FOUNDER, by=by)),
    "spec": ("manager", lambda chain, by: chain.spec(paper_spec(name="New"), by)),
    "evaluations": (
        "scientist",
        lambda chain, by: chain.evaluations(paper_table("bn", AD="0"), by=by),
    ),
    "release": ("manager", lambda chain, by: chain.release(by=by)),
    "audit": ("auditor", lambda chain, by: chain.audit(by)),
    "moved": ("admin", lambda chain, by: chain.add("moved", {"to": "http://node.invalid"}, by)),
}


@pytest.mark.parametrize(("role", "act"), ACTS.values(), ids=ACTS)
def test_each_kind_takes_its_role_and_no_other(chain, role, act):
    holders = {"admin": Key(99), "manager": MANAGER, "scientist": SCIENTIST, "auditor": AUDITOR}
    chain.grant("admin", holders["admin"])
    allowed = holders.pop(role)
    for key in (*holders.values(), OUTSIDER):
        assert refusal(lambda key=key: act(chain, key)).code == "role"
    act(chain, allowed)
    assert chain.head.length == 8


REFUSED = {
    "second genesis": (lambda it: it.append(Chain().raws[0]), "other-ledger"),
    "late genesis": (lambda it: it.add("genesis", {"name": "", "nonce": "0" * 32}), "malformed"),
    "unknown kind": (lambda it: it.add("delete", {}), "malformed"),
    "unknown field": (lambda it: it.audit(note=""), "malformed"),
    "true as a position": (lambda it: it.audit(through=True), "malformed"),
    "later format": (lambda it: it.append(resigned(it.raws[5], SCIENTIST, format="x/2")), "format"),
    "point off the curve": (
        lambda it: it.add("grant", {"role": "admin", "key": "02" + "0" * 64, "name": ""}),
        "malformed",
    ),
    "credentials in a move": (lambda it: it.add("moved", {"to": "http://a:b@c"}), "malformed"),
    "auditor made manager": (lambda it: it.grant("manager", AUDITOR), "independence"),
    "scientist made auditor": (lambda it: it.grant("auditor", SCIENTIST), "independence"),
    "role held": (lambda it: it.grant("manager", MANAGER), "unchanged"),
    "role never held": (lambda it: it.revoke("admin", MANAGER), "not-held"),
    "last admin": (lambda it: it.revoke("admin", FOUNDER), "last-admin"),
    "compromised in future": (lambda it: it.revoke("manager", MANAGER, since=8), "stale"),
    "not normalised": (lambda it: it.spec(purpose_a(desired={"AD": "1/2"})), "invalid-spec"),
    "not disjoint": (lambda it: it.spec(purpose_a(undesired={"SC": "1"})), "invalid-spec"),
    "spec not canonical": (lambda it: it.spec(purpose_a(desired={"AD": "1.0"})), "invalid-spec"),
    "huge exponent": (lambda it: it.spec(purpose_a(desired={"AD": "1e-3000000"})), "invalid-spec"),
    "old spec": (lambda it: it.evaluations(spec=4), "stale"),
    "unknown purpose": (lambda it: unranked(it, paper_table(), ["Z"]), "malformed"),
    "a gap": (lambda it: unranked(it, paper_table("bn", AD=None)), "invalid-evaluations"),
    "cell not canonical": (
        lambda it: unranked(it, paper_table("bn", AD="0.10")),
        "invalid-evaluations",
    ),
    "a column beyond the spec": (
        lambda it: unranked(it, {**paper_table(), "metrics": [*"ABCDEFGH"]}),
        "invalid-evaluations",
    ),
    "same evaluations": (lambda it: it.evaluations(purposes=["B"]), "unchanged"),
    "second place": (lambda it: it.release("mpom", reason=" "), "needs-reason"),
    "unknown generator": (lambda it: it.release("gan", reason="Why not"), "not-ranked"),
    "old ranking": (lambda it: it.release(evaluations=5), "stale"),
    "old audit": (lambda it: it.audit(through=5), "stale"),
    "passed with an error": (lambda it: it.audit(findings=[ERROR]), "malformed"),
}


@pytest.mark.parametrize(("act", "code"), REFUSED.values(), ids=REFUSED)
def test_refusals(chain, act, code):
    assert refusal(lambda: act(chain)).code == code


def test_independence_outlasts_a_revocation(chain):
    chain.revoke("auditor", AUDITOR)
    chain.revoke("scientist", SCIENTIST)
    assert refusal(lambda: chain.grant("manager", AUDITOR)).code == "independence"
    assert refusal(lambda: chain.grant("auditor", SCIENTIST)).code == "independence"
    chain.grant("auditor", AUDITOR)


def test_a_compromised_key_loses_every_role_for_good_but_the_last_admin_stays(chain):
    chain.revoke("scientist", FOUNDER, since=3)
    assert list(State(chain.read).member(FOUNDER.public).roles) == ["admin"]
    assert refusal(lambda: chain.grant("manager", FOUNDER)).code == "compromised"
    chain.grant("admin", MANAGER)
    chain.revoke("scientist", FOUNDER, since=2, by=MANAGER)
    assert State(chain.read).member(FOUNDER.public).roles == {}
    assert refusal(lambda: chain.revoke("admin", MANAGER, by=MANAGER)).code == "last-admin"


def test_an_excluded_generator_is_not_released_for_any_reason(chain):
    chain.spec(purpose_a(require={"AD": {"max": "1/3"}}))
    assert refusal(lambda: chain.release(evaluations=6)).code == "stale"
    chain.evaluations()
    assert "fails AD" in refusal(lambda: chain.release("mpom", reason="Please")).reason


def test_a_failed_audit_is_a_valid_statement(chain):
    chain.audit(consistent=False, findings=[ERROR])
    assert (chain.head.length, chain.head.changed) == (7, 6)


def test_state_does_not_grow_with_history(chain):
    sizes = []
    for number in range(RELEASES_REMEMBERED + 20):
        chain.release(sha256=f"{number:064x}")
        sizes.append((len(chain.values), len(json.loads(chain.values["releases"]))))
    assert sizes[RELEASES_REMEMBERED - 1] == sizes[-1] == (8, RELEASES_REMEMBERED)


@pytest.mark.parametrize(
    "raw",
    [
        b"",
        b"[]",
        b"\xff",
        b'{"a":1.0}',
        b'{"a":NaN}',
        b'{"a":1,"a":1}',
        b'{"a":"\\ud800"}',
        b'{"a":%b}' % (b"9" * 5000),
        b'{"a":%b}' % (b"[" * 11 + b"]" * 11),
        b"[" * 100_000,
    ],
    ids=lambda raw: repr(raw[:15]),
)
def test_bytes_that_are_no_canonical_object(raw):
    assert refusal(lambda: parse(raw)).code == "malformed"


class TestLimits:
    def table(self, labels):
        return {**paper_table(), "rows": sorted([*it, False, "", *"12345678"] for it in labels)}

    def reason(self, act):
        refused = refusal(act)
        assert refused.code == "limit"
        return refused.reason

    def test_size(self):
        assert "4 MiB" in self.reason(lambda: parse(b" " * (MAX_BYTES + 1)))

    def test_a_spec(self, chain):
        many = paper_spec(generators=["g"] * 50_000)
        assert "entries" in self.reason(lambda: chain.spec(many))
        assert "name" in self.reason(lambda: chain.spec(purpose_a(desired={"x" * 201: "1"})))

    def test_cells_are_counted_before_they_are_read(self, chain):
        table = {**paper_table(), "rows": [["1e300"] * 250_000]}
        assert "cells" in self.reason(lambda: unranked(chain, table))

    def test_absent_rows_count_as_work(self, chain):
        diagonal = self.table((f"g{at}", f"d{at}", "") for at in range(900))
        assert "steps of ranking" in self.reason(lambda: unranked(chain, diagonal))

    def test_a_label(self, chain):
        assert "label" in self.reason(lambda: unranked(chain, self.table([("g" * 201, "", "")])))

    def test_a_small_statement_cannot_ask_for_a_huge_result(self, chain):
        purpose = {"indicators": {"privacy": "1"}, "desired": {"AD": "1"}}
        chain.spec(paper_spec(purposes={f"p{at}": purpose for at in range(500)}))
        table = self.table((f"{at:0200}", "", "") for at in range(100))
        assert "bytes of rankings" in self.reason(lambda: unranked(chain, table))
