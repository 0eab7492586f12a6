"""Ledgers built in memory, statement by statement, honestly or not."""

import json
import secrets
import sqlite3
from contextlib import closing
from functools import cache
from pathlib import Path

from sdgrank.core.canonical import canonical_json, hash_bytes
from sdgrank.ledger.client.recording import evaluations_body
from sdgrank.ledger.contract import apply as contract
from sdgrank.ledger.contract.signing import Key
from sdgrank.ledger.contract.state import RANKINGS, State
from sdgrank.ledger.contract.statement import parse, sign
from sdgrank.ledger.stores.store import LedgerStore
from sdgrank.ranking import canonical as canonical_table
from sdgrank.ranking.rank import rank
from sdgrank.spec import canonical as canonical_spec
from sdgrank.spec.load import load_spec
from sdgrank.tables.scores.read import read_evaluations

PAPER = Path(__file__).parents[2] / "specs" / "paper"
TIME = "2027-01-01T00:00:00Z"
SECRETS = {"founder": 1, "manager": 2, "scientist": 3, "auditor": 4, "outsider": 5}
FOUNDER, MANAGER, SCIENTIST, AUDITOR, OUTSIDER = (
    Key(secret, name) for name, secret in SECRETS.items()
)


@cache
def _paper():
    spec = load_spec(PAPER / "spec.yaml")
    table = read_evaluations([PAPER / "evaluations.csv"], spec)
    return json.dumps([canonical_spec.to_canonical(spec), canonical_table.to_canonical(table)])


def paper_spec(**changes):
    return {**json.loads(_paper())[0], **changes}


def paper_table(generator=None, **cells):
    table = json.loads(_paper())[1]
    for metric, value in cells.items():
        row = next(row for row in table["rows"] if row[0] == generator)
        row[5 + table["metrics"].index(metric)] = value
    return table


class Chain(LedgerStore):
    """A stand-in store in memory, with shorthand for each kind of statement."""

    def __init__(self, where="memory", founder=FOUNDER, nonce=None):
        self.where, self.raws, self.values = where, [], {}
        if founder:
            self.add("genesis", {"name": founder.name, "nonce": nonce or secrets.token_hex(16)})

    @classmethod
    def staffed(cls, **options):
        """Statements 1 to 4: the founding, then grants to a manager, scientist and auditor."""
        chain = cls(**options)
        for role, key in (("manager", MANAGER), ("scientist", SCIENTIST), ("auditor", AUDITOR)):
            chain.grant(role, key)
        return chain

    @classmethod
    def ranked(cls, **options):
        """Also the paper's spec as statement 5, and its table as statement 6."""
        chain = cls.staffed(**options)
        chain.spec()
        chain.evaluations()
        return chain

    def statements(self, start=1):
        return iter(self.raws[start - 1 :])

    def read(self, key):
        return self.values.get(key)

    def state(self):
        return dict(self.values)

    def append(self, raw, carrier=None):
        self.values.update(contract.apply(self.read, parse(raw)))
        self.raws.append(raw)

    def close(self):
        pass

    def copy(self, length=None):
        twin = Chain(self.where, founder=None)
        twin.extend(self.raws[:length], None)
        return twin

    @property
    def head(self):
        return State(self.read).head()

    def signed(self, kind, body, by=FOUNDER):
        return sign(self.head, kind, body, by, TIME)

    def add(self, kind, body, by=FOUNDER):
        self.append(self.signed(kind, body, by))

    def grant(self, role, key, by=FOUNDER):
        self.add("grant", {"role": role, "key": key.public, "name": key.name}, by)

    def revoke(self, role, key, since=None, by=FOUNDER):
        body = {"role": role, "key": key.public, "compromised_since": since, "reason": ""}
        self.add("revoke", body, by)

    def spec(self, document=None, by=MANAGER):
        self.add("spec", {"spec": document or paper_spec(), "reason": ""}, by)

    def evaluations_body(self, table=None, purposes=()):
        spec = canonical_spec.from_canonical(json.loads(self.values["spec"]))
        result = rank(spec, canonical_table.from_canonical(table or paper_table(), spec), purposes)
        return evaluations_body(result, self.head.spec, "")

    def evaluations(self, table=None, purposes=(), by=SCIENTIST, **overrides):
        self.add("evaluations", {**self.evaluations_body(table, purposes), **overrides}, by)

    def release(self, generator="mice_lr", purpose="A", by=MANAGER, **overrides):
        ranking = State(self.read).get(RANKINGS).get(purpose, {"statement": 1})["statement"]
        body = {"evaluations": ranking, "purpose": purpose, "generator": generator}
        self.add("release", {**body, "sha256": "a" * 64, "reason": "", **overrides}, by)

    def audit(self, by=AUDITOR, **overrides):
        body = {"consistent": True, "purposes": [], "findings": [], "accepted": []}
        self.add("audit", {**body, "through": self.head.changed, **overrides}, by)

    def save(self, folder, *, pin=True):
        """As ledger.db and ledger.pin, in place of any that are there."""
        from sdgrank.ledger.stores.sqlite import SqliteStore

        (folder / "ledger.db").unlink(missing_ok=True)
        with SqliteStore(folder / "ledger.db") as store:
            store.append(self.raws[0], FOUNDER)
        write_rows(folder, self.raws, self.values)
        if pin:
            self.pin(folder / "ledger.pin")

    def pin(self, file):
        head = self.head
        seen = {"ledger": head.ledger, "length": head.length, "head": head.hash}
        file.write_text(json.dumps({"format": "sdgrank-pin/1", "where": "ledger.db", **seen}))


def write_rows(folder, raws, state=None):
    """What someone with write access to the file can do: no contract is asked."""
    with closing(sqlite3.connect(folder / "ledger.db")) as database, database:
        database.execute("DELETE FROM statements")
        rows = [(position, raw.decode()) for position, raw in enumerate(raws, 1)]
        database.executemany("INSERT INTO statements VALUES (?, ?)", rows)
        for key, value in (state or {}).items():
            database.execute("REPLACE INTO state VALUES (?, ?)", (key, value.decode()))


def sql(folder, command):
    with closing(sqlite3.connect(folder / "ledger.db")) as database:
        database.executescript(command)


def edited(raw, **fields):
    return canonical_json({**json.loads(raw), **fields})


def resigned(raw, key, **fields):
    document = {**json.loads(raw), "author": key.public, **fields}
    del document["signature"]
    return canonical_json({**document, "signature": key.sign(canonical_json(document))})


def some_hash(text):
    return hash_bytes(text.encode())
