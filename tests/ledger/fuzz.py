"""Looks for input that makes a parser or the contract raise anything but a refusal.

    python -m tests.ledger.fuzz SECONDS [SEED]

Changed bytes would all stop at the signature, so most statements are signed again once changed.
"""

import copy
import json
import random
import sys
import time
from collections import Counter

from sdgrank.core.errors import InputError
from sdgrank.ledger.audit.history import History
from sdgrank.ledger.client.pin import parse_pin
from sdgrank.ledger.client.replay import Replay
from sdgrank.ledger.contract import apply as contract
from sdgrank.ledger.contract.refusal import RefusalError
from sdgrank.ledger.contract.statement import parse
from sdgrank.report.ledger.statements import summary
from sdgrank.spec.canonical import from_canonical, to_canonical
from sdgrank.spec.document import Document
from sdgrank.spec.load import valid_spec
from tests.ledger.chain import (
    AUDITOR,
    FOUNDER,
    MANAGER,
    PAPER,
    SCIENTIST,
    Chain,
    paper_spec,
    paper_table,
    resigned,
)

KEYS = {key.public: key for key in (FOUNDER, MANAGER, SCIENTIST, AUDITOR)}
VALUES = [
    *(None, True, False, 0, 1, -1, 6, 10**14, [], {}, [[]], [None], [{}], {"": {}}, ["A", "A"]),
    *("", " ", "0", "1", "-1", "1/0", "0/1", "1/3", "1e300", "1e-400", "1e999999", "NaN", "٣"),
    *("A", "AD", "privacy", "closer", "pooled", "worst", "é😀", "\0", "\n", "9" * 400, "a" * 64),
]
NAMES = [
    "to",
    "precision",
    "with",
    "require",
    "undesired",
    "min",
    "manager",
    "generators",
    "datasets",
    "table",
    "columns",
    "types",
    "generator",
    "rewards_worse",
    "AD",
    "privacy",
    "",
]
TOKENS = [
    b"&a ",
    b"*a",
    b"<<: ",
    b"!!",
    b"? ",
    b"- ",
    b"\n",
    b"\t",
    b'"',
    b"{",
    b"[",
    b"]",
    b"}",
    b",",
    b":",
    b"\\u",
    b"\xff",
    b"\0",
    b"1e999",
    b"%",
    b"---\n",
    b"~",
    b"0",
    b"/",
]


def seeds():
    """A statement of every kind, each with the ledger that it was added to."""
    chain = Chain.ranked(nonce="0" * 32)
    chain.release()
    chain.audit(findings=[{"severity": "warning", "code": "a", "message": "b"}], accepted=["a"])
    spec = paper_spec(method={"ties": "average", "runs": "pooled", "missing": "worst"})
    spec["metrics"]["AD"].update({"precision": "1/100", "with": {"k": "1", "columns": ["a"]}})
    spec["purposes"]["C"].update(require={"PCD": {"max": "1/2"}}, undesired={"SC": "1"})
    chain.spec(spec)
    table = paper_table("bn", AD=None)
    table["rows"] = [[row[0], "d", run, *row[3:]] for row in table["rows"][:4] for run in "12"]
    chain.evaluations(table, ["A", "C"])
    chain.revoke("scientist", SCIENTIST, since=6)
    chain.add("withdraw", {"release": 7, "reason": "Recalled"})
    pin = {"ledger": chain.head.ledger, "length": 7, "head": chain.head.ledger}
    chain.add("abandon", {"pins": [pin], "reason": "Merged"})
    scaled = paper_spec(version=2)
    scaled["method"]["points"] = "scale"
    for it in scaled["metrics"].values():
        it.update(
            {"best": "0", "worst": "9"} if it["better"] != "higher" else {"best": "9", "worst": "0"}
        )
    chain.spec(scaled)
    table = paper_table()
    intervals = [["bn", "", "", "AD", "0", "1"]]
    leaks, budgets = [["bn", "", "", "found", 2, None, "a"]], [["bn", "", "", "1", "0.5"]]
    table |= {"format": "sdgrank-evaluations/2", "intervals": intervals}
    chain.evaluations(table, by=FOUNDER, notes={"leaks": leaks, "budgets": budgets})
    chain.add("moved", {"to": "http://node.invalid"})
    return [(chain.copy(length), raw) for length, raw in enumerate(chain.raws)]


def changed_bytes(data, chance):
    for _ in range(chance.randint(1, 3)):
        at, other = chance.randrange(len(data) + 1), chance.randrange(len(data) + 1)
        insert = chance.choice([*TOKENS, b"", chance.randbytes(1), data[other : other + 30]])
        data = data[:at] + insert + data[at + chance.choice([0, 1, 1, 5]) :]
    return data


def changed_document(document, chance):
    for _ in range(chance.randint(1, 2)):
        holders = [document]
        for it in holders:
            items = it.values() if isinstance(it, dict) else it
            holders.extend(item for item in items if isinstance(item, dict | list))
        holder = chance.choice(holders)
        value = copy.deepcopy(chance.choice(holders if chance.random() < 0.15 else VALUES))
        places = list(holder) if isinstance(holder, dict) else range(len(holder))
        if places and chance.random() < 0.8:
            holder[place := chance.choice(places)] = value
            if chance.random() < 0.2:
                del holder[place]
        elif isinstance(holder, dict):
            holder[chance.choice(NAMES)] = value
        else:
            holder.append(value)
    return document


def try_statement(before, raw):
    try:
        statement = parse(raw)
        changes = contract.apply(before.read, statement)
    except RefusalError as refusal:
        return refusal.code
    # What the contract accepts, every later reader must be able to show and to audit.
    after = Chain(founder=None)
    after.raws, after.values = [*before.raws, raw], {**before.values, **changes}
    history = History(replay := Replay(after))
    for it in replay.verified(None):
        history.note(it)
    history.warnings()
    summary(statement)
    return "accepted"


def try_spec(data):
    try:
        spec = valid_spec(Document(data, "spec.yaml"))
    except InputError:
        return "spec refused"
    assert from_canonical(to_canonical(spec)).hash == spec.hash
    return "spec accepted"


def try_pin(data):
    try:
        parse_pin(data, "ledger.pin")
    except InputError:
        return "pin refused"
    return "pin accepted"


def outcomes(seed):
    chance, statements = random.Random(seed), seeds()
    specs = [file.read_bytes() for file in (PAPER / "spec.yaml", PAPER.parent / "registry.yaml")]
    head = statements[-1][0].head
    pin = {
        "format": "sdgrank-pin/1",
        "where": "x",
        "ledger": head.ledger,
        "length": 1,
        "head": head.hash,
    }
    while True:
        before, raw = chance.choice(statements)
        yield try_statement(before, changed_bytes(raw, chance))
        for _ in range(5):
            document = json.loads(raw)
            key = KEYS[document["author"]]
            changed_document(document if chance.random() < 0.2 else document["body"], chance)
            yield try_statement(before, resigned(raw, key, **document))
        yield try_spec(changed_bytes(chance.choice(specs), chance))
        rich_spec = json.loads(statements[8][1])["body"]["spec"]
        yield try_spec(json.dumps(changed_document(rich_spec, chance)).encode())
        yield try_pin(json.dumps(changed_document(dict(pin), chance)).encode())


if __name__ == "__main__":
    tally, start = Counter(), time.process_time()
    for outcome in outcomes(int(sys.argv[2]) if len(sys.argv) > 2 else 0):
        tally[outcome] += 1
        if time.process_time() > start + float(sys.argv[1]):
            break
    print(f"{tally.total():,} inputs, and nothing raised but refusals: {dict(tally.most_common())}")
