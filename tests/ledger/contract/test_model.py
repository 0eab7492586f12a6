"""Random histories: the contract against a model written apart from it, in plain sets."""

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from sdgrank.ledger.client.replay import Replay
from sdgrank.ledger.contract.refusal import RefusalError
from sdgrank.ledger.contract.schema import ROLES
from sdgrank.ledger.contract.state import State
from tests.ledger.chain import (
    AUDITOR,
    FOUNDER,
    MANAGER,
    OUTSIDER,
    SCIENTIST,
    Chain,
    paper_spec,
    paper_table,
)

KEYS = [FOUNDER, MANAGER, SCIENTIST, AUDITOR, OUTSIDER]
keys, roles = st.sampled_from(KEYS), st.sampled_from(ROLES)
# With this attribute disclosure for mice_lr, who wins purposes A and C.
WINNERS = {"0.314": {"A": "mice_lr", "C": "im"}, "0.414": {"A": "mpom", "C": "im"}}


class Ledger(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.chain = Chain.ranked()
        self.held = {(FOUNDER, role) for role in ROLES[:3]}
        self.held |= {(MANAGER, "manager"), (SCIENTIST, "scientist"), (AUDITOR, "auditor")}
        self.ever = set(self.held)
        self.spec, self.tables = None, {"A": "0.314", "C": "0.314"}
        self.released, self.audited = set(), set()

    def attempt(self, act, by, role, is_allowed):
        before = self.chain.state()
        try:
            act()
        except RefusalError:
            assert not (is_allowed and (by, role) in self.held)
            assert self.chain.state() == before
            return False
        assert is_allowed
        assert (by, role) in self.held
        if role != "auditor":
            self.audited.clear()
        return True

    @rule(by=keys, key=keys, role=roles)
    def grant(self, by, key, role):
        would_hold = {it for holder, it in self.ever if holder is key} | {role}
        is_independent = would_hold == {"auditor"} or "auditor" not in would_hold
        is_allowed = is_independent and (key, role) not in self.held
        if self.attempt(lambda: self.chain.grant(role, key, by), by, "admin", is_allowed):
            self.held.add((key, role))
            self.ever.add((key, role))

    @rule(by=keys, key=keys, role=roles)
    def revoke(self, by, key, role):
        rest = self.held - {(key, role)}
        is_allowed = rest != self.held and any(it == "admin" for _, it in rest)
        if self.attempt(lambda: self.chain.revoke(role, key, by=by), by, "admin", is_allowed):
            self.held = rest

    @rule(by=keys, name=st.sampled_from(["one", "two"]))
    def record_spec(self, by, name):
        spec = paper_spec(name=name)
        if self.attempt(lambda: self.chain.spec(spec, by), by, "manager", name != self.spec):
            self.spec, self.tables, self.released = name, {}, set()

    @rule(by=keys, cell=st.sampled_from(list(WINNERS)), purposes=st.sampled_from(["A", "C", "AC"]))
    def record_evaluations(self, by, cell, purposes):
        def act():
            self.chain.evaluations(paper_table("mice_lr", AD=cell), list(purposes), by)

        if self.attempt(act, by, "scientist", any(self.tables.get(it) != cell for it in purposes)):
            self.tables.update(dict.fromkeys(purposes, cell))
            self.released = {it for it in self.released if it[0] not in purposes}

    @rule(
        by=keys,
        purpose=st.sampled_from("AC"),
        generator=st.sampled_from(["mice_lr", "mpom", "im"]),
        reason=st.sampled_from(["", "Licence"]),
    )
    def release(self, by, purpose, generator, reason):
        def act():
            self.chain.release(generator, purpose, by, reason=reason)

        is_allowed = (
            purpose in self.tables
            and (purpose, generator) not in self.released
            and (reason or WINNERS[self.tables[purpose]][purpose] == generator)
        )
        if self.attempt(act, by, "manager", is_allowed):
            self.released.add((purpose, generator))

    @rule(by=keys)
    def audit(self, by):
        if self.attempt(lambda: self.chain.audit(by), by, "auditor", by not in self.audited):
            self.audited.add(by)

    @rule(choice=st.integers(0))
    def send_again(self, choice):
        raw = self.chain.raws[choice % len(self.chain.raws)]
        self.attempt(lambda: self.chain.append(raw), FOUNDER, "admin", False)

    @invariant()
    def roles_and_winners_agree(self):
        state = State(self.chain.read)
        assert {(key, it) for key in KEYS for it in state.member(key.public).roles} == self.held
        rankings = state.get("rankings")
        first = {it: rankings[it]["ranking"][0]["generator"] for it in "AC" if it in rankings}
        assert first == {it: WINNERS[cell][it] for it, cell in self.tables.items()}

    def teardown(self):
        assert [it.raw for it in Replay(self.chain).verified(None)] == self.chain.raws


TestLedger = Ledger.TestCase
TestLedger.settings = settings(max_examples=20, stateful_step_count=40)
